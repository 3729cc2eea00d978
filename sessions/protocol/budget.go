package protocol

import "switchboard/sessions"

// The methods about budgets.
var (
	BudgetGet = define[SessionParams, BudgetResult](Spec{
		Name: "budget/get", Role: sessions.Viewer, Route: AtHome,
		Doc: "Returns the budget in force for a session or a team run, and what counts against it.",
	})
	BudgetSet = define[SetBudgetParams, BudgetResult](Spec{
		Name: "budget/set", Role: sessions.Operator, Route: AtHome, Profile: DrivesSession,
		Doc: "Replaces a session's own budget, also during a turn. If the old one has stopped the session and the new one " +
			"leaves room, its work goes on.",
	})
	BudgetToday = define[MachineParams, BudgetResult](Spec{
		Name: "budget/today", Role: sessions.Viewer, Route: OnMachine,
		Doc: "Returns a machine's daily budget, and what its sessions have spent since its midnight. If the machine limits the " +
			"cost of a day or of each session, its warnings name the agents that report none.",
	})
)

// SetBudgetParams is a new budget for a session or a team run.
type SetBudgetParams struct {
	SessionID string          `json:"sessionId"`
	Budget    sessions.Budget `json:"budget" empty:"ok"`
}

// BudgetResult is a budget in force.
type BudgetResult struct {
	// One that is absent is no limit.
	Limits sessions.Amounts `json:"limits"`
	// For a team run or one of its members, the cost and the tokens are those of all members.
	Spent sessions.Amounts `json:"spent"`
	// Why a limit may not hold, as for an agent that reports no cost.
	Warnings []string `json:"warnings"`
	// Set for a member while its run is not going on. The rest is then the member's own, and it is held to both.
	Run *RunBudget `json:"run,omitempty"`
}

// RunBudget is the part of a run's budget that holds for a member which works by itself: the cost and the tokens.
type RunBudget struct {
	// One that is absent is no limit.
	Limits sessions.Amounts `json:"limits"`
	// That of all members.
	Spent sessions.Amounts `json:"spent"`
}
