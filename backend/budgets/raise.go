package budgets

import (
	"context"
	"errors"
	"strings"

	"switchboard/backend/live"
	"switchboard/internal/fault"
	"switchboard/sessions"
)

func amountIn(halt sessions.Halt, answer string) (float64, error) {
	return halt.Measure.Parse(strings.TrimPrefix(answer, raiseLead))
}

// CheckAnswer refuses an answer to a budget's card that would leave no room, or that is not this actor's to give.
func (b *Budgets) CheckAnswer(actor sessions.Actor, state sessions.State, i sessions.Interaction, answers map[string][]string) error {
	if !i.Halt.Reason.IsBudget() {
		return nil
	}
	m := i.Halt.Measure
	amount, err := amountIn(*i.Halt, answers[sessions.HaltQuestion][0])
	if err != nil {
		return err
	}
	spent := b.spentIn(state)
	if i.Halt.Reason == sessions.DailyHalt {
		spent = b.day.today().Spent
	}
	isRestricted := len(actor.Profiles) > 0
	ceiling := b.ceiling(state.Session, b.stoppedTurn(state, *i.Halt)).Of(m)
	switch {
	case amount <= spent.Of(m):
		return fault.Invalid.Errorf("%s has been used already: give a budget above that", m.Format(spent.Of(m)))
	case i.Halt.Reason == sessions.DailyHalt && (isRestricted || actor.Confined()):
		return fault.Forbidden.Errorf("the daily budget is the whole machine's, so somebody who is not restricted there has to raise it")
	case i.Halt.Reason == sessions.BudgetHalt && isRestricted && ceiling > 0 && amount > ceiling:
		return fault.Forbidden.Errorf("the profile allows at most %s, so somebody who is under no profile has to raise it", m.Format(ceiling))
	}
	return nil
}

// stoppedTurn returns the turn that a halt has stopped, or else the first that it holds.
func (b *Budgets) stoppedTurn(state sessions.State, halt sessions.Halt) sessions.Turn {
	if stopped, err := b.options.Store.Turn(context.Background(), state.Session.ID, halt.TurnID); err == nil {
		return stopped
	}
	for _, turn := range state.Turns {
		if turn.HeldWithWork {
			return turn
		}
	}
	return sessions.Turn{}
}

// raise takes an answer that has been checked.
func (b *Budgets) raise(s *live.Session, i sessions.Interaction, answer string) {
	m, by := i.Halt.Measure, i.Resolution.By
	amount, _ := amountIn(*i.Halt, answer)
	if i.Halt.Reason == sessions.DailyHalt {
		b.day.raise(m, amount)
		s.Add(sessions.Notice(by.Name + " raised the machine's budget for today to " + m.Format(amount) + "."))
		b.mu.Lock()
		defer b.mu.Unlock()
		b.raisedBy = &by
		b.bell.Ring()
		return
	}
	state := s.State()
	ceiling := b.ceiling(state.Session, b.stoppedTurn(state, *i.Halt)).Of(m)
	s.Update(func(session *sessions.Session) {
		session.Budget = session.Budget.With(m, amount)
		if ceiling > 0 && amount > ceiling {
			session.Raised = session.Raised.With(m, amount)
		}
	})
	s.Add(sessions.Notice(by.Name + " raised the budget to " + m.Format(amount) + "."))
}

// continueAll answers the card of every session whose budget has room again.
func (b *Budgets) continueAll(ctx context.Context, by sessions.Decider) {
	waiting, err := b.options.Store.Waiting(ctx, b.options.MachineID)
	for _, id := range waiting {
		err = errors.Join(err, b.options.Sessions.Change(id, func(s *live.Session) error {
			b.continueIfRoom(s, by)
			return nil
		}))
	}
	if err != nil && ctx.Err() == nil {
		b.options.Log.Warn("a session whose budget has room again was not continued", "error", err)
	}
}

// continueIfRoom approves a session's halt, if the budget that it is about is no longer reached.
func (b *Budgets) continueIfRoom(s *live.Session, by sessions.Decider) {
	state := s.State()
	i, waits := state.Halted()
	if !waits || !i.Halt.Reason.IsBudget() {
		return
	}
	_, isReached := b.dayReached()
	if i.Halt.Reason == sessions.BudgetHalt {
		_, isReached = overrunOf(i.Halt.Reason, b.limitsOf(state.Session, b.stoppedTurn(state, *i.Halt)), b.spentIn(state))
	}
	if !isReached {
		s.Settle(i.ID, sessions.Approved, sessions.Resolution{By: by})
	}
}
