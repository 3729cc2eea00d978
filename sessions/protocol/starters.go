package protocol

import (
	"strings"

	"switchboard/sessions"
)

const registryHosts = "registry.npmjs.org registry.yarnpkg.com pypi.org files.pythonhosted.org proxy.golang.org sum.golang.org " +
	"crates.io index.crates.io static.crates.io rubygems.org index.rubygems.org repo.maven.apache.org repo1.maven.org"

// Starters returns the sets of rules that `rule/offers` has.
func Starters() []Starter {
	allow := func(commands ...string) (rules []sessions.Rule) {
		for _, command := range commands {
			rules = append(rules, sessions.Rule{Action: sessions.RuleAllow, Command: strings.Fields(command)})
		}
		return rules
	}
	var registries []sessions.Rule
	for host := range strings.FieldsSeq(registryHosts) {
		registries = append(registries, sessions.Rule{Action: sessions.RuleAllow, Tool: sessions.NetworkTool, Host: host})
	}
	return []Starter{
		// Not `git branch --list` or `git remote -v`, which further words turn into changes.
		{Name: "git", Title: "Read-only git", Rules: allow("git status", "git diff", "git log", "git show", "git blame", "git grep", "git ls-files",
			"git rev-parse", "git merge-base", "git describe", "git stash list", "git worktree list", "git branch --show-current")},
		{Name: "tests", Title: "Common test runners, which run the workspace's code", Rules: allow("go test", "go vet", "cargo test", "CI=1 CI=true npm test",
			"CI=1 CI=true npm run test", "CI=1 CI=true pnpm test", "CI=1 CI=true yarn test", "pytest", "python -m pytest", "python3 -m pytest",
			"uv run pytest", "bundle exec rspec")},
		{Name: "registries", Title: "The usual package registries, for the sandbox", Rules: registries},
	}
}
