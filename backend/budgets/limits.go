package budgets

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"switchboard/internal/fault"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

// profileLimits returns what some profiles allow a session. One that is not defined lets no turn run at all.
func (b *Budgets) profileLimits(names []string) (limits sessions.Amounts) {
	profiles := b.options.Config.Get().Profiles
	for _, name := range names {
		limits = limits.Tighter(profiles[name].Budget.Limits())
	}
	return limits
}

// ceiling returns the limits of a session's profiles and a turn's, as far as a person has not raised them.
func (b *Budgets) ceiling(s sessions.Session, turn sessions.Turn) sessions.Amounts {
	limits := b.profileLimits(s.Profiles)
	if turn.Options != nil {
		limits = limits.Tighter(b.profileLimits([]string{turn.Options.Profile}))
	}
	return raisedTo(limits, s.Raised)
}

func raisedTo(limits, raised sessions.Amounts) sessions.Amounts {
	for _, m := range sessions.Measures() {
		if limits.Of(m) > 0 {
			limits = limits.With(m, max(limits.Of(m), raised.Of(m)))
		}
	}
	return limits
}

func (b *Budgets) limitsOf(s sessions.Session, turn sessions.Turn) sessions.Amounts {
	return s.Budget.Or(b.options.Config.Get().Budget).Limits().Tighter(b.ceiling(s, turn))
}

// spentIn returns all that counts against a session's budget. For a team run that includes its members.
func (b *Budgets) spentIn(state sessions.State) sessions.Amounts {
	spent := sessions.SpentBy(state.Session, state.Usage)
	spent.Seconds += b.unnoted(state.Session.ID)
	if state.Team == nil {
		return spent
	}
	for _, id := range state.Team.Members {
		member, _ := b.spentBy(id)
		spent = spent.Plus(sessions.Amounts{Cost: member.Cost, Tokens: member.Tokens})
	}
	return spent
}

func (b *Budgets) dayLimits(today ledger) sessions.Amounts {
	return raisedTo(b.options.Config.Get().DailyBudget.Limits(), today.Raised)
}

// overrun is a part of a budget that has been reached.
type overrun struct {
	halt         sessions.Halt
	limit, spent float64
}

func overrunOf(reason sessions.HaltReason, limits, spent sessions.Amounts) (overrun, bool) {
	for _, m := range sessions.Measures() {
		if limits.Of(m) > 0 && spent.Of(m) >= limits.Of(m) {
			return overrun{halt: sessions.Halt{Reason: reason, Measure: m}, limit: limits.Of(m), spent: spent.Of(m)}, true
		}
	}
	return overrun{}, false
}

func (b *Budgets) dayReached() (overrun, bool) {
	today := b.day.today()
	return overrunOf(sessions.DailyHalt, b.dayLimits(today), today.Spent)
}

func (b *Budgets) reached(state sessions.State, turn sessions.Turn) (overrun, bool) {
	if limits := b.limitsOf(state.Session, turn); limits != (sessions.Amounts{}) {
		if over, isReached := overrunOf(sessions.BudgetHalt, limits, b.spentIn(state)); isReached {
			return over, true
		}
	}
	return b.dayReached()
}

// restingRunOf returns the budget of a member's run, or nil if that run is going on or the session is no member.
func (b *Budgets) restingRunOf(s sessions.Session) *protocol.RunBudget {
	if s.Member == nil {
		return nil
	}
	run, _, err := b.options.Store.State(context.Background(), s.ParentID)
	if err != nil || run.RunningTurnID != "" {
		return nil
	}
	limits := b.limitsOf(run.Session, sessions.Turn{})
	limits.Seconds = 0
	return &protocol.RunBudget{Limits: limits, Spent: b.spentIn(run)}
}

// checkRun refuses a member that works by itself while its run may spend no more.
func (b *Budgets) checkRun(s sessions.Session) error {
	run := b.restingRunOf(s)
	if run == nil {
		return nil
	}
	if over, isReached := overrunOf(sessions.BudgetHalt, run.Limits, run.Spent); isReached {
		return fault.Forbidden.Errorf("this member's run has reached its budget of %s: raise that of the run first", over.halt.Measure.Format(over.limit))
	}
	return nil
}

// admit refuses a prompt that would get past a budget.
func (b *Budgets) admit(s sessions.Session, turn *sessions.Turn) error {
	if turn.Local {
		return nil
	}
	ceiling := b.ceiling(s, *turn)
	if ceiling.Cost > 0 && ceiling.Tokens == 0 && ceiling.Seconds == 0 {
		model := s.Model
		if turn.Options != nil {
			model = cmp.Or(turn.Options.Model, model)
		}
		if lack, isCertain := b.lackOfCost(s.Agent, model); isCertain {
			return fault.Forbidden.Errorf("the profile limits only the cost. %s, so choose another agent or model, "+
				"or have the profile limit tokens or time too", lack)
		}
	}
	return b.checkRun(s)
}

// CheckAside refuses a side question for a session that may spend no more.
func (b *Budgets) CheckAside(ctx context.Context, sessionID string) error {
	state, _, err := b.options.Store.State(ctx, sessionID)
	if fault.KindOf(err) == fault.NotFound {
		err = nil
	}
	if err != nil || b.isInRun(state.Session) {
		return err
	}
	if over, isReached := b.reached(state, sessions.Turn{}); isReached && over.halt.Measure != sessions.TimeMeasure {
		return fault.Forbidden.Errorf("%s, so its agent was not asked: raise that first", over.title(state.Session))
	}
	return nil
}

func (o overrun) title(s sessions.Session) string {
	limit := o.halt.Measure.Format(o.limit)
	switch {
	case o.halt.Reason == sessions.DailyHalt:
		return fmt.Sprintf("The machine %s has reached its daily budget of %s", s.Machine, limit)
	case s.Agent == sessions.TeamAgent:
		return "This run has reached its budget of " + limit
	}
	return "This session has reached its budget of " + limit
}

// raiseLead begins each choice of a card.
const raiseLead = "Raise it to "

func (o overrun) question() sessions.Question {
	m := o.halt.Measure
	text := fmt.Sprintf("It has used %s. What should its budget be?", m.Format(o.spent))
	if o.halt.Reason == sessions.DailyHalt {
		text = fmt.Sprintf("Its sessions have used %s. What should today's budget be? All of them then continue.", m.Format(o.spent))
	}
	question := sessions.Question{Text: text, FreeText: true}
	// Each choice leaves room, however far past the limit the last request went.
	base := o.limit
	if o.spent > 1.25*base {
		base = o.spent
	}
	for _, factor := range []float64{1.5, 2, 5} {
		choice := sessions.Option{Label: raiseLead + m.Format(roundUp(m, factor*base))}
		if !slices.Contains(question.Options, choice) {
			question.Options = append(question.Options, choice)
		}
	}
	return question
}

// roundUp rounds to cents, whole tokens, or minutes.
func roundUp(m sessions.Measure, amount float64) float64 {
	unit := map[sessions.Measure]float64{sessions.CostMeasure: 0.01, sessions.TokensMeasure: 1, sessions.TimeMeasure: 60}[m]
	return math.Ceil(amount/unit-1e-6) * unit
}
