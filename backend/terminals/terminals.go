// Package terminals gives a person shells in a session's workspace, and each run command a screen.
// No rule sees what is typed there, and no log keeps it.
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
	"switchboard/internal/proc"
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
	// Ports returns the variables that name a session's ports.
	Ports func(sessions.Session) []string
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
		if event.Type != sessions.SessionUpdated {
			return
		}
		session := s.State().Session
		for _, t := range ts.of(event.SessionID) {
			if !session.TrashedAt.IsZero() {
				t.close(sessions.SystemDecider("its session was deleted"))
			} else if t.script != nil && !session.ArchivedAt.IsZero() && !t.info.OpenedAt.After(session.ArchivedAt) {
				t.close(sessions.SystemDecider("its session was archived"))
			}
		}
	}}
}

// Stop closes them all.
func (ts *Terminals) Stop() {
	ts.mu.Lock()
	ts.stopped = true
	ts.mu.Unlock()
	ts.CloseAll()
	ts.running.Wait()
}

// CloseAll ends those that are open, for a stop of the daemon, and waits until the audit has that.
func (ts *Terminals) CloseAll() {
	open := ts.all()
	for _, t := range open {
		t.close(sessions.SystemDecider("the daemon stopped"))
	}
	for _, t := range open {
		<-t.ended
	}
}

func (ts *Terminals) all() []*terminal {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	return slices.Clone(ts.open)
}

func (ts *Terminals) of(sessionID string) []*terminal {
	return slices.DeleteFunc(ts.all(), func(t *terminal) bool { return t.session.ID != sessionID })
}

func (ts *Terminals) shellsOf(sessionID string) []*terminal {
	return slices.DeleteFunc(ts.of(sessionID), func(t *terminal) bool { return t.script != nil })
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
		switch {
		case t.script == nil && t.describe().Busy:
			described = append(described, fmt.Sprintf("a command in terminal %d of %s", t.info.Number, t.session.Workspace))
		case t.script != nil && t.outcome.Load() == nil:
			described = append(described, fmt.Sprintf("the run command %s in %s", t.script.Name, t.session.Workspace))
		}
	}
	return described
}

// CheckIdle refuses a session that has a shell in which a command is running.
func (ts *Terminals) CheckIdle(sessionID string) error {
	for _, t := range ts.shellsOf(sessionID) {
		if t.describe().Busy {
			return fault.Busy.Errorf("a command is running in terminal %d in %s: end it first", t.info.Number, t.session.Workspace)
		}
	}
	return nil
}

func checkGiven(actor sessions.Actor) error {
	if actor.NoTerminals {
		return fault.Forbidden.Errorf("this machine gives this hub no terminals: its owner can allow them " +
			"on its Machines page, or with `switchboard terminals allow` there")
	}
	return nil
}

// Check refuses an actor that can have no shell in a session.
func (ts *Terminals) Check(actor sessions.Actor, s sessions.Session) error {
	if err := cmp.Or(checkGiven(actor), s.CheckNotTrashed()); err != nil {
		return err
	}
	return ts.options.Check(s)
}

// checkRoom is called with mu held.
func (ts *Terminals) checkRoom(s sessions.Session) error {
	if ts.stopped {
		return fault.Busy.Errorf("the daemon is stopping: try again once it is back")
	}
	if len(ts.open) >= perMachine {
		return fault.Busy.Errorf("this machine has %d terminals, which is the limit: close one", perMachine)
	}
	if _, err := os.Stat(s.Workspace); err != nil {
		return fault.Invalid.Errorf("this session's folder cannot be used: %v", err)
	}
	return s.CheckNotTrashed()
}

func (ts *Terminals) add(opener sessions.Actor, s sessions.Session, info protocol.Terminal, size protocol.TerminalSize) error {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	if err := ts.checkRoom(s); err != nil {
		return err
	}
	cmd := shellCommand()
	cmd.Dir = s.Workspace
	cmd.Env = slices.Concat(ts.options.Env(), ts.options.Ports(s), []string{proc.TagVariable + "=" + tagOf(s.ID, info.ID)})
	t, err := start(cmd, size, ts.options.Log)
	if err != nil {
		return err
	}
	t.session = s
	t.info = info
	t.opener = opener
	ts.open = append(ts.open, t)
	ts.running.Go(func() { t.run(func() { ts.remove(t) }) })
	return nil
}

func (ts *Terminals) drop(t *terminal) {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	ts.open = slices.DeleteFunc(ts.open, func(other *terminal) bool { return other == t })
}

func (ts *Terminals) remove(t *terminal) {
	ts.drop(t)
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
