package policy

import (
	"encoding/json"
	"testing"

	"switchboard/sessions"
)

// FuzzFromClaude holds every entry to becoming a sound rule of the same action, or being reported.
func FuzzFromClaude(f *testing.F) {
	for _, entry := range []string{"Bash(npm run test:*)", "Bash(A=1 git 'a b' *)", "Read(~/.ssh/**)", "Edit(//etc/*)", "mcp__db", "WebFetch(domain:a)"} {
		f.Add(entry)
	}
	f.Fuzz(func(t *testing.T, entry string) {
		for _, action := range []sessions.RuleAction{sessions.RuleAllow, sessions.RuleDeny} {
			settings, _ := json.Marshal(map[string]any{"permissions": map[sessions.RuleAction][]string{action: {entry}}})
			rules, skipped, err := FromClaude(settings)
			if err != nil || len(rules)+len(skipped) != 1 || len(rules) == 1 && (rules[0].Action != action || rules[0].Check() != nil) {
				t.Fatalf("got %v, skipping %q: %v", rules, skipped, err)
			}
		}
	})
}
