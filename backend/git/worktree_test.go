//go:build unix

package git

import (
	"os"
	"path/filepath"
	"testing"

	"switchboard/internal/fault"
	"switchboard/sessions/protocol"
)

const addRemote = "git init -q --bare ../remote.git; git remote add origin \"$PWD/../remote.git\"\n"

func TestAddWorktreeBeginsAtItsBase(t *testing.T) {
	t.Parallel()
	f := committed(t, "")
	first := f.sh(addRemote + "git push -q origin main; git branch old; git rev-parse HEAD")
	second := f.sh("git commit -q --allow-empty -m second; git tag old; git switch -q --detach; git rev-parse HEAD")
	for branch, c := range map[string][3]string{
		"a": {"", second, second}, "b/é": {"old", "old", first}, "c": {"origin/main", "origin/main", first}, "d": {"HEAD~", first, first},
	} {
		f.sh("git tag " + branch)
		path := filepath.Join(resolved(t.TempDir()), "new", "folder")
		w, err := f.AddWorktree(t.Context(), path, branch, c[0], "")
		check(t, err)
		equal(t, w, Worktree{path, branch, c[1], []string{}})
		status, err := open(t, path).Status(t.Context())
		check(t, err)
		equal(t, []any{status.GitHead, status.Upstream, status.Dirty}, []any{protocol.GitHead{Branch: branch, Commit: c[2]}, "", 0})
	}
}

func TestAddWorktreeThatFailsLeavesNothing(t *testing.T) {
	t.Parallel()
	ctx, path := t.Context(), filepath.Join(t.TempDir(), "w")
	refused(t, errorOf(unborn(t).AddWorktree(ctx, path, "side", "", "")), fault.Invalid, "no commit yet")
	f := committed(t, "echo 'a.txt filter=broken' > .gitattributes")
	refused(t, errorOf(f.AddWorktree(ctx, path, "main", "", "")), fault.Invalid, "already exists")
	refused(t, errorOf(f.AddWorktree(ctx, f.Root, "side", "", "")), fault.Invalid, "empty folder")
	f.sh("git config filter.broken.smudge false; git config filter.broken.required true")
	refused(t, errorOf(f.AddWorktree(ctx, path, "side", "", "")), fault.Invalid, "broken")
	equal(t, []any{f.sh("git branch"), isFolder(path)}, []any{"* main", false})
}

