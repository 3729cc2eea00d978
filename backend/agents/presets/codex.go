package presets

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	sdk "github.com/coder/acp-go-sdk"

	"switchboard/backend/agent"
	"switchboard/internal/durable"
	"switchboard/sessions"
)

const codexConversation = "sessions/*/*/*/rollout-*-%s.jsonl"

func codex() Preset {
	return Preset{
		Name: "codex", Title: "Codex",
		Package: "@agentclientprotocol/codex-acp", Version: "2.13.0",
		Command: []string{"codex-acp"}, Called: []string{"codex-acp"},
		Homes: []string{".codex"}, HomeVariables: []string{"CODEX_HOME"}, AccountVariable: "CODEX_HOME",
		Login: []string{"codex", "login"}, RemoteLogin: []string{"codex", "login", "--device-auth"},
		KeyLogin: &KeyLogin{
			Method: "api-key", Variables: []string{"CODEX_API_KEY", "OPENAI_API_KEY"}, KeepOffDisk: keepCodexKeyOffDisk,
		},
		CautiousMode: "read-only", Restrain: restrainCodex, Equip: equipCodex,
		RemoveTools: removeCodexTools,
		Screen: &Screen{
			Install: screenCodex, Patience: screenTime,
			ReadsAnywhere: []string{"Bash", "view_image"}, Runs: codexRuns,
		},
		Naming: &Naming{
			Method:     "_session/rename",
			Capability: Object{"jetbrains": Object{"air": Object{"version": 1, "capabilities": []string{"sessionIndex"}}}},
		},
		Wrappers: []string{"codex", "codex-linux-sandbox"},
		Steers:   true, ForksSince: "2.13.0", MissesPlanNotes: true, HasChildSessions: true,
		Replaced: map[string]string{"plan": useMode, "rename": useName, "logout": useOwn},
		Sandbox: Sandbox{
			State: ".codex", Login: "auth.json", Settings: "config.toml AGENTS.md AGENTS.override.md hooks.json prompts rules",
			Transcripts:      "sessions session_index.jsonl databases log memories thread-writer-locks",
			DatabaseVariable: "CODEX_SQLITE_HOME", Database: "databases", IndexesOnResume: true,
			Conversation: codexConversation, TurnEnd: regexp.MustCompile(`"payload":\{"type":"task_complete"`),
			Continues: regexp.MustCompile(`"history_base":\{"thread_id":"([^"]+)"(?:[^}]*"end_byte_offset":(\d+))?`),
			Variables: "CODEX_ OPENAI_", Hosts: "api.openai.com chatgpt.com auth.openai.com", Quiet: "ab.chatgpt.com", NotAsRoot: true,
		},
		Footprint: Footprint{
			Program: "codex", Settings: []string{".codex"},
			CommandTools: []string{"exec_command"}, OtherTools: []string{"apply_patch"},
		},
		GivesTitles: true, RequestLog: &RequestLog{File: codexConversation, Read: codexRequest, ReadCall: codexLoggedCall},
		Dialect: Dialect{
			Hold: codexHold, Signal: codexSignal, NamelessTool: codexMCPName, MayQuoteCommand: codexMayQuote,
			OwnWordsSuffix: "_note", OwnWordsOption: "None of the above", FormBoilerplate: "needs your input to continue.",
		},
	}
}

// codexMCPName gives an MCP tool the name that the other agents use.
func codexMCPName(call sessions.Tool, input Object) string {
	server, _ := input["server"].(string)
	tool, _ := input["tool"].(string)
	if call.Title != server+": "+tool {
		return ""
	}
	return MCPName(server, tool)
}

// codexMayQuote knows its commands by their cwd, which it always gives. From a line with mixed quotes,
// the adapter drops the `bash -lc` and leaves the rest quoted as one word.
func codexMayQuote(input Object) bool { return input["cwd"] != nil }

func codexHold(data json.RawMessage) sessions.HoldReason {
	var own struct{ CodexErrorInfo json.RawMessage }
	_ = json.Unmarshal(data, &own)
	if string(own.CodexErrorInfo) == `"usageLimitExceeded"` {
		return sessions.UsageLimit
	}
	return ""
}

// codexSignal reads the status of its thread. After most errors the adapter sends their text, and ends the turn as usual.
// It can report them as errors only to a client that takes on another form of tool calls too.
func codexSignal(method string, params json.RawMessage) Signal {
	var own struct {
		Update struct {
			Meta struct {
				Codex struct{ ThreadStatus struct{ Type string } }
			} `json:"_meta"`
		}
	}
	if method != sdk.ClientMethodSessionUpdate || json.Unmarshal(params, &own) != nil {
		return Signal{}
	}
	status := own.Update.Meta.Codex.ThreadStatus.Type
	return Signal{Working: status == "active", Idle: status == "idle", Failing: status == "systemError"}
}

// codexLauncher starts the Codex that came with the adapter, with a store for its login that is only in memory.
const codexLauncher = `#!/usr/bin/env node
process.argv.splice(2, 0, "-c", 'cli_auth_credentials_store="ephemeral"');
await import("./node_modules/@openai/codex/bin/codex.js");
`

