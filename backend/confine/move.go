package confine

import (
	"switchboard/backend/agent"
	"switchboard/backend/live"
	"switchboard/backend/turns"
	"switchboard/backend/workspace"
	"switchboard/sessions"
)

// announceMove says so when the mode changes to sandbox under an agent that is at work outside one.
func (c *Confine) announceMove(s *live.Session, session *sessions.Session) {
	if session.Mode != sessions.ModeSandbox || s.State().RunningTurnID == "" || c.wants(session.ID) {
		return
	}
	c.want(session.ID, c.Holds(*session))
	if c.wants(session.ID) && c.cellOf(session.ID) == nil && workspace.CheckPresent(*session) == nil {
		s.Add(sessions.Notice("The agent moves into the sandbox with its next turn. Until then it asks as in auto mode."))
	}
}

// moveForPlan ends an agent outside whose plan has been approved into the sandbox, before it hears of that.
// Its turn goes on inside, where it need not ask.
func (c *Confine) moveForPlan(s *live.Session, plan sessions.Interaction, queue *turns.Turns) {
	isApproved := plan.Kind == sessions.PlanKind && plan.Status == sessions.Approved && !plan.Imported
	if !isApproved || plan.Resolution.Mode != sessions.ModeSandbox {
		return
	}
	state := s.State()
	if plan.TurnID == "" || plan.TurnID != state.RunningTurnID || c.cellOf(plan.SessionID) != nil || !c.Holds(state.Session) {
		return
	}
	s.Entries.ShowDecision(plan, true)
	turns.HoldWithWork(s)
	s.EndAgent("The agent moves into the sandbox to carry out the plan, which ends all that it ran outside.")
	if err := queue.GoOn(s, plan.TurnID, wordsAfter(plan)); err != nil {
		c.options.Log.Warn("a plan was not carried out in the sandbox", "session", plan.SessionID, "error", err)
	}
}

// wordsAfter repeats the plan, since an agent may have kept that in a file which its sandbox does not show.
func wordsAfter(plan sessions.Interaction) string {
	words := "The operator has approved your plan. You have left plan mode and were moved into a sandbox. Carry the plan out now."
	if notes := plan.Resolution.Feedback; notes != "" {
		words += "\n\nThe operator's notes on it:\n" + notes
	}
	return words + "\n\nThe plan:\n" + agent.EscapeMentions(plan.Plan)
}