func TestRemoveWorktreeLosesNothingUnasked(t *testing.T) {
	t.Parallel()
	const commit = "echo two > a.txt; git commit -qam two\n"
	for name, c := range map[string]struct {
		script, refusal string
		state           protocol.WorktreeState
		branchStays     bool
	}{
		"untouched":         {},
		"merged":            {script: commit + `git -C "$main" merge -q side`},
		"pushed":            {script: commit + "git push -q origin side", branchStays: true},
		"missing":           {script: `rm -r "$PWD"`, state: protocol.WorktreeState{Missing: true}},
		"edited":            {script: "git config status.showUntrackedFiles no; echo two > a.txt; echo n > n", refusal: "changes in 2 files (a.txt, n)", state: protocol.WorktreeState{Dirty: 2, SomeDirty: []string{"a.txt", "n"}}},
		"assume-unchanged":  {script: "git update-index --assume-unchanged a.txt .gitignore; echo two > a.txt", refusal: "changes in 1 file (a.txt)", state: protocol.WorktreeState{Dirty: 1, SomeDirty: []string{"a.txt"}}},
		"skip-worktree":     {script: "git update-index --skip-worktree a.txt; echo two > a.txt", refusal: "changes in 1 file (a.txt)", state: protocol.WorktreeState{Dirty: 1, SomeDirty: []string{"a.txt"}}},
		"renamed":           {script: "mv a.txt b.txt", refusal: "changes in 1 file (a.txt, b.txt)", state: protocol.WorktreeState{Dirty: 1, SomeDirty: []string{"a.txt", "b.txt"}}},
		"renamed by git":    {script: "git mv a.txt b.txt; echo n > n", refusal: "changes in 2 files (a.txt, b.txt, n)", state: protocol.WorktreeState{Dirty: 2, SomeDirty: []string{"a.txt", "b.txt", "n"}}},
		"nested":            {script: "git init -q inner", refusal: "changes in 1 file (inner/)", state: protocol.WorktreeState{Dirty: 1, SomeDirty: []string{"inner/"}}},
		"unmerged":          {script: commit, refusal: "1 commit neither", state: protocol.WorktreeState{Unmerged: 1}, branchStays: true},
		"base renamed":      {script: commit + `git -C "$main" merge -q side; git -C "$main" branch -m trunk`, branchStays: true},
		"missing unmerged":  {script: commit + `rm -r "$PWD"`, refusal: "1 commit neither", state: protocol.WorktreeState{Unmerged: 1, Missing: true}, branchStays: true},
		"detached":          {script: "git switch -q --detach; " + commit, refusal: "1 commit neither", state: protocol.WorktreeState{Unmerged: 1}},
		"ignored":           {script: "echo l > x.log; echo o > build/o", refusal: "(build/, x.log)", state: protocol.WorktreeState{Ignored: []string{"build/", "x.log"}}},
		"copy edited":       {script: "echo KEY=2 > .env", refusal: "(.env)", state: protocol.WorktreeState{Ignored: []string{".env"}}},
		"original gone":     {script: `rm "$main/.env"`, refusal: "(.env)", state: protocol.WorktreeState{Ignored: []string{".env"}}},
		"original linked":   {script: `ln -sf "$PWD/.env" "$main/.env"`, refusal: "(.env)", state: protocol.WorktreeState{Ignored: []string{".env"}}},
		"missing submodule": {script: addSubmodule + `; rm -r "$PWD"`, refusal: "submodules", state: protocol.WorktreeState{Submodules: true, Missing: true}},
		"submodule":         {script: addSubmodule + `; git commit -qm lib; git -C "$main" merge -q side`, refusal: "submodules", state: protocol.WorktreeState{Submodules: true}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f, ctx := committed(t, addRemote), t.Context()
			f.sh("echo KEY=1 > .env; mkdir build; echo c > build/config; echo l > local")
			w, inner := f.worktree("side")
			var err error
			w.Copied, err = f.CopyFiles(ctx, w.Path, []string{".env", "build", "local"})
			check(t, err)
			inner.sh("main='" + f.Root + "'\n" + c.script)

			state, err := f.WorktreeState(ctx, w)
			check(t, err)
			equal(t, state.Bytes == 0, state.Missing)
			c.state.Bytes, c.state.Ignored = state.Bytes, append([]string{}, c.state.Ignored...)
			if name != "detached" {
				c.state.Branch = "side"
			}
			equal(t, state, c.state)

			deleted, err := f.RemoveWorktree(ctx, w, Removal{Force: false})
			if c.refusal != "" {
				refused(t, err, fault.Forbidden, c.refusal)
				equal(t, isFolder(w.Path), !state.Missing)
				deleted, err = f.RemoveWorktree(ctx, w, Removal{Force: true})
			}
			check(t, err)
			equal(t, []any{deleted, f.sh("git branch --list side") == "", isFolder(w.Path), f.sh("git worktree list | wc -l")},
				[]any{!c.branchStays, !c.branchStays, false, "1"})
			check(t, errorOf(f.RemoveWorktree(ctx, w, Removal{Force: true})))
		})
	}
}

func TestRemoveWorktreeTakesOnlyALinkedWorktree(t *testing.T) {
	t.Parallel()
	f := committed(t, "")
	w, inner := f.worktree("side")
	for _, path := range []string{f.Root, t.TempDir()} {
		refused(t, errorOf(f.RemoveWorktree(t.Context(), Worktree{Path: path, Branch: "side", Base: "main"}, Removal{Force: true})), fault.Invalid, "not a linked worktree")
	}
	inner.sh("rm .git")
	refused(t, errorOf(f.RemoveWorktree(t.Context(), w, Removal{Force: true})), fault.Invalid, "git worktree repair")
}

func TestBranchStaysWhenNothingElseHoldsItsBase(t *testing.T) {
	t.Parallel()
	f := committed(t, "")
	f.sh("git switch -q --detach; git commit -q --allow-empty -m loose")
	w, _ := f.worktree("side")
	f.sh("git switch -q main")
	deleted, err := f.RemoveWorktree(t.Context(), w, Removal{Force: false})
	check(t, err)
	equal(t, deleted, false)
}

