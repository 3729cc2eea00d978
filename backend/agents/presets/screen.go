package presets

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"switchboard/backend/sandbox"
	"switchboard/internal/durable"
	"switchboard/sessions"
)

// An agent that cannot be made to ask before it reads may still run a hook before each call. That hook runs
// Switchboard's program, which has the call screened by the rules.
const (
	// ScreenVariable holds the address to which it sends the call, and ProgramVariable the program's path.
	ScreenVariable  = "SWITCHBOARD_SCREEN"
	ProgramVariable = "SWITCHBOARD_PROGRAM"

	// A hook blocks the call if the program fails or is missing. Only the status 2 does that.
	unixHook = `"$` + ProgramVariable + `" ` + sandbox.ScreenCommand + ` || exit 2`
	// Without the pipe, PowerShell would not wait for the desktop program.
	powerShellHook = `& $env:` + ProgramVariable + ` ` + sandbox.ScreenCommand + ` | Write-Output; if ($LASTEXITCODE -ne 0) { exit 2 }`
)

// ScreenHook returns the hook's command, and the shell in which agents run it on this system.
func ScreenHook() (shell, command string) {
	if runtime.GOOS == "windows" {
		return "powershell", powerShellHook
	}
	return "bash", unixHook
}

const (
	// hookTime is how long an agent is told to wait for its hook. It is just within what JavaScript's timers take.
	hookTime = 24 * 24 * time.Hour
	// screenTime is well within that, and qwenScreenTime within the minute that Qwen Code waits whatever it is told.
	screenTime     = hookTime - time.Hour
	qwenScreenTime = 40 * time.Second
)

// Screen is how an agent's calls are screened.
type Screen struct {
	// Install adds the hook. It may keep a file in the folder.
	Install func(cmd *exec.Cmd, folder string) error
	// ReadsAnywhere names the tools with which it reads outside the workspace without asking.
	ReadsAnywhere []string
	// Runs is set if it has a sandbox of its own that can read every file. It reports whether a command may run there unasked.
	Runs func(command string) bool
	// Patience is how long a call can wait for an answer. An agent that gives up on its hook makes the call.
	Patience time.Duration
}

// Screened is a call that an agent is about to make.
type Screened struct {
	sessions.Tool
	// CallID is the id under which it is reported, if that is known.
	CallID string
	// AgentID names the subagent that makes it, if one does.
	AgentID string
	// OnlyLists is set if it shows the names of files, and not what is in them.
	OnlyLists bool
}

// The tools that are screened, by the names that hooks are given.
var (
	screenedCommands = []string{"Bash", "run_shell_command", "monitor"}
	screenedReads    = []string{"Read", "read_file", "view_image"}
	screenedLists    = []string{"Glob", "glob", "list_directory"}
)

// ReadScreened reads what any agent's hook is given. A model can add arguments that its tool ignores, so the tool's name
// says which count.
func ReadScreened(given []byte) (Screened, error) {
	var call struct {
		Name    string          `json:"tool_name"`
		Input   json.RawMessage `json:"tool_input"`
		CallID  string          `json:"tool_call_id"`
		UseID   string          `json:"tool_use_id"`
		Cwd     string
		AgentID string `json:"agent_id"`
	}
	var input Object
	if err := json.Unmarshal(given, &call); err != nil {
		return Screened{}, err
	}
	if err := json.Unmarshal(call.Input, &input); err != nil {
		return Screened{}, err
	}
	screened := Screened{CallID: cmp.Or(call.CallID, call.UseID), OnlyLists: slices.Contains(screenedLists, call.Name)}
	screened.AgentID = call.AgentID
	screened.Tool = sessions.Tool{Name: call.Name, Input: call.Input, Status: sessions.ToolPending, Cwd: call.Cwd}
	if slices.Contains(screenedCommands, call.Name) {
		folder, _ := input["directory"].(string)
		screened.Kind = sessions.ToolExecute
		screened.Command, _ = input["command"].(string)
		screened.Cwd = cmp.Or(folder, call.Cwd)
		screened.Title = screened.Command
		return screened, nil
	}
	screened.Kind = sessions.ToolSearch
	if slices.Contains(screenedReads, call.Name) {
		screened.Kind = sessions.ToolRead
	}
	screened.Paths = textsIn(input["file_path"], input["path"], input["paths"])
	if len(screened.Paths) == 0 {
		screened.Paths = []string{call.Cwd}
	}
	screened.Title = strings.Join(textsIn(call.Name, input["pattern"]), " ") + " " + strings.Join(screened.Paths, ", ")
	return screened, nil
}

