package presets

import (
	"cmp"
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	sdk "github.com/coder/acp-go-sdk"

	"switchboard/sessions"
)

const opencodePermission = "OPENCODE_PERMISSION"

func opencode() Preset {
	return Preset{
		Name: "opencode", Title: "opencode",
		Package: "opencode-ai", Version: "1.19.5",
		Command: []string{"opencode", "acp"}, Called: []string{"opencode"}, GivesCost: true,
		// The baseline build runs on every x86-64 processor.
		Native: []string{"opencode-*-baseline/bin", "opencode-*-*/bin"},
		// None of its modes asks, so this is laid over the user's own configuration. An MCP tool is named
		// SERVER_TOOL. A task's requests never reach the client, so one that had to ask would wait for ever.
		Env: map[string]string{
			opencodePermission: `{"bash":"ask","edit":"ask","webfetch":"ask","websearch":"ask",` + opencodeLastAsk + `"task":"deny"}`,
		},
		Homes:           []string{".config/opencode", ".local/share/opencode"},
		HomeVariables:   []string{"OPENCODE_CONFIG", "OPENCODE_CONFIG_DIR"},
		AccountVariable: "XDG_DATA_HOME",
		Login:           []string{"opencode", "auth", "login"}, HasLogin: opencodeHasLogin,
		CautiousMode: "build", Rules: RuleTranslator{Entries: opencodeEntries, Env: opencodeAsking},
		RemoveTools: removeOpencodeTools, LetRead: letOpencodeRead, KeepDenials: keepOpencodeDenials, Metered: meterOpencode,
		Sandbox: Sandbox{
			State: ".local/share/opencode", BelowAccount: "opencode", Login: "auth.json",
			Transcripts: "databases log storage snapshot tool-output plans", DatabaseVariable: "OPENCODE_DB", Database: "databases/opencode.db",
			Ignores:      ".opencode/.gitignore",
			Relax:        relaxOpencode,
			HomeSettings: ".config/opencode/{opencode.json,opencode.jsonc,config.json,AGENTS.md,agent*,command*,plugin*,skill*}",
			Variables:    "OPENCODE_", Hosts: "opencode.ai models.dev api.anthropic.com api.openai.com chatgpt.com auth.openai.com",
		},
		Footprint: Footprint{
			Program: "opencode", Settings: []string{".opencode", "opencode.json", "opencode.jsonc"},
			PlansInWorkspace: ".opencode/plans",
			FetchTools:       []string{"webfetch"}, OtherTools: []string{"todowrite", "task", "skill", "websearch"},
		},
		Dialect: Dialect{
			GuessToolName: opencodeToolName, GuessFirstName: opencodeFirstName, Todos: opencodeTodos, Subagent: opencodeSubagent,
		},
	}
}

// opencodeHasLogin reads its file, because opencode opens a session without a login, on a free model of its maker's.
func opencodeHasLogin(env map[string]string) bool {
	// Without a home or the file, it has no login.
	home, _ := os.UserHomeDir()
	usual := filepath.Join(cmp.Or(env["HOME"], home), ".local", "share")
	dataDir := cmp.Or(env["XDG_DATA_HOME"], os.Getenv("XDG_DATA_HOME"), usual)
	data, _ := os.ReadFile(filepath.Join(dataDir, "opencode", "auth.json"))
	var logins map[string]json.RawMessage
	return json.Unmarshal(data, &logins) == nil && len(logins) > 0
}

func opencodeEntries(rule sessions.Rule, _ []string) []string {
	switch tool := strings.ToLower(rule.Tool); {
	case rule.Path != "":
		return []string{`"read":"ask",`, `"grep":"ask",`}
	case tool == "search":
		return []string{`"grep":"ask",`, `"glob":"ask",`}
	case slices.Contains([]string{"read", "grep", "glob"}, tool):
		return []string{`"` + tool + `":"ask",`}
	}
	return nil
}

func opencodeAsking(env, entries []string) []string {
	const start = opencodePermission + "={"
	for i, setting := range env {
		// They come first, so that what the user has set in this variable wins.
		if rest, ok := strings.CutPrefix(setting, start); ok && strings.Contains(rest, ":") {
			env[i] = start + strings.Join(entries, "") + rest
		}
	}
	return env
}

// relaxOpencode spares the second request that it makes for a path outside the workspace.
func relaxOpencode(cmd *exec.Cmd) {
	for i, setting := range cmd.Env {
		if start, ok := strings.CutSuffix(setting, `"}`); ok && strings.HasPrefix(setting, opencodePermission+"={") {
			cmd.Env[i] = start + `","external_directory":"allow"}`
		}
	}
}

// letOpencodeRead spares that request for one folder. An edit or a command there still asks.
func letOpencodeRead(cmd *exec.Cmd, folder string) {
	// A text can always be encoded.
	allowed, _ := json.Marshal(map[string]string{filepath.Join(folder, "*"): "allow"})
	for i, setting := range cmd.Env {
		start, ok := strings.CutSuffix(setting, `"}`)
		if ok && strings.HasPrefix(setting, opencodePermission+"={") && !strings.Contains(setting, `"external_directory"`) {
			cmd.Env[i] = start + `","external_directory":` + string(allowed) + "}"
		}
	}
}

func removeOpencodeTools(_ context.Context, cmd *exec.Cmd, _ Query) error {
	cmd.Env = append(cmd.Env, opencodePermission+`={"*":"deny"}`)
	return nil
}

// opencodeToolName knows only Switchboard's own server. A title is the tool's name only where no arguments are passed on.
func opencodeToolName(u sdk.ToolCallUpdate) string {
	if valueOf(u.Kind) != sdk.ToolKindOther || string(valueOf(u.RawInput)) != "{}" {
		return ""
	}
	tool, isOurs := strings.CutPrefix(valueOf(u.Title), sessions.MemberServer+"_")
	if !isOurs {
		return ""
	}
	return MCPName(sessions.MemberServer, tool)
}

var opencodeName = regexp.MustCompile(`^[a-z][\w-]*$`)

// opencodeFirstName reads the title, which is the tool's name until the arguments have come.
func opencodeFirstName(u sdk.ToolCallUpdate) string {
	title := valueOf(u.Title)
	if string(valueOf(u.RawInput)) == "{}" && opencodeName.MatchString(title) {
		return title
	}
	return ""
}

// opencodeTodos reads a call of its to-do tool, which is the only way in which it tells of the list.
func opencodeTodos(call sessions.Tool) ([]sdk.PlanEntry, bool) {
	var input struct{ Todos []sdk.PlanEntry }
	if call.Name != "todowrite" || call.Status != sessions.ToolCompleted || json.Unmarshal(call.Input, &input) != nil {
		return nil, false
	}
	return slices.DeleteFunc(input.Todos, func(e sdk.PlanEntry) bool { return e.Status == "cancelled" }), true
}

// opencodeSubagent is for a user who has turned its subagents on. It reports nothing of what they do.
func opencodeSubagent(_ sdk.ToolCallUpdate, call sessions.Tool) SubagentNews {
	var input struct{ Description string }
	if call.Name != "task" || call.Status != sessions.ToolRunning || json.Unmarshal(call.Input, &input) != nil {
		return SubagentNews{}
	}
	return SubagentNews{Task: input.Description}
}
