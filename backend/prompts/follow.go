package prompts

import (
	"cmp"
	"context"
	"time"

	"switchboard/backend/workspace"
	"switchboard/internal/fault"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
	"switchboard/sessions/store"
)

// summaryBacklog bounds the turns that wait to be summarised. Past it, they are passed over.
const summaryBacklog = 100

// Follow shows plugins this machine's events from now on, and draws memories from its turns while that is switched on.
func (s *Steps) Follow() {
	ended := make(chan sessions.Turn, summaryBacklog)
	s.store.Listen(func(records []store.Record) {
		for i := range records {
			r := &records[i]
			if !r.Own {
				continue
			}
			s.Plugins.Observe(r.Data, r.Event.Type)
			// An imported turn ended long before its event.
			if turn := r.Event.Payload.Turn; turn != nil && turn.Status == sessions.Completed && !turn.Local && !turn.Unremembered &&
				r.Event.Time.Sub(turn.FinishedAt) < time.Second {
				select {
				case ended <- *turn:
				default:
				}
			}
		}
	})
	s.workers.Go(func() {
		for {
			select {
			case turn := <-ended:
				_ = fault.Catch(s.log, func() error {
					s.summariseTurn(turn)
					return nil
				})
			case <-s.ctx.Done():
				return
			}
		}
	})
}

// summariseTurn looks at one prompt only, or a memory that was forgotten would be drawn again.
func (s *Steps) summariseTurn(turn sessions.Turn) {
	if status, err := s.Memory.Status(s.ctx); err != nil || !status.Enabled || !status.AutoSummary {
		return
	}
	head, err := s.store.Head(s.ctx, turn.SessionID)
	// A restricted device may have spoken in a session with a profile, and what is drawn here reaches sessions without one.
	if err == nil && len(head.Session.Profiles) == 0 && head.Session.Agent != sessions.TeamAgent {
		_, err = s.remember(s.ctx, head.Session, []string{turn.Text})
	}
	if err != nil && s.ctx.Err() == nil {
		s.log.Warn("no memories were drawn from a turn", "session", turn.SessionID, "error", err)
	}
}

// Summarize draws soft memories from what the operator typed on a session's active branch.
func (s *Steps) Summarize(ctx context.Context, sessionID string) ([]protocol.Memory, error) {
	a, err := s.store.Archive(ctx, sessionID)
	if err != nil {
		return nil, err
	}
	var said []string
	// A decision's note goes with the prompt before it.
	passedOver := false
	for _, entry := range sessions.WithoutUnread(sessions.Path(a.Entries, a.Session.LeafID)) {
		if entry.Kind == sessions.UserEntry {
			passedOver = entry.Local || entry.Unremembered
			if !passedOver {
				said = append(said, entry.Text)
			}
		} else if entry.Decision != nil && !passedOver {
			said = append(said, entry.Decision.Resolution.Feedback)
		}
	}
	return s.remember(ctx, a.Session, said)
}

func (s *Steps) remember(ctx context.Context, session sessions.Session, said []string) ([]protocol.Memory, error) {
	if p, err := s.profiles.Limits(session.Profiles...); err != nil || !protocol.Allows(p.Memory) {
		return nil, cmp.Or(err, fault.Forbidden.Errorf("this session's profile keeps it from memory"))
	}
	return s.Memory.Summarize(ctx, workspace.Repository(ctx, session.Origin()), session.ID, said, s.asking(session))
}
