package policy

import (
	"strings"
	"testing"

	"switchboard/internal/fault"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

func TestSuggestionsAreNarrowAndSettleTheRequest(t *testing.T) {
	p, dir := machine(t)
	rules := parseRules(t, "allow git status", "ask make deploy")
	check := func(tool sessions.Tool, want string) {
		suggested := p.Suggest(Folder{Dir: dir}, tool, rules)
		if got := describe(suggested); got != want {
			t.Errorf("%q %q: got %q, want %q", tool.Command, tool.Paths, got, want)
		} else if want != "" && p.Decide(sessions.ModeAsk, Folder{Dir: dir}, tool, append(suggested, rules...)).Verdict != Allow {
			t.Errorf("%q does not allow %q %q", want, tool.Command, tool.Paths)
		}
	}
	for command, want := range map[string]string{
		"go test ./...": "allow go test", "npm run build -- -w": "allow npm run build", "git commit -m x": "allow git commit",
		"cd src && git status && go vet . | head -3; go vet ./a": "allow go vet", "bash -lc 'CI=1 npm test'": "allow CI=1 npm test",
		"git --no-pager log": "allow git log", "python3 -m pytest a": "allow python3 -m pytest", "node build.js a": "allow node build.js",
		"uv run pytest -q": "allow uv run pytest", "npx tsc --noEmit": "allow npx tsc", "gh pr view 1": "allow gh pr view",
		"./check.sh --all": "allow ./check.sh", "bash check.sh": "allow bash check.sh", "sed -n 1p a": "allow sed -n", "cat notes": "allow cat",
	} {
		check(shell(command), want)
	}
	for _, command := range []string{
		"git status", "rm x", "/bin/rm -rf x", "bash", "python", "python -c 'print(1)'", "python -u a.py", "sudo ls", "env ls", "npx -y x", "uv run rm x", "git",
		"git -C src log", "git push", "npm run", "curl example.com", "go test > x", "make deploy", "LD_PRELOAD=x ls", "switchboard ls", "find . -delete",
	} {
		check(shell(command), "")
	}
	check(files(sessions.ToolEdit, "src/deep/a.go", "README.md"), "allow path src/deep/** (tool edit); allow path README.md (tool edit)")
	check(files(sessions.ToolEdit, "app/[id]/a.ts"), `allow path app/\[id\]/** (tool edit)`)
	check(files(sessions.ToolRead, "out/a"), "allow path ~/outside/deep/** (tool read)")
	check(files(sessions.ToolEdit, "out/a"), "allow path ~/outside/deep/a (tool edit)")
	check(files(sessions.ToolRead, "~/notes.txt"), "allow path ~/notes.txt (tool read)")
	check(files(sessions.ToolRead, "~/.ssh/id"), "")
	check(files(sessions.ToolEdit, ".git/config"), "")
	check(other("mcp__notes__add", "{}"), "allow tool mcp__notes__add")
	check(other("other", "{}"), "")
	check(sessions.Tool{Name: "web_fetch", Kind: sessions.ToolFetch}, "")
}

func TestBroadRulesGetAWarning(t *testing.T) {
	for _, rule := range parseRules(t, "allow bash", "allow python3.12", "allow node -e", "allow npm --version", "allow python -m", "allow rm", "allow sudo ls", "allow git", "allow git -c",
		"allow git push", "allow npm run", "allow npx", "allow docker run", "allow switchboard", "allow PATH=* ls", "allow DRY_RUN=1 ./deploy", "allow tool *",
		"allow tool execute", "allow tool Bash", "allow tool edit", "allow tool fetch", "allow path /**", "allow path ~/**", "allow path /home/ann/", "allow path ~/.ssh/id") {
		if Warning(rule) == "" {
			t.Errorf("%q gets no warning", rule)
		}
	}
	narrow := parseRules(t, "deny bash", "ask tool *", "allow path src/**", "allow path **/*.go", "allow path ~/notes/**", "allow tool mcp__notes__add")
	for _, starter := range protocol.Starters() {
		narrow = append(narrow, starter.Rules...)
	}
	for _, rule := range narrow {
		if warning, err := Warning(rule), rule.Check(); warning != "" || err != nil {
			t.Errorf("%q: %s %v", rule, warning, err)
		}
	}
}

func TestFromClaude(t *testing.T) {
	rules, skipped, err := FromClaude([]byte("\uFEFF" + `{"model": "x", "permissions": {
		"deny": ["Bash(curl:*)", "Read(.env)", "Read(./secrets/**)", "Bash(docker * prune)", "WebFetch"],
		"ask": ["Bash(git push *)"],
		"allow": ["Bash(npm run test:*)", "Bash(npm run test *)", "Bash(ls*)", "Edit(src/**)", "Read(//opt/docs/**)", "Read(~/notes/*.md)", "mcp__notes",
			"mcp__mail__read", "WebSearch", "Bash(make)", "Bash(git * main *)", "Bash(a && b *)", "Bash(DRY=1 deploy *)", "Bash(sudo *)", "Bash(docker *)",
			"Edit(/docs/**)", "Write(src/**)", "WebFetch(domain:example.com)", "mcp__*", "Read(../x)", "Read({a,b})", "Bash(ls) x"]}}`))
	must(t, err)
	want := "deny curl; deny path **/.env (tool read); deny path ./secrets/** (tool read); deny tool WebFetch; ask git push; allow npm run test; allow ls; " +
		"allow path src/** (tool edit); allow path /opt/docs/** (tool read); allow path ~/notes/*.md (tool read); allow tool mcp__notes__*; " +
		"allow tool mcp__mail__read; allow tool WebSearch"
	if got := describe(rules); got != want {
		t.Errorf("got %s", got)
	}
	if all := strings.Join(skipped, "\n"); len(skipped) != 14 || !strings.Contains(all, "allow Bash(docker *): it would lose its exception, Bash(docker * prune)") {
		t.Errorf("skipped:\n%s", all)
	}
	for _, bad := range []string{"", "[]", `{"permissions": {"allow": "Bash"}}`, strings.Repeat(" ", 2<<20) + "{}"} {
		if _, _, err := FromClaude([]byte(bad)); err == nil || fault.KindOf(err) != fault.Invalid {
			t.Errorf("%.40q: got %v", bad, err)
		}
	}
}
