package store

import (
	"context"
	"crypto/rand"
	"fmt"
	"sync"
	"time"
)

const (
	// unscrubbed is the setting that holds a mark of the last purge whose text may still be in the files.
	unscrubbed = "unscrubbed"
	// scrubDelay is how long purges have to pause before a scrub starts by itself, so that a run of them shares one.
	scrubDelay = time.Second
)

func (t *tx) markUnscrubbed() error {
	return t.exec(`INSERT INTO meta VALUES (?, ?) ON CONFLICT (key) DO UPDATE SET value = excluded.value`, unscrubbed, rand.Text())
}

// Scrub rids the database's files of what was purged, since deleting a row leaves copies of its bytes.
// It does nothing if nothing was purged since the last one that succeeded.
func (s *Store) Scrub(ctx context.Context) error {
	s.scrubbing.Lock()
	defer s.scrubbing.Unlock()
	mark, err := s.Setting(ctx, unscrubbed)
	if err != nil || mark == "" {
		return err
	}
	if err := s.engine.scrub(ctx, s); err != nil {
		return fmt.Errorf("what was purged is gone from every list, but may still be in the database's files. "+
			"Switchboard tries again within the hour, as does emptying the trash: %w", err)
	}
	// A purge that came meanwhile has left another mark.
	return s.exec(`DELETE FROM meta WHERE key = ? AND value = ?`, unscrubbed, mark)
}

// startScrubs starts the scrub loop, which first does what a crash or an upgrade has left.
func (s *Store) startScrubs(unlisted []int64) {
	var loop sync.WaitGroup
	closing := make(chan struct{})
	s.purged = make(chan struct{}, 1)
	s.endScrubs = func() {
		close(closing)
		loop.Wait()
	}
	loop.Go(func() {
		for _, key := range unlisted {
			// The next start tries again.
			_ = s.drain(s.writable, key, true)
		}
		s.scrubSoon()
		s.scrubLoop(closing)
	})
}

// scrubSoon has the scrub loop follow a purge.
func (s *Store) scrubSoon() {
	select {
	case s.purged <- struct{}{}:
	default:
	}
}

// scrubLoop scrubs after the purges for which nobody waits, at the latest when the store closes. One that fails
// leaves its mark, and Sweep reports it.
func (s *Store) scrubLoop(closing <-chan struct{}) {
	var due <-chan time.Time
	for {
		select {
		case <-s.purged:
			due = time.After(scrubDelay)
		case <-due:
			due = nil
			_ = s.Scrub(s.writable)
		case <-closing:
			if due != nil || len(s.purged) > 0 {
				_ = s.Scrub(s.writable)
			}
			return
		}
	}
}
