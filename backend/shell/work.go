package shell

import (
	"context"
	"fmt"
	"strings"
	"time"

	"switchboard/backend/agent"
	"switchboard/backend/builtin/tools"
	"switchboard/backend/live"
	"switchboard/backend/sandbox"
	"switchboard/backend/workspace"
	"switchboard/internal/fault"
	"switchboard/internal/jsonrpc"
	"switchboard/internal/proc"
	"switchboard/sessions"
)

const commandTime = time.Hour

// call is a command, shown as the one tool call of its turn.
type call struct {
	*live.Run
	tool sessions.Tool
	// inside is set if it is to run in a sandbox.
	inside bool
	// unasked is set if that sandbox allows it, when it sets a worktree up.
	unasked bool
}

func newCall(run *live.Run) *call {
	command := strings.TrimPrefix(run.Turn.Text, "!")
	input, _ := jsonrpc.Marshal(map[string]string{"command": command})
	return &call{Run: run, tool: sessions.Tool{
		Name: "shell", Kind: sessions.ToolExecute, Title: command, Input: input, Command: command, Cwd: run.Session.Workspace,
	}}
}

func (c *call) show(status sessions.ToolStatus, output string) {
	c.tool.Status = status
	c.tool.Output = strings.ToValidUTF8(output, "\uFFFD")
	c.Host.Tool(c.Turn.ID, c.tool)
}

// work is told whether the session is a team's run with a member in a sandbox.
func (sh *Shell) work(ctx context.Context, run *live.Run, forSandboxed bool) error {
	if err := workspace.CheckPresent(run.Session); err != nil {
		return err
	}
	c := newCall(run)
	c.inside = sh.Sandboxes.Requires(run.Session) || run.Turn.Shell.Setup && (forSandboxed || sh.Sandboxes.Holds(run.Session))
	c.unasked = c.inside && (forSandboxed || run.Session.Mode == sessions.ModeSandbox)
	c.show(sessions.ToolPending, "")
	approved, err := sh.ask(ctx, c)
	if err != nil {
		return err
	}
	if !approved {
		c.show(sessions.ToolFailed, "")
		return nil
	}
	return sh.execute(ctx, c)
}

// ask makes a request as an agent would, which is what puts the command before deny rules and in the audit.
func (sh *Shell) ask(ctx context.Context, c *call) (approved bool, _ error) {
	origin, command := c.Session.Origin(), c.tool.Command
	request := agent.Request{
		Kind: sessions.ApprovalKind, CallID: c.Turn.ID, Title: command, Tool: new(c.tool), Operators: true, Granted: c.Turn.Shell.By,
	}
	if c.Turn.Shell.Setup {
		request.Title = "Set up the worktree with the command in .switchboard/worktree.yaml"
		if by, ok := sh.Setups.ApprovedSetup(origin, command); ok {
			request.Granted = new(sessions.SystemDecider("a set-up command that " + by + " has approved"))
		}
		if c.unasked {
			request.Granted = &sessions.Decider{Kind: sessions.ByMode, Name: string(sessions.ModeSandbox)}
		}
	}
	var answer agent.Answer
	select {
	case answer = <-c.Host.Ask(ctx, request):
	case <-ctx.Done():
		return false, ctx.Err()
	}
	if answer.Status != sessions.Approved {
		return false, nil
	}
	if c.Turn.Shell.Setup && answer.By.Kind == sessions.ByPerson && !c.inside {
		return true, sh.Setups.ApproveSetup(origin, command, answer.By.Name)
	}
	return true, nil
}

// execute fails the turn only for a set-up command. An operator's shows its failure as a tool call does.
func (sh *Shell) execute(ctx context.Context, c *call) error {
	c.show(sessions.ToolRunning, "")
	output, err := sh.run(ctx, c)
	switch {
	case ctx.Err() != nil:
		c.show(sessions.ToolStopped, output)
		return nil
	case err == nil:
		c.show(sessions.ToolCompleted, output)
		return nil
	}
	c.show(sessions.ToolFailed, strings.TrimLeft(strings.TrimRight(output, "\n")+"\n"+fault.Text(err), "\n"))
	if c.Turn.Shell.Setup {
		return fmt.Errorf("the worktree's set-up command failed%s: %w", map[bool]string{true: " in the sandbox"}[c.inside], err)
	}
	return nil
}

func (sh *Shell) run(ctx context.Context, c *call) (string, error) {
	ledger := proc.With(proc.For(sh.Store, c.Session.ID), sh.Ports(c.Session))
	room := sandbox.NoRoom(ctx, ledger)
	if c.inside {
		var err error
		room, err = sh.Sandboxes.Enclose(ctx, c.Session, c.Host, ledger)
		if err != nil {
			return "", err
		}
	}
	defer room.Close()
	box := tools.Box{Workspace: c.Session.Workspace, Env: sh.Env(), Ledger: room.Ledger}
	output, err := box.Run(room.Life, c.tool.Command, commandTime.Seconds(), func(output string) { c.show(sessions.ToolRunning, output) })
	return output, room.Explain(err)
}
