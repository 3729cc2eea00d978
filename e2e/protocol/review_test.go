package protocol

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"switchboard/e2e/harness"
	"switchboard/hub/client"
	"switchboard/hub/invite"
	"switchboard/internal/fault"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

func listed(s *harness.Session, more ...params) []protocol.ChangedFile {
	s.T.Helper()
	return harness.Get[protocol.ChangesResult](s.Operator, "changes/list", s.With(more...)).Files
}

func viewerOf(t *testing.T, m *harness.Machine, o *harness.Operator) *harness.Operator {
	harness.Get[struct{}](o, "hub/listen", params{"listen": "127.0.0.1:0"})
	link, err := invite.Parse(harness.Get[protocol.InviteResult](o, "invite/create", params{"role": "viewer"}).Link)
	must(t, err)
	remote, err := client.Redeem(t.Context(), link, "wall", "", false)
	must(t, err)
	return harness.NewOperator(t, func(ctx context.Context) (client.Endpoint, error) {
		endpoint, err := m.Locate(ctx)
		endpoint.Token = remote.Token
		return endpoint, err
	}, "")
}

func TestACommitIsOfWhatWasShown(t *testing.T) {
	m, o := inRepository(t, "")
	m.Put("project/.env.local", "key")
	m.Put("project/a.txt", "one\nhalf done\n")
	s := o.Create("scripted")
	s.Run("write fix.txt fix")
	equal(t, "what it leaves", changed(s, "changes/list", params{"scope": "others"}), []string{"added .env.local", "modified a.txt"})
	seen := []string{listed(s, params{"scope": "commit"})[0].Version}
	status := harness.Get[protocol.BranchStatus](o, "git/status", s.With())
	equal(t, "the counts", []int{status.Dirty, status.Own}, []int{3, 1})

	// A hand-off takes the work along, and both outlast a restart.
	clone := o.Made("session/clone", s.With())
	m.Stop()
	clone.Operator = m.StartHere("laptop").Connect()
	equal(t, "the clone's changes", changed(clone, "changes/list"), []string{"added fix.txt"})
	clone.Run("write fix.txt better")
	refused(t, clone.Try("git/commit", clone.With(params{"message": "Fix", "seen": seen}), nil), fault.Busy, "fix.txt changed since you looked")
	clone.Do("git/commit", params{"message": "Fix"})
	equal(t, "the commit", m.Git(m.Workspace, "show", "--name-only", "--format="), "fix.txt")
	clone.Do("git/commit", params{"message": "Mine", "paths": []string{"a.txt"}})
	equal(t, "what stays", m.Git(m.Workspace, "status", "--porcelain"), "?? .env.local")
	clone.Do("git/commit", params{"message": "All", "all": true})
	equal(t, "with all", m.Git(m.Workspace, "status", "--porcelain"), "")
}

func TestAWorktreesChangesAreWhatItsBaseLacks(t *testing.T) {
	m, o := inRepository(t, "")
	m.Put("project/.switchboard/worktree.yaml", "copy: [.env.local]\nsetup: echo made > setup.txt\n")
	m.Put("project/.env.local", "key")
	s := o.Create("scripted", params{"worktree": true})
	s.Answer("approve")
	s.Run("write own.txt own")
	m.Put("project/theirs.txt", "theirs")
	m.Git(m.Workspace, "add", "theirs.txt")
	m.Git(m.Workspace, "commit", "-qm", "Theirs")
	merging := s.Send("run git merge -q main; echo more > more.txt").TurnID
	s.Finish(merging, sessions.Completed)
	own := []string{"added more.txt", "added own.txt"}
	equal(t, "after merging main", changed(s, "changes/list"), own)
	equal(t, "that turn", changed(s, "changes/list", params{"turnId": merging}), own[:1])
	handed := o.Made("session/clone", s.With())
	equal(t, "after a hand-off", changed(handed, "changes/list"), own)
	handed.Do("git/commit", params{"message": "Work"})
	equal(t, "once committed", changed(handed, "changes/list"), own)
	equal(t, "the merge", harness.Get[protocol.MergeResult](o, "git/merge", s.With()).UpToDate, false)
	equal(t, "main", strings.Fields(m.Git(m.Workspace, "ls-files")), []string{".gitignore", "a.txt", "more.txt", "own.txt", "theirs.txt"})
	equal(t, "a second merge", harness.Get[protocol.MergeResult](o, "git/merge", s.With()).UpToDate, true)
}

