package presets

import (
	"cmp"
	"context"
	"encoding/json"
	"os/exec"
	"regexp"
	"strings"

	sdk "github.com/coder/acp-go-sdk"

	"switchboard/backend/agent"
	"switchboard/sessions"
)

func copilot() Preset {
	return Preset{
		Name: "copilot", Title: "GitHub Copilot CLI",
		Package: "@github/copilot", Version: "1.0.102",
		// It would read and write the temporary folder unasked.
		Command: []string{"copilot", "--acp", "--disallow-temp-dir"}, Called: []string{"copilot"},
		// An update would replace the pinned version, and the second variable would keep it from asking.
		Env:   map[string]string{"COPILOT_AUTO_UPDATE": "false", "COPILOT_ALLOW_ALL": "false"},
		Homes: []string{".copilot"}, HomeVariables: []string{"COPILOT_HOME"}, AccountVariable: "COPILOT_HOME",
		Login: []string{"copilot", "login"}, RemoteLogin: []string{"copilot", "login", "--device-code"},
		// It has no use for another vendor's key, unless its own settings name one.
		OnlyKey:      "COPILOT_PROVIDER_API_KEY",
		CautiousMode: "https://agentclientprotocol.com/protocol/session-modes#agent",
		RemoveTools:  removeCopilotTools, Equip: equipCopilot, ShowsServers: true, AwaitsCommands: true,
		Screen:    &Screen{Install: screenCopilot, Patience: screenTime},
		ErrorLead: "Error: ", NoticeLeads: []string{"Info: ", "Warning: "}, TotalsTokens: true,
		RequestLog: &RequestLog{File: "session-state/%s/events.jsonl", Read: copilotRequest, ReadReply: copilotReply},
		Replaced: map[string]string{
			"allow-all": useMode, "yolo": useMode, "permissions": useMode, "autopilot": useMode, "plan": useMode,
			"model": useModel, "rename": useName, "session": useHistory, "resume": useHistory,
			"cwd": useSession, "cd": useSession, "add-dir": useSession,
			"every": useOwn, "after": useOwn, "remote": useOwn, "sandbox": useOwn,
		},
		Sandbox: Sandbox{
			State: ".copilot", Login: "config.json", Settings: "settings.json mcp-config.json copilot-instructions.md agents skills hooks",
			Transcripts: "session-state logs",
			Variables:   "COPILOT_", Hosts: "*.githubcopilot.com",
		},
		Footprint: Footprint{Program: "copilot", Settings: []string{".copilot", ".mcp.json"}},
		Dialect:   Dialect{Call: copilotCall, Subagent: copilotSubagent},
	}
}

func removeCopilotTools(_ context.Context, cmd *exec.Cmd, _ Query) error {
	cmd.Args = append(cmd.Args, "--disable-builtin-mcps", "--no-custom-instructions", "--available-tools", "none")
	return nil
}

// equipCopilot is needed because it takes only servers on the network with a session.
func equipCopilot(cmd *exec.Cmd, e *agent.Equipment) {
	server := Object{
		"type": "local", "command": e.Command[0], "args": e.Command[1:], "tools": []string{"*"},
		"env": ReferTo(e.Env), "timeout": agent.CallTime.Milliseconds(),
	}
	// Texts and numbers cannot fail to be written.
	config, _ := json.Marshal(Object{"mcpServers": Object{sessions.MemberServer: server}})
	cmd.Args = append(cmd.Args, "--additional-mcp-config", string(config), "--allow-tool="+sessions.MemberServer)
}

// ReferTo gives each variable as a reference to the agent's own of that name.
func ReferTo(variables map[string]string) map[string]string {
	references := map[string]string{}
	for name := range variables {
		references[name] = "${" + name + "}"
	}
	return references
}

// copilotCall reads which subagent makes a call. That id is not the one of the call that started it.
func copilotCall(meta sdk.Meta, _ json.RawMessage) CallNews {
	var own struct{ AgentID string }
	_ = meta.Get("github.com/copilot", &own)
	return CallNews{ParentAlias: own.AgentID}
}

var (
	copilotDetached = regexp.MustCompile(`^Agent started in background with agent_id: ([\w-]+)`)
	copilotEnded    = regexp.MustCompile(`(?s)^[^\n]*?agent_id: ([\w-]+),[^\n]*? status: (idle|completed|failed|cancelled)\b[^\n]*(.*)`)
)

// copilotSubagent knows a task by its arguments, since no call has a name. It keeps a prompt open until those in the
// background have ended, and then reads what each has said.
func copilotSubagent(_ sdk.ToolCallUpdate, call sessions.Tool) SubagentNews {
	var input struct {
		Description, Mode string
		AgentType         string `json:"agent_type"`
		AgentID           string `json:"agent_id"`
	}
	if json.Unmarshal(call.Input, &input) != nil {
		return SubagentNews{}
	}
	if input.AgentID != "" && call.Kind == sessions.ToolRead {
		return copilotEnd(call.Output)
	}
	if input.AgentType == "" || call.Kind != sessions.ToolOther {
		return SubagentNews{}
	}
	news := SubagentNews{Task: input.Description}
	if found := copilotDetached.FindStringSubmatch(call.Output); found != nil && input.Mode == "background" {
		news.Detached = true
		news.Alias = found[1]
	}
	return news
}

func copilotEnd(output string) SubagentNews {
	found := copilotEnded.FindStringSubmatch(output)
	if found == nil {
		return SubagentNews{}
	}
	statuses := map[string]sessions.ToolStatus{"failed": sessions.ToolFailed, "cancelled": sessions.ToolStopped}
	ended := cmp.Or(statuses[found[2]], sessions.ToolCompleted)
	return SubagentNews{Alias: found[1], Ended: ended, Report: strings.TrimSpace(found[3])}
}
