// Package strangers asks a person before an agent starts, outside the sandbox, in a stranger's code that has agents' settings.
// Such settings name hooks and servers, which an agent runs without asking. The stranger may have changed them, or what they run.
package strangers

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"sync"

	"switchboard/backend/agent"
	"switchboard/backend/live"
	"switchboard/backend/policy"
	"switchboard/internal/fault"
	"switchboard/sessions"
)

// Strangers is safe for concurrent use.
type Strangers struct {
	// Changes returns a patch of what a stranger has changed in the files and folders of some names, and whether there are any.
	Changes func(ctx context.Context, s sessions.Session, names []string) (patch string, hasAny bool, err error)

	// approved holds, by session id, the hash of the patch that a person has last approved.
	approved sync.Map
}

// Hooks come after those that put an agent in the sandbox.
func (st *Strangers) Hooks() live.Hooks { return live.Hooks{Launch: st.launch} }

func (st *Strangers) launch(s sessions.Session, host live.Host, launch *live.Launch) {
	if launch.Contained || s.Agent == sessions.BuiltinAgent || s.Agent == sessions.TeamAgent {
		return
	}
	next := launch.Wait
	launch.Wait = func(ctx context.Context) (func(), error) {
		if err := st.check(ctx, s, host); err != nil || next == nil {
			return nil, err
		}
		return next(ctx)
	}
}

func (st *Strangers) check(ctx context.Context, s sessions.Session, host live.Host) error {
	patch, hasAny, err := st.Changes(ctx, s, policy.AgentSettings())
	if err != nil {
		return fault.Invalid.Errorf("this worktree holds a stranger's code, and what that changes in agents' settings could not be read: "+
			"use the sandbox mode or the built-in agent (%v)", err)
	}
	hash := sha256.Sum256([]byte(patch))
	if last, _ := st.approved.Load(s.ID); !hasAny || last == hash {
		return nil
	}
	if err := ask(ctx, host, patch); err != nil {
		return err
	}
	st.approved.Store(s.ID, hash)
	return nil
}

func ask(ctx context.Context, host live.Host, patch string) error {
	err := host.Change(func(s *live.Session) error {
		if s.State().RunningTurnID == "" {
			return fault.Forbidden.Errorf("this worktree holds a stranger's code and agents' settings: send a prompt, and you are asked")
		}
		return nil
	})
	if err != nil {
		return err
	}
	title := "Start the agent with these settings of a stranger's? Their hooks and servers run as you, unasked"
	if patch == "" {
		title = "Start the agent in a stranger's code? This project's hooks and servers may run that code as you, unasked"
	}
	tool := sessions.Tool{
		Name: "agent_settings", Kind: sessions.ToolOther, Title: title, Status: sessions.ToolPending, Input: json.RawMessage("{}"), Diff: patch,
	}
	select {
	case answer := <-host.Ask(ctx, agent.Request{Kind: sessions.ApprovalKind, Title: title, Tool: &tool, Operators: true}):
		if answer.Status != sessions.Approved {
			return fault.Forbidden.Errorf("the agent was not started in a stranger's code: use the sandbox mode or the built-in agent")
		}
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}
