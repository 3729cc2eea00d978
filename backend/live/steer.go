package live

import (
	"switchboard/backend/agent"
	"switchboard/sessions"
)

// offer is a queued turn that the agent has been invited to take into the running one.
type offer struct {
	steer *agent.Steer
	// settled is closed once what became of it is durable, and taken may then be read.
	settled chan struct{}
	taken   bool
}

// offerSteer offers a queued turn to the running one. It returns nil if it will simply stay queued.
func (s *Session) offerSteer(turn sessions.Turn) *offer {
	run := s.turn
	if run == nil || !isSteer(turn) || !run.takes(turn) {
		return nil
	}
	h := host{s, s.agent}
	steer := &agent.Steer{
		Prompt: func() (agent.Prompt, error) { return s.options.prompt(turn) },
		Done:   func(taken bool) { h.post(func() { s.steered(run, turn.ID, taken) }) },
	}
	offered := &offer{steer: steer, settled: make(chan struct{})}
	run.offers[turn.ID] = offered
	s.afterCommit(func() { run.steers <- steer })
	return offered
}

// isSteer reports whether a prompt is meant for the running turn, and could be a part of it.
func isSteer(turn sessions.Turn) bool {
	if turn.Behavior != sessions.Steer || turn.Held || turn.Paused() {
		return false
	}
	return turn.Options == nil && !turn.Local && !agent.IsCompact(turn.Text)
}

func (r *turnRun) takes(turn sessions.Turn) bool {
	if r.kill != nil || r.Work != nil || r.NoImages && len(turn.Attachments) > 0 {
		return false
	}
	// The channel may still hold steers that were canceled, and each open offer may be on its way there.
	return len(r.steers)+len(r.offers) < cap(r.steers)
}

func (s *Session) steered(run *turnRun, id string, taken bool) {
	turn, queued := s.state.Unfinished(id)
	taken = taken && queued
	if !s.settleOffer(run, id, taken) || !taken {
		return
	}
	turn.SteeredInto = run.Turn.ID
	turn.Unremembered = turn.Unremembered || run.Turn.Unremembered
	s.emitTurn(sessions.TurnSteered, turn)
	s.addPrompt(turn)
	if _, readsLog := agentAs[agent.SteerTaker](s); readsLog {
		s.endTurn(turn, sessions.Completed)
	}
}

// An outside agent accepts a steer at once, but its model gets it only with the next request, and an agent that is
// stopped before then drops it. So a steer keeps its place in the queue until the agent has gone on after its tools,
// or the turn has completed. If the turn ends in any other way, the steer is held like one that was never taken.

// toolsEnded notes that the agent's next request to its model has every steer that it has accepted so far.
func (s *Session) toolsEnded() {
	if s.turn != nil {
		s.turn.dueSteers = s.acceptedSteers()
	}
}

// agentWentOn ends the steers that the agent's model has now been given.
func (s *Session) agentWentOn() {
	if s.turn == nil {
		return
	}
	s.completeSteers(s.turn.dueSteers)
	s.turn.dueSteers = nil
}

func (s *Session) acceptedSteers() []string {
	var ids []string
	for _, turn := range s.state.Turns {
		if turn.SteeredInto != "" {
			ids = append(ids, turn.ID)
		}
	}
	return ids
}

// completeSteers leaves out any that Stop has held meanwhile.
func (s *Session) completeSteers(ids []string) {
	for _, id := range ids {
		if turn, _ := s.state.Unfinished(id); turn.SteeredInto != "" {
			s.endTurn(turn, sessions.Completed)
		}
	}
}

// settleOffer ends an offer, and reports whether it was still open.
func (s *Session) settleOffer(run *turnRun, id string, taken bool) bool {
	offered := run.offers[id]
	if offered == nil {
		return false
	}
	delete(run.offers, id)
	offered.taken = taken
	s.afterCommit(func() { close(offered.settled) })
	return true
}

// revokeOffer takes back a queued turn's offer, if it has one. It fails if the agent is just taking it.
func (s *Session) revokeOffer(id string) bool {
	if s.turn == nil || s.turn.offers[id] == nil {
		return true
	}
	return s.turn.offers[id].steer.Claim() && s.settleOffer(s.turn, id, false)
}
