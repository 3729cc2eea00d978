package teams

import (
	"context"
	"encoding/json"

	"switchboard/backend/agent"
	"switchboard/backend/live"
	"switchboard/sessions"
)

// Hooks makes a run's session work through its plan, gives each member its tools, and tells a run of its members' own work.
func (t *Teams) Hooks() live.Hooks {
	return live.Hooks{Admit: t.markOutsideRun, Launch: t.launch, Prepare: t.noteOwnWork, Observe: cancelOnClose}
}

// markOutsideRun lets a member's turn come to the inbox if no run is there to report on it.
func (t *Teams) markOutsideRun(s sessions.Session, turn *sessions.Turn) error {
	if s.Member == nil {
		return nil
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.runs[s.ParentID] == nil {
		turn.OutsideRun = true
	}
	return nil
}

func (t *Teams) launch(s sessions.Session, _ live.Host, launch *live.Launch) {
	if s.Agent == sessions.TeamAgent {
		launch.Agent = director{Agent: launch.Agent, teams: t}
	}
	if s.Member == nil {
		return
	}
	launch.Options.Equipment = &agent.Equipment{
		Tools:   Tools(),
		Command: []string{t.Program, ServerCommand},
		Env:     map[string]string{URLVariable: t.URL, TokenVariable: t.Credentials.token(s.ID)},
		Call: func(ctx context.Context, name string, arguments json.RawMessage) (string, error) {
			return t.Call(ctx, s.ID, name, arguments)
		},
	}
}

// cancelOnClose ends what a run has asked of a member that is closed. The run asks again if it is taken up.
func cancelOnClose(s *live.Session, e sessions.Event) {
	session := e.Payload.Session
	if session == nil || session.Member == nil || session.Status != sessions.Closed {
		return
	}
	for _, turn := range s.State().Turns {
		if turn.Unremembered {
			// A closed session has no agent that could be taking it.
			_, _ = s.Cancel(turn.ID)
		}
	}
}
