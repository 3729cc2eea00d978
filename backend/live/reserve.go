package live

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"switchboard/internal/fault"
	"switchboard/internal/line"
	"switchboard/sessions"
	"switchboard/sessions/store"
)

// ErrTurnRunning is the answer to what can be done only between turns.
var ErrTurnRunning = fault.Busy.Errorf("a turn is running or about to start: wait for it, or stop it")

var errExists = errors.New("the session exists")

// Change is Sessions.Change for a reserved session. It still works while the daemon is stopping,
// so that what was done can be recorded.
type Change func(func(*Session) error) error

// Reserve does slow work for a session between its turns, on the caller's goroutine. Meanwhile prompts are queued and
// none starts, and the session counts as at work. It waits for earlier reservations, and is refused if a turn is
// running or is due before it.
//
// The end of ctx ends only the wait. The context that work is given ends when the daemon stops, which waits for it.
func (m *Sessions) Reserve(ctx context.Context, id string, work func(context.Context, Change) error) error {
	betweenTurns := existing(func(s *Session) error {
		if s.turn != nil {
			return ErrTurnRunning
		}
		return nil
	})
	// Nothing can overtake one that waits, so the caller's next command need not wait with it.
	leaveLine := func() { line.Leave(ctx) }
	return m.reserve(ctx, id, betweenTurns, leaveLine, func() error {
		change := func(change func(*Session) error) error { return m.step(m.life, id, existing(change)) }
		return m.explainStop(work(m.open, change))
	})
}

// Create makes a session, unless it exists, and returns it. prepare may be slow, and runs under a reservation.
// What fill adds comes to be seen together with the session's first event, however much it is.
func (m *Sessions) Create(
	ctx context.Context, id string, prepare func() (sessions.Session, error), fill func(*Session) error,
) (sessions.Session, error) {
	var session sessions.Session
	absent := func(s *Session) error {
		if s.exists() {
			session = s.state.Session
			return errExists
		}
		return nil
	}
	err := m.reserve(ctx, id, absent, func() {}, func() error {
		created, err := prepare()
		if err != nil {
			return err
		}
		return m.step(m.life, id, func(s *Session) error {
			s.epoch = store.NewCreationEpoch()
			s.inBulk.Store(true)
			defer s.inBulk.Store(false)
			s.Emit(sessions.SessionCreated, sessions.Payload{Session: &created})
			s.broken = cmp.Or(fill(s), s.broken)
			// A mirror tells by the change of epoch where the creation ends.
			s.epoch = sessions.NewID()
			session = s.state.Session
			return nil
		})
	})
	if errors.Is(err, errExists) {
		return session, nil
	}
	return session, err
}

// Occupy does slow work that holds no turn back, but that a restart should wait for.
// The context that work is given ends with ctx, or when the daemon stops.
func (m *Sessions) Occupy(ctx context.Context, work func(context.Context) error) error {
	if err := m.beginSlowWork(); err != nil {
		return err
	}
	defer m.endSlowWork()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(m.open, cancel)()
	return m.explainStop(work(ctx))
}

// explainStop words the error of slow work that the daemon's stop has ended.
func (m *Sessions) explainStop(err error) error {
	if m.Stopping() && errors.Is(err, context.Canceled) {
		return fault.Busy.Errorf("the daemon was stopped in the middle of this: check how far it got once that is back")
	}
	return err
}

func (m *Sessions) beginSlowWork() error {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.Stopping() {
		return errStopping
	}
	m.occupied++
	m.slowWork.Add(1)
	return nil
}

func (m *Sessions) endSlowWork() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.occupied--
	m.slowWork.Done()
}

// reserve does work under a reservation. check must pass as it joins the others, and again after any wait for them.
func (m *Sessions) reserve(ctx context.Context, id string, check func(*Session) error, beforeWait func(), work func() error) error {
	if err := m.beginSlowWork(); err != nil {
		return err
	}
	defer m.endSlowWork()
	own := make(chan struct{})
	defer m.release(id, own)
	first := false
	err := m.step(m.open, id, func(s *Session) error {
		if err := check(s); err != nil {
			return err
		}
		if _, due := s.state.NextTurn(); due {
			return ErrTurnRunning
		}
		first = m.join(id, own)
		return nil
	})
	if err != nil {
		return err
	}
	if first {
		return work()
	}
	beforeWait()
	select {
	case <-own:
	case <-ctx.Done():
		return ctx.Err()
	}
	if err := m.step(m.open, id, check); err != nil {
		return err
	}
	return work()
}

// join adds a reservation behind a session's others, and reports whether there are none.
func (m *Sessions) join(id string, own chan struct{}) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.reserved[id] = append(m.reserved[id], own)
	return len(m.reserved[id]) == 1
}

func (m *Sessions) reservations(id string) []chan struct{} {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.reserved[id])
}

// release ends a reservation, or the wait for it, if it was made.
func (m *Sessions) release(id string, own chan struct{}) {
	if !slices.Contains(m.reservations(id), own) {
		return
	}
	// In a step, a prompt that has waited starts before anything else can reserve the session.
	_ = m.step(m.life, id, func(*Session) error {
		m.drop(id, own)
		return nil
	})
	// A session that cannot be loaded has taken no step.
	m.drop(id, own)
}

func (m *Sessions) drop(id string, own chan struct{}) {
	m.mu.Lock()
	defer m.mu.Unlock()
	place := slices.Index(m.reserved[id], own)
	if place < 0 {
		return
	}
	rest := slices.Delete(m.reserved[id], place, place+1)
	if len(rest) == 0 {
		delete(m.reserved, id)
		return
	}
	m.reserved[id] = rest
	if place == 0 {
		close(rest[0])
	}
}
