package live

import (
	"cmp"
	"context"
	"time"

	"switchboard/backend/agent"
	"switchboard/internal/fault"
	"switchboard/sessions"
)

// turnRun is the running turn's link to the agent.
type turnRun struct {
	Run
	// The end of ctx asks the agent to stop.
	ctx    context.Context
	cancel context.CancelFunc
	steers chan *agent.Steer

	// Owned by the session's goroutine.
	offers map[string]*offer
	// dueSteers are those that the model has had once the agent says or does anything more.
	dueSteers []string
	kill      *time.Timer
}

// outcome is how a turn ends. A reason is told in the transcript.
type outcome struct {
	status  sessions.TurnStatus
	reason  string
	failure error
}

func (s *Session) mayStart() bool {
	return s.turn == nil && len(s.machine.reservations(s.id)) == 0 && !s.machine.Stopping()
}

// advance starts the next turn, if nothing is in its way.
func (s *Session) advance() {
	if s.turn != nil {
		return
	}
	turn, found := s.state.NextTurn()
	if !found && s.ownWork == nil || !s.mayStart() {
		return
	}
	if s.ownWork != nil {
		s.beginOwnTurn()
		return
	}
	if !s.ready(turn) {
		return
	}
	run := newRun(turn)
	if refusal := s.begin(&run.Run); refusal != nil {
		run.Work = func(context.Context, *Run) error { return refusal }
	}
	if run.Work == nil {
		s.stopOutdatedAgent()
	}
	s.start(run)
	s.addPrompt(run.Turn)
}

func newRun(turn sessions.Turn) *turnRun {
	turn.Status = sessions.Running
	turn.StartedAt = sessions.Now()
	run := &turnRun{Run: Run{Turn: turn}, steers: make(chan *agent.Steer, 2*queueLimit), offers: map[string]*offer{}}
	if o := turn.Options; o != nil {
		run.Settings = agent.Settings{
			Model: o.Model, Effort: o.ReasoningEffort, AllowedTools: o.AllowedTools, DisabledTools: o.DisabledTools,
		}
	}
	return run
}

// start records a turn as running, and hands it to the agent's goroutine once that is durable.
func (s *Session) start(run *turnRun) {
	s.emitTurn(sessions.TurnStarted, run.Turn)
	if s.agent == nil {
		s.startAgent()
	}
	usual := settingsOf(s.state.Session)
	run.Settings.Model = cmp.Or(run.Settings.Model, usual.Model)
	run.Settings.Effort = cmp.Or(run.Settings.Effort, usual.Effort)
	run.Settings.Plan = usual.Plan || run.Settings.PlanOnly
	run.Session = s.state.Session
	run.Host = host{s, s.agent}
	run.ctx, run.cancel = context.WithCancel(s.agent.ctx)
	s.turn = run
	s.give(job{settings: run.Settings, turn: run})
}

func settingsOf(session sessions.Session) agent.Settings {
	return agent.Settings{Plan: session.Mode == sessions.ModePlan, Model: session.Model, Effort: session.ReasoningEffort}
}

// cancelRunning asks the agent to stop, and kills it if it has not done so in time.
func (s *Session) cancelRunning(turn sessions.Turn) sessions.Turn {
	if turn.CancelRequested {
		return turn
	}
	turn.CancelRequested = true
	s.emitTurn(sessions.TurnCancelRequested, turn)
	s.holdWhere(sessions.Turn.CountsOnEarlier)
	run := s.turn
	// The agent hears that it should stop before it hears that its requests are gone, or it would carry on.
	s.afterCommit(run.cancel)
	s.withdraw("the turn was canceled", func(i sessions.Interaction) bool { return i.TurnID == turn.ID })
	grace := s.options.StopGrace
	if !s.agent.ready() {
		grace = 0
	}
	run.kill = s.postAfter(grace, func() {
		if s.turn == run {
			s.agent.cancel(agent.ErrUnresponsive)
			s.agentEnded(nil)
		}
	})
	return turn
}

// outcomeOf says how the running turn ends, given how its work did.
func (s *Session) outcomeOf(err error) outcome {
	turn, _ := s.state.Unfinished(s.state.RunningTurnID)
	switch {
	case turn.CancelRequested:
		return outcome{status: sessions.Canceled, reason: "Stopped."}
	case err == nil:
		return outcome{status: sessions.Completed}
	case s.machine.Stopping():
		return outcome{status: sessions.Interrupted, reason: stoppedReason}
	}
	return outcome{status: sessions.Failed, reason: fault.Text(err), failure: err}
}

// endWork ends the running turn, if any, and all else that a stopped agent has left open.
func (s *Session) endWork(how outcome) {
	s.withdraw("the agent stopped", func(i sessions.Interaction) bool { return i.Halt == nil })
	s.Entries.CloseAll()
	s.finishTurn(how)
	s.endBackground()
	s.Update(func(session *sessions.Session) { session.InLineSince = time.Time{} })
}

// finishTurn ends the running turn, if there is one, with all that belongs to it.
func (s *Session) finishTurn(how outcome) {
	turn, running := s.state.Unfinished(s.state.RunningTurnID)
	if !running {
		return
	}
	s.finish(turn, how.failure)
	s.dropRun()
	s.withdraw("the turn ended", func(i sessions.Interaction) bool { return i.TurnID == turn.ID })
	s.noteLasting()
	s.Entries.CloseAll()
	if how.reason != "" {
		s.notice(how.reason, how.status == sessions.Failed)
	}
	if how.status == sessions.Failed || how.status == sessions.Interrupted {
		turn.Error = sessions.Cut(how.reason, sessions.PreviewLimit)
	}
	if how.status == sessions.Completed {
		s.completeSteers(s.acceptedSteers())
		s.endTurn(turn, how.status)
		return
	}
	s.endTurn(turn, how.status)
	// A steer was meant for this very turn, wherever it stands in the queue.
	s.holdWhere(func(next sessions.Turn) bool {
		return next.Behavior == sessions.Steer || how.status == sessions.Canceled && next.CountsOnEarlier()
	})
	s.holdFollowUps(s.state.Turns)
}

// dropRun lets go of the running turn's link to the agent. After a crash there is none.
func (s *Session) dropRun() {
	run := s.turn
	if run == nil {
		return
	}
	s.turn = nil
	run.cancel()
	if run.kill != nil {
		run.kill.Stop()
	}
	for id := range run.offers {
		s.settleOffer(run, id, false)
	}
}

func (s *Session) endTurn(turn sessions.Turn, status sessions.TurnStatus) sessions.Turn {
	turn = turn.Ended(status)
	s.emitTurn(sessions.TurnFinished, turn)
	return turn
}

func (s *Session) addPrompt(turn sessions.Turn) {
	prompt := sessions.Entry{Kind: sessions.UserEntry, Text: turn.Text, Attachments: turn.Attachments, Extras: turn.Extras}
	if turn.SteeredInto != "" {
		prompt.SteerID = turn.ID
	}
	s.Add(prompt)
}
