//go:build unix

package git

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"switchboard/internal/fault"
	"switchboard/sessions/protocol"
)

func TestOpenFindsTheCheckoutAndTheMainRepository(t *testing.T) {
	t.Parallel()
	f := committed(t, "mkdir -p deep/er; echo x > deep/er/x")
	w, _ := f.worktree("side")
	inner := open(t, filepath.Join(w.Path, "deep", "er"))
	equal(t, []string{inner.Root, inner.Main, inner.Subfolder, f.Main, f.Subfolder}, []string{w.Path, f.Root, "deep/er", f.Root, "."})
	branches, err := inner.Branches(t.Context())
	check(t, err)
	equal(t, branches, []string{"main", "side"})
}

func TestHeadIsUnbornOnABranchOrDetached(t *testing.T) {
	t.Parallel()
	f := unborn(t)
	head := func() protocol.GitHead {
		h, err := f.Head(t.Context())
		check(t, err)
		return h
	}
	equal(t, head(), protocol.GitHead{Branch: "main"})
	branches, err := f.Branches(t.Context())
	check(t, err)
	equal(t, branches, []string{})
	commit := f.sh(identity + "git commit -q --allow-empty -m first; git tag main; git rev-parse HEAD")
	equal(t, head(), protocol.GitHead{Branch: "main", Commit: commit})
	f.sh("git switch -q --detach")
	equal(t, head(), protocol.GitHead{Commit: commit})
}

func TestOpenSaysWhatIsMissing(t *testing.T) {
	dir := t.TempDir()
	refused(t, errorOf(Open(t.Context(), dir)), fault.NotFound, "not in a git repository")
	refused(t, errorOf(Open(t.Context(), dir+"/none")), fault.NotFound, "does not exist")
	shell(t, dir, "git init -q --bare")
	refused(t, errorOf(Open(t.Context(), dir)), fault.NotFound, "no working tree")
	standIn(t, "git", "echo git version 2.34.1")
	refused(t, errorOf(Open(t.Context(), dir)), fault.Unsupported, "2.38 or later")
	t.Setenv("PATH", dir)
	refused(t, errorOf(Open(t.Context(), dir)), fault.Unsupported, "git is not installed")
}

func TestInheritedVariablesDoNotRedirectGit(t *testing.T) {
	f, other := committed(t, ""), committed(t, "")
	f.sh("echo two > a.txt")
	t.Setenv("GIT_DIR", other.gitDir)
	t.Setenv("GIT_WORK_TREE", other.Root)
	t.Setenv("GIT_INDEX_FILE", filepath.Join(other.gitDir, "index"))
	t.Setenv("GIT_GLOB_PATHSPECS", "1")
	again := open(t, f.Root)
	equal(t, again.Repo, f.Repo)
	status, err := again.Status(t.Context())
	check(t, err)
	equal(t, status.Dirty, 1)
}

func TestUnattendedCallsRunNothingOfTheUsersAndNeedNoLock(t *testing.T) {
	t.Parallel()
	f := committed(t, "echo '* diff=mine' > .gitattributes")
	ran := filepath.Join(t.TempDir(), "ran")
	for _, name := range []string{"spy", "reference-transaction", "post-index-change", "post-checkout"} {
		f.hook(name, `echo "$0" >> '`+ran+`'`)
	}
	f.sh(`for key in core.fsmonitor diff.external diff.mine.textconv diff.mine.command; do git config $key .git/hooks/spy; done
		touch .git/index.lock .gitignore`)
	f.sh("echo two > a.txt")
	check(t, errorOf(f.Untracked(t.Context())))
	check(t, errorOf(f.Staged(t.Context())))
	check(t, errorOf(f.Status(t.Context())))
	w, _ := f.worktree("side")
	check(t, errorOf(f.WorktreeState(t.Context(), w)))
	check(t, f.DropOldSnapshots(t.Context(), "s"))
	if who, err := os.ReadFile(ran); err == nil {
		t.Fatalf("these ran: %s", who)
	}
}

func TestNamesAreNeverOptions(t *testing.T) {
	t.Parallel()
	f, ctx, path := committed(t, ""), t.Context(), filepath.Join(t.TempDir(), "w")
	for _, name := range []string{"--force", "-b", "a b", "a..b", "@{-1}", "HEAD", "", "a\x00b", "*"} {
		refused(t, errorOf(f.AddWorktree(ctx, path, name, "", "")), fault.Invalid, "does not accept the name")
		refused(t, errorOf(f.Merge(ctx, name, "main")), fault.Invalid, "does not accept the name")
	}
	refused(t, errorOf(f.AddWorktree(ctx, path, "side", "--detach", "")), fault.NotFound, "another base")
}

func TestLookingRunsNoProgramOfTheRepositorys(t *testing.T) {
	t.Parallel()
	const filtered = "echo '*.txt filter=%s' > .gitattributes\n"
	f := committed(t, fmt.Sprintf(filtered, "outer")+"git init -q inner; (cd inner; "+identity+fmt.Sprintf(filtered, "inner")+"echo x > b.txt; git add -A; git commit -qm x)")
	w, side := f.worktree("side")
	side.sh("touch -t 200101010000 a.txt")
	ran := filepath.Join(t.TempDir(), "ran")
	f.hook("spy", `echo "$1" >> '`+ran+`'; exit 1`)
	f.sh(`spy="'$PWD/.git/hooks/spy'"; touch -t 200101010000 a.txt inner/b.txt
		git config filter.outer.clean "$spy outer"; git config filter.outer.smudge "$spy smudge"; git config filter.outer.required true; git -C inner config filter.inner.clean "$spy inner"
		git config remote.origin.url .; git config remote.origin.promisor true; git config remote.origin.uploadpack "$spy fetch"
		rm .git/objects/$(git rev-parse HEAD:a.txt | sed 's,..,&/,')`)
	status, err := f.Status(t.Context())
	check(t, err)
	state, err := f.WorktreeState(t.Context(), w)
	check(t, err)
	equal(t, []int{status.Dirty, state.Dirty}, []int{0, 0})
	// Without the object it may fail, but it must not go for it.
	blob := Blob{Mode: ModeFile, ID: f.sh("git rev-parse HEAD:a.txt")}
	_ = f.Export(t.Context(), map[string]Blob{"a.txt": blob}, filepath.Join(t.TempDir(), "out"))
	_, _ = f.WouldStore(t.Context(), "a.txt", []byte("x"), blob)
	if who, err := os.ReadFile(ran); err == nil {
		t.Fatalf("these ran: %s", who)
	}
}

func TestOutputThatComesLateIsNotLost(t *testing.T) {
	standIn(t, "git", "(sleep 0.7; echo late) &")
	out, err := runner{dir: t.TempDir()}.line(t.Context(), "version")
	check(t, err)
	equal(t, out, "late")
}
