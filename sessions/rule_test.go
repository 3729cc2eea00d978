package sessions

import (
	"strings"
	"testing"
	"time"

	"switchboard/internal/fault"
)

func TestRuleReadsAsWhatItDoes(t *testing.T) {
	for want, rule := range map[string]Rule{
		"allow go test":                 {Action: RuleAllow, Command: []string{"go", "test"}},
		"allow CI=* npm test":           {Action: RuleAllow, Command: []string{"CI=*", "npm", "test"}},
		"ask echo 'a b' (tool Bash)":    {Action: RuleAsk, Command: []string{"echo", "a b"}, Tool: "Bash"},
		"deny path ~/.ssh/**":           {Action: RuleDeny, Path: "~/.ssh/**"},
		"allow path src/** (tool edit)": {Action: RuleAllow, Path: "src/**", Tool: "edit", Scope: RuleScope{Workspace: `C:\work`}},
		"allow tool mcp__notes__*":      {Action: RuleAllow, Tool: "mcp__notes__*"},
	} {
		if err := rule.Check(); err != nil || rule.String() != want {
			t.Errorf("got %q and %v, want %q", rule, err, want)
		}
	}
}

func TestMalformedRulesAreRefused(t *testing.T) {
	for _, rule := range []Rule{
		{Action: "permit", Tool: "read"},
		{Action: RuleAllow},
		{Action: RuleAllow, Command: []string{"ls"}, Path: "src"},
		{Action: RuleAllow, Command: []string{"CI=1"}},
		{Action: RuleAllow, Command: []string{"git", ""}},
		{Action: RuleDeny, Command: []string{"git push"}},
		{Action: RuleDeny, Command: []string{"rm", "*"}},
		{Action: RuleDeny, Command: []string{"A=1", "rm"}},
		{Action: RuleDeny, Command: []string{"rm\r"}},
		{Action: RuleDeny, Command: strings.Fields(strings.Repeat("a ", 33))},
		{Action: RuleDeny, Path: strings.Repeat("a", 1025)},
		{Action: RuleDeny, Path: "src/["},
		{Action: RuleDeny, Path: strings.Repeat("{a,b}", 9)},
		{Action: RuleDeny, Path: "../x"},
		{Action: RuleDeny, Path: "~root/x"},
		{Action: RuleDeny, Path: `src\secret`},
		{Action: RuleDeny, Tool: "edit "},
		{Action: RuleDeny, Tool: "edit", Scope: RuleScope{Workspace: "project"}},
	} {
		if err := rule.Check(); err == nil || fault.KindOf(err) != fault.Invalid {
			t.Errorf("%q: got %v", rule, err)
		}
	}
}

func TestRuleAppliesWithinItsScopeUntilItExpires(t *testing.T) {
	now := time.Now()
	session := Session{ID: "s", Machine: "laptop", MachineID: "m", Workspace: "/work/app"}
	for scope, want := range map[RuleScope]bool{
		{}: true, {SessionID: "s"}: true, {SessionID: "t"}: false,
		{Machine: "Laptop"}: true, {Machine: "server"}: false,
		{Machine: "renamed", MachineID: "m"}: true, {Machine: "laptop", MachineID: "n"}: false,
		{Workspace: "/work/app"}: true, {Workspace: "/work/"}: true, {Workspace: "/work/ap"}: false, {Workspace: "/work/app/src"}: false,
		{Workspace: "/work/app", Machine: "server"}: false,
	} {
		if got := (Rule{Scope: scope, ExpiresAt: now.Add(time.Second)}).Applies(session, now); got != want {
			t.Errorf("%+v: got %v", scope, got)
		}
	}
	if (Rule{ExpiresAt: now}).Applies(session, now) || !(Rule{}).Applies(session, now) {
		t.Error("a rule must apply until it expires, and no longer")
	}
}
