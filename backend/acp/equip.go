package acp

import (
	"os/exec"
	"slices"

	sdk "github.com/coder/acp-go-sdk"

	"switchboard/backend/agent"
	"switchboard/backend/agents/presets"
	"switchboard/sessions"
)

// equip prepares the command of a team's member.
func (c *conversation) equip(cmd *exec.Cmd) {
	e := c.options.Equipment
	if e == nil {
		return
	}
	if c.program.ShowsServers {
		for name, value := range e.Env {
			cmd.Env = append(cmd.Env, name+"="+value)
		}
	}
	if c.program.Equip != nil {
		c.program.Equip(cmd, e)
	}
}

// mcpServers lists those to open a session with.
func (c *conversation) mcpServers() []object {
	e := c.options.Equipment
	if e == nil || c.program.Equip != nil {
		return []object{}
	}
	variables := e.Env
	if c.program.ShowsServers {
		variables = presets.ReferTo(e.Env)
	}
	env := []object{}
	for name, value := range variables {
		env = append(env, object{"name": name, "value": value})
	}
	return []object{{"name": sessions.MemberServer, "command": e.Command[0], "args": e.Command[1:], "env": env}}
}

// isGiven reports whether a request for permission is about one of the equipment's tools. It reads only the request itself,
// since a model chooses the id that ties a call to earlier reports.
func isGiven(e *agent.Equipment, u sdk.ToolCallUpdate) bool {
	if e == nil {
		return false
	}
	names := toolNamesIn(u)
	return slices.ContainsFunc(e.Tools, func(t agent.GivenTool) bool {
		return slices.Contains(names, presets.MCPName(sessions.MemberServer, t.Name))
	})
}
