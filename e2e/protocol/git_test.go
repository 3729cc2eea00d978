package protocol

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"switchboard/e2e/harness"
	"switchboard/internal/fault"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

func inRepository(t *testing.T, config string) (*harness.Machine, *harness.Operator) {
	t.Parallel()
	m := harness.NewMachine(t, "default_mode: yolo\n"+config).StartHere("laptop")
	m.InitRepository()
	return m, m.Connect()
}

func changed(s *harness.Session, method string, more ...params) (files []string) {
	s.T.Helper()
	for _, file := range harness.Get[protocol.ChangesResult](s.Operator, method, s.With(more...)).Files {
		files = append(files, string(file.Status)+" "+file.Path)
	}
	return files
}

func filesIn(t *testing.T, dir string) map[string]string {
	files := map[string]string{}
	must(t, fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
		if data, unread := os.ReadFile(filepath.Join(dir, path)); unread == nil && !strings.HasPrefix(path, ".git") {
			files[path] = string(data)
		}
		return err
	}))
	return files
}

func TestARewindRestoresExactlyAndCanBeUndone(t *testing.T) {
	m, o := inRepository(t, "")
	m.Put("project/-untracked é.txt", "mine")
	s := o.Create("scripted")
	equal(t, "before any turn", changed(s, "changes/list"), []string(nil))
	first := s.Send("run echo two >> a.txt; printf '\\0' > b.bin").TurnID
	s.Finish(first, sessions.Completed)
	earlier, index := filesIn(t, m.Workspace), m.Git(m.Workspace, "ls-files", "--stage")
	second := "run git mv a.txt c.txt && git reset -q; rm ./-untracked*; echo kept > build.log; echo new > d.txt"
	s.Run(second)
	later := filesIn(t, m.Workspace)
	equal(t, "the first turn", changed(s, "changes/list", params{"turnId": first}), []string{"modified a.txt", "added b.bin"})
	equal(t, "the session", len(changed(s, "changes/list")), 4)
	contains(t, harness.Get[protocol.FilePatch](o, "changes/diff", s.With(params{"turnId": first, "path": "a.txt"})).Text, " one\n+two\n")

	back := params{"entryId": s.Node(second)}
	equal(t, "the preview", changed(s, "rewind/preview", back), []string{"added -untracked é.txt", "renamed a.txt", "deleted d.txt"})
	other := o.Create("scripted", params{"name": "neighbour"})
	refused(t, o.Try("session/navigate", s.With(back, params{"files": true}), nil), fault.Busy, "neighbour")
	equal(t, "after the refusal", []any{filesIn(t, m.Workspace), len(s.Texts())}, []any{later, 4})
	fork := s.Made("session/fork", s.With(back, params{"worktree": true, "files": true}))
	equal(t, "a fork's files", filesIn(t, fork.Info().Workspace), earlier)
	other.Do("session/close")

	s.Do("session/navigate", back, params{"files": true})
	earlier["build.log"] = "kept\n"
	equal(t, "rewound", filesIn(t, m.Workspace), earlier)
	// One that changes nothing does not take the place of what there is to undo.
	s.Do("session/navigate", back, params{"files": true})
	s.Do("rewind/undo")
	equal(t, "undone", []any{filesIn(t, m.Workspace), m.Git(m.Workspace, "ls-files", "--stage"), m.Git(m.Workspace, "stash", "list")}, []any{later, index, ""})
	s.Do("session/delete")
	s.Do("session/purge")
	equal(t, "its refs", m.Git(m.Workspace, "for-each-ref", "refs/switchboard"), "")
}

