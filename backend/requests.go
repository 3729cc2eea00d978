package backend

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	udiff "github.com/aymanbagabas/go-udiff"

	"switchboard/backend/agent"
	"switchboard/backend/policy"
	"switchboard/sessions"
	"switchboard/sessions/store"
)

const (
	planLimit  = 256 << 10
	titleLimit = 4 << 10
)

// waiter is the agent's side of a pending interaction.
type waiter struct {
	answer chan<- agent.Answer
	// unwatch stops watching for the agent to withdraw it.
	unwatch func() bool
	expiry  *time.Timer
	// whole is the call that an approval is for, with nothing cut.
	whole *sessions.Tool
	// operators is set for a command that is no agent's.
	operators bool
	// ownEntry is set if its entry stands for no call of the agent's, and so ends with it.
	ownEntry bool
}

// ask records an agent's request, and decides it if that needs no person.
func (s *session) ask(ctx context.Context, request agent.Request, answer chan<- agent.Answer) {
	tooLarge := !fits(request.Questions)
	if tooLarge {
		s.notice("The agent asked a question past the limit of 1 MiB, which was refused.", true)
		request.Questions = nil
	}
	current := s.state.Session
	i := sessions.Interaction{
		ID: newID(), SessionID: s.id, TurnID: s.state.RunningTurnID, Kind: request.Kind, Status: sessions.Pending,
		Title: sessions.Cut(request.Title, titleLimit), Plan: sessions.Cut(request.Plan, planLimit),
		Questions: request.Questions, CreatedAt: now(),
	}
	w := &waiter{answer: answer, operators: request.Operators}
	s.waiting[i.ID] = w
	t := s.findTool(func(t *openTool) bool { return t.callID == request.CallID })
	if t == nil {
		standIn := &sessions.Tool{Name: string(i.Kind), Kind: sessions.ToolOther, Title: i.Title, Status: sessions.ToolPending}
		t, w.ownEntry = s.putTool(i.ID, *cmp.Or(request.Tool, standIn)), true
	}
	i.EntryID = t.entry.ID
	if request.Tool != nil {
		i.Tool = s.preview(*request.Tool, true)
		if i.Plan != request.Plan {
			s.spill(i.Tool, "plan", request.Plan)
		}
	}
	if timeout, _ := ParseTimeout(current.ApprovalTimeout); timeout > 0 {
		i.ExpiresAt = i.CreatedAt.Add(timeout)
		w.expiry = s.postAfter(timeout, func() { s.settle(i.ID, sessions.Expired, bySystem("timeout")) })
	}
	w.unwatch = context.AfterFunc(ctx, func() {
		s.post(s.done, func() { s.settle(i.ID, sessions.Withdrawn, bySystem("the agent withdrew it")) })
	})
	var decision policy.Decision
	if i.Kind == sessions.ApprovalKind && request.Tool != nil {
		w.whole = new(*request.Tool)
		decision = s.judge(&i, w)
	} else if i.Kind == sessions.PlanKind {
		i.PlanDiff = s.planDiff(i.Plan)
	}
	s.emit(sessions.InteractionRequested, i.TurnID, sessions.Payload{Interaction: &i})
	switch turn, _ := s.unfinished(i.TurnID); {
	case turn.CancelRequested:
		s.settle(i.ID, sessions.Withdrawn, bySystem("the turn was canceled"))
	case tooLarge:
		s.settle(i.ID, sessions.Rejected, bySystem("it was past the limit of 1 MiB"))
	case request.Granted != nil && decision.Verdict == policy.Ask && len(decision.Rules) == 0:
		s.settle(i.ID, sessions.Approved, sessions.Resolution{By: *request.Granted})
	default:
		s.carryOut(i.ID, decision)
	}
}

// planDiff shows how a plan differs from the last one, unless that was approved.
func (s *session) planDiff(plan string) string {
	_ = s.writer.Sync()
	// If it cannot be read, the plan is shown by itself.
	found, _, _ := s.backend.Store.Audit(s.backend.ctx, store.AuditFilter{SessionID: s.id, Kind: sessions.PlanKind}, "", 1)
	if len(found) == 0 || found[0].Interaction.Status == sessions.Approved {
		return ""
	}
	return udiff.Unified("the last plan", "this plan", strings.TrimSpace(found[0].Interaction.Plan)+"\n", strings.TrimSpace(plan)+"\n")
}

func bySystem(reason string) sessions.Resolution {
	return sessions.Resolution{By: sessions.Decider{Kind: sessions.BySystem, Name: reason}}
}

func (s *session) pending(id string) (sessions.Interaction, bool) {
	if n := slices.IndexFunc(s.state.Interactions, func(i sessions.Interaction) bool { return i.ID == id }); n >= 0 {
		return s.state.Interactions[n], true
	}
	return sessions.Interaction{}, false
}

// settle ends an interaction if it is still pending, and tells the agent once that is durable.
func (s *session) settle(id string, status sessions.InteractionStatus, resolution sessions.Resolution) sessions.Interaction {
	i, ok := s.pending(id)
	if !ok {
		return i
	}
	resolution.At = now()
	i.Status, i.Resolution = status, &resolution
	s.emit(sessions.InteractionResolved, i.TurnID, sessions.Payload{Interaction: new(i)})

	w := s.waiting[id]
	if t := s.findTool(func(t *openTool) bool { return t.entry.ID == i.EntryID }); t != nil {
		t.entry.Text = i.Plan
		t.entry.Decision = &sessions.Decision{InteractionID: id, Kind: i.Kind, Status: status, Questions: i.Questions, Resolution: resolution}
		if w != nil && w.ownEntry {
			t.entry.Tool = new(*t.entry.Tool)
			t.entry.Tool.Status = sessions.ToolCompleted
			s.closeTool(t)
		} else {
			s.emitEntry(sessions.EntryUpdated, t.entry)
		}
	}
	// After a crash nobody waits.
	if w != nil {
		delete(s.waiting, id)
		w.unwatch()
		if w.expiry != nil {
			w.expiry.Stop()
		}
		answer := agent.Answer{Status: status, By: resolution.By, Feedback: resolution.Feedback, Answers: resolution.Answers}
		// A request from between turns has no turn for its note to arrive in, so that becomes one.
		if i.TurnID == "" && answer.Feedback != "" {
			s.emitTurn(sessions.TurnQueued, sessions.Turn{ID: newID(), SessionID: s.id, Status: sessions.Queued, Text: answer.Feedback, CreatedAt: now()})
			answer.Feedback = ""
		}
		s.afterCommit(func() { w.answer <- answer })
	}
	return i
}

func (s *session) withdraw(reason string, which func(sessions.Interaction) bool) {
	for _, i := range slices.Clone(s.state.Interactions) {
		if which(i) {
			s.settle(i.ID, sessions.Withdrawn, bySystem(reason))
		}
	}
}
