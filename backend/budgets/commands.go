package budgets

import (
	"context"
	"slices"

	"switchboard/backend/agent"
	"switchboard/backend/live"
	"switchboard/internal/fault"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

// Get returns the budget in force for a session. While a run goes on, that of its members is the run's.
func (b *Budgets) Get(ctx context.Context, _ sessions.Actor, p protocol.SessionParams) (protocol.BudgetResult, error) {
	state, _, err := b.options.Store.State(ctx, p.SessionID)
	if err == nil && b.isInRun(state.Session) {
		state, _, err = b.options.Store.State(ctx, state.Session.ParentID)
	}
	return b.describe(state), err
}

func (b *Budgets) describe(state sessions.State) protocol.BudgetResult {
	running, _ := state.Unfinished(state.RunningTurnID)
	return protocol.BudgetResult{
		Limits: b.limitsOf(state.Session, running), Spent: b.spentIn(state), Warnings: b.warnings(state),
		Run: b.restingRunOf(state.Session),
	}
}

// Set replaces a session's own budget.
func (b *Budgets) Set(_ context.Context, actor sessions.Actor, p protocol.SetBudgetParams) (protocol.BudgetResult, error) {
	var result protocol.BudgetResult
	if _, err := p.Budget.Check(); err != nil {
		return result, err
	}
	err := b.options.Sessions.Change(p.SessionID, func(s *live.Session) error {
		if b.isInRun(s.State().Session) {
			return fault.Invalid.Errorf("a member of a team spends from its run's budget: set that of the run")
		}
		s.Update(func(session *sessions.Session) { session.Budget = p.Budget })
		b.check(s)
		result = b.describe(s.State())
		b.continueIfRoom(s, actor.Decider())
		return nil
	})
	return result, err
}

// Today returns the machine's daily budget. Its warnings are about the default budget too.
func (b *Budgets) Today(context.Context, sessions.Actor, protocol.MachineParams) (protocol.BudgetResult, error) {
	today := b.day.today()
	var available []sessions.Worker
	for _, info := range b.options.Agents.List() {
		if info.Available {
			available = append(available, sessions.Worker{Agent: info.Name})
		}
	}
	return protocol.BudgetResult{Limits: b.dayLimits(today), Spent: today.Spent, Warnings: b.CostWarnings(sessions.Budget{}, available)}, nil
}

func (b *Budgets) warn(s *live.Session, state sessions.State) {
	for _, warning := range b.warnings(state) {
		s.Add(sessions.Notice(warning))
	}
}

// warnings says why a budget does not hold as it was set.
func (b *Budgets) warnings(state sessions.State) []string {
	warnings := []string{}
	session := state.Session
	limits := b.limitsOf(session, sessions.Turn{})
	asked := session.Budget.Limits()
	for _, m := range sessions.Measures() {
		if asked.Of(m) > limits.Of(m) {
			warnings = append(warnings, "The session's profile allows at most "+m.Format(limits.Of(m))+".")
		}
	}
	if limits.Cost == 0 && b.options.Config.Get().DailyBudget.Limits().Cost == 0 || state.Usage.Cost > 0 {
		return warnings
	}
	workers := []sessions.Worker{{Kind: sessions.AgentStep, Agent: session.Agent, Model: session.Model}}
	if state.Team != nil {
		workers = state.Team.Manifest.Workers
	}
	return append(warnings, b.withoutCost(workers)...)
}

// CostWarnings names the workers that no limit of cost would stop, if this budget or the machine's has one.
func (b *Budgets) CostWarnings(own sessions.Budget, workers []sessions.Worker) []string {
	settings := b.options.Config.Get()
	if own.Or(settings.Budget).Limits().Cost == 0 && settings.DailyBudget.Limits().Cost == 0 {
		return []string{}
	}
	return b.withoutCost(workers)
}

func (b *Budgets) withoutCost(workers []sessions.Worker) []string {
	warnings := []string{}
	for _, w := range workers {
		lack, _ := b.lackOfCost(w.Agent, w.Model)
		warning := lack + ", so only a budget of tokens or time stops it."
		if lack != "" && !slices.Contains(warnings, warning) {
			warnings = append(warnings, warning)
		}
	}
	return warnings
}

// lackOfCost says why an agent has no cost, or returns "". That is not certain of a program which is no preset.
func (b *Budgets) lackOfCost(name, model string) (_ string, isCertain bool) {
	found, err := b.options.Agents.Agent(name)
	if err != nil {
		return "", false
	}
	if priced, hasPrices := found.(agent.Priced); hasPrices && !priced.KnowsPrice(model) {
		return "No price is known for the built-in agent's model", true
	}
	switch info := found.Info(); {
	case info.NoCost && info.Preset == "":
		return info.Title + " has reported no cost since the daemon started", false
	case info.NoCost:
		return info.Title + " reports no cost", true
	}
	return "", false
}
