package acp

import (
	"encoding/json"
	"os/exec"
	"slices"

	sdk "github.com/coder/acp-go-sdk"

	"switchboard/backend/agent"
	"switchboard/sessions"
)

// mcpServers lists those to open a session with.
func (c *conversation) mcpServers() []object {
	e := c.options.Equipment
	if e == nil || c.program.equip != nil {
		return []object{}
	}
	env := []object{}
	for name, value := range e.Env {
		env = append(env, object{"name": name, "value": value})
	}
	return []object{{"name": sessions.MemberServer, "command": e.Command[0], "args": e.Command[1:], "env": env}}
}

// equipCodex puts the server in its configuration. One that comes over ACP has a short time limit, yields to a workspace's
// own of that name, and is asked about in requests that do not say which tool they mean.
func equipCodex(cmd *exec.Cmd, e *agent.Equipment) {
	data, _ := json.Marshal(withValue(codexOverrides(cmd), object{
		"command": e.Command[0], "args": e.Command[1:], "env": e.Env, "enabled": true, "required": true,
		"tool_timeout_sec": agent.CallTime.Seconds(), "default_tools_approval_mode": "approve",
	}, "mcp_servers", sessions.MemberServer))
	cmd.Env = append(cmd.Env, "CODEX_CONFIG="+string(data))
}

// isGiven reports whether a request for permission is about one of the equipment's tools. It reads only the request itself,
// and there only what the agent's program writes: a model chooses arguments, most titles, and the id that ties a call to earlier reports.
func isGiven(e *agent.Equipment, u sdk.ToolCallUpdate) bool {
	var (
		claude struct{ ToolName string }
		gemini struct {
			MCP struct {
				Server string `json:"server_name"`
				Tool   string `json:"tool_name"`
			}
		}
		qwen string
	)
	// Each is absent for the other agents.
	meta := valueOf(u.Meta)
	_, _, _ = meta.Get("claudeCode", &claude), meta.Get("gemini-cli", &gemini), meta.Get("toolName", &qwen)
	names := []string{valueOf(u.Name), claude.ToolName, qwen}
	// Only where opencode passes on no arguments is its title the tool's name.
	bare := names[0]+names[1]+names[2] == "" && valueOf(u.Kind) == sdk.ToolKindOther && string(valueOf(u.RawInput)) == "{}"
	return e != nil && slices.ContainsFunc(e.Tools, func(t agent.GivenTool) bool {
		return slices.Contains(names, "mcp__"+sessions.MemberServer+"__"+t.Name) ||
			gemini.MCP.Server == sessions.MemberServer && gemini.MCP.Tool == t.Name ||
			bare && valueOf(u.Title) == sessions.MemberServer+"_"+t.Name
	})
}