func TestAnIgnoredFileComesBackAndNoViewerReadsIt(t *testing.T) {
	m, o := inRepository(t, "")
	m.Put("project/.env", "KEY=secret\n")
	m.Put("project/notes", "mine\n")
	s := o.Create("scripted")
	s.Run("run rm .env")
	file := listed(s)[0]
	equal(t, "the change", []any{file.Path, file.Status, file.Ignored}, []any{".env", protocol.FileDeleted, true})
	contains(t, harness.Get[protocol.FilePatch](o, "changes/diff", s.With(params{"path": ".env"})).Text, "-KEY=secret")
	viewer := viewerOf(t, m, o)
	refused(t, viewer.Try("changes/diff", s.With(params{"path": ".env"}), nil), fault.Forbidden)
	refused(t, viewer.Try("changes/file", s.With(params{"path": ".env", "old": true}), nil), fault.Forbidden)
	refused(t, viewer.Try("changes/diff", s.With(params{"path": "notes", "scope": "others"}), nil), fault.Forbidden)

	s.Do("session/navigate", params{"entryId": s.Node("run rm .env"), "files": true})
	equal(t, "the file", filesIn(t, m.Workspace)[".env"], "KEY=secret\n")
	equal(t, "the new branch", s.Texts(), []string{"laptop put the files back as they were at this point."})
}

func TestABranchThatEndsInANoticeHasItsFiles(t *testing.T) {
	m, o := inRepository(t, "")
	s := o.Create("scripted")
	s.Run("write b.txt b")
	s.Do("git/commit", params{"message": "Add b"})
	notice := s.Info().LeafID
	s.Do("session/navigate", params{"entryId": s.Node("write b.txt b"), "files": true})
	s.Run("write c.txt c")
	s.Do("session/navigate", params{"entryId": notice, "files": true})
	equal(t, "the files", filesIn(t, m.Workspace), map[string]string{"a.txt": "one\n", "b.txt": "b"})
	s.Do("rewind/undo")
	s.Do("rewind/undo", params{"skip": 2})
	equal(t, "before an earlier rewind", filesIn(t, m.Workspace), map[string]string{"a.txt": "one\n", "b.txt": "b"})
}

func TestAFileOrAHunkIsDiscardedAndPutBack(t *testing.T) {
	m, o := inRepository(t, "")
	s := o.Create("scripted")
	s.Run("run seq 20 > long.txt; git add long.txt; git commit -qm long")
	turn := s.Send(`run sed -i 's/^2$/two/;s/^19$/nineteen/' long.txt; printf x > "$(printf 'caf\351')"`).TurnID
	s.Finish(turn, sessions.Completed)
	of := params{"turnId": turn}
	files := listed(s, of)
	equal(t, "a name that is not UTF-8", files[0].Path, `"caf\xe9"`)
	long := params{"path": "long.txt", "version": files[1].Version}
	hunks := protocol.Hunks(harness.Get[protocol.FilePatch](o, "changes/diff", s.With(of, params{"path": "long.txt"})).Text)
	refused(t, o.Try("changes/discard", s.With(of, long, params{"version": "older"}), nil), fault.Busy, "changed since")
	refused(t, o.Try("changes/discard", s.With(of, long, params{"hunk": protocol.Hunk{OldStart: 90, OldLines: 1}}), nil), fault.Invalid)
	first := harness.Get[protocol.DiscardResult](o, "changes/discard", s.With(of, long, params{"hunk": hunks[0]}))
	s.Do("changes/discard", of, params{"path": files[0].Path, "version": files[0].Version})
	words := func() []bool {
		now := filesIn(t, m.Workspace)
		return []bool{strings.Contains(now["long.txt"], "two"), strings.Contains(now["long.txt"], "nineteen"), m.Exists("caf\xe9")}
	}
	equal(t, "discarded", words(), []bool{false, true, false})
	s.Do("changes/undoDiscard", params{"discardId": first.DiscardID})
	equal(t, "the hunk put back", words(), []bool{true, true, false})
	s.Do("changes/undoDiscard")
	equal(t, "both put back", words(), []bool{true, true, true})
	refused(t, o.Try("changes/undoDiscard", s.With(), nil), fault.NotFound)
	s.Do("git/commit", params{"message": "Work", "paths": []string{files[0].Path}})
	equal(t, "the commit", m.Git(m.Workspace, "show", "--name-only", "--format="), `"caf\351"`)
}