func TestCopyFilesStaysInsideAndOverwritesNothing(t *testing.T) {
	t.Parallel()
	f, ctx := committed(t, "ln -s .. up"), t.Context()
	f.sh(`echo 1 > .env; chmod 600 .env; mkdir -p 'é p/q' many; echo 2 > 'é p/q/.env'; echo two > a.txt; ln -s .env alias
		echo out > ../outside; ln -s ../outside escape; cd many; seq 1001 | xargs touch`)
	w, inner := f.worktree("side")
	copied, err := f.CopyFiles(ctx, w.Path, []string{"./.env", "**/.env", "a.txt", "alias", "absent", ".git/config", "up/outside", "up/*"})
	check(t, err)
	equal(t, copied, []string{".env", "alias", "é p/q/.env"})
	disk := inner.disk()
	equal(t, []string{disk["/.env"], disk["/alias"], disk["/a.txt"]}, []string{`-rw------- "1\n"`, `-rw------- "1\n"`, `-rw-r--r-- "one\n"`})
	for _, glob := range []string{"../outside", "/etc/hosts", "a/../../outside", "[", "", "escape"} {
		refused(t, errorOf(f.CopyFiles(ctx, w.Path, []string{glob})), fault.Invalid, "inside the repository")
	}
	refused(t, errorOf(f.CopyFiles(ctx, w.Path, []string{"many/"})), fault.TooLarge, "narrow the list")
	equal(t, inner.disk(), disk)
}

func TestReadWorktreeConfig(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	read := func(text string) (WorktreeConfig, error) {
		check(t, os.MkdirAll(filepath.Join(dir, ".switchboard"), 0o755))
		check(t, os.WriteFile(filepath.Join(dir, ".switchboard", "worktree.yaml"), []byte(text), 0o644))
		return ReadWorktreeConfig(dir)
	}
	none := WorktreeConfig{Copy: []string{}}
	config, err := ReadWorktreeConfig(dir)
	check(t, err)
	equal(t, config, none)
	for text, want := range map[string]WorktreeConfig{
		"": none, "# nothing\n": none, "---\n": none, "copy:\nsetup:\n": none,
		"\uFEFFcopy:\r\n  - .env\r\n  - '*.pem'\r\nsetup: |\r\n  npm ci\r\n  make\r\n": {Copy: []string{".env", "*.pem"}, Setup: "npm ci\nmake"},
		"run:\r\n  web: vite --port $PORT\r\n  db:up: make db\r\nteardown: make clean\r\n": {
			Copy: []string{}, Run: []protocol.ConfiguredCommand{{Name: "web", Command: "vite --port $PORT"}, {Name: "db:up", Command: "make db"}},
			Teardown: "make clean",
		},
	} {
		config, err := read(text)
		check(t, err)
		equal(t, config, want)
	}
	for text, want := range map[string]string{
		"copy: []\nset-up: x":      `line 2: unknown key "set-up"`,
		"run: npm run dev":         "line 1: run must name its commands",
		"run:\n  2: x":             "line 2: a name under run",
		"run:\n  dev:":             "line 2: dev has no command",
		"run:\n  dev: a\n  dev: b": "line 3: dev is given twice",
		"teardown: {a: b}":         "line 1: teardown must be",
		"copy: .env":               "line 1: copy must be a list",
		"copy:\n- a\n- ../b":       `line 3: "../b" is no pattern`,
		"\nsetup: [a]":             "line 2: setup must be",
		"setup: a\nsetup: b":       "line 2: setup is given twice",
		"setup: a\n---\nsetup: b":  "line 2: a second document",
		"- a":                      "line 1: write the keys",
		"copy:\n- *.pem":           "line 2",
		"run:\n\tdev: a":           "line 2: indent with spaces",
		"setup: echo caf\xe9 x":    "save it as UTF-8",
	} {
		refused(t, errorOf(read(text)), fault.Invalid, want)
	}
}

const addSubmodule = `git init -q ../lib; (cd ../lib; ` + identity + ` echo l > l; git add l; git commit -qm l)
	git -c protocol.file.allow=always submodule -q add "$PWD/../lib" lib`