func TestARepositoryAroundTheHomeGetsNoneOfItsState(t *testing.T) {
	t.Parallel()
	m := harness.NewMachine(t, "default_mode: yolo\n").Start()
	m.Git(m.UserHome, "init", "-q")
	m.Put(".bashrc", "tracked\n")
	m.Git(m.UserHome, "add", ".bashrc")
	o := m.Connect()
	s := o.Create("scripted")
	const prompt = "run echo x > a.txt; mkdir ../Documents; echo x > ../Documents/letter"
	s.Run(prompt)
	s.Do("session/navigate", params{"entryId": s.Node(prompt), "files": true})
	equal(t, "what is left", []bool{m.Exists("a.txt"), m.Exists("../Documents/letter")}, []bool{false, true})
	refused(t, o.Try("git/commit", s.With(params{"message": "All", "all": true}), nil), fault.NotFound, "not in a git repository")
	s.Do("session/close")

	atHome := o.Create("scripted", params{"workspace": m.UserHome})
	atHome.Run("run echo more >> .bashrc; echo key > id_rsa")
	equal(t, "a session in the home itself", changed(atHome, "changes/list"), []string{"modified .bashrc"})
	contains(t, atHome.Entries(sessions.NoticeEntry)[0].Text, "only the files that git tracks")
}

func TestAWorktreeIsSetUpOnlyByACommandThatWasApproved(t *testing.T) {
	m, o := inRepository(t, "")
	m.Put("project/.env", "SECRET=1")
	m.Put("project/.switchboard/worktree.yaml", "copy: [.env]\r\nsetup: cat .env > setup.log\r\n")
	o.AddRule("allow", "cat")
	s := o.Create("scripted", params{"worktree": true})
	queued := s.Send("run cat setup.log").TurnID
	equal(t, "what is asked", s.Answer("approve").Tool.Command, "cat .env > setup.log")
	s.Finish(queued, sessions.Completed)
	equal(t, "what the agent found", []any{s.Entries(sessions.ToolEntry)[1].Tool.Output, m.Exists("setup.log"), s.Info().Name}, []any{"SECRET=1", false, "run cat setup.log"})

	second := o.Create("scripted", params{"worktree": true, "base": "origin/main"})
	second.Run("hello")
	contains(t, second.Decider(), "laptop has approved")
	m.Put("project/.switchboard/worktree.yaml", "setup: touch changed\n")
	third := o.Create("scripted", params{"worktree": true})
	third.Answer("reject")
	third.Run("hello")
	equal(t, "what the agent is told of it", len(third.Entries(sessions.ContextEntry)), 0)
	equal(t, "what ran", filesIn(t, third.Info().Workspace), map[string]string{"a.txt": "one\n"})
	equal(t, "the workspace's sessions", len(harness.Get[protocol.SessionsResult](o, "session/list", params{"workspace": m.Workspace}).Sessions), 3)

	refused(t, o.Try("session/create", params{"agent": "scripted", "workspace": m.Workspace, "worktree": true, "base": "--force"}, nil), fault.NotFound)
	refused(t, o.Try("session/create", params{"agent": "scripted", "workspace": m.UserHome, "worktree": true}, nil), fault.Invalid, "repository")
	refused(t, o.Try("git/status", o.Create("scripted", params{"workspace": m.UserHome}).With(), nil), fault.NotFound, "repository")
}

