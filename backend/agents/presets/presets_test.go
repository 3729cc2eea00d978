package presets

import (
	"slices"
	"strings"
	"testing"

	"switchboard/sessions"
)

// A workspace can hold an agent's settings under the same name as the user's home does.
func TestEachPresetSaysWhatKeepsItInCheck(t *testing.T) {
	for _, preset := range All() {
		if !slices.Contains(preset.Footprint.Settings, "."+preset.Name) || preset.Footprint.Program == "" {
			t.Errorf("an agent could edit the settings of %s unasked, or start it with no warning", preset.Name)
		}
		if len(preset.Homes) == 0 || preset.CautiousMode == "" || preset.RemoveTools == nil && preset.AsideMeta == nil {
			t.Errorf("%s lacks its home, its cautious mode or a way to have no tools", preset.Name)
		}
	}
}

// FuzzClaudeEntries holds a sound rule's command or path to becoming entries that Claude can read.
func FuzzClaudeEntries(f *testing.F) {
	f.Add("/usr/bin/git push (x)", "")
	f.Add("", "~/{a,b)}/[(c]/*.env")
	f.Fuzz(func(t *testing.T, command, path string) {
		rule := sessions.Rule{Action: sessions.RuleDeny, Command: strings.Fields(command), Path: path}
		if rule.Check() != nil {
			return
		}
		entries := claudeEntries(rule, nil)
		if len(entries) == 0 {
			t.Fatalf("Claude would not ask about %q", rule)
		}
		for _, entry := range entries {
			if _, pattern, _ := strings.Cut(entry, "("); strings.ContainsAny(strings.TrimSuffix(pattern, ")"), "()") {
				t.Fatalf("%q has the entry %q", rule, entry)
			}
		}
	})
}
