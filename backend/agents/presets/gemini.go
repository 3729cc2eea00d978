package presets

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"

	"switchboard/sessions"

	sdk "github.com/coder/acp-go-sdk"
)

func gemini() Preset {
	return Preset{
		Name: "gemini", Title: "Gemini CLI",
		Package: "@google/gemini-cli", Version: "0.72.0",
		Command: []string{"gemini", "--acp"}, Called: []string{"gemini-cli"},
		Homes: []string{".gemini"}, AccountVariable: "GEMINI_CLI_HOME", Login: []string{"gemini"},
		Replaced:     map[string]string{"restore": useHistory},
		CautiousMode: "default", RemoveTools: removeGeminiTools, MissesPlanNotes: true, LetRead: letGeminiRead,
		Rules:      RuleTranslator{Entries: geminiEntries, File: giveGeminiRules},
		RequestLog: &RequestLog{File: "tmp/*/chats/session-*-%.8s.jsonl", Subagents: "tmp/*/chats/%s/*.jsonl", Read: geminiRequest},
		Sandbox: Sandbox{
			State: ".gemini", BelowAccount: ".gemini", Login: "oauth_creds.json",
			Transcripts: "tmp history",
			Settings:    "settings.json trustedFolders.json GEMINI.md commands extensions skills policies",
			Variables:   "GEMINI_ GOOGLE_GEMINI_ GOOGLE_GENAI_ GOOGLE_API_KEY GOOGLE_CLOUD_PROJECT",
			Hosts:       "generativelanguage.googleapis.com cloudcode-pa.googleapis.com oauth2.googleapis.com", Quiet: "play.googleapis.com",
		},
		Footprint: Footprint{
			Program: "gemini", Settings: []string{".gemini"}, PlansBelowHome: "tmp",
			CommandTools: []string{"run_shell_command"}, FetchTools: []string{"web_fetch"},
			FileTools:  []string{"read_file", "write_file", "replace"},
			OtherTools: []string{"read_many_files", "list_directory", "grep_search", "google_web_search"},
		},
		Dialect: Dialect{
			ToolName: geminiToolName, PlanFile: geminiPlanFile, Text: geminiText, Subagent: geminiSubagent,
			CommandFolder: geminiCommandFolder,
		},
	}
}

func geminiToolName(u sdk.ToolCallUpdate) string {
	var own struct {
		MCP struct {
			Server string `json:"server_name"`
			Tool   string `json:"tool_name"`
		}
	}
	_ = valueOf(u.Meta).Get("gemini-cli", &own)
	if own.MCP.Server == "" {
		return ""
	}
	return MCPName(own.MCP.Server, own.MCP.Tool)
}

// It keeps one tool that touches nothing, since it would send an empty list of tools, which some providers refuse.
const geminiNoTools = `rule = [
  {toolName = "update_topic", decision = "allow", priority = 999},
  {toolName = "*", decision = "deny", priority = 998},
]`

// removeGeminiTools gives the policy twice, since an administrator's own policies replace the first.
func removeGeminiTools(_ context.Context, cmd *exec.Cmd, _ Query) error {
	path := filepath.Join(cmd.Dir, "no-tools.toml")
	cmd.Args = append(cmd.Args, "--admin-policy", path, "--policy", path,
		"--allowed-mcp-server-names", "none", "--extensions", "none")
	return os.WriteFile(path, []byte(geminiNoTools), 0o600)
}

func letGeminiRead(cmd *exec.Cmd, folder string) {
	cmd.Args = append(cmd.Args, "--include-directories", folder)
}

// geminiPlanFile goes by the title, which alone tells a plan from an approval.
func geminiPlanFile(call sessions.Tool) string {
	path, isPlan := strings.CutPrefix(call.Title, "Requesting plan approval for: ")
	if !isPlan || call.Kind != sessions.ToolOther {
		return ""
	}
	return path
}

// geminiText finds a change of mode, which it announces as if its model had said it.
func geminiText(text string, _ sdk.Meta) TextNews {
	if mode, isMode := strings.CutPrefix(text, "[MODE_UPDATE] "); isMode {
		return TextNews{Mode: mode}
	}
	return TextNews{}
}

// geminiSubagent has only the call's title for a task. It reports nothing of what a subagent does.
func geminiSubagent(_ sdk.ToolCallUpdate, call sessions.Tool) SubagentNews {
	if call.Kind != sessions.ToolThink || !strings.HasPrefix(call.Title, "Delegating to agent ") {
		return SubagentNews{}
	}
	return SubagentNews{Task: call.Title}
}

var geminiFolder = regexp.MustCompile(`^\[(?:in|current working directory) ([^\]]*)\]`)

// geminiCommandFolder reads the description that it sends in place of a command's arguments.
func geminiCommandFolder(input Object) string {
	description, _ := input["description"].(string)
	found := geminiFolder.FindStringSubmatch(description)
	if found == nil || len(input) != 1 {
		return ""
	}
	return found[1]
}
