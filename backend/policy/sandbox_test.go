package policy

import (
	"strings"
	"testing"

	"switchboard/sessions"
)

func TestAHostIsJudgedOnlyByRulesAboutIt(t *testing.T) {
	host := func(action sessions.RuleAction, name string) sessions.Rule {
		return sessions.Rule{Action: action, Tool: sessions.NetworkTool, Host: name}
	}
	rules := []sessions.Rule{
		host(sessions.RuleAllow, "*.example.com"), host(sessions.RuleDeny, "Bad.example.com"), host(sessions.RuleAllow, "db.test:5432"),
		{Action: sessions.RuleAllow, Tool: "*"},
	}
	for address, want := range map[string]Verdict{
		"a.example.com:443": Allow, "A.Example.com.:80": Allow, "a.example.com:22": Ask, "example.com:443": Ask, "notexample.com:443": Ask,
		"bad.example.com:443": Deny, "bad.example.com:22": Deny, "db.test:5432": Allow, "db.test:443": Ask,
	} {
		if got := Replay(Folder{Dir: "/w"}, sessions.Tool{Kind: sessions.ToolFetch, Host: address}, rules).Verdict; got != want {
			t.Errorf("%s: got %v, want %v", address, got, want)
		}
	}
	namesake := sessions.Tool{Name: sessions.NetworkTool, Kind: sessions.ToolOther}
	if got := Replay(Folder{Dir: "/w"}, namesake, rules[:3]).Verdict; got != Ask {
		t.Errorf("a tool of that name: got %v", got)
	}
}

func TestWhatPlainlyCannotBeUndone(t *testing.T) {
	harmful := "git branch -D old|git -C . branch -f main HEAD|git stash drop|npm test && git clean -fdx|git reset --hard HEAD~2|rm -rf .git|" +
		"git update-ref refs/heads/main HEAD|git checkout -B main|git fetch . HEAD:main|sh -c 'git gc --prune=now'"
	harmless := "git branch new|git branch -d merged|git stash pop|git clean -fd|git clean -ndx|git reset --hard|git reset HEAD~|rm -rf node_modules|" +
		"rm .git/index.lock|git commit -m 'branch -D'|git fetch origin|git checkout -b new"
	for want, lines := range map[bool]string{true: harmful, false: harmless} {
		for line := range strings.SplitSeq(lines, "|") {
			loss := HarmOf(Folder{Dir: "/w"}, sessions.Tool{Kind: sessions.ToolExecute, Command: line}).Loss
			if (loss != "") != want {
				t.Errorf("%s: the loss is %q", line, loss)
			}
		}
	}
}
