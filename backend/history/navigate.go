package history

import (
	"context"
	"strings"

	"switchboard/backend/live"
	"switchboard/internal/fault"
	"switchboard/internal/line"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

// Navigate moves a session's active branch. The agent's next turn has that branch, and nothing else, as its context.
func (h *History) Navigate(ctx context.Context, actor sessions.Actor, p protocol.NavigateParams) (protocol.BranchResult, error) {
	var result protocol.BranchResult
	if len(p.Instructions) > sessions.InstructionsLimit {
		return result, fault.TooLarge.Errorf("the instructions are past the limit of 64 KiB")
	}
	err := h.Sessions.Reserve(ctx, p.SessionID, func(_ context.Context, change live.Change) (err error) {
		line.Leave(ctx)
		result, err = h.navigate(ctx, actor, p, change)
		return err
	})
	return result, err
}

func (h *History) navigate(ctx context.Context, actor sessions.Actor, p protocol.NavigateParams, change live.Change) (protocol.BranchResult, error) {
	var result protocol.BranchResult
	head, err := h.Store.Head(ctx, p.SessionID)
	if err != nil {
		return result, err
	}
	if err := head.Session.CheckNotTrashed(); err != nil {
		return result, err
	}
	entry, err := h.Store.Entry(ctx, p.SessionID, p.EntryID)
	if err != nil {
		return result, err
	}
	leafID := entry.ID
	if entry.Kind == sessions.UserEntry {
		leafID = entry.ParentID
		result.Text = &entry.Text
		result.Attachments = entry.Attachments
	}
	summary, err := h.summariseLeft(ctx, p, leafID)
	if err != nil {
		return result, err
	}
	if p.Prepare {
		result.Session = head.Session
		return result, nil
	}
	todos, err := h.Store.TodosAt(ctx, p.SessionID, leafID)
	if err != nil {
		return result, err
	}
	if p.Files {
		result.Kept, err = h.Checkouts.Rewind(ctx, actor, protocol.RewindParams{SessionID: p.SessionID, EntryID: p.EntryID})
		if err != nil {
			return result, err
		}
		h.Checkouts.Refresh(ctx, p.SessionID, change)
	}
	err = change(func(s *live.Session) error {
		if s.State().Session.LeafID != leafID {
			moveLeaf(s, leafID)
			if len(todos) > 0 {
				s.Emit(sessions.TodosUpdated, sessions.Payload{Todos: todos})
			}
		}
		if p.Files {
			s.Add(sessions.Notice(actor.Device + " put the files back as they were at this point."))
		}
		if summary != "" {
			s.Add(sessions.Entry{Kind: sessions.BranchSummaryEntry, Text: summary})
		}
		result.Session = s.State().Session
		return nil
	})
	return result, err
}

// summariseLeft summarises, if that is asked for, the entries of the active branch that do not lead to another leaf.
func (h *History) summariseLeft(ctx context.Context, p protocol.NavigateParams, leafID string) (string, error) {
	if !p.Summarize {
		return "", nil
	}
	a, err := h.Store.Archive(ctx, p.SessionID)
	if err != nil {
		return "", err
	}
	left := sessions.Path(a.Entries, a.Session.LeafID)
	kept := sessions.Path(a.Entries, leafID)
	for len(left) > 0 && len(kept) > 0 && left[0].ID == kept[0].ID {
		left, kept = left[1:], kept[1:]
	}
	return h.Aside.Summarise(ctx, a, sessions.Retell(left), p.Instructions, h.Aside.CallersConsent(p.SessionID, p.AllowLarge))
}

// dropConversation ends the agent, and forgets the conversation that it kept.
func dropConversation(s *live.Session) {
	s.EndAgent("")
	state := s.State()
	if state.Agent.Ref != "" {
		state.Agent.Ref = ""
		s.Emit(sessions.AgentUpdated, sessions.Payload{Agent: &state.Agent})
	}
	if state.Usage.ContextUsed != 0 {
		state.Usage.ContextUsed = 0
		s.Emit(sessions.UsageUpdated, sessions.Payload{Usage: &state.Usage})
	}
	if len(state.Todos) > 0 {
		s.Emit(sessions.TodosUpdated, sessions.Payload{Todos: []sessions.Todo{}})
	}
}

// moveLeaf also drops all that belonged to the old branch: the agent's own conversation above all.
func moveLeaf(s *live.Session, leafID string) {
	dropConversation(s)
	s.Emit(sessions.LeafMoved, sessions.Payload{Leaf: &sessions.Leaf{EntryID: leafID}})
	// Nothing may offer to continue a turn that stopped there.
	s.Update(func(session *sessions.Session) {
		if session.LastTurn != sessions.Completed && session.Agent != sessions.TeamAgent {
			session.LastTurn = ""
		}
		if session.Hold != nil {
			session.Hold = new(*session.Hold)
			session.Hold.TurnID = ""
		}
	})
}

// Label names an entry that is complete.
func (h *History) Label(ctx context.Context, _ sessions.Actor, p protocol.LabelParams) (protocol.SessionResult, error) {
	var result protocol.SessionResult
	entry, err := h.Store.Entry(ctx, p.SessionID, p.EntryID)
	if err != nil {
		return result, err
	}
	if entry.CompletedAt.IsZero() {
		return result, fault.Busy.Errorf("this entry is still being written: label it once it is complete")
	}
	label := sessions.Label{EntryID: p.EntryID, Text: strings.Join(strings.Fields(p.Label), " ")}
	if err := sessions.CheckNames(label.Text); err != nil {
		return result, err
	}
	err = h.Sessions.Change(p.SessionID, func(s *live.Session) error {
		s.Emit(sessions.LabelSet, sessions.Payload{Label: &label})
		result.Session = s.State().Session
		return nil
	})
	return result, err
}
