//go:build unix

package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"switchboard/e2e/harness"
)

// inWorktree runs a prompt in a new worktree, and returns the session's short id and its folder.
func (u *user) inWorktree(args ...string) (id, folder string) {
	u.t.Helper()
	u.ok(append([]string{"run", "--worktree", "--mode", "yolo"}, args...)...)
	session := u.sessions()[0]
	return short(session.ID), session.Workspace
}

// answers runs a command on a terminal, and answers the question that follows a text.
func (u *user) answers(text, keys string, code int, args ...string) {
	u.t.Helper()
	p := u.onTerminal(args...)
	p.expect(text)
	p.expect("[n]o: ")
	p.typeKeys(keys + "\r")
	p.exits(code)
}

func TestFromAWorktreeToAPullRequest(t *testing.T) {
	u := newUser(t)
	remote := u.InitRepository()
	// Git would look for it beside the worktree.
	u.Git(u.Workspace, "remote", "set-url", "origin", "../remote.git")
	u.program("editor", `echo "Reworded" > "$1"`)
	u.Env = append(u.Env, "EDITOR=editor")
	u.Put("project/.switchboard/worktree.yaml", "setup: echo READY | tr A-Z a-z\n")
	run := u.onTerminal("run", "--base", "main", "--mode", "yolo", "--name", "Count", `run printf 'two\033[2J\n' >> a.txt; printf '\0' > './-é b'`)
	run.expect("│ $ echo READY")
	run.expect("Approve?")
	run.typeKeys("y\r")
	run.expect("ready")
	run.exits(0)
	id := short(u.sessions()[0].ID)
	branch := "switchboard/count-" + id
	wantContains(t, u.ok("ls"), u.Workspace+" ("+branch+")")

	harness.Equal(t, "the changes", u.ok("changes", id), "added     binary       -é b\nmodified  +1 -0        a.txt\n")
	harness.Equal(t, "one file's", u.ok("changes", id, "--", "-é b"), "added     binary       -é b\n")
	wantContains(t, u.ok("changes", id, "--diff", "./a.txt"), " one\n+two\x1b[2J\n")
	_, shown := u.onTerminal("changes", id, "--diff").exits(0)
	wantContains(t, shown, `+two\x1b[2J`)
	wantContains(t, u.fails(1, "comment", id, "b.txt:1", "no"), "not among the changes")
	wantContains(t, u.fails(2, "comment", id, "a.txt:0", "no"), "no line number")
	wantContains(t, u.ok("comment", id, "a.txt:2", "write c.txt fixed", "--wait"), "a.txt:2", "> two")
	harness.Equal(t, "the last turn's", u.ok("changes", id, "--turn", "last"), "added     +1 -0        c.txt\n")

	wantContains(t, u.fails(2, "commit", id), "no terminal")
	u.answers("+fixed", "n", 1, "commit", id)
	wantContains(t, u.ok("commit", id, "--edit"), "committed", branch)
	u.program("gh", `[ "$2" = create ] || exit 1; printf '%s\n' "$@" "$(cat)" > "$HOME/asked"; echo https://example.com/o/r/pull/7`)
	wantContains(t, u.fails(2, "pr", id), "push it first")
	u.ok("push", id)
	harness.Equal(t, "what was pushed", u.Git(remote, "log", "-1", "--format=%B", branch), "Reworded")
	harness.Equal(t, "the link", u.ok("pr", id, "--body", "Why"), "https://example.com/o/r/pull/7\n")
	asked, err := os.ReadFile(filepath.Join(u.UserHome, "asked"))
	harness.Must(t, err)
	harness.Equal(t, "what gh got", string(asked), "pr\ncreate\n--title=Count\n--body-file=-\n--base=main\nWhy\n")
	u.ok("stop")
	wantContains(t, u.ok("stats", id), branch, u.Workspace, "/pull/7")
}

