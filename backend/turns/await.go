package turns

import (
	"context"

	"switchboard/sessions"
	"switchboard/sessions/store"
)

func (t *Turns) noteEnds(records []store.Record) {
	for i := range records {
		if records[i].Own && endsWait(records[i].Event.Payload) {
			t.signalEnd()
			return
		}
	}
}

// endsWait reports whether an event ends or holds a turn, or may decide whether one that was stopped goes on.
func endsWait(p sessions.Payload) bool {
	switch {
	case p.Turn != nil:
		return p.Turn.Finished() || p.Turn.Held
	case p.Interaction != nil:
		return p.Interaction.Halt != nil
	}
	return p.Session != nil && p.Session.Member != nil
}

func (t *Turns) signalEnd() {
	t.mu.Lock()
	defer t.mu.Unlock()
	close(t.ended)
	t.ended = make(chan struct{})
}

// NextEnd returns a channel that is closed once any further turn of the machine has ended or is held, and at times sooner.
func (t *Turns) NextEnd() <-chan struct{} {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.ended
}

// Await returns a turn once it has ended or is held.
func (t *Turns) Await(ctx context.Context, sessionID, turnID string) (sessions.Turn, error) {
	for {
		next := t.NextEnd()
		turn, err := t.options.Store.Turn(ctx, sessionID, turnID)
		if err != nil || turn.Finished() || turn.Held {
			return turn, err
		}
		select {
		case <-next:
		case <-ctx.Done():
			return turn, ctx.Err()
		}
	}
}
