// Package ghtest is a stand-in for gh, for the pull request 7 and the issue 12 of acme/shop. Its answers begin as
// what the real gh printed, and the test in backend/github with the tag gh holds them to that.
package ghtest

import (
	"embed"
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// Link is that of the pull request.
const Link = "https://github.example/acme/shop/pull/7"

var (
	//go:embed gh.sh
	script []byte
	//go:embed recorded
	recorded embed.FS
)

// Object is JSON that a test edits.
type Object = map[string]any

// GitHub is what the stand-in of one user answers from.
type GitHub struct {
	t   testing.TB
	dir string
	// Bin has the program, and belongs on the PATH.
	Bin string
}

// Install sets the stand-in up in a user's home.
func Install(t testing.TB, home string) *GitHub {
	t.Helper()
	g := &GitHub{t: t, dir: filepath.Join(home, "github"), Bin: filepath.Join(home, "github", "bin")}
	answers, err := fs.Sub(recorded, "recorded")
	g.must(err)
	g.must(os.CopyFS(g.dir, answers))
	g.must(os.Mkdir(g.Bin, 0o700))
	g.must(os.WriteFile(filepath.Join(g.Bin, "gh"), script, 0o700))
	return g
}

func (g *GitHub) must(err error) {
	g.t.Helper()
	if err != nil {
		g.t.Fatal(err)
	}
}

// Read returns one of its files.
func (g *GitHub) Read(name string) string {
	g.t.Helper()
	data, err := os.ReadFile(filepath.Join(g.dir, name))
	g.must(err)
	return string(data)
}

// Put replaces one of its files in one step.
func (g *GitHub) Put(name, content string) {
	g.t.Helper()
	path := filepath.Join(g.dir, name)
	g.must(os.WriteFile(path+".new", []byte(content), 0o600))
	g.must(os.Rename(path+".new", path))
}

// Remove removes one of its files.
func (g *GitHub) Remove(name string) {
	g.t.Helper()
	g.must(os.Remove(filepath.Join(g.dir, name)))
}

// Edit changes the pull request.
func (g *GitHub) Edit(change func(pull Object)) {
	g.t.Helper()
	var pull Object
	g.must(json.Unmarshal([]byte(g.Read("pull.json")), &pull))
	change(pull)
	data, err := json.Marshal(pull)
	g.must(err)
	g.Put("pull.json", string(data))
}

// Comment adds to the pull request's conversation. The text is its id too.
func (g *GitHub) Comment(text string) {
	g.t.Helper()
	g.Edit(func(pull Object) {
		comments, _ := pull["comments"].([]any)
		pull["comments"] = append(comments, Object{
			"id": text, "body": text, "author": Object{"login": "mona"}, "createdAt": "2026-02-01T10:00:00Z", "url": Link,
		})
	})
}

// Readings counts how often the pull request was read.
func (g *GitHub) Readings() int {
	calls, _ := os.ReadFile(filepath.Join(g.dir, "calls"))
	return strings.Count(string(calls), "pr view")
}
