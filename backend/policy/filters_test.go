package policy

import (
	"testing"

	"switchboard/sessions"
)

func TestAFilterNeedsNoRuleUnlessOneRestrictsIt(t *testing.T) {
	const line = "go test | grep -v ok | sort -k2,2 -rn | uniq -c | rg -n FAIL | cat -n | sed -n 1,5p | head -3"
	here, windows := Folder{Dir: "/home/ann/app"}, Folder{Dir: `C:\Users\ann\app`}
	remote := sessions.Tool{Name: "mcp__ssh__run", Kind: sessions.ToolOther, Command: line}
	for _, c := range []struct {
		folder Folder
		tool   sessions.Tool
		rule   string
		want   Verdict
	}{
		{here, shell(line), "deny rm", Allow},
		{here, shell(line), "ask sort", Ask},
		{here, shell(line), "deny head", Deny},
		{windows, shell(line), "deny rm", Ask},
		{here, remote, "allow go test (tool mcp__ssh__run)", Ask},
	} {
		if got := Replay(c.folder, c.tool, parseRules(t, "allow go test", c.rule)); got.Verdict != c.want {
			t.Errorf("%s in %s under %q: got %+v, want %d", c.tool.Name, c.folder.Dir, c.rule, got, c.want)
		}
	}
}