// keepCodexKeyOffDisk needs a launcher, because the adapter passes no such setting on as it starts Codex.
// Otherwise the key would become the login of the user's own Codex, and outlast its removal from the environment.
func keepCodexKeyOffDisk(cmd *exec.Cmd, installed string) error {
	_, missing := os.Stat(filepath.Join(installed, "node_modules", "@openai", "codex", "bin", "codex.js"))
	usersOwn := slices.ContainsFunc(cmd.Env, func(pair string) bool { return strings.HasPrefix(pair, "CODEX_PATH=") })
	if missing != nil || usersOwn {
		return errors.New("only the Codex that Switchboard installs can use a key without storing it")
	}
	launcher := filepath.Join(installed, "launcher.mjs")
	cmd.Env = append(cmd.Env, "CODEX_PATH="+launcher)
	if present, _ := os.ReadFile(launcher); string(present) != codexLauncher {
		if err := durable.WriteFile(launcher, []byte(codexLauncher)); err != nil {
			return err
		}
	}
	return os.Chmod(launcher, 0o700)
}

// codexOverrides returns what the user lays over its configuration.
func codexOverrides(cmd *exec.Cmd) Object {
	config := Object{}
	for _, variable := range cmd.Env {
		if value, ok := strings.CutPrefix(variable, "CODEX_CONFIG="); ok {
			config = Object{}
			// The agent itself reports one that is not JSON, in any session.
			_ = json.Unmarshal([]byte(value), &config)
		}
	}
	return config
}

func setCodexOverrides(cmd *exec.Cmd, config Object) {
	// It holds only what came from JSON, and plain values.
	data, _ := json.Marshal(config)
	cmd.Env = append(cmd.Env, "CODEX_CONFIG="+string(data))
}

// restrainCodex is for a goal, which Codex pursues as soon as it is set or loaded. The adapter passes its mode on only with a prompt.
func restrainCodex(cmd *exec.Cmd, onlyReplays bool) {
	config := codexOverrides(cmd)
	config["sandbox_mode"] = "read-only"
	config["approval_policy"] = "on-request"
	config["approvals_reviewer"] = "user"
	if onlyReplays {
		config = withValue(config, false, "features", "goals")
	}
	setCodexOverrides(cmd, config)
}

// equipCodex puts the server in its configuration. One that comes over ACP has a short time limit, yields to a workspace's
// own of that name, and is asked about in requests that do not say which tool they mean.
func equipCodex(cmd *exec.Cmd, e *agent.Equipment) {
	server := Object{
		"command": e.Command[0], "args": e.Command[1:], "env": e.Env, "enabled": true, "required": true,
		"tool_timeout_sec": agent.CallTime.Seconds(), "default_tools_approval_mode": "approve",
	}
	setCodexOverrides(cmd, withValue(codexOverrides(cmd), server, "mcp_servers", sessions.MemberServer))
}

const codexFeatures = "shell_tool view_image multi_agent multi_agent_v2 goals apps plugins image_generation sleep_tool " +
	"tool_suggest browser_use computer_use code_mode hooks memories"

// removeCodexTools adds to the user's own overrides. An MCP server can be turned off only by its name.
func removeCodexTools(ctx context.Context, cmd *exec.Cmd, query Query) error {
	config := codexOverrides(cmd)
	turnOff := func(keys ...string) { config = withValue(config, false, keys...) }
	var servers []struct{ Name string }
	if err := askCodex(ctx, query, &servers, "mcp", "list", "--json"); err != nil {
		return err
	}
	overridden, _ := config["mcp_servers"].(Object)
	for name := range overridden {
		turnOff("mcp_servers", name, "enabled")
	}
	for _, server := range servers {
		turnOff("mcp_servers", server.Name, "enabled")
	}
	for feature := range strings.FieldsSeq(codexFeatures) {
		turnOff("features", feature)
	}
	turnOff("agents", "enabled")
	turnOff("tools", "update_plan", "enabled")
	turnOff("tools", "experimental_request_user_input", "enabled")
	config["web_search"] = "disabled"

	catalog := filepath.Join(cmd.Dir, "models.json")
	if err := writeBareCatalog(ctx, query, catalog); err != nil {
		return err
	}
	config["model_catalog_json"] = catalog
	setCodexOverrides(cmd, config)
	// A tool that a later version adds has nowhere to run, and no second request guesses the next prompt.
	cmd.Env = append(cmd.Env, "CODEX_EXEC_SERVER_URL=none", "CODEX_ACP_PROMPT_SUGGESTIONS=false")
	return nil
}

// writeBareCatalog writes Codex's list of models without the tools that come with each, such as apply_patch.
func writeBareCatalog(ctx context.Context, query Query, path string) error {
	var catalog struct {
		Models []Object `json:"models"`
	}
	if err := askCodex(ctx, query, &catalog, "debug", "models"); err != nil {
		return err
	}
	for _, model := range catalog.Models {
		maps.Copy(model, Object{
			"apply_patch_tool_type": nil, "tool_mode": nil, "multi_agent_version": nil,
			"experimental_supported_tools": []string{}, "supports_search_tool": false,
		})
	}
	data, err := json.Marshal(catalog)
	if err != nil {
		return err
	}
	return os.WriteFile(path, data, 0o600)
}

// askCodex runs a command of the Codex behind the adapter.
func askCodex(ctx context.Context, query Query, result any, words ...string) error {
	adapt := func(cmd *exec.Cmd) {
		cmd.Args = append(cmd.Args, "cli", "-c", "features.plugins=false")
		cmd.Args = append(cmd.Args, words...)
	}
	if err := query(ctx, result, adapt); err != nil {
		return fmt.Errorf("its tools could not be turned off, because `codex %s` failed: "+
			"try the version that `switchboard agents install codex` gives (%w)", strings.Join(words, " "), err)
	}
	return nil
}
