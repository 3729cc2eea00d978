// Package budgets halts a session, a team run or all of a machine's work once that has spent what it may.
package budgets

import (
	"context"
	"log/slog"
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
	Agents    *agents.Registry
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
	// due holds the time at which Run is to check a session, and allDue that at which it is to check every one.
	due    map[string]time.Time
	allDue time.Time
	// raisedBy is set if Run is to continue what the day's budget has stopped.
	raisedBy *sessions.Decider
}

// grace is how long a report of spending may be the last thing in its turn, which then ends as it is.
// Any sign of further work ends the wait.
const grace = time.Second

// Open returns the budgets of a machine.
func Open(ctx context.Context, options Options) (*Budgets, error) {
	today, err := openDay(ctx, options.Store)
	b := &Budgets{
		options: options, day: today, bell: clock.NewBell(),
		spent: map[string]sessions.Amounts{}, watches: map[string]stopwatch{}, due: map[string]time.Time{},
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
	return live.Hooks{Admit: b.admit, Ready: b.ready, Begin: b.begin, Observe: b.observe}
}

func (b *Budgets) ready(s *live.Session, turn sessions.Turn) bool {
	if turn.Local {
		return true
	}
	return !b.haltIfReached(s, turn)
}

func (b *Budgets) begin(s *live.Session, run *live.Run) error {
	state := s.State()
	if state.Agent.Capabilities == nil && state.Session.Member == nil && !run.Turn.Local && run.Turn.Continues == "" {
		b.warn(s, state)
	}
	return nil
}

func (b *Budgets) observe(s *live.Session, e sessions.Event) {
	if i, answer, approved := halts.Answered(e); approved && i.Halt.Reason.IsBudget() && answer != "" {
		b.raise(s, i, answer)
	}
	if e.Payload.Usage != nil {
		b.count(s.State())
	}
	if e.Type == sessions.TurnStarted || b.isTimed(e.SessionID) {
		b.keepTime(s, e.Payload.Entry != nil)
	}
	if e.Type == sessions.TurnStarted || showsWork(e) && b.isDue(e.SessionID) {
		b.enforce(s)
	}
}

func showsWork(e sessions.Event) bool {
	endsCall := e.Type == sessions.EntryCompleted && e.Payload.Entry.Tool != nil
	return endsCall || e.Type == sessions.EntryStarted || e.Type == sessions.InteractionRequested
}

func (b *Budgets) isDue(sessionID string) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return !b.due[sessionID].IsZero()
}

// checkAt has Run check a session.
func (b *Budgets) checkAt(sessionID string, at time.Time) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.due[sessionID] = clock.Earlier(b.due[sessionID], at)
	b.bell.Ring()
}

// enforce halts a session that is at work past a budget.
func (b *Budgets) enforce(s *live.Session) {
	state := s.State()
	running, found := state.Unfinished(state.RunningTurnID)
	switch {
	case !found || running.Local || running.CancelRequested || b.onlyAwaitsAnswer(state):
	case b.isInRun(state.Session):
		b.checkAt(state.Session.ParentID, clock.Now())
	case b.checkRun(state.Session) != nil:
		s.Add(sessions.Notice("Its team's run has reached its budget. Raise that of the run to go on."))
		// A running turn cannot refuse.
		_, _ = s.Cancel(running.ID)
	default:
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

// onlyAwaitsAnswer reports whether a team's run waits for a person, and has no member at work. It spends nothing meanwhile.
func (b *Budgets) onlyAwaitsAnswer(state sessions.State) bool {
	if state.Team == nil || state.Pending == 0 {
		return false
	}
	for _, id := range state.Team.Members {
		if member, err := b.options.Store.Head(context.Background(), id); err == nil && member.RunningTurnID != "" {
			return false
		}
	}
	return !slices.ContainsFunc(state.Team.Attempts, func(a sessions.Attempt) bool { return a.Outcome == "" && a.Kind == sessions.AgentStep })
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
	b.spent[id] = now
	b.mu.Unlock()
	// What a session is made with was spent elsewhere.
	if !existed {
		return
	}
	b.day.add(sessions.Amounts{Cost: now.Cost - before.Cost, Tokens: now.Tokens - before.Tokens})
	soon := clock.Now().Add(grace)
	running, _ := state.Unfinished(state.RunningTurnID)
	if _, isReached := b.reached(state, running); isReached || state.Session.Member != nil {
		b.checkAt(id, soon)
	}
	if state.Session.Member != nil {
		b.checkAt(state.Session.ParentID, soon)
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if _, isReached := b.dayReached(); isReached {
		b.allDue = clock.Earlier(b.allDue, soon)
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
