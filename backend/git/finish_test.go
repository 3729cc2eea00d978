//go:build unix

package git

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"switchboard/internal/fault"
	"switchboard/sessions/protocol"
)

func TestCommitTakesAllThatIsNotIgnored(t *testing.T) {
	t.Parallel()
	f, ctx := unborn(t), t.Context()
	f.sh("echo .env > .gitignore; echo k > .env; echo n > './-é n.txt'")
	refused(t, errorOf(f.Commit(ctx, "first", everything)), fault.Invalid, "user.email")
	f.sh(identity)
	refused(t, errorOf(f.Commit(ctx, " \n", everything)), fault.Invalid, "needs a message")
	f.hook("pre-commit", "git diff --cached --name-only -- '*.txt' | wc -l > count; git add count")
	commit, err := f.Commit(ctx, "--amend\r\n\r\n#1 $(stays)", everything)
	check(t, err)
	equal(t, f.sh("git log --format=%H%n%B; git ls-files -z; git status --porcelain; echo $(cat count)"),
		commit+"\n--amend\n\n#1 $(stays)\n\n-é n.txt\x00.gitignore\x00count\x001")
	refused(t, errorOf(f.Commit(ctx, "again", everything)), fault.Invalid, "nothing to commit")
}

func TestFailedCommitLeavesTheIndex(t *testing.T) {
	t.Parallel()
	f, ctx := committed(t, ""), t.Context()
	f.sh("echo staged > a.txt; git add a.txt; echo later > a.txt; echo n > n")
	before := f.bookkeeping()
	f.hook("pre-commit", "seq 20000; echo lint found a fault; exit 1")
	refused(t, errorOf(f.Commit(ctx, "m", everything)), fault.Invalid, "lint found a fault")
	equal(t, f.sh("ls .git | grep index; touch .git/index.lock"), "index")
	refused(t, errorOf(f.Commit(ctx, "m", everything)), fault.Busy, "index.lock")
	f.sh("rm .git/index.lock; git init -q inner")
	refused(t, errorOf(f.Commit(ctx, "m", everything)), fault.Invalid, "another repository (inner/)")
	equal(t, f.bookkeeping(), before)
}

func TestCommitEndsAMergeOnlyOnceItIsResolved(t *testing.T) {
	t.Parallel()
	f := committed(t, "")
	f.sh("git switch -qc b; echo b > a.txt; git commit -qam b; git switch -q main; echo m > a.txt; git commit -qam m; ! git merge b")
	refused(t, errorOf(f.Commit(t.Context(), "m", everything)), fault.Invalid, "conflicts in a.txt")
	f.sh("echo m > a.txt; git add a.txt")
	check(t, errorOf(f.Commit(t.Context(), "m", everything)))
	equal(t, f.sh("git rev-parse HEAD^2"), f.sh("git rev-parse b"))
}

func TestCancelEndsAHookAndItsChildren(t *testing.T) {
	t.Parallel()
	for hook, wantStatus := range map[string]string{"pre-commit": "M a.txt", "post-commit": ""} {
		f := committed(t, "")
		f.sh("echo two > a.txt; mkfifo ../alive")
		f.hook(hook, "sleep 600 > ../alive & wait")
		ctx, cancel := context.WithCancel(t.Context())
		done := make(chan error)
		go func() { done <- errorOf(f.Commit(ctx, "m", everything)) }()
		// The pipe opens when the hook's child has started, and ends when it has died.
		alive, err := os.Open(filepath.Join(f.Root, "..", "alive"))
		check(t, err)
		cancel()
		check(t, errorOf(io.ReadAll(alive)))
		alive.Close()
		if err := <-done; hook == "pre-commit" && !errors.Is(err, context.Canceled) || hook == "post-commit" && err != nil {
			t.Fatalf("%s: %v", hook, err)
		}
		equal(t, f.sh("test ! -e .git/index.lock; git status --porcelain"), wantStatus)
	}
}