func TestAnyFileOfTheCheckoutCanBeReadAndNoOther(t *testing.T) {
	m, o := inRepository(t, "")
	m.Put("project/src/dot.gif", "GIF89a\x01\x00\x01\x00\x00\x00\x00;")
	m.Put("outside.txt", "private")
	must(t, os.Symlink(filepath.Join(m.UserHome, "outside.txt"), filepath.Join(m.Workspace, "link")))
	s := o.Create("scripted", params{"workspace": filepath.Join(m.Workspace, "src")})
	read := func(path string) protocol.PathResult {
		return harness.Get[protocol.PathResult](o, "workspace/read", s.With(params{"path": path}))
	}
	equal(t, "the top", read("..").Names, []string{"src/", ".gitignore", "a.txt", "link"})
	equal(t, "a file", *read(filepath.Join(m.Workspace, "a.txt")).File.Text, "one\n")
	contains(t, read("dot.gif").File.Image, "data:image/gif;base64,")
	refused(t, o.Try("workspace/read", s.With(params{"path": "none"}), nil), fault.NotFound)
	for _, path := range []string{"../link", "../../outside.txt"} {
		refused(t, o.Try("workspace/read", s.With(params{"path": path}), nil), fault.Forbidden)
	}
}

func TestASessionInTheHomeHasNoSnapshotsAndSaysWhy(t *testing.T) {
	t.Parallel()
	m := harness.NewMachine(t, "").Start()
	o := m.Connect()
	atHome := o.Create("scripted", params{"workspace": m.UserHome})
	refused(t, o.Try("workspace/read", atHome.With(params{"path": ".switchboard/token"}), nil), fault.Forbidden)
	atHome.Run("say hello")
	contains(t, atHome.Entries(sessions.NoticeEntry)[0].Text, "not recorded before this turn", "whole home folder")
}

func TestWorktreesOfRepositoriesAsPeopleHaveThem(t *testing.T) {
	for name, c := range map[string]struct{ prepare, work, look, want string }{
		"git-crypt": {
			prepare: "git-crypt init; echo 'secret filter=git-crypt' > .gitattributes; echo key > secret",
			work:    "echo more >> secret", look: "cat secret; git show HEAD:secret | grep -ac GITCRYPT", want: "key\nmore\n1\n",
		},
		"Git LFS": {
			prepare: "git lfs install --local; git lfs track secret big; echo key > secret; seq 100000 > big",
			work:    "echo more >> secret", look: "cat secret; git show HEAD:secret | grep -c oid", want: "key\nmore\n1\n",
		},
		"sparse": {
			prepare: "mkdir out; echo o > out/o; echo key > secret; git add -A; git commit -qm out; git sparse-checkout set in",
			work:    "echo more >> secret; test ! -e out", look: "cat secret; git show HEAD:out/o", want: "key\nmore\no\n",
		},
		"a branch named switchboard": {
			prepare: "git branch switchboard; echo key > secret", work: "echo more >> secret", look: "cat secret", want: "key\nmore\n",
		},
		"Husky": {
			prepare: `mkdir -p .husky/_; echo '*' > .husky/_/.gitignore; echo key > secret; git add -A; git commit -qm husky
				printf '#!/bin/sh\necho Hooked >> "$1"\n' > .husky/_/commit-msg; chmod +x .husky/_/commit-msg; git config core.hooksPath .husky/_`,
			work: "echo more >> secret; test -x .husky/_/commit-msg && rm -r .husky/_", look: "git log -1 --format=%B | grep Hooked", want: "Hooked\n",
		},
	} {
		t.Run(name, func(t *testing.T) {
			m, o := inRepository(t, "")
			m.Shell(m.Workspace, c.prepare+"\ngit add -A; git commit -q --allow-empty -m prepared")
			s := o.Create("scripted", params{"worktree": true})
			s.Run("run echo wrong > secret")
			s.Do("session/navigate", params{"entryId": s.Node("run echo wrong > secret"), "files": true})
			equal(t, "rewound", []any{changed(s, "changes/list"), filesIn(t, s.Info().Workspace)["secret"]}, []any{[]string(nil), "key\n"})
			s.Run("run " + c.work)
			equal(t, "the work", s.Entries(sessions.ToolEntry)[0].Tool.Status, sessions.ToolCompleted)
			equal(t, "the changes", changed(s, "changes/list", params{"scope": "commit"}), []string{"modified secret"})
			s.Do("git/commit", params{"message": "Work"})
			s.Do("git/merge")
			equal(t, "what landed", m.Shell(m.Workspace, c.look), c.want)
		})
	}
}

