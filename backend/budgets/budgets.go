// Package budgets halts a session, a team run or all of a machine's work once that has spent what it may.
package budgets

import (
	"context"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"time"

	"switchboard/backend/agents"
	"switchboard/backend/config"
	"switchboard/backend/halts"
	"switchboard/backend/live"
	"switchboard/internal/clock"
	"switchboard/sessions"
	"switchboard/sessions/store"
)

// Sessions is what budgets need of the machine's sessions.
type Sessions interface {
	Change(id string, change func(*live.Session) error) error
	ChangeAll(change func(*live.Session))
}

// Options configures budgets.
type Options struct {
	MachineID string
	Sessions  Sessions
	Store     *store.Store
	Config    *config.Current
	Agents    agents.Finder
	Halts     *halts.Halts
	Log       *slog.Logger
}

// Budgets is safe for concurrent use. A session's own goroutine checks it at each of its events. Run's goroutine
// checks those that something else bears on: the clock, a member's spending, the day's total or config.yaml.
type Budgets struct {
	options Options
	day     *day
	bell    clock.Bell

	mu sync.Mutex
	// spent holds what each session that has been met had spent at its last event.
	spent map[string]sessions.Amounts
	// watches has one for each session that works under a limit of time.
	watches map[string]stopwatch
	// due holds the sessions that Run is to check, and allDue is set if it is to check every one.
	due    map[string]bool
	allDue bool
	// raisedBy is set if Run is to continue what the day's budget has stopped.
	raisedBy *sessions.Decider
}

// Open returns the budgets of a machine.
func Open(ctx context.Context, options Options) (*Budgets, error) {
	today, err := openDay(ctx, options.Store)
	b := &Budgets{
		options: options, day: today, bell: clock.NewBell(),
		spent: map[string]sessions.Amounts{}, watches: map[string]stopwatch{}, due: map[string]bool{},
	}
	options.Store.OnPurge(b.forget)
	return b, err
}

func (b *Budgets) forget(sessionIDs []string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, id := range sessionIDs {
		delete(b.spent, id)
		delete(b.watches, id)
	}
}

// Hooks keeps a turn from starting, and stops one that is running, once a budget is reached.
func (b *Budgets) Hooks() live.Hooks {
	return live.Hooks{Ready: b.ready, Begin: b.begin, Observe: b.observe}
}

func (b *Budgets) ready(s *live.Session, turn sessions.Turn) bool {
	if turn.Local {
		return true
	}
	return !b.haltIfReached(s, turn)
}

func (b *Budgets) begin(s *live.Session, _ *live.Run) error {
	state := s.State()
	if state.Session.MessageCount == 0 && state.Session.Member == nil {
		b.warn(s, state)
	}
	return nil
}

func (b *Budgets) observe(s *live.Session, e sessions.Event) {
	if i, answer, approved := halts.Answered(e); approved && i.Halt.Reason != sessions.LoopHalt && answer != "" {
		b.raise(s, i, answer)
	}
	if e.Payload.Usage != nil {
		b.count(s.State())
	}
	b.keepTime(s)
	if e.Payload.Usage != nil || e.Type == sessions.TurnStarted {
		b.enforce(s)
	}
}

// enforce halts a session that is at work past a budget.
func (b *Budgets) enforce(s *live.Session) {
	state := s.State()
	if running, found := state.Unfinished(state.RunningTurnID); found && !running.Local && !running.CancelRequested {
		b.haltIfReached(s, running)
	}
}

func (b *Budgets) haltIfReached(s *live.Session, turn sessions.Turn) bool {
	// The run stops all of its members together.
	if b.isInRun(s.State().Session) {
		return false
	}
	return b.options.Halts.Raise(s, func(state sessions.State) (halts.Card, bool) {
		over, isReached := b.reached(state, turn)
		if !isReached {
			return halts.Card{}, false
		}
		return halts.Card{Halt: over.halt, Title: over.title(state.Session), Question: over.question()}, true
	})
}

func (b *Budgets) isInRun(s sessions.Session) bool {
	if s.Member == nil {
		return false
	}
	run, err := b.options.Store.Head(context.Background(), s.ParentID)
	return err == nil && run.RunningTurnID != ""
}

// count adds to the day what a session has spent since its last report.
func (b *Budgets) count(state sessions.State) {
	id := state.Session.ID
	now := sessions.SpentBy(state.Session, state.Usage)
	before, existed := b.spentBy(id)
	b.mu.Lock()
	defer b.mu.Unlock()
	b.spent[id] = now
	// What a session is made with was spent elsewhere.
	if !existed {
		return
	}
	b.day.add(sessions.Amounts{Cost: now.Cost - before.Cost, Tokens: now.Tokens - before.Tokens})
	if _, isReached := b.dayReached(); isReached {
		b.allDue = true
	}
	if state.Session.Member != nil {
		b.due[state.Session.ParentID] = true
	}
	b.bell.Ring()
}

// spentBy returns what any session of the machine has spent, as far as its events have been observed.
func (b *Budgets) spentBy(id string) (_ sessions.Amounts, exists bool) {
	b.mu.Lock()
	spent, known := b.spent[id]
	b.mu.Unlock()
	if known {
		return spent, true
	}
	state, _, err := b.options.Store.State(context.Background(), id)
	return sessions.SpentBy(state.Session, state.Usage), err == nil
}

// Run checks sessions as they come due, until ctx ends. The caller must call Close once the sessions have stopped.
func (b *Budgets) Run(ctx context.Context) {
	checked := b.options.Config.Get()
	for ctx.Err() == nil {
		config := b.options.Config.Get()
		ids, all, raisedBy := b.takeDue()
		if all || config != checked {
			b.options.Sessions.ChangeAll(b.check)
		}
		checked = config
		for _, id := range ids {
			// A session that is gone, or cannot write, has no turn to stop.
			_ = b.options.Sessions.Change(id, func(s *live.Session) error {
				b.check(s)
				return nil
			})
		}
		if raisedBy != nil {
			b.continueDay(ctx, *raisedBy)
		}
		saveAt, err := b.day.saveSoon(config.DailyBudget.Limits() != sessions.Amounts{})
		if err != nil {
			b.options.Log.Warn("the day's spending was not saved", "error", err)
		}
		clock.Wait(ctx, clock.Earlier(saveAt, b.nextEnd()), b.bell, config.Outdated())
	}
}

// Close saves the day's spending.
func (b *Budgets) Close() {
	if err := b.day.save(); err != nil {
		b.options.Log.Warn("the day's spending was not saved", "error", err)
	}
}

func (b *Budgets) check(s *live.Session) {
	b.keepTime(s)
	b.enforce(s)
}

func (b *Budgets) takeDue() (ids []string, all bool, raisedBy *sessions.Decider) {
	now := clock.Now()
	b.mu.Lock()
	defer b.mu.Unlock()
	for id, watch := range b.watches {
		if !watch.ends.IsZero() && !now.Before(watch.ends) {
			b.due[id] = true
			b.watches[id] = stopwatch{since: watch.since}
		}
	}
	ids = slices.Collect(maps.Keys(b.due))
	all, raisedBy = b.allDue, b.raisedBy
	clear(b.due)
	b.allDue, b.raisedBy = false, nil
	return ids, all, raisedBy
}

func (b *Budgets) nextEnd() (next time.Time) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, watch := range b.watches {
		next = clock.Earlier(next, watch.ends)
	}
	return next
}