func TestPushSetsTheUpstreamAndNeverForces(t *testing.T) {
	t.Parallel()
	f, ctx := committed(t, ""), t.Context()
	status := func(want protocol.BranchStatus) {
		t.Helper()
		got, err := f.Status(ctx)
		check(t, err)
		want.GitHead, want.GH = protocol.GitHead{Branch: "side", Commit: f.sh("git rev-parse HEAD")}, got.GH
		equal(t, got, want)
	}
	f.sh("git switch -qc side; echo n > n")
	status(protocol.BranchStatus{Ahead: 1, Dirty: 1, Remotes: []string{}})
	refused(t, f.Push(ctx), fault.Invalid, "no remote")
	f.sh(addRemote + "git push -q origin main; git branch -qu origin/main; git config remote.origin.push '+refs/heads/side:refs/heads/main'")
	commit, err := f.Commit(ctx, "second", everything)
	check(t, err)
	f.hook("pre-push", "echo tests fail; exit 1")
	refused(t, f.Push(ctx), fault.Invalid, "tests fail")
	f.hook("pre-push", "")
	check(t, f.Push(ctx))
	status(protocol.BranchStatus{Upstream: "origin/side", Remotes: []string{"origin"}})
	f.sh("git commit -q --amend -m other")
	status(protocol.BranchStatus{Upstream: "origin/side", Ahead: 1, Behind: 1, Remotes: []string{"origin"}})
	refused(t, f.Push(ctx), fault.Invalid, "rejected")
	equal(t, f.sh("git -C ../remote.git rev-parse side main"), commit+"\n"+f.sh("git rev-parse main"))
	f.sh("git update-ref -d refs/remotes/origin/side")
	status(protocol.BranchStatus{Ahead: 1, Remotes: []string{"origin"}})
	f.sh("git switch -q --detach")
	refused(t, f.Push(ctx), fault.Invalid, "detached")
	refused(t, unborn(t).Push(ctx), fault.Invalid, "no commit yet")
}

func TestPushNeverAsksForAPassword(t *testing.T) {
	t.Parallel()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("WWW-Authenticate", "Basic")
		w.WriteHeader(http.StatusUnauthorized)
	}))
	defer server.Close()
	f := committed(t, "git remote add origin "+server.URL+"; git config core.askPass .git/hooks/ask")
	f.hook("ask", "touch asked")
	refused(t, f.Push(t.Context()), fault.Invalid, "credential helper")
	f.sh("test ! -e asked")
}

func TestPullRequest(t *testing.T) {
	f, ctx := committed(t, addRemote), t.Context()
	dir := standIn(t, "gh", `cd "$(dirname "$0")"
		if [ -e out ]; then echo 'please run: gh auth login' >&2; exit 4; fi
		if [ -e asked ]; then printf 'a pull request for branch "side" into branch "main" already exists:\nhttps://example.com/o/r/pull/7\n' >&2; exit 1; fi
		{ printf '%s\n' "$@"; cat; } > asked; echo https://example.com/o/r/pull/7`)
	f.sh("git switch -qc side")
	refused(t, errorOf(f.PullRequest(ctx, "t", "", "main")), fault.Invalid, "push it first")
	check(t, f.Push(ctx))
	refused(t, errorOf(f.PullRequest(ctx, " ", "", "main")), fault.Invalid, "needs a title")
	for range 2 {
		url, err := f.PullRequest(ctx, "--web $(x)", "the\nbody", "origin/main")
		check(t, err)
		equal(t, url, "https://example.com/o/r/pull/7")
	}
	equal(t, shell(t, dir, "cat asked; touch out"), "pr\ncreate\n--title=--web $(x)\n--body-file=-\n--base=main\nthe\nbody")
	refused(t, errorOf(f.PullRequest(ctx, "t", "", "")), fault.Invalid, "gh auth login")

	git, err := exec.LookPath("git")
	check(t, err)
	check(t, os.Rename(filepath.Join(dir, "gh"), filepath.Join(dir, "gone")))
	check(t, os.Symlink(git, filepath.Join(dir, "git")))
	t.Setenv("PATH", dir)
	refused(t, errorOf(f.PullRequest(ctx, "t", "", "")), fault.Unsupported, "gh is not installed")
}

