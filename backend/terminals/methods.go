package terminals

import (
	"context"
	"slices"

	"switchboard/backend/live"
	"switchboard/internal/fault"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

// openTo returns a session's shells, if the actor may use them.
func (ts *Terminals) openTo(ctx context.Context, actor sessions.Actor, sessionID string) ([]*terminal, error) {
	head, err := ts.options.Store.Head(ctx, sessionID)
	if err != nil {
		return nil, err
	}
	if err := ts.Check(actor, head.Session); err != nil {
		return nil, err
	}
	return ts.shellsOf(sessionID), nil
}

func (ts *Terminals) find(ctx context.Context, actor sessions.Actor, sessionID, id string) (*terminal, error) {
	if t := withID(ts.of(sessionID), id); t != nil && t.script != nil {
		return t, nil
	}
	open, err := ts.openTo(ctx, actor, sessionID)
	if err != nil {
		return nil, err
	}
	if t := withID(open, id); t != nil {
		return t, nil
	}
	return nil, fault.NotFound.Errorf("this session has no terminal %.64q: it may have been closed", id)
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
		if err := ts.Check(actor, session); err != nil {
			return err
		}
		others := ts.shellsOf(session.ID)
		if same := withID(others, id); same != nil {
			opened = same.describe()
			return nil
		}
		if len(others) >= perSession {
			return fault.Busy.Errorf("this session has %d terminals, which is the limit: close one", perSession)
		}
		opened = protocol.Terminal{ID: id, Number: freeNumber(others), OpenedBy: actor.Device, OpenedAt: sessions.Now()}
		if err := ts.add(actor, session, opened, p.TerminalSize); err != nil {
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

// Attach returns what serves a terminal on a stream.
func (ts *Terminals) Attach(ctx context.Context, actor sessions.Actor, p protocol.TerminalParams) (Serve, error) {
	t, err := ts.find(ctx, actor, p.SessionID, p.TerminalID)
	if err != nil {
		return nil, err
	}
	if _, refusal := ts.openTo(ctx, actor, p.SessionID); refusal != nil {
		// A script may be a shell, or lead to one.
		return t.serveUntyped, nil //nolint:nilerr // Its output is open to whoever may start it.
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
