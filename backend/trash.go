package backend

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"switchboard/internal/fault"
	"switchboard/sessions"
)

func (s *session) checkNotTrashed() error {
	if !s.state.Session.TrashedAt.IsZero() {
		return fault.Invalid.Errorf("this session is in the trash: restore it first")
	}
	return nil
}

// Delete closes a session and puts it in the trash.
func (b *Backend) Delete(_ context.Context, _ sessions.Actor, p SessionParams) (SessionResult, error) {
	return command(b, p.SessionID, func(s *session) (SessionResult, error) {
		s.close()
		next := s.state.Session
		next.TrashedAt = cmp.Or(next.TrashedAt, now())
		s.update(next)
		return s.result(), nil
	})
}

// Restore takes a session out of the trash.
func (b *Backend) Restore(_ context.Context, _ sessions.Actor, p SessionParams) (SessionResult, error) {
	return command(b, p.SessionID, func(s *session) (SessionResult, error) {
		if next := s.state.Session; !next.TrashedAt.IsZero() {
			next.TrashedAt, next.Status = time.Time{}, sessions.Idle
			s.update(next)
		}
		return s.result(), nil
	})
}

// Purge removes a session that is in the trash, for good.
func (b *Backend) Purge(_ context.Context, _ sessions.Actor, p SessionParams) (CountResult, error) {
	return command(b, p.SessionID, func(s *session) (CountResult, error) {
		if s.checkNotTrashed() == nil {
			return CountResult{}, fault.Invalid.Errorf("only a session in the trash can be purged: delete it first")
		}
		return CountResult{1}, s.purge()
	})
}

// purge leaves the goroutine with no session, as it was before that was created.
func (s *session) purge() error {
	b := s.backend
	s.dismissAgent("")
	if s.broken = s.commit(true); s.broken != nil {
		return s.broken
	}
	err := b.Store.Erase(b.ctx, b.Blobs, []string{s.id})
	if err == nil {
		b.Checkouts.Forget(b.ctx, s.state.Session)
	}
	s.broken = s.load()
	return err
}

// keepHouse clears away what has had its time, until the backend stops.
func (b *Backend) keepHouse() {
	every := func() time.Duration {
		return max(min(b.Config().TrashTime, b.Config().EmptyTime, time.Hour), 100*time.Millisecond)
	}
	// The first pause lets clients that had a session open come back.
	for pause := min(every(), time.Minute); ; pause = every() {
		select {
		case <-time.After(pause):
		case <-b.ctx.Done():
			return
		}
		if err := errors.Join(b.purgeExpired(), b.purgeUnused(), b.Store.Sweep(b.ctx, b.Blobs)); err != nil && b.ctx.Err() == nil {
			b.Log.Warn("housekeeping failed", "error", err)
		}
	}
}

func (b *Backend) purgeExpired() error {
	expired, err := b.Store.TrashedBefore(b.ctx, b.MachineID, now().Add(-b.Config().TrashTime))
	return errors.Join(err, b.purgeUnchanged(expired))
}

func (b *Backend) purgeUnused() error {
	empty, err := b.Store.Empty(b.ctx, b.MachineID)
	empty = slices.DeleteFunc(empty, func(s sessions.Session) bool {
		return s.Name != "" || !s.TrashedAt.IsZero() || time.Since(s.UpdatedAt) < b.Config().EmptyTime
	})
	if len(empty) > 0 && b.InUse != nil {
		inUse := b.InUse(b.ctx, empty)
		empty = slices.DeleteFunc(empty, func(s sessions.Session) bool { return slices.Contains(inUse, s.ID) })
	}
	return errors.Join(err, b.purgeUnchanged(empty))
}

// purgeUnchanged purges those of some sessions to which nothing has happened since they were read.
func (b *Backend) purgeUnchanged(read []sessions.Session) (all error) {
	for _, was := range read {
		_, err := command(b, was.ID, func(s *session) (none struct{}, _ error) {
			if s.state.Session.Seq != was.Seq {
				return none, nil
			}
			return none, s.purge()
		})
		all = errors.Join(all, err)
	}
	return all
}
