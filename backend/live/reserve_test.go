package live

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"switchboard/internal/fault"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

func TestAReservationHoldsTurnsBackAndCountsAsWork(t *testing.T) {
	run(t, func(r *rig) {
		release, done := r.reserve(nothing)
		id, status := r.send("later", sessions.NewTurn)
		time.Sleep(2 * time.Hour)
		equal(r.t, "what became of the prompt", status, protocol.Queued)
		equal(r.t, "the turn", r.turn(id).Status, sessions.Queued)
		equal(r.t, "at work", r.countAtWork(), 1)
		equal(r.t, "stopped as idle", r.StopIfIdle(), false)

		release()
		must(r.t, <-done)
		equal(r.t, "stopped as idle just after it", r.StopIfIdle(), false)
		(<-r.runs).finish()
		equal(r.t, "the turn", r.turn(id).Status, sessions.Completed)
		equal(r.t, "stopped as idle at last", r.StopIfIdle(), true)
	})
}

func TestAReservationHoldsUpNoChange(t *testing.T) {
	run(t, func(r *rig) {
		release, done := r.reserve(nothing)
		seen := 0
		r.ChangeAll(func(*Session) { seen++ })
		equal(r.t, "sessions changed meanwhile", seen, 1)
		release()
		must(r.t, <-done)
	})
}

func TestReservationsTakeTurnsAndNoneIsMadeDuringATurn(t *testing.T) {
	run(t, func(r *rig) {
		releaseFirst, first := r.reserve(nothing)
		releaseSecond, second := r.reserve(nothing)
		releaseSecond()
		r.settle()
		equal(r.t, "the second has ended", len(second), 0)
		releaseFirst()
		must(r.t, errors.Join(<-first, <-second))

		releaseFirst, first = r.reserve(nothing)
		r.send("between them", sessions.NewTurn)
		_, second = r.reserve(nothing)
		equal(r.t, "one behind a prompt", <-second, ErrTurnRunning)
		releaseFirst()
		must(r.t, <-first)
	})
}

func TestAPromptDoesNotOvertakeAReservationThatWaits(t *testing.T) {
	run(t, func(r *rig) {
		releaseFirst, first := r.reserve(nothing)
		ctx, giveUp := context.WithCancel(r.t.Context())
		go func() { _ = r.Reserve(ctx, r.id, nil) }()
		r.settle()
		releaseLast, last := r.reserve(nothing)
		id, _ := r.send("after them", sessions.NewTurn)
		giveUp()
		releaseFirst()
		must(r.t, <-first)
		equal(r.t, "the turn", r.turn(id).Status, sessions.Queued)
		releaseLast()
		must(r.t, <-last)
		equal(r.t, "the turn", r.turn(id).Status, sessions.Running)
	})
}

func TestAReservationEndsWithAPanicInIt(t *testing.T) {
	run(t, func(r *rig) {
		_ = fault.Catch(slog.New(slog.DiscardHandler), func() error {
			return r.Reserve(r.t.Context(), r.id, func(context.Context, Change) error { panic("broken") })
		})
		_, status := r.send("next", sessions.NewTurn)
		equal(r.t, "the next prompt", status, protocol.Started)
	})
}

func TestAStopWaitsForAReservationToRecordWhatItDid(t *testing.T) {
	run(t, func(r *rig) {
		release, done := r.reserve(func(change Change) error {
			return change(func(s *Session) error {
				s.Add(sessions.Notice("It was done."))
				return nil
			})
		})
		id, _ := r.send("later", sessions.NewTurn)
		var closed atomic.Bool
		go func() {
			r.Close()
			closed.Store(true)
		}()
		r.settle()
		equal(r.t, "closed", closed.Load(), false)
		equal(r.t, "a command meanwhile", fault.KindOf(r.cancel(id)), fault.Busy)

		release()
		must(r.t, <-done)
		equal(r.t, "the transcript", r.stored().Entries[0].Text, "It was done.")
		equal(r.t, "the prompt is held", r.turn(id).Held, true)
		equal(r.t, "closed", closed.Load(), true)
	})
}

func TestASessionThatIsCreatedTwiceAtOnceIsPreparedOnce(t *testing.T) {
	run(t, func(r *rig) {
		id := sessions.NewID()
		var prepared atomic.Int32
		prepare := func() (sessions.Session, error) {
			prepared.Add(1)
			time.Sleep(time.Minute)
			return newTestSession(id), nil
		}
		var all sync.WaitGroup
		for range 3 {
			all.Go(func() {
				made, err := r.Create(r.t.Context(), id, prepare, func(*Session) error { return nil })
				equal(r.t, "the result", []any{made.ID, err}, []any{id, nil})
			})
		}
		r.settle()
		equal(r.t, "stopped as idle", r.StopIfIdle(), false)
		all.Wait()
		equal(r.t, "times prepared", prepared.Load(), 1)
	})
}
