package live

import (
	"context"
	"errors"

	"switchboard/backend/agent"
	"switchboard/internal/line"
	"switchboard/internal/proc"
	"switchboard/sessions"
)

// startAgent starts the agent's goroutine. The agent itself starts with the first job that needs it.
func (s *Session) startAgent() {
	r := &agentRun{
		options: s.options, session: s.state.Session,
		jobs: make(chan job, 1), done: make(chan struct{}), started: make(chan struct{}),
	}
	// The session ends its agent itself when the daemon stops, and only then records the interruption.
	r.ctx, r.cancel = context.WithCancelCause(context.Background())
	r.host = host{s, r}
	r.agentOptions = agent.Options{
		Workspace: r.session.Workspace, Origin: r.session.Origin(), Ref: s.state.Agent.Ref, Usage: s.state.Usage.WithoutSide(),
		Shows: agent.ShowsNothing, Ledger: proc.For(s.options.Store, s.id), Log: s.log,
	}
	s.agent = r
	go r.run()
}

// give hands the agent's goroutine a job, once what led to it is durable.
func (s *Session) give(next job) {
	jobs := s.agent.jobs
	s.afterCommit(func() {
		select {
		case <-jobs:
		default:
		}
		jobs <- next
	})
}

// agentAs returns the session's agent, if it has a capability.
func agentAs[T any](s *Session) (T, bool) {
	found, _ := s.options.Agents.Agent(s.state.Session.Agent)
	capable, ok := found.(T)
	return capable, ok
}

// stopAgent ends the agent's processes and waits for that, which takes up to two seconds, and two more to record a turn that it cuts off.
// It needs no commit.
func (s *Session) stopAgent() {
	if s.agent == nil {
		return
	}
	s.agent.cancel(nil)
	<-s.agent.done
	s.agent = nil
	s.ownWork = nil
}

// EndAgent ends the agent and cancels its turn, for a reason that is told unless it is empty.
// What the agent kept outside the log is dropped.
func (s *Session) EndAgent(reason string) {
	s.stopAgent()
	s.endWork(outcome{status: sessions.Canceled, reason: reason})
	if keeper, ok := agentAs[agent.ContextKeeper](s); ok {
		keeper.Forget(s.id)
	}
}

// StopIdleAgent ends the agent unless that would end any work, and reports whether the session is now without one.
func (s *Session) StopIdleAgent() bool {
	if s.agent == nil {
		return true
	}
	if s.turn != nil || len(s.waiting) > 0 || s.ownWork != nil || len(s.state.Session.Background) > 0 {
		return false
	}
	s.stopAgent()
	s.endWork(outcome{})
	return true
}

// stopOutdatedAgent ends an idle agent that has to start again to learn of new rules, configuration or a new login.
func (s *Session) stopOutdatedAgent() {
	if s.agent == nil || !s.agent.ready() || !s.agent.isOutdated() {
		return
	}
	if s.StopIdleAgent() {
		return
	}
	if perishable, ok := s.agent.conversation.(agent.Perishable); ok && perishable.LacksRules() {
		s.stopAgent()
		s.endWork(outcome{})
		s.notice("The agent was started again to learn of a new rule, which ended its work in the background.", false)
		return
	}
	s.notice("The agent has work in the background, so it was not restarted for a changed setting or login, or a removed rule. "+
		"Closing the session restarts it.", false)
}

// agentEnded handles an agent that could not start, or ended unasked.
func (s *Session) agentEnded(err error) {
	s.stopAgent()
	if err != nil {
		s.log.Warn("the agent ended", "error", err)
	}
	s.endWork(s.outcomeOf(err))
}

// Wake starts a session's agent without a prompt, and waits until it has started. A closed session stays as it is.
func (m *Sessions) Wake(ctx context.Context, id string) error {
	var woken *agentRun
	err := m.Change(id, func(s *Session) error {
		woken = s.wake()
		return nil
	})
	if err != nil || woken == nil {
		return err
	}
	line.Leave(ctx)
	select {
	case <-woken.started:
	case <-ctx.Done():
		return ctx.Err()
	}
	if errors.Is(woken.startErr, context.Canceled) {
		return nil
	}
	return woken.startErr
}

// wake returns nil if no agent is going to start.
func (s *Session) wake() *agentRun {
	if s.state.Session.Status == sessions.Closed || s.turn != nil && s.turn.Work != nil {
		return nil
	}
	if s.agent == nil {
		s.startAgent()
	}
	if s.turn == nil && !s.agent.ready() {
		s.give(job{settings: settingsOf(s.state.Session)})
	}
	return s.agent
}