func TestMerge(t *testing.T) {
	t.Parallel()
	const diverge = "echo m > m; git add m; git commit -qm m\n"
	for name, c := range map[string]struct {
		script, look, want, refusal string
		conflicts                   []string
	}{
		"fast-forward":    {look: "cat a.txt; git log --format=%s", want: "side\nside\nfirst"},
		"diverged":        {script: diverge, look: "cat a.txt m; git log -1 --format=%s; git status -s", want: "side\nm\nMerge branch 'side' into main"},
		"not checked out": {script: diverge + "git switch -qc other", look: "cat a.txt; git show main:a.txt main:m", want: "one\nside\nm"},
		"dirty elsewhere": {script: diverge + "echo staged > m; git add m; echo mine > m; echo u > u", look: "cat a.txt m u; git show :m", want: "side\nmine\nu\nstaged"},
		"conflict":        {script: "echo m > a.txt; echo m > './-é n'; git add -A; git commit -qm m", conflicts: []string{"-é n", "a.txt"}},
		"edit in the way": {script: diverge + "git config merge.autoStash true; echo mine > a.txt", refusal: "a.txt"},
		"hidden edit":     {script: "git update-index --assume-unchanged a.txt; echo mine > a.txt", refusal: "a.txt"},
		"skipped edit":    {script: "git update-index --skip-worktree a.txt; echo mine > a.txt", refusal: "a.txt"},
		"untracked":       {script: "echo mine > './-é n'", refusal: "-é n"},
		"ignored":         {script: diverge + "echo mine > .env", refusal: ".env"},
		"ignored inside":  {script: "mkdir ./'-é n'; echo mine > './-é n/x.log'", refusal: "-é n"},
		"being rebased":   {script: diverge + "! git rebase -x false HEAD~", refusal: "refs/heads/main"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := committed(t, "")
			_, side := f.worktree("side")
			side.sh("echo side > a.txt; echo side > './-é n'; echo side > .env; git add -Af; git commit -qm side")
			f.sh(c.script)
			state := func() []any { return []any{f.disk(), side.disk(), f.sh("git for-each-ref; git ls-files -sv")} }
			before := state()
			conflicts, err := side.Merge(t.Context(), "side", "main")
			if c.refusal != "" {
				refused(t, err, fault.Invalid, c.refusal)
			} else {
				check(t, err)
				equal(t, conflicts, append([]string{}, c.conflicts...))
			}
			if c.look == "" {
				equal(t, state(), before)
			}
			equal(t, f.sh(c.look), c.want)
		})
	}
}

func TestARenamedFileCountsOnce(t *testing.T) {
	t.Parallel()
	for script, want := range map[string]int{
		"mv a.txt ':(b).txt'": 1, "git mv a.txt b.txt": 1, "git rm -q --cached a.txt": 1,
		"mv a.txt b.txt; echo other > c.txt": 2, "rm a.txt; echo other > c.txt": 2,
	} {
		f := committed(t, "")
		f.sh(script)
		before := f.bookkeeping()
		status, err := f.Status(t.Context())
		check(t, err)
		equal(t, []any{script, status.Dirty, f.bookkeeping()}, []any{script, want, before})
	}
}

func TestMergeSaysWhenThereIsNothingToMerge(t *testing.T) {
	t.Parallel()
	f := committed(t, "")
	_, side := f.worktree("side")
	equal(t, errorOf(side.Merge(t.Context(), "side", "main")), ErrNothingToMerge)
}
