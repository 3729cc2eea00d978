//go:build unix

package git

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"switchboard/backend/git/gittest"
	"switchboard/internal/fault"
)

func TestMain(m *testing.M) { gittest.Main(m, nil) }

// fixture is a checkout and the test that it belongs to.
type fixture struct {
	Repo
	t *testing.T
}

const identity = "git config user.name Tester; git config user.email tester@example.com\n"

// unborn makes a repository with no commit and no identity, in a folder with an awkward name.
func unborn(t *testing.T) fixture {
	dir := filepath.Join(t.TempDir(), "-my répo")
	check(t, os.Mkdir(dir, 0o755))
	shell(t, dir, "git init -q -b main; git config user.useConfigOnly true")
	return open(t, dir)
}

// committed makes a repository whose one commit has a.txt, a .gitignore and all that the script adds.
func committed(t *testing.T, script string) fixture {
	f := unborn(t)
	f.sh(identity + "echo one > a.txt; printf '.env\\n*.log\\nbuild/\\n' > .gitignore\n" + script + "\ngit add -A; git commit -qm first")
	return f
}

func open(t *testing.T, dir string) fixture {
	t.Helper()
	r, err := Open(t.Context(), dir)
	check(t, err)
	return fixture{r, t}
}

var shell = gittest.Shell

func (f fixture) sh(script string) string {
	f.t.Helper()
	return shell(f.t, f.Root, script)
}

func (f fixture) hook(name, script string) {
	writeProgram(f.t, filepath.Join(f.Main, ".git", "hooks", name), script)
}

func writeProgram(t *testing.T, path, script string) {
	// Written by another process: a file that this one has open while it forks cannot be run.
	cmd := exec.Command("sh", "-ec", `mkdir -p "$(dirname "$0")"; cat > "$0"; chmod +x "$0"`, path)
	cmd.Stdin = strings.NewReader("#!/bin/sh\n" + script + "\n")
	check(t, cmd.Run())
}

// standIn puts a script first on the PATH, and returns its folder.
func standIn(t *testing.T, name, script string) string {
	dir := t.TempDir()
	writeProgram(t, filepath.Join(dir, name), script)
	t.Setenv("PATH", dir+":"+os.Getenv("PATH"))
	return dir
}

var everything = Selection{All: true}

func (f fixture) worktree(branch string) (Worktree, fixture) {
	f.t.Helper()
	w, err := f.AddWorktree(f.t.Context(), filepath.Join(f.t.TempDir(), "-a wörktree"), branch, "", "")
	check(f.t, err)
	return w, open(f.t, w.Path)
}

func (f fixture) disk() map[string]string { return gittest.Disk(f.t, f.Root) }

// bookkeeping returns the index, the head and the user's refs.
func (f fixture) bookkeeping() string {
	index, _ := os.ReadFile(filepath.Join(f.gitDir, "index"))
	return fmt.Sprintf("%x\n", index) + f.sh(`cat "$(git rev-parse --git-path HEAD)"; git for-each-ref refs/heads refs/tags refs/stash`)
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("got  %#v\nwant %#v", got, want)
	}
}

func refused(t *testing.T, err error, kind fault.Kind, words string) {
	t.Helper()
	if fault.KindOf(err) != kind || !strings.Contains(err.Error(), words) {
		t.Fatalf("got %q: %v\nwant %q with %q", fault.KindOf(err), err, kind, words)
	}
}

func errorOf[T any](_ T, err error) error { return err }