func TestACloneInANewWorktreeIsToldItsOwnPaths(t *testing.T) {
	_, o := inRepository(t, "")
	s := o.Create("scripted", params{"worktree": true})
	old := s.Info().Workspace
	s.Run("write b.txt b\nsay It is in " + old + "/b.txt, not in " + old + "-copy.")
	clone := o.Made("session/clone", s.With(params{"worktree": true, "files": true}))
	told := clone.Run("recall")
	contains(t, told, clone.Info().Workspace+"/b.txt", old+"-copy.")
	equal(t, "the old path in it", strings.Contains(told, old+"/"), false)
	equal(t, "whether it was only retold", clone.Info().OnlyRetold, true)
	for _, to := range []params{{"agent": "bare"}, {"workspace": t.TempDir()}} {
		moved := o.Made("session/clone", clone.With(to))
		moved.Run("say hello")
		equal(t, "handed off, and only retold", []bool{moved.Info().HandedOff, moved.Info().OnlyRetold}, []bool{true, false})
	}
}

func TestASessionWhoseFolderIsGoneSaysSo(t *testing.T) {
	m, o := inRepository(t, "")
	s, apart := o.Create("scripted"), o.Create("scripted", params{"worktree": true})
	s.Run("say hello")
	must(t, os.Rename(m.Workspace, m.Workspace+"-old"))
	contains(t, s.Finish(s.Send("write b.txt b").TurnID, sessions.Failed).Error, "folder is gone")
	equal(t, "how often it is said", len(s.Entries(sessions.NoticeEntry)), 1)
	refused(t, o.Try("changes/list", apart.With(), nil), fault.Invalid, "git worktree repair")
	m.Git(m.UserHome, "clone", "-q", m.Workspace+"-old", m.Workspace)
	s.Run("run echo c > c.txt")
	equal(t, "where it wrote", []bool{m.Exists("c.txt"), m.Exists("../project-old/c.txt")}, []bool{true, false})

	gone := o.Create("scripted", params{"worktree": true})
	was := gone.Info().Worktree
	m.Git(was.Path, "-c", "user.name=Ada", "-c", "user.email=ada@example.invalid", "commit", "--allow-empty", "-qm", "Unmerged")
	harness.Get[struct{}](o, "worktree/remove", params{"path": was.Path, "force": true})
	contains(t, gone.Finish(gone.Send("say hello").TurnID, sessions.Failed).Error, "its worktree was removed")

	for _, start := range []string{was.Branch, was.Base} {
		clone := o.Made("session/clone", gone.With()).Info()
		if clone.Worktree == nil {
			t.Fatalf("the clone works in %s itself", clone.Workspace)
		}
		equal(t, "where the clone begins", m.Git(clone.Workspace, "rev-parse", "HEAD"), m.Git(m.Workspace, "rev-parse", start))
		equal(t, "the clone's base", clone.Worktree.Base, was.Base)
		m.Git(m.Workspace, "update-ref", "-d", "refs/heads/"+was.Branch)
	}
	equal(t, "the folder that was named", o.Made("session/clone", gone.With(params{"workspace": m.Workspace})).Info().Workspace, m.Workspace)
}

func TestARepositoryOfAnotherUserSaysWhyItHasNoSnapshots(t *testing.T) {
	t.Parallel()
	m := harness.NewMachine(t, "")
	m.InitRepository()
	m.Env = append(m.Env, "GIT_TEST_ASSUME_DIFFERENT_OWNER=1")
	s := m.Start().Connect().Create("scripted")
	s.Run("say hello")
	contains(t, s.Entries(sessions.NoticeEntry)[0].Text, "not recorded before this turn", "belongs to another user", "safe.directory")
}

