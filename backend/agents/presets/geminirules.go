package presets

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"switchboard/sessions"
)

// Gemini CLI runs no hook in a folder that it does not trust, so it is given a policy. A rule of that makes even a
// harmless command ask, but only if it has a pattern for the arguments.

const (
	geminiShell    = "run_shell_command"
	geminiReads    = "read_file read_many_files"
	geminiSearches = "grep_search glob list_directory"
)

func geminiEntries(rule sessions.Rule, inside []string) (entries []string) {
	switch {
	case len(rule.Command) > 0:
		program := path.Base(rule.Command[0])
		if !literal.MatchString(program) {
			program = ""
		}
		return []string{geminiAsking(geminiShell, program)}
	case rule.Path != "":
		for _, glob := range append(inside, rule.Path) {
			entries = append(entries, geminiAsking(geminiShell+" "+geminiSearches, plainestPart(glob)))
		}
		// The path may be a link.
		return append(entries, geminiAsking(geminiReads, ""))
	}
	byKind := map[string]string{"execute": geminiShell, "read": geminiReads + " " + geminiSearches, "search": geminiSearches}
	if tools := byKind[strings.ToLower(rule.Tool)]; tools != "" {
		return []string{geminiAsking(tools, "")}
	}
	if slices.Contains(strings.Fields(byKind["read"]+" "+geminiShell), rule.Tool) {
		return []string{geminiAsking(rule.Tool, "")}
	}
	return nil
}

// geminiAsking makes some tools ask if their arguments have a text in them, in any letter case.
func geminiAsking(tools, text string) string {
	pattern := "."
	if text != "" {
		pattern = ""
	}
	for _, letter := range text {
		if lower, upper := unicode.ToLower(letter), unicode.ToUpper(letter); lower != upper {
			pattern += "[" + string(lower) + string(upper) + "]"
		} else {
			pattern += regexp.QuoteMeta(string(letter))
		}
	}
	// TOML reads JSON's texts and lists alike.
	names, _ := json.Marshal(strings.Fields(tools))
	quoted, _ := json.Marshal(pattern)
	return fmt.Sprintf("[[rule]]\ntoolName = %s\nargsPattern = %s\ndecision = \"ask_user\"\npriority = 0\n", names, quoted)
}

// giveGeminiRules does nothing where an administrator has settings, whose policies the flag would replace.
func giveGeminiRules(cmd *exec.Cmd, entries []string, folder string) error {
	for _, managed := range []string{"/etc/gemini-cli", "/Library/Application Support/GeminiCli", `C:\ProgramData\gemini-cli`} {
		if _, err := os.Stat(managed); err == nil {
			return nil
		}
	}
	policy := []byte(strings.Join(entries, "\n"))
	file := filepath.Join(folder, "gemini-rules", fmt.Sprintf("%x.toml", sha256.Sum256(policy)))
	cmd.Args = append(cmd.Args, "--admin-policy", file)
	return keepFile(file, policy)
}