// textsIn returns those among some values, and in their lists.
func textsIn(values ...any) (texts []string) {
	for _, value := range values {
		if list, isList := value.([]any); isList {
			texts = append(texts, textsIn(list...)...)
		} else if text, _ := value.(string); text != "" {
			texts = append(texts, text)
		}
	}
	return texts
}

// screenCodex adds a hook to its configuration, with the hash by which it knows a hook that its user trusts.
func screenCodex(cmd *exec.Cmd, _ string) error {
	const matcher = "^(Bash|view_image)$"
	_, command := ScreenHook()
	hooks := []Object{{"type": "command", "command": command, "timeout": int(hookTime.Seconds()), "async": false}}
	var identity bytes.Buffer
	encoder := json.NewEncoder(&identity)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(Object{"event_name": "pre_tool_use", "matcher": matcher, "hooks": hooks}); err != nil {
		return err
	}
	hash := fmt.Sprintf("sha256:%x", sha256.Sum256(bytes.TrimSpace(identity.Bytes())))

	config := codexOverrides(cmd)
	usersHooks, _ := config["hooks"].(Object)
	groups, _ := usersHooks["PreToolUse"].([]any)
	source := "/<session-flags>/config.toml"
	if runtime.GOOS == "windows" {
		source = `C:\<session-flags>\config.toml`
	}
	key := fmt.Sprintf("%s:pre_tool_use:%d:0", source, len(groups))
	config = withValue(config, append(groups, Object{"matcher": matcher, "hooks": hooks}), "hooks", "PreToolUse")
	config = withValue(config, hash, "hooks", "state", key, "trusted_hash")
	setCodexOverrides(cmd, config)
	return nil
}

// screenCopilot gives it a plugin with the hook. Under this event's name, the hook gets the fields that other agents give.
func screenCopilot(cmd *exec.Cmd, folder string) error {
	plugin := filepath.Join(folder, "copilot-screen")
	shell, command := ScreenHook()
	hook := Object{"type": "command", "matcher": "Read|Grep|Glob", shell: command, "timeoutSec": int(hookTime.Seconds())}
	cmd.Args = append(cmd.Args, "--plugin-dir", plugin)
	if err := keepJSON(filepath.Join(plugin, "hooks.json"), Object{"version": 1, "hooks": Object{"PreToolUse": []Object{hook}}}); err != nil {
		return err
	}
	return keepJSON(filepath.Join(plugin, "plugin.json"), Object{"name": "switchboard-rules", "hooks": "hooks.json"})
}

// screenQwen adds to the defaults that guardQwenSubagents has given it. Where those are taken, there is no place for a hook.
func screenQwen(cmd *exec.Cmd, folder string) error {
	shell, command := ScreenHook()
	hook := Object{"type": "command", "shell": shell, "command": command}
	groups := []Object{{"matcher": "^(run_shell_command|monitor|read_file|grep_search|glob|list_directory)$", "hooks": []Object{hook}}}
	if slices.Contains(cmd.Env, qwenDefaultsVariable+"="+filepath.Join(folder, qwenDefaultsFile)) {
		return giveQwenHooks(cmd, filepath.Join(folder, "qwen-guarded-screened.json"), append(groups, qwenGuards()...))
	}
	if hasQwenDefaults(cmd.Env) {
		return nil
	}
	return giveQwenHooks(cmd, filepath.Join(folder, "qwen-screened.json"), groups)
}

func keepJSON(file string, value Object) error {
	text, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return keepFile(file, text)
}

// keepFile leaves a file alone that is right already, since another agent may be reading it.
func keepFile(file string, text []byte) error {
	if present, _ := os.ReadFile(file); bytes.Equal(present, text) {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
		return err
	}
	return durable.WriteFile(file, text)
}