func TestAGatesByProductsAreNobodysWorkAndAFinishedRunBarsNoRewind(t *testing.T) {
	const gate = `{"name": "tests", "command": ["sh", "-c", "echo 80% > coverage.out"]}`
	m := staffed(t, `{"name": "a", "purpose": "\nwrite a.txt a"}, {"name": "b", "purpose": "\nwrite b.txt b"}`, gate,
		"  - {name: b, prompt: go}\n  - {name: tests}\n").Start()
	s := m.Connect().Create("scripted")
	s.Run("write own.txt own")
	mix := startTeam(m, params{"mix": []string{"a", "b", "tests"}})
	mix.Answer("approve")
	mix.ends(sessions.Completed)
	contains(t, strings.Join(mix.Texts(), "\n"), "uncommitted changes in", "are left out")
	equal(t, "a member of a mix", changed(mix.member("a"), "changes/list"), []string{"modified a.txt"})
	equal(t, "what is stale", harness.Get[protocol.TeamReport](mix.Operator, "team/get", mix.With()).Stale, []int{})

	flow := startTeam(m, params{"workflow": "flow"})
	harness.Eventually(t, "the workflow to end", func() bool {
		flow.Do("interaction/resolveAll", params{"decision": "approve"})
		return flow.Info().LastTurn == sessions.Completed
	})
	equal(t, "a workflow's by-product", slices.Contains(changed(flow.Session, "changes/list"), "added coverage.out"), false)
	s.Do("session/navigate", params{"entryId": s.Node("write own.txt own"), "files": true})
	equal(t, "after a rewind beside them", []bool{m.Exists("own.txt"), m.Exists("b.txt")}, []bool{false, true})
}

func TestTheWorkOfAWorktreeThatIsGoneComesBackFromItsSnapshots(t *testing.T) {
	m, o := inRepository(t, "")
	for name, lose := range map[string]func(path string){
		"lost":    func(path string) { must(t, os.RemoveAll(path)) },
		"removed": func(path string) { harness.Get[struct{}](o, "worktree/remove", params{"path": path, "force": true}) },
	} {
		s := o.Create("scripted", params{"worktree": true})
		s.Run("write first.txt one")
		s.Run("write second.txt two")
		was := s.Info().Worktree
		s.Do("session/close")
		lose(was.Path)

		clone := o.Made("session/clone", s.With(params{"worktree": true, "files": true}))
		equal(t, name+": the clone's changes", changed(clone, "changes/list"), []string{"added first.txt", "added second.txt"})
		equal(t, name+": its files", m.Shell(clone.Info().Workspace, "cat first.txt second.txt | tr -d '\\n'"), "onetwo")
		equal(t, name+": its base", clone.Info().Worktree.Base, was.Base)
		fork := o.Made("session/fork", s.With(params{"worktree": true, "files": true, "entryId": s.Node("write second.txt two")}))
		equal(t, name+": the fork's changes", changed(fork, "changes/list"), []string{"added first.txt"})
	}
}

func TestAWorktreeIsTrustedWithItsOrigin(t *testing.T) {
	m, o := inRepository(t, "")
	m.Put("project/.switchboard/prompts/fix.md", "Mend it.")
	m.Shell(m.Workspace, "git add -A; git commit -qm Template")
	inside := params{"workspace": o.Create("scripted", params{"worktree": true}).Info().Workspace}
	list := func(where params) protocol.Trust {
		return harness.Get[protocol.SkillsResult](o, "skill/list", where).Trust
	}
	equal(t, "at first", list(inside), protocol.Trust{NeedsTrust: true, Origin: m.Workspace})
	harness.Get[protocol.Trust](o, "workspace/trust", params{"workspace": m.Workspace})
	equal(t, "with its origin", list(inside), protocol.Trust{Trusted: true, Origin: m.Workspace})
	inside["trusted"] = false
	harness.Get[protocol.Trust](o, "workspace/trust", inside)
	equal(t, "the origin, once it is untrusted from there", list(params{"workspace": m.Workspace}), protocol.Trust{NeedsTrust: true})
}
