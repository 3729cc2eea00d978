package live

import (
	"cmp"
	"context"
	"slices"
	"time"

	"switchboard/backend/agent"
	"switchboard/internal/fault"
	"switchboard/sessions"
)

const planLimit = 256 << 10

// waiter is the agent's side of a pending interaction.
type waiter struct {
	// request has the call that it is for, with nothing cut.
	request agent.Request
	answer  chan<- agent.Answer
	// unwatch stops watching for the agent to withdraw it.
	unwatch func() bool
	expiry  *time.Timer
	// ownEntry is set if its entry stands for no call of the agent's, and so ends with it.
	ownEntry bool
}

// Ask records a request, and settles it if that needs no person. answer must have room for one.
func (s *Session) Ask(ctx context.Context, request agent.Request, answer chan<- agent.Answer) {
	tooLarge := !sessions.Fits(request.Questions)
	if tooLarge {
		s.notice("The agent asked a question past the limit of 1 MiB, which was refused.", true)
		request.Questions = nil
	}
	if request.Tool != nil {
		request.Tool = new(*request.Tool)
	}
	w := &waiter{request: request, answer: answer}
	i := s.newInteraction(w)
	s.waiting[i.ID] = w
	s.watch(ctx, &i, w)
	status, by := s.options.Decide(s.state.Session, &i, request)
	s.Emit(sessions.InteractionRequested, sessions.Payload{Interaction: &i})

	turn, _ := s.state.Unfinished(i.TurnID)
	switch {
	case turn.CancelRequested:
		s.settleBySystem(i.ID, sessions.Withdrawn, "the turn was canceled")
	case tooLarge:
		s.settleBySystem(i.ID, sessions.Rejected, "it was past the limit of 1 MiB")
	case status != sessions.Pending:
		s.Settle(i.ID, status, sessions.Resolution{By: by})
	}
}

// newInteraction describes a request, and gives it an entry if it belongs to no open call.
func (s *Session) newInteraction(w *waiter) sessions.Interaction {
	request := w.request
	i := sessions.Interaction{
		ID: sessions.NewID(), SessionID: s.id, TurnID: s.state.RunningTurnID, Kind: request.Kind, Status: sessions.Pending,
		Title: sessions.Cut(request.Title, sessions.TitleLimit), Plan: sessions.Cut(request.Plan, planLimit),
		Questions: request.Questions, RepeatKey: request.RepeatKey, CreatedAt: sessions.Now(),
	}
	if request.Lasting {
		i.TurnID = ""
	}
	i.EntryID = s.Entries.EntryOf(request.CallID)
	if i.EntryID == "" {
		standIn := &sessions.Tool{Name: string(i.Kind), Kind: sessions.ToolOther, Title: i.Title, Status: sessions.ToolPending}
		i.EntryID = s.Entries.PutCall(i.ID, *cmp.Or(request.Tool, standIn))
		w.ownEntry = true
	}
	if request.Tool == nil {
		return i
	}
	i.Tool = s.Entries.Preview(*request.Tool)
	if i.Plan != request.Plan {
		s.Entries.KeepWhole(i.Tool, "plan", request.Plan)
	}
	return i
}

// watch ends a request when it expires, or when the agent withdraws it by ending ctx.
func (s *Session) watch(ctx context.Context, i *sessions.Interaction, w *waiter) {
	id := i.ID
	timeout, _ := sessions.ParseTimeout(s.state.Session.ApprovalTimeout)
	if patience := w.request.Patience; patience > 0 && (timeout == 0 || patience < timeout) {
		timeout = patience
	}
	if timeout > 0 {
		i.ExpiresAt = i.CreatedAt.Add(timeout)
		w.expiry = s.postAfter(timeout, func() { s.settleBySystem(id, sessions.Expired, "timeout") })
	}
	w.unwatch = context.AfterFunc(ctx, func() {
		s.post(s.done, func() { s.settleBySystem(id, sessions.Withdrawn, "the agent withdrew it") })
	})
}