func TestWorkGoesOnlyWhenItIsMergedOrGivenUp(t *testing.T) {
	m, o := inRepository(t, "")
	s, rival := o.Create("scripted", params{"worktree": true, "mode": "auto"}), o.Create("scripted", params{"worktree": true})
	s.Run("write a.txt mine")
	rival.Run("write a.txt theirs")
	list := func() []protocol.ListedWorktree {
		return harness.Get[protocol.WorktreesResult](o, "worktree/list", nil).Worktrees
	}
	equal(t, "the list", []any{list()[0].State.Dirty, list()[0].State.Bytes > 0, list()[0].SessionIDs, filesIn(t, m.Workspace)["a.txt"]}, []any{1, true, []string{s.ID}, "one\n"})
	refused(t, o.Try("worktree/remove", params{"path": list()[0].Path}, nil), fault.Forbidden)
	refused(t, o.Try("git/merge", s.With(), nil), fault.Invalid, "commit them first")
	contains(t, harness.Get[protocol.CommitDraft](o, "git/draft", s.With()).Message, "+mine")
	for _, each := range []*harness.Session{s, rival} {
		each.Do("git/commit", params{"message": "Change a"})
	}
	equal(t, "a clean merge", harness.Get[protocol.MergeResult](o, "git/merge", s.With()).Conflicts, []string{})
	merged := m.Git(m.Workspace, "rev-parse", "main")
	conflict := harness.Get[protocol.MergeResult](o, "git/merge", rival.With())
	equal(t, "a conflict", []any{conflict.Conflicts, m.Git(m.Workspace, "rev-parse", "main"), filesIn(t, m.Workspace)["a.txt"]}, []any{[]string{"a.txt"}, merged, "mine"})
	contains(t, conflict.Prompt, `"main"`, "a.txt")

	for _, each := range []*harness.Session{s, rival} {
		each.Do("session/delete")
		each.Do("session/purge")
	}
	left := list()
	equal(t, "what stays", []any{len(left), left[0].State.Unmerged}, []any{1, 1})
	refused(t, o.Try("session/create", params{"sessionId": rival.ID, "agent": "scripted", "workspace": m.Workspace, "worktree": true}, nil), fault.Invalid, "holds work")
	harness.Get[struct{}](o, "worktree/remove", params{"path": left[0].Path, "force": true})
	equal(t, "even then", []any{len(list()), m.Git(m.Workspace, "show", left[0].Branch+":a.txt")}, []any{0, "theirs"})
}

func TestACopyWithTheFilesUndoesNothingThatWasMergedSince(t *testing.T) {
	m, o := inRepository(t, "")
	land := func(s *harness.Session) {
		s.Do("git/commit", params{"message": "Work"})
		equal(t, "the conflicts", harness.Get[protocol.MergeResult](o, "git/merge", s.With()).Conflicts, []string{})
	}
	a, b := o.Create("scripted", params{"worktree": true}), o.Create("scripted", params{"worktree": true})
	a.Run("write committed.txt a")
	a.Do("git/commit", params{"message": "First part"})
	began := m.Git(a.Info().Workspace, "rev-parse", "HEAD")
	a.Run("write loose.txt a")
	a.Run("say later")
	b.Run("write b.txt b")
	land(b)

	// The window always names the base.
	clone := o.Made("session/clone", a.With(params{"worktree": true, "files": true, "base": "main"}))
	// The fork's files are from before its parent took in the other's work.
	m.Git(a.Info().Workspace, "merge", "--no-edit", "main")
	fork := o.Made("session/fork", a.With(params{"worktree": true, "files": true, "entryId": a.Node("say later")}))
	for _, made := range []*harness.Session{clone, fork} {
		info := made.Info()
		equal(t, "its first commit", m.Git(info.Workspace, "rev-parse", "HEAD"), began)
		equal(t, "what is uncommitted", m.Git(info.Workspace, "status", "--porcelain"), "?? loose.txt")
		equal(t, "its base", info.Worktree.Base, "main")
		land(made)
		equal(t, "main", filesIn(t, m.Workspace), map[string]string{"a.txt": "one\n", "b.txt": "b", "committed.txt": "a", "loose.txt": "a"})
	}
}

func TestMergesAtTheSameTimeTakeTurns(t *testing.T) {
	m, o := inRepository(t, "")
	var all []*harness.Session
	for _, name := range strings.Fields("b c d e f") {
		s := o.Create("scripted", params{"worktree": true})
		m.Shell(s.Info().Workspace, "echo x > "+name+"; git add -A; git commit -qm "+name)
		all = append(all, s)
	}
	failures := make(chan error)
	for _, s := range all {
		go func() { failures <- o.Try("git/merge", s.With(), nil) }()
	}
	for range all {
		must(t, <-failures)
	}
	equal(t, "the checkout", m.Shell(m.Workspace, "git status --porcelain; cat b c d e f"), "x\nx\nx\nx\nx\n")
}

