// Package turns is the commands on a session's queue: sending, editing, stopping, holding and continuing prompts.
package turns

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"strings"
	"sync"

	"switchboard/backend/agent"
	"switchboard/backend/agents"
	"switchboard/backend/attachments"
	"switchboard/backend/config"
	"switchboard/backend/live"
	"switchboard/backend/prompts"
	"switchboard/internal/clock"
	"switchboard/internal/fault"
	"switchboard/internal/jsonrpc"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
	"switchboard/sessions/store"
)

// Sessions is what turns need of the machine's sessions.
type Sessions interface {
	Change(id string, change func(*live.Session) error) error
	ChangeAll(change func(*live.Session))
	Enqueue(ctx context.Context, turn sessions.Turn, check func(*live.Session) error) (protocol.StartStatus, error)
}

// Expander works out what a prompt stands for, when it is sent.
type Expander interface {
	Expand(s sessions.Session, text string, editor *sessions.EditorContext) (sessions.Extras, error)
}

// Options configures turns.
type Options struct {
	MachineID   string
	Sessions    Sessions
	Store       *store.Store
	Attachments *attachments.Store
	Config      *config.Current
	Agents      agents.Finder
	Prompts     Expander
	Log         *slog.Logger
}

// Turns is safe for concurrent use.
type Turns struct {
	options Options
	workers sync.WaitGroup
	// holdsChanged is rung once a new hold is durable.
	holdsChanged clock.Bell
	// limitsMet counts, by session id, the turns in a row that a usage limit has ended.
	limitsMet sync.Map

	mu sync.Mutex
	// ended is closed and replaced when any of the machine's turns ends or is held.
	ended chan struct{}
}

// New returns turns. The caller must call Wait once the sessions are closed.
func New(options Options) *Turns {
	t := &Turns{options: options, ended: make(chan struct{}), holdsChanged: clock.NewBell()}
	options.Store.Listen(t.noteEnds)
	return t
}

// Wait waits for what runs in the background.
func (t *Turns) Wait() { t.workers.Wait() }

// Hooks holds the queues of an agent that cannot work, and tells an agent of notes that it may have missed.
func (t *Turns) Hooks() live.Hooks {
	return live.Hooks{Begin: endHold, Prepare: t.addMissedNotes, Finish: t.holdIfBarred, Observe: forgetEnded}
}

var errStale = errors.New("another turn is running")

// Start puts a prompt in a session's queue.
func (t *Turns) Start(ctx context.Context, _ sessions.Actor, p protocol.StartTurnParams) (protocol.StartTurnResult, error) {
	return t.start(ctx, p, func(running string) error {
		if p.ExpectedTurnID != "" && p.ExpectedTurnID != running {
			return errStale
		}
		return nil
	})
}

// StartBetweenTurns sends a prompt, unless a turn is running.
func (t *Turns) StartBetweenTurns(ctx context.Context, sessionID, text string) (protocol.StartTurnResult, error) {
	return t.start(ctx, protocol.StartTurnParams{SessionID: sessionID, Text: text}, func(running string) error {
		if running != "" {
			return live.ErrTurnRunning
		}
		return nil
	})
}

// start gives check the id of the running turn, if there is one.
func (t *Turns) start(ctx context.Context, p protocol.StartTurnParams, check func(running string) error) (protocol.StartTurnResult, error) {
	turn, err := t.newTurn(p)
	if err != nil {
		return protocol.StartTurnResult{}, err
	}
	head, err := t.options.Store.Head(ctx, p.SessionID)
	if err != nil {
		return protocol.StartTurnResult{}, err
	}
	// A repeat succeeds even if the template that the first call used is gone by now.
	refusal := t.expand(head.Session, &turn, p.Context)
	status, err := t.options.Sessions.Enqueue(ctx, turn, func(s *live.Session) error {
		return cmp.Or(check(s.State().RunningTurnID), refusal)
	})
	if errors.Is(err, errStale) {
		return protocol.StartTurnResult{TurnID: turn.ID, Status: protocol.Stale}, nil
	}
	return protocol.StartTurnResult{TurnID: turn.ID, Status: status}, err
}

