package presets

import (
	"cmp"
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
		return []string{geminiAsking(geminiShell, wordsPattern(rule.Command))}
	case rule.Path != "":
		for _, glob := range append(inside, rule.Path) {
			entries = append(entries, geminiAsking(geminiShell+" "+geminiSearches, anyCasePattern(plainestPart(glob))))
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

// wordsPattern matches the JSON of a line that has a command's first plain words in it, each as a whole word.
func wordsPattern(command []string) string {
	const before, after = `(?:[^\w-]|\\[nt])`, `\b`
	var words []string
	for i, word := range command {
		if i == 0 {
			word = path.Base(word)
		}
		if !plainWord.MatchString(word) {
			break
		}
		words = append(words, before+anyCasePattern(word)+after)
	}
	return strings.Join(words, ".*")
}

var plainWord = regexp.MustCompile(`^\w[\w.-]*\w$`)

func anyCasePattern(text string) (pattern string) {
	for _, letter := range text {
		if lower, upper := unicode.ToLower(letter), unicode.ToUpper(letter); lower != upper {
			pattern += "[" + string(lower) + string(upper) + "]"
		} else {
			pattern += regexp.QuoteMeta(string(letter))
		}
	}
	return pattern
}

// geminiAsking makes some tools ask if the JSON of their arguments matches a pattern, or always if that is empty.
func geminiAsking(tools, pattern string) string {
	// TOML reads JSON's texts and lists alike.
	names, _ := json.Marshal(strings.Fields(tools))
	quoted, _ := json.Marshal(cmp.Or(pattern, "."))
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