func TestAMergeThatCannotMoveItsBaseLeavesTheCheckoutAsItWas(t *testing.T) {
	m, o := inRepository(t, "")
	s := o.Create("scripted", params{"worktree": true})
	m.Shell(s.Info().Workspace, "echo x > b; git add -A; git commit -qm b")
	lock := ".git/refs/heads/" + s.Info().Worktree.Base + ".lock"
	m.Shell(m.Workspace, "echo mine >> a.txt; touch "+lock)
	refused(t, o.Try("git/merge", s.With(), nil), fault.Busy, "merge again")
	equal(t, "the checkout", m.Shell(m.Workspace, "echo changed:; git status --porcelain; rm "+lock), "changed:\n M a.txt\n")
	s.Do("git/merge")
}

func TestInstalledPackagesDoNotKeepAWorktreeFromBeingRemoved(t *testing.T) {
	m, o := inRepository(t, "")
	m.Put("project/.git/info/exclude", "node_modules\n__pycache__\ndata\n*venv\n")
	dir := o.Create("scripted", params{"worktree": true}).Info().Workspace
	m.Shell(dir, "mkdir node_modules __pycache__ data; touch node_modules/p __pycache__/a.pyc data/db")
	m.Shell(dir, "mkdir .venv venv; touch .venv/pyvenv.cfg venv/main.py")
	refused(t, o.Try("worktree/remove", params{"path": dir}, nil), fault.Forbidden, "(data/, venv/)")
	m.Shell(dir, "rm -r data venv")
	must(t, o.Try("worktree/remove", params{"path": dir}, nil))
}

func TestTwoSessionsEditingOneFileAreWarnedAcrossARestart(t *testing.T) {
	m, o := inRepository(t, "")
	first, second := o.Create("scripted", params{"name": "first"}), o.Create("scripted", params{"name": "second"})
	first.Run("write a.txt x")
	m.Stop()
	o = m.Start().Connect()
	first.Operator, second.Operator = o, o
	second.Run("write b.txt y\nwrite a.txt y\nwrite a.txt z")
	notices := second.Entries(sessions.NoticeEntry)
	equal(t, "the warnings", len(notices), 1)
	contains(t, notices[0].Text, `a.txt was also edited by "first"`)
	equal(t, "what the first is shown", harness.Get[protocol.ChangesResult](o, "changes/list", first.With()).AlsoEditedBy["a.txt"], []string{"second"})
	first.Do("session/close")
	equal(t, "what is kept after one has closed", strings.TrimSpace(m.Shell(m.Home.Path("edits"), "ls")), second.ID)
}

func TestADraftIsNotShownAFileThatARuleDenies(t *testing.T) {
	m, o := inRepository(t, "")
	s := o.Create("scripted", params{"worktree": true})
	s.Run("write a.txt open")
	m.Shell(s.Info().Workspace, "echo hunter2 > key.pem")
	harness.Get[struct{}](o, "rule/add", params{"action": "deny", "path": "**/*.pem"})
	draft := harness.Get[protocol.CommitDraft](o, "git/draft", s.With(params{"paths": []string{"a.txt", "key.pem"}})).Message
	contains(t, draft, "key.pem", "+open")
	equal(t, "it has the key", strings.Contains(draft, "hunter2"), false)
}

func TestACommentFollowsItsLine(t *testing.T) {
	m, o := inRepository(t, "")
	s := o.Create("scripted")
	m.Put("project/a.txt", "}\r\nnew\r\nnew\r\nnew\r\nlast\r\n}\r\n")
	comments := []params{
		{"path": "a.txt", "line": 4, "code": "}", "text": "Moved."},
		{"path": "a.txt", "line": 2, "code": "gone", "text": "Changed."},
	}
	id := harness.Get[protocol.StartTurnResult](o, "changes/comment", s.With(params{"comments": comments})).TurnID
	contains(t, s.Turn(id).Text, "a.txt:6\n> }\nMoved.", "a.txt:2\n> gone\nChanged.")
}

