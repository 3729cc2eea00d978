package presets

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
)

// Qwen Code runs a subagent in a mode that approves its own edits and fetches, whatever the session's mode is.
// A hook that answers "ask" brings those calls back.

const (
	qwenDefaultsVariable = "QWEN_CODE_SYSTEM_DEFAULTS_PATH"
	qwenDefaultsFile     = "qwen-defaults.json"
	qwenUnaskedTools     = "^(edit|write_file|notebook_edit|web_fetch|web_search|artifact|image_gen)$"
	// It takes a `sed -i` for an edit.
	qwenInPlaceEdit = `[^a-z]sed[^a-z].*-[a-zA-Z]*i`
	// qwenMustAsk is also the error that a subagent in the background gets, since that cannot ask.
	qwenMustAsk = "This call needs approval, which only a subagent with run_in_background set to false can ask for."
)

// qwenAskingHook makes a subagent ask about those of its calls of some tools whose JSON matches a pattern.
func qwenAskingHook(tools, pattern string) Object {
	const answer = `{"hookSpecificOutput":{"hookEventName":"PreToolUse","permissionDecision":"ask",` +
		`"permissionDecisionReason":"` + qwenMustAsk + `"}}`
	isSubagent := `$REPLY == *'"permission_mode":"auto'[-_]'edit"'*`
	script := `read -r -d ''; if [[ ` + isSubagent + ` && $REPLY =~ ` + pattern + ` ]]; then echo '` + answer + `'; fi`
	return Object{"matcher": tools, "hooks": []Object{{"type": "command", "shell": "bash", "command": script}}}
}

// guardQwenSubagents passes the hooks in as the machine's defaults. Where those are taken, or bash may be missing,
// it turns subagents off instead.
func guardQwenSubagents(cmd *exec.Cmd, folder string) error {
	if runtime.GOOS == "windows" || hasQwenDefaults(cmd.Env) {
		cmd.Args = append(cmd.Args, "--exclude-tools", "agent")
		return nil
	}
	return giveQwenHooks(cmd, filepath.Join(folder, qwenDefaultsFile), qwenGuards())
}

func qwenGuards() []Object {
	return []Object{qwenAskingHook(qwenUnaskedTools, "."), qwenAskingHook("^run_shell_command$", qwenInPlaceEdit)}
}

func giveQwenHooks(cmd *exec.Cmd, file string, hooks []Object) error {
	cmd.Env = append(cmd.Env, qwenDefaultsVariable+"="+file)
	// Without the version, it would write the file again.
	return keepJSON(file, Object{"$version": 4, "hooks": Object{"PreToolUse": hooks}})
}

func hasQwenDefaults(env []string) bool {
	values := map[string]string{}
	for _, pair := range env {
		name, value, _ := strings.Cut(pair, "=")
		values[name] = value
	}
	usual := "/etc/qwen-code/settings.json"
	switch runtime.GOOS {
	case "darwin":
		usual = "/Library/Application Support/QwenCode/settings.json"
	case "windows":
		usual = `C:\ProgramData\qwen-code\settings.json`
	}
	folder := filepath.Dir(cmp.Or(values["QWEN_CODE_SYSTEM_SETTINGS_PATH"], usual))
	_, err := os.Stat(cmp.Or(values[qwenDefaultsVariable], filepath.Join(folder, "system-defaults.json")))
	return err == nil
}
