// Package live runs the sessions whose home is this machine: their queues, turns, entries and interactions, and their
// recovery after a crash. One goroutine owns each live session and settles every race.
//
// It knows no feature. A feature has four ways in:
//   - Change makes a short change on the session's goroutine, which may be to Ask something.
//   - Reserve does slow work outside it, while turns are held back.
//   - Hooks take part in each turn and each start of an agent.
//   - An agent begins a turn by itself through agent.Host.
package live

import (
	"context"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"switchboard/internal/fault"
)

// Sessions is the way to a machine's sessions, which every feature holds. It is safe for concurrent use.
// What is asked of it waits until Start has been called.
type Sessions struct {
	// opened takes each new mailbox to Start, which gives it a goroutine.
	opened chan *mailbox

	// A stop has two stages. When open ends, commands are refused and slow work is asked to end.
	// Once that has, life ends, and with it every session's goroutine.
	open, life        context.Context
	endOpen, endLife  context.CancelFunc
	slowWork, running sync.WaitGroup

	mu sync.Mutex
	// live holds the sessions that have a goroutine: those with an agent, a request, a reservation or a command to run.
	live map[string]*mailbox
	// reserved holds each reserved session's reservations, in order. One that waits is closed when it comes first.
	reserved map[string][]chan struct{}
	// occupied counts the slow work that is going on, with or without a reservation.
	occupied int
}

// mailbox is all that other goroutines have of a live session.
type mailbox struct {
	// inBulk is set while its log is being staged or erased, which may take long. It then has no request or prompt.
	inBulk atomic.Bool
	id     string
	mail   chan func(*Session)
	// done is closed when the goroutine has ended, and err then says why.
	done chan struct{}
	err  error
	// expected counts the steps on their way. Sessions.mu guards it.
	expected int
	// atWork is also set while a step runs, which may start work.
	atWork atomic.Bool
	// background names the session and what its agent keeps going between turns, if there is any.
	background atomic.Pointer[string]
}

var errStopping = fault.Busy.Errorf("the daemon is stopping: try again once it is back")

// New returns the way to a machine's sessions.
func New() *Sessions {
	m := &Sessions{opened: make(chan *mailbox), live: map[string]*mailbox{}, reserved: map[string][]chan struct{}{}}
	m.life, m.endLife = context.WithCancel(context.Background())
	m.open, m.endOpen = context.WithCancel(m.life)
	return m
}

// load starts a session's goroutine, which settles whatever its log shows as still going on.
// If that cannot be written, the goroutine tries again later.
func (m *Sessions) load(id string) {
	_ = m.step(m.open, id, func(*Session) error { return nil })
}

// stop ends all slow work, then every agent, and every running turn as interrupted.
func (m *Sessions) stop() {
	m.mu.Lock()
	m.endOpen()
	m.mu.Unlock()
	m.slowWork.Wait()
	m.mu.Lock()
	m.endLife()
	m.mu.Unlock()
	m.running.Wait()
}

// Stopping reports whether commands are refused, because the daemon is about to stop.
func (m *Sessions) Stopping() bool { return m.open.Err() != nil }

// AtWork counts the sessions that have a running turn, a pending interaction, background work or a reservation,
// and names the background work. A held prompt is no work, since it is still there after a restart.
func (m *Sessions) AtWork() (count int, background []string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	count = len(m.reserved)
	for id, box := range m.live {
		if box.atWork.Load() && m.reserved[id] == nil {
			count++
		}
		if named := box.background.Load(); named != nil {
			background = append(background, *named)
		}
	}
	slices.Sort(background)
	return count, background
}

// StopIfIdle begins to refuse commands, unless a stop would end any work. No command slips in between
// the look and the stop: it is either seen, or refused.
func (m *Sessions) StopIfIdle() bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.occupied > 0 {
		return false
	}
	for _, box := range m.live {
		if box.expected > 0 || box.atWork.Load() {
			return false
		}
	}
	m.endOpen()
	return true
}

// Change runs change on a session's goroutine, and returns once all that it did is durable. What it did before it
// returned an error stays. It must be short, since the session's stream, requests and Stop all wait for it.
func (m *Sessions) Change(id string, change func(*Session) error) error {
	return m.step(m.open, id, existing(change))
}

// ChangeAll is Change for each session that has a goroutine, and so for each with a request or a prompt that waits.
func (m *Sessions) ChangeAll(change func(*Session)) {
	m.mu.Lock()
	ids := slices.DeleteFunc(slices.Collect(maps.Keys(m.live)), func(id string) bool { return m.live[id].inBulk.Load() })
	m.mu.Unlock()
	var all sync.WaitGroup
	for _, id := range ids {
		all.Go(func() {
			// A session that cannot write has nothing pending or running any more.
			_ = m.Change(id, func(s *Session) error {
				change(s)
				return nil
			})
		})
	}
	all.Wait()
}

// existing returns a change that is refused for a session which has not been created.
func existing(change func(*Session) error) func(*Session) error {
	return func(s *Session) error {
		if !s.exists() {
			return fault.NotFound.Errorf("there is no session %.64q", s.id)
		}
		return change(s)
	}
}

// step runs change on a session's goroutine, whether or not the session exists. It is refused once gate has ended.
func (m *Sessions) step(gate context.Context, id string, change func(*Session) error) error {
	box, isNew, err := m.expect(gate, id)
	if err != nil {
		return err
	}
	if isNew {
		m.opened <- box
	}
	result := make(chan error, 1)
	run := func(s *Session) {
		m.mu.Lock()
		s.expected--
		s.atWork.Store(true)
		m.mu.Unlock()
		err := change(s)
		s.afterCommit(func() { result <- err })
	}
	select {
	case box.mail <- run:
	case <-box.done:
	}
	select {
	case err := <-result:
		return err
	case <-box.done:
	}
	// The goroutine may have ended just after it committed the step.
	select {
	case err := <-result:
		return err
	default:
		return box.err
	}
}

// expect returns a mailbox that will stay open until it has been sent one more step. A new one needs a goroutine.
func (m *Sessions) expect(gate context.Context, id string) (_ *mailbox, isNew bool, _ error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if gate.Err() != nil {
		return nil, false, errStopping
	}
	box, isLive := m.live[id]
	if !isLive {
		box = &mailbox{id: id, mail: make(chan func(*Session)), done: make(chan struct{})}
		m.live[id] = box
		m.running.Add(1)
	}
	box.expected++
	return box, !isLive, nil
}

// retire forgets a session's goroutine, unless a step is on its way or the session is reserved.
func (m *Sessions) retire(s *Session) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	if s.expected > 0 || m.reserved[s.id] != nil {
		return false
	}
	delete(m.live, s.id)
	return true
}

// forget drops a session's goroutine that has failed.
func (m *Sessions) forget(s *Session) {
	m.mu.Lock()
	defer m.mu.Unlock()
	delete(m.live, s.id)
}
