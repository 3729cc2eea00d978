package sessions

import "slices"

// Halt marks a question that Switchboard asks when it has stopped a session. No mode, rule or timeout answers it, and
// it outlasts a restart. Approving it continues the work, and rejecting it leaves the session stopped.
type Halt struct {
	Reason HaltReason `json:"reason"`
	// For a budget, the part that was reached.
	Measure Measure `json:"measure,omitempty"`
	// The turn that was stopped, if one was running.
	TurnID string `json:"turnId,omitempty"`
}

// HaltReason is why Switchboard has stopped a session.
type HaltReason string

// The reasons for a halt.
const (
	BudgetHalt HaltReason = "budget"
	DailyHalt  HaltReason = "dailyBudget"
	LoopHalt   HaltReason = "loop"
	RoomHalt   HaltReason = "room"
)

// IsBudget reports whether more to spend is what the session needs.
func (r HaltReason) IsBudget() bool { return r == BudgetHalt || r == DailyHalt }

// HaltQuestion is the id of a halt's one question.
const HaltQuestion = "next"

// Asks reports whether the running turn waits for a person. A request that belongs to no turn holds none up.
func (s *State) Asks() bool {
	return s.RunningTurnID != "" && slices.ContainsFunc(s.Interactions, func(i Interaction) bool { return i.TurnID == s.RunningTurnID })
}

// Halted returns the halt that a session waits on, if there is one.
func (s *State) Halted() (Interaction, bool) {
	for _, i := range s.Interactions {
		if i.Halt != nil {
			return i, true
		}
	}
	return Interaction{}, false
}