func TestMergingAndRemovingWorktrees(t *testing.T) {
	u := newUser(t)
	u.InitRepository()
	id, _ := u.inWorktree("write a.txt mine")
	rival, folder := u.inWorktree("write a.txt theirs")
	hook := filepath.Join(u.Workspace, ".git", "hooks", "pre-commit")
	u.Put("project/.git/hooks/pre-commit", "#!/bin/sh\necho lint says no; exit 1\n")
	harness.Must(t, os.Chmod(hook, 0o700))
	wantContains(t, u.fails(2, "commit", id, "-m", "Mine"), "lint says no")
	harness.Must(t, os.Remove(hook))
	u.answers("+mine", "y", 0, "commit", id)
	u.ok("commit", rival, "-m", "Theirs")
	harness.Equal(t, "a clean merge", u.ok("merge", id), "merged\n")
	conflicts, advice := u.start("merge", rival).exits(1)
	wantContains(t, conflicts+advice, "conflict a.txt\n", "--hand-over")
	u.fails(1, "merge", rival, "--hand-over")
	u.ok("shell", rival, "touch", "new.txt")
	wantContains(t, u.ok("attach", "--no-follow", rival), "Your branch conflicts")

	wantContains(t, u.ok("worktrees"), id, " B  clean", "uncommitted changes in 1 file")
	u.ok("worktrees", "remove", id)
	wantContains(t, u.fails(1, "shell", id, "pwd"), "folder is gone")
	wantContains(t, u.fails(2, "worktrees", "remove", rival), "1 commit neither merged nor pushed", "--force")
	u.answers("uncommitted changes", "n", 1, "worktrees", "remove", folder)
	u.answers("uncommitted changes", "y", 0, "worktrees", "remove", folder)
	branch := u.Git(u.Workspace, "branch", "--format=%(refname)", "--list", "switchboard/write-*-"+rival)
	harness.Equal(t, "what is left", []string{u.ok("worktrees"), u.Git(u.Workspace, "show", branch+":a.txt")}, []string{"", "theirs"})
}

func TestPruningRemovesOnlyTheFinishedWorktrees(t *testing.T) {
	u := newUser(t)
	u.InitRepository()
	merged, folder := u.inWorktree("write a.txt mine")
	u.ok("commit", merged, "-m", "Mine")
	u.ok("merge", merged)
	dirty, _ := u.inWorktree("write b.txt unsaved")
	open, _ := u.inWorktree("say hello")
	harness.Equal(t, "with none archived", u.ok("worktrees", "prune"), "")
	u.Put("project/.switchboard/worktree.yaml", "teardown: echo down\n")
	u.ok("archive", merged)
	u.ok("archive", dirty)
	harness.Equal(t, "with a teardown command", u.ok("worktrees", "prune"), "")
	harness.Must(t, os.RemoveAll(filepath.Join(u.Workspace, ".switchboard")))
	u.Git(u.Workspace, "worktree", "lock", folder)
	harness.Equal(t, "with a lock", u.ok("worktrees", "prune"), "")
	u.Git(u.Workspace, "worktree", "unlock", folder)
	schedule := strings.Fields(u.ok("schedule", "add", "--cron", "30 2 * * *", "-w", folder, "say hello"))[0]
	harness.Equal(t, "with a schedule", u.ok("worktrees", "prune"), "")
	wantContains(t, u.fails(1, "worktrees", "remove", folder), "a schedule runs in this worktree")
	u.ok("schedule", "remove", schedule)
	harness.Equal(t, "what is removed", u.ok("worktrees", "prune"), "removed "+folder+"\n")
	wantContains(t, u.ok("worktrees"), dirty, open)
}

func TestRewindingAndForkingWithFiles(t *testing.T) {
	u := newUser(t)
	u.InitRepository()
	u.ok("run", "--mode", "yolo", "write b.txt x")
	id := short(u.sessions()[0].ID)
	turn := strings.Fields(u.ok("send", id, "write c.txt y"))[1]
	u.ok("send", id, "--wait", "hello")
	entry := u.entry(id, "write c.txt y")
	for _, name := range []string{entry, short(turn)} {
		harness.Equal(t, "one turn's changes", u.ok("changes", id, "--turn", name), "added     +1 -0        c.txt\n")
	}
	fork, clone := u.ok("fork", id, entry, "--worktree", "--files"), u.ok("clone", id, "--files")
	harness.Equal(t, "their files", u.ok("shell", strings.TrimSpace(fork), "ls", "-m")+u.ok("shell", strings.TrimSpace(clone), "ls -m"), "a.txt, b.txt\na.txt, b.txt, c.txt\n")

	wantContains(t, u.fails(1, "rewind", id, "--undo"), "have not been rewound")
	wantContains(t, u.fails(2, "navigate", id, entry, "--files"), "deleted", "c.txt", "--yes")
	u.wantFile("c.txt", true)
	u.answers("c.txt", "y", 0, "navigate", id, entry, "--files")
	u.wantFile("c.txt", false)
	u.ok("rewind", id, "--undo", "--yes")
	u.wantFile("c.txt", true)
	u.detach("--name", "neighbour", "hello")
	wantContains(t, u.fails(1, "rewind", id, "--undo", "--yes"), "neighbour")
}

