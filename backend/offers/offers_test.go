package offers

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"switchboard/backend/policy"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func folderWith(t testing.TB, files map[string]string) string {
	dir := t.TempDir()
	for name, text := range files {
		must(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700))
		must(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	}
	return dir
}

func textsOf(offers []protocol.Offer) (texts []string) {
	for _, offer := range offers {
		texts = append(texts, strings.TrimPrefix(offer.Rule.String(), "allow "))
	}
	return texts
}

func TestAProjectOffersWhatBuildsTestsAndChecksIt(t *testing.T) {
	dir := folderWith(t, map[string]string{
		"package.json": `{"devDependencies": {"typescript": "5"}, "scripts": {"test": "jest", "lint": "eslint .", "start": "node .",
			"build": "tsc", "check": "npm run ship", "ship": "npm publish", "docs": "typedoc", "postdocs": "git push", "test x": "y"}}`,
		"apps/web/package.json":       `{"scripts": {"build": "vite build && aws s3 sync dist s3://site", "e2e": "playwright test"}}`,
		"ui/package.json":             `{"packageManager": "pnpm@10", "scripts": {"format": "prettier -w ."}}`,
		"node_modules/x/package.json": `{"scripts": {"bench": "x"}}`,
		"Makefile":                    "fmt := x\nbuild vet: ## Before a release\n\tcargo build --release\nverify: image\nimage:\n\tdocker build .\n",
		"api/go.mod":                  "module api",
		"Cargo.toml":                  "",
		"pyproject.toml":              "[tool.ruff]",
		"uv.lock":                     "",
	})
	outside := folderWith(t, map[string]string{"justfile": "lint:\n\ttrue\n"})
	must(t, os.Symlink(filepath.Join(outside, "justfile"), filepath.Join(dir, "justfile")))
	result, err := FromProject(dir)
	must(t, err)
	got := textsOf(result.Offers)
	for _, want := range []string{
		"CI=* npm test", "npm run lint", "npx tsc", "npm run e2e", "pnpm format", "make build", "make vet", "go vet",
		"cargo clippy", "uv run ruff check", "cargo --version",
	} {
		if !slices.Contains(got, want) {
			t.Errorf("%q is not among %q", want, got)
		}
	}
	for _, unwanted := range []string{
		"npm run start", "npm run check", "npm run ship", "npm run docs", "npm run build", "npm run bench", "npx jest",
		"make fmt", "make verify", "make image", "just lint", "pytest", "git commit",
	} {
		if slices.Contains(got, unwanted) {
			t.Errorf("%q is offered", unwanted)
		}
	}
	if skipped := strings.Join(result.Skipped, "\n"); !strings.Contains(skipped, `check in package.json: with "publish"`) {
		t.Errorf("skipped:\n%s", skipped)
	}
}

func TestOffersComeFromWhatWasApprovedAgainAndNeverRejected(t *testing.T) {
	present := []sessions.Rule{allow("go test"), {Action: sessions.RuleAsk, Command: []string{"go", "generate"}}}
	var prompts []Prompt
	add := func(approved bool, commands ...string) {
		for _, command := range commands {
			prompts = append(prompts, Prompt{
				Folder: policy.Folder{Dir: "/home/ann/app"}, Tool: sessions.Tool{Kind: sessions.ToolExecute, Command: command},
				Rules: present, Approved: approved, Rejected: !approved,
			})
		}
	}
	add(true, "PORT=1 node a.js | tail -5", "PORT=2 node a.js", "go vet && node a.js", "go test", "./once.sh && ./once.sh", "cat a")
	for range 2 {
		add(true, "rm -rf a", "git push", "./deploy.sh", "go generate", "python -c 1", "git stash pop", "gh pr create")
	}
	add(false, "git stash pop", "cat /etc/passwd", "go vet && rm a")
	result := Propose([]protocol.Offer{{Rule: allow("go vet")}, {Rule: allow("cat")}}, prompts)
	if got, want := textsOf(result.Offers), []string{"PORT=* node a.js", "go vet"}; !slices.Equal(got, want) {
		t.Fatalf("got %q, want %q", got, want)
	}
	got := []int{result.Offers[0].Saves, result.Offers[1].Saves, result.Saved, result.Prompts, len(result.Skipped)}
	if want := []int{3, 1, 3, 23, 4}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v; skipped %q", got, want, result.Skipped)
	}
}

// FuzzProject holds that no file can make an offer of anything but a narrow rule that allows.
func FuzzProject(f *testing.F) {
	f.Add(`{"scripts": {"test": "npm run a", "a": "npm test", "lint; rm": "x"}}`)
	f.Add("test lint: test\n\tmake lint\nbuild:: $(X)\n")
	f.Fuzz(func(t *testing.T, text string) {
		result, err := FromProject(folderWith(t, map[string]string{"package.json": text, "Makefile": text, "pyproject.toml": text}))
		must(t, err)
		for _, offer := range result.Offers {
			if rule := offer.Rule; rule.CheckNew() != nil || policy.Warning(rule) != "" || strings.Contains(rule.String(), "'") {
				t.Errorf("%q is offered", rule)
			}
		}
	})
}
