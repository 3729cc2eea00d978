// Package follow streams a session's events to the terminal, and puts its requests to the person there.
package follow

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"
	"time"

	"switchboard/app/cli/connection"
	"switchboard/app/cli/input"
	"switchboard/app/cli/output"
	"switchboard/app/cli/render"
	"switchboard/app/cli/terminal"
	"switchboard/hub/client"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

// decisionGrace is how long a request must stay pending to be shown. One that the session's mode
// decides is resolved by the very next event.
const decisionGrace = 100 * time.Millisecond

// Follower prints a session's events as they come, and puts its requests to the person at the
// terminal, if there is one.
type Follower struct {
	// Printer may be used before the following begins.
	Printer *render.Printer
	// Divert, if set, is offered each event before the printer, and reports whether it took it.
	Divert func(sessions.Event) bool

	hub      *connection.Hub
	session  sessions.Session
	keyboard *terminal.Keyboard
	// turnID is the turn that is printed, and whose end is the follower's. If it is empty, every turn is, without end.
	turnID string
	// awaitsTurn is set while the turn to follow is the next that begins.
	awaitsTurn bool
	// members are the members of a team run who have asked something.
	members map[string]sessions.Session
	// The turn that sets the session's worktree up is printed too, if the follower hears of it.
	setUpID string

	events chan received
	// backlog is what came while a prompt was on the screen.
	backlog []received
	// unshown are the pending requests that have not been shown.
	unshown []sessions.Interaction
	// postponed are those whose answer did not get through, to be asked again once the machine can be reached.
	postponed []sessions.Interaction
	offline   bool
}

// received is an event, news of the session's machine, or the end of the events.
type received struct {
	event   sessions.Event
	machine *protocol.Machine
	// member is set if the event is not the session's, but this member's.
	member *sessions.Session
	err    error
}

// New continues from a transcript. It follows one turn, or with an empty turnID all of them.
func New(hub *connection.Hub, from sessions.Transcript, turnID string, verbose bool) *Follower {
	return &Follower{
		hub:      hub,
		session:  from.Session,
		keyboard: terminal.NewKeyboard(os.Stdin, os.Stderr),
		turnID:   turnID,
		members:  map[string]sessions.Session{},
		unshown:  from.Interactions,
		Printer:  render.NewPrinter(from.Session, turnID == "", verbose),
	}
}

// NewForRun follows a team run from its first event, to the end of the turn that it begins with.
func NewForRun(hub *connection.Hub, run sessions.Session, verbose bool) *Follower {
	run.Seq = 0
	f := New(hub, sessions.Transcript{Session: run}, "", verbose)
	f.awaitsTurn = true
	f.Printer = render.NewPrinter(run, false, verbose)
	return f
}

// Start follows the turn that send starts.
func (f *Follower) Start(ctx context.Context, send func() (protocol.StartTurnResult, error)) error {
	interrupt, stop := input.UntilSignal(ctx)
	defer stop()
	result, err := send()
	if err != nil {
		return err
	}
	return f.followSent(ctx, interrupt, result)
}

func (f *Follower) followSent(ctx, interrupt context.Context, result protocol.StartTurnResult) error {
	f.turnID = result.TurnID
	if result.Status == protocol.Queued {
		output.Remark("Queued behind the session's other work.")
	}
	return f.Follow(ctx, interrupt)
}

// Follow returns when the turn ends, with an error unless it completed. The end of interrupt, or
// Ctrl-C at a prompt, cancels that turn; a follower of every turn just leaves.
func (f *Follower) Follow(ctx, interrupt context.Context) error {
	reading, cancel := context.WithCancel(ctx)
	var reader sync.WaitGroup
	defer reader.Wait()
	defer cancel()
	defer f.Printer.EndLine()
	f.events = make(chan received)
	reader.Go(func() {
		for event, err := range f.hub.Events(reading, f.session.ID, f.session.Seq) {
			select {
			case f.events <- received{event: event, err: err}:
			case <-reading.Done():
				return
			}
		}
	})
	if !f.hub.IsHere(f.session.Machine) {
		reader.Go(func() { f.watchMachine(reading) })
	}
	if f.session.Agent == sessions.TeamAgent {
		reader.Go(func() { f.watchMembers(reading) })
	}

	err := f.run(ctx, interrupt.Done())
	// Giving up on the hub ends interrupt too, and is no Ctrl-C.
	if !errors.Is(err, terminal.ErrInterrupted) || ctx.Err() != nil {
		return err
	}
	if f.turnID == "" && !f.awaitsTurn {
		return nil
	}
	return f.cancelTurn(ctx, interrupt)
}