func (t *Turns) newTurn(p protocol.StartTurnParams) (sessions.Turn, error) {
	turn := sessions.Turn{SessionID: p.SessionID, Text: p.Text, Options: p.Options}
	turn.Behavior = cmp.Or(p.Behavior, t.options.Config.Get().DefaultBehavior)
	if err := checkPrompt(p.Text, len(p.Attachments)); err != nil {
		return turn, err
	}
	if err := turn.Behavior.Check(); err != nil {
		return turn, err
	}
	id, err := sessions.ChosenID("turnId", p.TurnID)
	if err != nil {
		return turn, err
	}
	turn.ID = id
	turn.Attachments, err = t.options.Attachments.Attach(p.SessionID, p.Attachments)
	return turn, err
}

func checkPrompt(text string, attached int) error {
	if len(text) > sessions.PromptLimit {
		return fault.TooLarge.Errorf("the prompt is past the limit of 1 MiB: put the text in a file, and name that")
	}
	if strings.TrimSpace(text) == "" && attached == 0 {
		return fault.Invalid.Errorf("the prompt is empty")
	}
	return nil
}

// expand records on a turn what its text stands for, so that a later change to a file does not alter it.
func (t *Turns) expand(s sessions.Session, turn *sessions.Turn, editor *sessions.EditorContext) error {
	extras, err := t.options.Prompts.Expand(s, turn.Text, editor)
	if err != nil {
		return err
	}
	turn.Extras = extras
	if turn.Local && len(turn.Attachments) > 0 {
		return fault.Invalid.Errorf("this command goes to no model, and takes no images or files")
	}
	if data, _ := jsonrpc.Marshal(turn); len(data) > sessions.TextLimit-sessions.ValueLimit {
		return fault.TooLarge.Errorf("with what it stands for, the prompt is past the limit of 7 MiB when encoded")
	}
	return nil
}

// Try returns the turn that a prompt would be in a session, which need not exist. It sends nothing.
func (t *Turns) Try(s sessions.Session, text string) (sessions.Turn, error) {
	turn := sessions.Turn{SessionID: s.ID, Text: text, Behavior: sessions.NewTurn}
	if err := checkPrompt(text, 0); err != nil {
		return turn, err
	}
	err := t.expand(s, &turn, nil)
	return turn, err
}

// Tell sends a prompt that a program wrote from what models and tools said.
// None of it is taken for a command or a file to attach.
func (t *Turns) Tell(ctx context.Context, sessionID, turnID, text string) error {
	if _, _, slashed := prompts.Slash(text); slashed || agent.IsCompact(text) {
		text = "Your task: " + text
	}
	turn := sessions.Turn{ID: turnID, SessionID: sessionID, Behavior: sessions.NewTurn}
	turn.Text = agent.EscapeMentions(sessions.Cut(text, sessions.PromptLimit/2))
	turn.Unremembered = true
	_, err := t.options.Sessions.Enqueue(ctx, turn, func(*live.Session) error { return nil })
	return err
}

// Cancel ends a queued turn, or begins to stop the running one. A finished turn stays as it is.
func (t *Turns) Cancel(_ context.Context, actor sessions.Actor, p protocol.CancelParams) (protocol.TurnResult, error) {
	var result protocol.TurnResult
	err := t.options.Sessions.Change(p.SessionID, func(s *live.Session) error {
		state := s.State()
		id := cmp.Or(p.TurnID, state.RunningTurnID)
		// To stop a session that Switchboard has halted is to leave it stopped.
		if halt, waits := state.Halted(); waits && id == "" {
			s.Settle(halt.ID, sessions.Rejected, sessions.Resolution{By: actor.Decider()})
			id = halt.Halt.TurnID
			if id == "" && len(state.Turns) > 0 {
				id = state.Turns[0].ID
			}
		}
		if id == "" {
			return protocol.ErrNoRunningTurn
		}
		turn, err := s.Turn(id)
		if err != nil {
			return err
		}
		if p.OnlyQueued && protocol.StartStatusOf(turn) != protocol.Queued {
			return fault.Busy.Errorf("the agent has been given this prompt already")
		}
		if turn.Status == sessions.Running && !turn.CancelRequested {
			LeaveHeld(s, sessions.Turn.CountsOnEarlier)
		}
		result.Turn, err = s.Cancel(id)
		return err
	})
	return result, err
}