func TestTheShellStreamsAndExitsAsItsCommandDid(t *testing.T) {
	u := newUser(t)
	id := u.detach("hello")
	output, why := u.start("shell", id, "--", `printf '\nout\n'; exit 3`).exits(1)
	wantContains(t, why, "the command failed: exit status 3")
	harness.Equal(t, "its output", strings.TrimSpace(output), "out")
	harness.Equal(t, "a long output", strings.Count(u.ok("shell", id, `printf "%s\n" {1..20000}`), "\n"), 20000)
	u.ok("rules", "add", "deny", "--yes", "--", "touch")
	wantContains(t, u.fails(1, "shell", id, "touch denied"), "refused", "deny touch")
	u.wantFile("denied", false)

	running := u.onTerminal("shell", id, `printf '\033[2Jbegun\n'; sleep 100`)
	running.expect(`\x1b[2Jbegun`)
	running.typeKeys("\x03")
	running.expect("canceled")
	running.exits(1)
}

func TestWhatAWorktreeCannotDoIsSaid(t *testing.T) {
	u := newUser(t)
	wantContains(t, u.fails(2, "run", "--worktree", "hello"), "not in a git repository")
	u.Git(u.Workspace, "init", "-q", "-b", "main")
	wantContains(t, u.fails(2, "run", "--worktree", "hello"), "no commit yet")
	u.InitRepository()
	u.Git(u.Workspace, "switch", "-q", "--detach")
	id, _ := u.inWorktree("hello")
	wantContains(t, u.fails(2, "merge", id), "name the base")
	wantContains(t, u.fails(2, "commit", id, "-m", ""), "needs a message")
	for text, why := range map[string]string{"copy: []\nsetup: npm\u00a0ci\n": "line 2: there is a no-break space", "```yaml\nsetup: make\n```\n": "line 1: remove this Markdown fence"} {
		u.Put("project/.switchboard/worktree.yaml", text)
		wantContains(t, u.fails(2, "run", "--worktree", "hello"), why)
	}
}

func TestCommittingAndDiscardingInPart(t *testing.T) {
	u := newUser(t)
	u.InitRepository()
	u.Put("project/.env.local", "key\n")
	u.Put("project/a.txt", "one\nhalf\n")
	u.Put("project/draft", "mine\n")
	u.ok("run", "--mode", "yolo", "run echo fix >> a.txt; echo more >> draft; echo x > scratch; rm .gitignore")
	id := short(u.sessions()[0].ID)
	harness.Equal(t, "a file", u.ok("files", id, "scratch"), "x\n")
	wantContains(t, u.ok("files", id), ".env.local\na.txt\n")
	u.ok("discard", id, ".gitignore")
	wantContains(t, u.fails(2, "discard", id, "a.txt", "--hunk", "2"), "no hunk 2")
	u.ok("discard", id, "a.txt", "--hunk", "1")
	harness.Equal(t, "without the hunk", u.ok("files", id, "a.txt"), "one\nhalf\n")
	u.ok("discard", id, "--undo")

	wantContains(t, u.fails(2, "commit", id, "-m", "Fix"), "draft", "--whole")
	_, remarks := u.start("commit", id, "-m", "Fix", "--except", "draft", "--except", "scratch").exits(0)
	taken, left, _ := strings.Cut(remarks, "This stays uncommitted:")
	wantContains(t, taken, "a.txt  (in part)")
	wantContains(t, left, "scratch", ".env.local")
	harness.Equal(t, "the commit", u.Git(u.Workspace, "show", "HEAD:a.txt"), "one\nfix")
	u.ok("commit", id, "-m", "More", "--whole", "draft", "--whole", "a.txt")
	harness.Equal(t, "what stays", u.Git(u.Workspace, "status", "--porcelain"), "?? .env.local")
	wantContains(t, u.fails(2, "commit", id, "-m", "Key"), "--all")
	u.ok("commit", id, "-m", "Key", "--all")
}
