package lifecycle

import (
	"cmp"
	"context"
	"errors"
	"time"

	"switchboard/backend/live"
	"switchboard/internal/fault"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

// membersOf returns the ids of a team run's members. They go to the trash, come back and are purged with the run.
func (l *Lifecycle) membersOf(ctx context.Context, id string) ([]string, error) {
	state, _, err := l.Store.State(ctx, id)
	if err != nil || state.Team == nil {
		return nil, err
	}
	var members []string
	for _, memberID := range state.Team.Members {
		head, err := l.Store.Head(ctx, memberID)
		// It may be gone or never have been made, and a copy of a run names the members of the original.
		if err == nil && head.Session.ParentID == id {
			members = append(members, memberID)
		}
		if err != nil && fault.KindOf(err) != fault.NotFound {
			return nil, err
		}
	}
	return members, nil
}

// changeMembers is finished even if the caller goes.
func (l *Lifecycle) changeMembers(ctx context.Context, id string, change func(*live.Session) error) error {
	members, err := l.membersOf(context.WithoutCancel(ctx), id)
	for _, memberID := range members {
		err = errors.Join(err, l.Sessions.Change(memberID, change))
	}
	return err
}

// Delete closes a session and puts it in the trash.
func (l *Lifecycle) Delete(ctx context.Context, _ sessions.Actor, p protocol.SessionParams) (protocol.SessionResult, error) {
	now := sessions.Now()
	trash := func(s *live.Session) error {
		s.Close()
		s.Update(func(session *sessions.Session) { session.TrashedAt = cmp.Or(session.TrashedAt, now) })
		return nil
	}
	result, err := l.change(p.SessionID, trash)
	if err != nil {
		return result, err
	}
	return result, l.changeMembers(ctx, p.SessionID, trash)
}

// Restore takes a session out of the trash, and the members that went there with it.
func (l *Lifecycle) Restore(ctx context.Context, _ sessions.Actor, p protocol.SessionParams) (protocol.SessionResult, error) {
	var trashedAt time.Time
	restore := func(s *live.Session) error {
		s.Update(func(session *sessions.Session) {
			if !trashedAt.IsZero() && session.TrashedAt.Equal(trashedAt) {
				session.TrashedAt = time.Time{}
				session.Status = sessions.Idle
			}
		})
		return nil
	}
	result, err := l.change(p.SessionID, func(s *live.Session) error {
		trashedAt = s.State().Session.TrashedAt
		return restore(s)
	})
	if err != nil {
		return result, err
	}
	return result, l.changeMembers(ctx, p.SessionID, restore)
}

// Purge removes a session that is in the trash for good, and those of its members that are there too.
func (l *Lifecycle) Purge(ctx context.Context, actor sessions.Actor, p protocol.PurgeParams) (protocol.CountResult, error) {
	var result protocol.CountResult
	members, err := l.membersOf(ctx, p.SessionID)
	if err != nil {
		return result, err
	}
	// Once begun, it is finished even if the caller goes.
	ctx = context.WithoutCancel(ctx)
	inTrash := func(s sessions.Session) bool { return !s.TrashedAt.IsZero() }
	purged, err := l.purgeIf(ctx, p.SessionID, actor.Decider(), inTrash)
	if err != nil {
		return result, err
	}
	if !purged {
		return result, fault.Invalid.Errorf("only a session in the trash can be purged: delete it first")
	}
	result.Count++
	for _, memberID := range members {
		purged, failure := l.purgeIf(ctx, memberID, actor.Decider(), inTrash)
		err = errors.Join(err, failure)
		if purged {
			result.Count++
		}
	}
	if err != nil || p.More {
		return result, err
	}
	return result, l.Store.Scrub(ctx)
}

// purgeIf removes a session for good, with what other features keep of it, if it is still due at that moment.
func (l *Lifecycle) purgeIf(ctx context.Context, id string, by sessions.Decider, due func(sessions.Session) bool) (purged bool, _ error) {
	// The reservation keeps another session from taking the id while what belongs to this one is being removed.
	err := l.Sessions.Reserve(ctx, id, func(ctx context.Context, change live.Change) error {
		var session sessions.Session
		err := change(func(s *live.Session) error {
			session = s.State().Session
			purged = due(session)
			if !purged {
				return nil
			}
			return s.Erase(by)
		})
		if err != nil || !purged {
			return err
		}
		// With the log gone, nothing would lead back to these.
		ctx = context.WithoutCancel(ctx)
		l.Checkouts.Forget(ctx, session)
		return errors.Join(l.Summaries.Forget(id), l.Sandboxes.Forget(id), l.Attachments.Forget(id), l.Memories.ForgetSession(ctx, id))
	})
	// A session with a running turn is neither in the trash nor unused.
	if errors.Is(err, live.ErrTurnRunning) {
		return false, nil
	}
	return purged, err
}
