package backend

import (
	"maps"
	"slices"

	"switchboard/sessions"
)

// AtWork counts the sessions that have a running or queued turn, or a pending interaction. A held prompt is
// no work, since it is still there after a restart.
func (b *Backend) AtWork() (count int) {
	b.mu.Lock()
	live := slices.Collect(maps.Values(b.live))
	b.mu.Unlock()
	for _, s := range live {
		answer := make(chan bool, 1)
		s.post(s.done, func() {
			answer <- len(s.waiting) > 0 || slices.ContainsFunc(s.state.Turns, func(t sessions.Turn) bool { return !t.Held })
		})
		select {
		case busy := <-answer:
			if busy {
				count++
			}
		case <-s.done:
		}
	}
	return count
}

// StopIfIdle begins what Close does, unless that would end any work. No command slips in between
// the look and the stop: it is either seen, or refused.
func (b *Backend) StopIfIdle() bool {
	b.mu.Lock()
	before, arriving := b.commands, false
	for _, s := range b.live {
		arriving = arriving || s.expected > 0
	}
	b.mu.Unlock()
	if arriving || b.AtWork() > 0 {
		return false
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.commands != before || len(b.asides) > 0 {
		return false
	}
	b.stop()
	return true
}
