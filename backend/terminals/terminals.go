// Package terminals gives a person shells in a session's workspace. No rule sees what is typed there, and no log keeps it.
package terminals

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"net"
	"os"
	"slices"
	"sync"

	"switchboard/backend/live"
	"switchboard/internal/fault"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
	"switchboard/sessions/store"
)

const perSession, perMachine = 16, 64

// Serve shows a terminal on a stream.
type Serve = func(context.Context, net.Conn)

// Options configures Terminals.
type Options struct {
	// Home is the daemon's folder.
	Home     string
	Sessions *live.Sessions
	Store    *store.Store
	// Check refuses a session whose profile allows no terminal.
	Check func(sessions.Session) error
	Env   func() []string
	Log   *slog.Logger
}

// Terminals is those of one machine. It is safe for concurrent use.
type Terminals struct {
	options Options
	running sync.WaitGroup

	mu      sync.Mutex
	open    []*terminal
	stopped bool
}

// New returns a machine's terminals. The caller must call Stop before the sessions stop.
func New(options Options) *Terminals { return &Terminals{options: options} }

// Hooks closes the terminals of a session that goes to the trash.
func (ts *Terminals) Hooks() live.Hooks {
	return live.Hooks{Observe: func(s *live.Session, event sessions.Event) {
		if event.Type != sessions.SessionUpdated || s.State().Session.TrashedAt.IsZero() {
			return
		}
		for _, t := range ts.of(event.SessionID) {
			t.close(sessions.SystemDecider("its session was deleted"))
		}
	}}
}

// Stop closes them all.
func (ts *Terminals) Stop() {
	ts.mu.Lock()
	ts.stopped = true
	ts.mu.Unlock()
	for _, t := range ts.all() {
		t.close(sessions.SystemDecider("the daemon stopped"))
	}
	ts.running.Wait()
}

func (ts *Terminals) all() []*terminal {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	return slices.Clone(ts.open)
}

func (ts *Terminals) of(sessionID string) []*terminal {
	return slices.DeleteFunc(ts.all(), func(t *terminal) bool { return t.session.ID != sessionID })
}

// InUse returns the ids of the sessions that have one.
func (ts *Terminals) InUse() (sessionIDs []string) {
	for _, t := range ts.all() {
		sessionIDs = append(sessionIDs, t.session.ID)
	}
	return sessionIDs
}

// AtWork describes those in which a command is running.
func (ts *Terminals) AtWork() (described []string) {
	for _, t := range ts.all() {
		if t.describe().Busy {
			described = append(described, fmt.Sprintf("a command in terminal %d of %s", t.info.Number, t.session.Workspace))
		}
	}
	return described
}

// CheckIdle refuses a session that has a terminal in which a command is running.
func (ts *Terminals) CheckIdle(sessionID string) error {
	for _, t := range ts.of(sessionID) {
		if t.describe().Busy {
			return fault.Busy.Errorf("a command is running in terminal %d in %s: end it first", t.info.Number, t.session.Workspace)
		}
	}
	return nil
}

func checkGiven(actor sessions.Actor) error {
	if actor.NoTerminals {
		return fault.Forbidden.Errorf("this machine gives this hub no terminals: its owner can run `switchboard terminals allow` there")
	}
	return nil
}

func (ts *Terminals) check(actor sessions.Actor, s sessions.Session) error {
	if err := cmp.Or(checkGiven(actor), s.CheckNotTrashed()); err != nil {
		return err
	}
	return ts.options.Check(s)
}

// openTo returns a session's terminals, if the actor may use them.
func (ts *Terminals) openTo(ctx context.Context, actor sessions.Actor, sessionID string) ([]*terminal, error) {
	head, err := ts.options.Store.Head(ctx, sessionID)
	if err != nil {
		return nil, err
	}
	if err := ts.check(actor, head.Session); err != nil {
		return nil, err
	}
	return ts.of(sessionID), nil
}

func (ts *Terminals) find(ctx context.Context, actor sessions.Actor, sessionID, id string) (*terminal, error) {
	open, err := ts.openTo(ctx, actor, sessionID)
	if err != nil {
		return nil, err
	}
	if t := withID(open, id); t != nil {
		return t, nil
	}
	return nil, fault.NotFound.Errorf("this session has no terminal %.64q", id)
}

func withID(all []*terminal, id string) *terminal {
	for _, t := range all {
		if t.info.ID == id {
			return t
		}
	}
	return nil
}

// List describes a session's terminals.
func (ts *Terminals) List(ctx context.Context, actor sessions.Actor, p protocol.SessionParams) (protocol.TerminalsResult, error) {
	result := protocol.TerminalsResult{Terminals: []protocol.Terminal{}}
	open, err := ts.openTo(ctx, actor, p.SessionID)
	for _, t := range open {
		result.Terminals = append(result.Terminals, t.describe())
	}
	return result, err
}

func checkSize(size protocol.TerminalSize) error {
	if min(size.Columns, size.Rows) < 2 || size.Columns > protocol.MostColumns || size.Rows > protocol.MostRows {
		return fault.Invalid.Errorf("a terminal has from 2 to %d columns, and from 2 to %d rows", protocol.MostColumns, protocol.MostRows)
	}
	return nil
}

