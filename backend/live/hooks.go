package live

import (
	"context"
	"encoding/json"
	"sync/atomic"

	"switchboard/backend/agent"
	"switchboard/sessions"
)

// Decide judges an agent's request on the session's goroutine, before anyone sees it. It may add to the interaction
// what a person should know, and returns sessions.Pending to leave the request to one.
type Decide func(sessions.Session, *sessions.Interaction, agent.Request) (sessions.InteractionStatus, sessions.Decider)

// Hooks is one feature's part in every session. Any may be nil. Those that are given a Session, and Admit, are called
// on its goroutine and must be short. Launch and Prepare are called on the agent's goroutine, and may be slow.
type Hooks struct {
	// Admit may refuse or mark a prompt as it is sent, and again if its text is edited.
	Admit func(sessions.Session, *sessions.Turn) error
	// Ready is asked before a queued turn starts. If it says no, it must have held that turn.
	Ready func(*Session, sessions.Turn) bool
	// Begin is called as a turn is about to start. If it returns an error, the turn starts only to fail with that.
	Begin func(*Session, *Run) error
	// Launch is called before an agent is started.
	Launch func(sessions.Session, Host, *Launch)
	// Prepare is called before a turn's work. If it returns a function, that is called after the work.
	Prepare func(context.Context, *Run) (after func(context.Context), _ error)
	// Finish is called as the running turn is about to end. The error is set if it has failed.
	Finish func(*Session, sessions.Turn, error)
	// Observe is shown each event but streamed text, in time to add more to the same commit.
	Observe func(*Session, sessions.Event)
}

// Run is a turn that is starting or running.
type Run struct {
	Turn sessions.Turn
	// Session and Host are set after Begin. The session is as it was when the turn started.
	Session sessions.Session
	Host    Host

	// Begin may narrow the tools in Settings, and set PlanOnly there.
	Settings agent.Settings
	// NoImages, if Begin sets it, keeps a prompt with images or files from being steered into the turn.
	NoImages bool
	// Work, if Begin sets it, does the turn in the agent's place.
	Work func(context.Context, *Run) error

	// Answered is set once the agent has done with the prompt. Any goroutine may read it.
	Answered atomic.Bool

	// Notes collects, from one Prepare for the next, what the agent has missed since its last turn.
	Notes []string
	// Context, if Prepare sets it, is what the agent is told before the prompt.
	Context string
}

// Launch is an agent that is about to be started.
type Launch struct {
	Agent   agent.Agent
	Options agent.Options
	// Contained is set once it is to start in a sandbox.
	Contained bool
	// Outdated, if set, reports whether it has to be started again before its next turn.
	Outdated func() bool
	// Wait, if set, keeps it from starting until that returns. done is called once it has ended, or failed to start.
	Wait func(context.Context) (done func(), _ error)
}

// Host is a session as it is seen from its agent's goroutine. It does nothing once that agent has ended.
type Host interface {
	agent.Host
	// Change is Sessions.Change.
	Change(func(*Session) error) error
	// Mark puts an agent's own note on the reply that is streaming, if that is the last entry.
	Mark(json.RawMessage)
}

func (s *Session) admit(turn *sessions.Turn) error {
	for _, hooks := range s.options.Hooks {
		if hooks.Admit == nil {
			continue
		}
		if err := hooks.Admit(s.state.Session, turn); err != nil {
			return err
		}
	}
	return nil
}

func (s *Session) ready(turn sessions.Turn) bool {
	for _, hooks := range s.options.Hooks {
		if hooks.Ready != nil && !hooks.Ready(s, turn) {
			return false
		}
	}
	return true
}

func (s *Session) begin(run *Run) error {
	for _, hooks := range s.options.Hooks {
		if hooks.Begin == nil {
			continue
		}
		if err := hooks.Begin(s, run); err != nil {
			return err
		}
	}
	return nil
}

func (s *Session) finish(turn sessions.Turn, failure error) {
	for _, hooks := range s.options.Hooks {
		if hooks.Finish != nil {
			hooks.Finish(s, turn, failure)
		}
	}
}

// observe shows the step's events to the hooks, and then those that the hooks have added. A turn that they have released starts.
func (s *Session) observe() {
	for i := 0; i < len(s.batch); i++ {
		event := s.batch[i].Event
		for _, hooks := range s.options.Hooks {
			if hooks.Observe != nil && event.Type != sessions.EntryDelta {
				hooks.Observe(s, event)
			}
		}
		if i == len(s.batch)-1 {
			s.advance()
		}
	}
}