// Request returns a pending interaction, and the agent's request with nothing cut. For any other, the error says how it ended.
func (s *Session) Request(id string) (sessions.Interaction, agent.Request, error) {
	i, pending := s.state.PendingInteraction(id)
	if pending && i.Halt != nil {
		return i, agent.Request{}, nil
	}
	w := s.waiting[id]
	if !pending || w == nil {
		return i, agent.Request{}, s.whyNotPending(id)
	}
	return i, w.request, nil
}

func (s *Session) whyNotPending(id string) error {
	if err := s.writer.Sync(); err != nil {
		return err
	}
	i, err := s.options.Store.Interaction(s.machine.life, s.id, id)
	if err != nil {
		return err
	}
	by := cmp.Or(i.Resolution, &sessions.Resolution{}).By
	switch {
	case i.Status == sessions.Expired:
		return fault.AlreadyResolved.Errorf("this %s has expired, and was refused", i.Kind)
	case i.Status == sessions.Withdrawn:
		return fault.AlreadyResolved.Errorf("this %s was withdrawn: %s", i.Kind, by.Name)
	case by.Kind == sessions.ByPerson:
		return fault.AlreadyResolved.Errorf("this %s was already %s by %s", i.Kind, i.Status, by.Name)
	}
	return fault.AlreadyResolved.Errorf("this %s was already %s by the %s %s", i.Kind, i.Status, by.Kind, by.Name)
}

// Settle ends an interaction if it is still pending, and tells the agent once that is durable.
func (s *Session) Settle(id string, status sessions.InteractionStatus, resolution sessions.Resolution) sessions.Interaction {
	i, pending := s.state.PendingInteraction(id)
	if !pending {
		return i
	}
	resolution.At = sessions.Now()
	i.Status = status
	i.Resolution = &resolution
	s.Emit(sessions.InteractionResolved, sessions.Payload{Interaction: new(i)})

	// After a crash nobody waits.
	w := s.waiting[id]
	s.Entries.ShowDecision(i, w != nil && w.ownEntry)
	if w != nil {
		s.answer(i, w)
	}
	return i
}

func (s *Session) answer(i sessions.Interaction, w *waiter) {
	delete(s.waiting, i.ID)
	w.unwatch()
	if w.expiry != nil {
		w.expiry.Stop()
	}
	answer := agent.Answer{Status: i.Status, By: i.Resolution.By, Feedback: i.Resolution.Feedback, Answers: i.Resolution.Answers}
	// A request from between turns has no turn for its note to arrive in, so that becomes one.
	if i.TurnID == "" && answer.Feedback != "" {
		text := "I " + string(i.Status) + " `" + i.Title + "`, with this note: " + answer.Feedback
		s.emitTurn(sessions.TurnQueued, sessions.Turn{
			ID: sessions.NewID(), SessionID: s.id, Status: sessions.Queued, Text: text, CreatedAt: sessions.Now(),
		})
		answer.Feedback = ""
	}
	s.afterCommit(func() { w.answer <- answer })
}

func (s *Session) settleBySystem(id string, status sessions.InteractionStatus, reason string) {
	s.Settle(id, status, sessions.Resolution{By: sessions.SystemDecider(reason)})
}

func (s *Session) withdraw(reason string, matches func(sessions.Interaction) bool) {
	for _, i := range slices.Clone(s.state.Interactions) {
		if matches(i) {
			s.settleBySystem(i.ID, sessions.Withdrawn, reason)
		}
	}
}

// noteLasting ends the entries of the requests that outlast a turn, with words that say so.
func (s *Session) noteLasting() {
	for _, i := range s.state.Interactions {
		w := s.waiting[i.ID]
		if w == nil || !w.ownEntry || i.Tool == nil || s.Entries.EntryOf(i.ID) == "" {
			continue
		}
		tool := *w.request.Tool
		tool.Status = sessions.ToolStopped
		tool.Output = "The turn ended before this was answered. The request stayed open, for the agent's next try."
		s.Entries.PutCall(i.ID, tool)
	}
}