// Open starts a shell. It does so on the session's goroutine, so that the audit has it and a deletion finds it.
func (ts *Terminals) Open(_ context.Context, actor sessions.Actor, p protocol.OpenTerminalParams) (opened protocol.Terminal, _ error) {
	id, err := sessions.ChosenID("terminalId", p.TerminalID)
	if err != nil {
		return opened, err
	}
	if err := checkSize(p.TerminalSize); err != nil {
		return opened, err
	}
	err = ts.options.Sessions.Change(p.SessionID, func(s *live.Session) error {
		session := s.State().Session
		if err := ts.check(actor, session); err != nil {
			return err
		}
		others := ts.of(session.ID)
		if same := withID(others, id); same != nil {
			opened = same.describe()
			return nil
		}
		if len(others) >= perSession {
			return fault.Busy.Errorf("this session has %d terminals, which is the limit: close one", perSession)
		}
		opened = protocol.Terminal{ID: id, Number: freeNumber(others), OpenedBy: actor.Device, OpenedAt: sessions.Now()}
		if err := ts.add(session, opened, p.TerminalSize); err != nil {
			return err
		}
		record(s, "Open", opened, byHand(actor))
		return nil
	})
	return opened, err
}

func freeNumber(others []*terminal) int {
	number := 1
	for slices.ContainsFunc(others, func(t *terminal) bool { return t.info.Number == number }) {
		number++
	}
	return number
}

func (ts *Terminals) add(s sessions.Session, info protocol.Terminal, size protocol.TerminalSize) error {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	if ts.stopped {
		return fault.Busy.Errorf("the daemon is stopping")
	}
	if len(ts.open) >= perMachine {
		return fault.Busy.Errorf("this machine has %d terminals, which is the limit: close one", perMachine)
	}
	if _, err := os.Stat(s.Workspace); err != nil {
		return fault.Invalid.Errorf("this session's folder cannot be used: %v", err)
	}
	cmd := shellCommand()
	cmd.Dir = s.Workspace
	cmd.Env = ts.options.Env()
	t, err := start(cmd, size, ts.options.Log)
	if err != nil {
		return err
	}
	t.session = s
	t.info = info
	ts.open = append(ts.open, t)
	ts.running.Go(func() { t.run(func() { ts.remove(t) }) })
	return nil
}

func (ts *Terminals) remove(t *terminal) {
	ts.mu.Lock()
	ts.open = slices.DeleteFunc(ts.open, func(other *terminal) bool { return other == t })
	ts.mu.Unlock()
	err := ts.options.Sessions.Change(t.session.ID, func(s *live.Session) error {
		record(s, "Close", t.info, t.closedBy)
		return nil
	})
	if err != nil {
		ts.options.Log.Info("a terminal's end is not in the audit", "session", t.session.ID, "error", err)
	}
}

// byHand is not the person's own decider, since nobody was asked and no rule could spare them.
func byHand(actor sessions.Actor) sessions.Decider {
	by := sessions.SystemDecider("by hand, from " + actor.Device)
	by.DeviceID = actor.DeviceID
	return by
}

// record puts what was done with a terminal in the audit.
func record(s *live.Session, verb string, t protocol.Terminal, by sessions.Decider) {
	title := fmt.Sprintf("%s terminal %d", verb, t.Number)
	done := sessions.Interaction{
		ID: sessions.NewID(), SessionID: s.State().Session.ID, CreatedAt: sessions.Now(),
		Kind: sessions.ApprovalKind, Status: sessions.Pending, Title: title,
		Tool: &sessions.Tool{Name: "terminal", Kind: sessions.ToolOther, Title: title, Status: sessions.ToolCompleted, Input: json.RawMessage("{}")},
	}
	s.Emit(sessions.InteractionRequested, sessions.Payload{Interaction: &done})
	s.Settle(done.ID, sessions.Approved, sessions.Resolution{By: by})
}

// Attach returns what serves a terminal on a stream.
func (ts *Terminals) Attach(ctx context.Context, actor sessions.Actor, p protocol.TerminalParams) (Serve, error) {
	t, err := ts.find(ctx, actor, p.SessionID, p.TerminalID)
	if err != nil {
		return nil, err
	}
	return t.serve, nil
}

// Resize sets a terminal's size.
func (ts *Terminals) Resize(ctx context.Context, actor sessions.Actor, p protocol.ResizeTerminalParams) (none protocol.None, _ error) {
	t, err := ts.find(ctx, actor, p.SessionID, p.TerminalID)
	if err != nil {
		return none, err
	}
	if err := checkSize(p.TerminalSize); err != nil {
		return none, err
	}
	return none, t.resize(p.TerminalSize)
}

// Close returns once the shell has ended.
func (ts *Terminals) Close(ctx context.Context, actor sessions.Actor, p protocol.TerminalParams) (none protocol.None, _ error) {
	t, err := ts.find(ctx, actor, p.SessionID, p.TerminalID)
	if err != nil {
		return none, err
	}
	t.close(byHand(actor))
	<-t.ended
	return none, nil
}