// cancelTurn cancels the followed turn, and follows it to its end without asking anything more.
func (f *Follower) cancelTurn(ctx, interrupt context.Context) error {
	f.Printer.Note("Canceling the turn. Press Ctrl-C again to leave without waiting.")
	params := protocol.CancelParams{SessionID: f.session.ID, TurnID: f.turnID}
	if _, err := client.Call(ctx, f.hub, protocol.TurnCancel, params); err != nil {
		return fmt.Errorf("the turn may still be running: %w", err)
	}
	if f.setUpID != "" {
		// It may have ended already.
		params.TurnID = f.setUpID
		_, _ = client.Call(ctx, f.hub, protocol.TurnCancel, params)
	}
	f.keyboard = nil
	f.unshown = nil
	f.postponed = nil
	if interrupt.Err() != nil {
		// The next signal ends the process.
		return f.run(ctx, nil)
	}
	return f.run(ctx, interrupt.Done())
}

func (f *Follower) run(ctx context.Context, interrupt <-chan struct{}) error {
	var show <-chan time.Time
	for {
		for len(f.backlog) > 0 {
			next := f.backlog[0]
			f.backlog = f.backlog[1:]
			if ended, err := f.handle(ctx, next); ended {
				return err
			}
		}
		if len(f.unshown) == 0 || f.offline {
			show = nil
		} else if show == nil {
			show = time.After(decisionGrace)
		}
		select {
		case next := <-f.events:
			f.backlog = append(f.backlog, next)
		case <-show:
			request := f.unshown[0]
			f.unshown = f.unshown[1:]
			show = nil
			if err := f.present(ctx, request, interrupt); err != nil {
				return err
			}
		case <-interrupt:
			return terminal.ErrInterrupted
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// handle reports whether what was received ends the following, and with which error.
func (f *Follower) handle(ctx context.Context, next received) (ended bool, err error) {
	if next.err != nil {
		return true, next.err
	}
	if next.machine != nil {
		f.noteMachine(*next.machine)
		return false, nil
	}
	if next.member != nil {
		f.members[next.member.ID] = *next.member
	}
	if turn := f.apply(next.event); turn != nil && !f.followsSequel(ctx, *turn) {
		return true, turnError(*turn)
	}
	return false, nil
}

// apply returns the followed turn if the event ends it.
func (f *Follower) apply(e sessions.Event) *sessions.Turn {
	if turn := e.Payload.Turn; e.Type == sessions.TurnQueued && setsUp(*turn) {
		f.setUpID = turn.ID
	}
	own := f.turnID == "" || e.TurnID == f.turnID || f.setUpID != "" && e.TurnID == f.setUpID
	if own && (f.Divert == nil || !f.Divert(e)) {
		f.Printer.Event(e)
	}
	switch p := e.Payload; {
	case e.Type == sessions.InteractionRequested:
		f.unshown = append(f.unshown, *p.Interaction)
	case e.Type == sessions.InteractionResolved:
		resolved := func(i sessions.Interaction) bool { return i.ID == p.Interaction.ID }
		f.unshown = slices.DeleteFunc(f.unshown, resolved)
		f.postponed = slices.DeleteFunc(f.postponed, resolved)
	case p.Session != nil && p.Session.InLineSince.After(f.session.InLineSince):
		f.session.InLineSince = p.Session.InLineSince
		f.Printer.Note("The machine runs as many agents as max_agents allows, so this one waits for a free place.")
	case f.awaitsTurn && e.Type == sessions.TurnQueued && !setsUp(*p.Turn):
		f.turnID = p.Turn.ID
		f.awaitsTurn = false
	case p.Turn == nil || p.Turn.ID != f.turnID:
	case p.Turn.Status == sessions.Interrupted && f.session.Agent == sessions.TeamAgent && p.Turn.RunGoesOn():
		f.turnID = ""
		f.awaitsTurn = true
		f.Printer.Note("The run was interrupted, and goes on when its daemon does.")
	case p.Turn.SteeredInto != "":
		f.turnID = p.Turn.SteeredInto
	case p.Turn.Finished():
		return p.Turn
	case p.Turn.HeldWithWork:
		f.Printer.Note("The prompt is held until the session's work goes on: see `switchboard inbox`.")
	case p.Turn.Held:
		f.Printer.Note(fmt.Sprintf("The prompt is held until `switchboard release %s`.", output.ShortID(f.session.ID)))
	}
	return nil
}

func turnError(turn sessions.Turn) error {
	switch turn.Status {
	case sessions.Completed:
		return nil
	case sessions.Failed:
		return fmt.Errorf("the turn failed: %s", cmp.Or(output.FirstLine(turn.Error), "the agent gave no reason"))
	}
	return fmt.Errorf("the turn was %s", turn.Status)
}