func TestAWorktreeLeavesAloneOneOfItsNameThatIsNotKnown(t *testing.T) {
	m, _ := inRepository(t, "")
	create := params{"sessionId": sessions.NewID(), "name": "tick", "worktree": true}
	m.Stop()
	m.Shell(m.UserHome, "mkdir backup; tar -C .switchboard -cf backup/home.tar .")
	later := m.Start().Connect().Create("scripted", create)
	later.Run("write a.txt later")
	folder := later.Info().Workspace
	m.Stop()
	m.Shell(m.UserHome, "rm -f .switchboard/switchboard.db*; tar -C .switchboard -xf backup/home.tar")
	again := m.Start().Connect().Create("scripted", create).Info().Workspace
	equal(t, "the two worktrees", []string{filesIn(t, folder)["a.txt"], filesIn(t, again)["a.txt"]}, []string{"later", "one\n"})
}

func TestTheOperatorsShell(t *testing.T) {
	m, o := inRepository(t, "profiles: {planner: {max_mode: plan}}\n")
	s := o.Create("scripted", params{"mode": "ask"})
	run := func(line string) string {
		return harness.Get[protocol.StartTurnResult](o, "shell/run", s.With(params{"command": line})).TurnID
	}
	id := run("echo started; sleep 100")
	harness.Eventually(t, "the output", func() bool {
		return len(s.Entries(sessions.ToolEntry)) > 0 && s.Entries(sessions.ToolEntry)[0].Tool.Output == "started\n"
	})
	s.Do("turn/cancel")
	s.Finish(id, sessions.Canceled)
	equal(t, "in the audit", s.Decider(), "person: laptop")

	o.AddRule("deny", "touch")
	s.Finish(run("env touch denied"), sessions.Completed)
	equal(t, "a denial", s.Decider(), "rule: deny touch")
	id = run("$(echo touch) hidden")
	s.Answer("reject")
	s.Finish(id, sessions.Completed)
	s.Finish(run("pwd; exit 3"), sessions.Completed)
	contains(t, s.Run("!mkdir typed\nrecall"), "You said: !mkdir typed", m.Workspace+"\n", "exit status 3")
	equal(t, "what ran", []bool{m.Exists("denied"), m.Exists("hidden"), m.Exists("typed")}, []bool{false, false, false})
	planner := o.Create("scripted", params{"profile": "planner"})
	refused(t, o.Try("shell/run", planner.With(params{"command": "true"}), nil), fault.Forbidden, "planner")
	refused(t, o.Try("git/push", planner.With(), nil), fault.Forbidden, "planner")

	s.Send("wait")
	run("mkdir smuggled")
	imported := s.Made("session/import", s.Importing(s.Export("json")))
	imported.Do("turn/release")
	equal(t, "an imported command asks", imported.Pending(1)[0].Tool.Command, "mkdir smuggled")
}

func TestADraftIsOfWhatTheCommitWillHold(t *testing.T) {
	m, o := inRepository(t, "")
	m.Put("project/.gitattributes", "*.bat text eol=crlf\n")
	m.Put("project/untouched.bat", "one\r\n")
	m.Put("project/edited.bat", "stays\r\n")
	m.Git(m.Workspace, "add", ".")
	m.Git(m.Workspace, "commit", "-qm", "Add scripts")
	s := o.Create("scripted")
	refused(t, o.Try("git/draft", s.With(), nil), fault.Invalid, "nothing to commit")
	m.Put("project/.env.local", "key\n")
	s.Run(`run printf 'more\r\n' >> edited.bat; echo fresh > new.txt`)
	// The scripted agent repeats what it is asked.
	asked := harness.Get[protocol.CommitDraft](o, "git/draft", s.With()).Message
	contains(t, asked, "+more", "+fresh")
	equal(t, "what it was told besides", []bool{strings.Contains(asked, "untouched.bat"), strings.Contains(asked, "-stays"), strings.Contains(asked, "key")}, []bool{false, false, false})
	equal(t, "what is staged", m.Git(m.Workspace, "diff", "--cached", "--name-only"), "")
}
