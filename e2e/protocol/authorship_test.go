package protocol

import (
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"switchboard/e2e/harness"
	"switchboard/sessions"
)

var toCommit = params{"scope": "commit"}

const operatorsWork = "echo key > .env.local; echo half >> a.txt; echo mate > mate.txt; git add mate.txt; git commit -qm mate"

func TestWhatChangesAfterATurnWasCutOffIsNotTheSessions(t *testing.T) {
	t.Parallel()
	for name, cutOff := range map[string]func(*harness.Machine, *harness.Session){
		"close": func(_ *harness.Machine, s *harness.Session) { s.Do("session/close") },
		"stop": func(m *harness.Machine, s *harness.Session) {
			m.Stop()
			s.Operator = m.Start().Connect()
		},
		"kill": func(m *harness.Machine, s *harness.Session) {
			m.Kill()
			s.Operator = m.Start().Connect()
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			m := harness.NewMachine(t, "default_mode: yolo\n").Start()
			m.InitRepository()
			s := m.Connect().Create("scripted")
			s.Send("write fix.txt fix\nsleep 60000")
			harness.Eventually(t, "the edit", func() bool {
				calls := s.Entries(sessions.ToolEntry)
				return len(calls) > 0 && calls[0].Tool.Finished()
			})
			cutOff(m, s)
			m.Shell(m.Workspace, operatorsWork)
			equal(t, "the changes", changed(s, "changes/list"), []string{"added fix.txt"})
			equal(t, "what a commit takes", changed(s, "changes/list", toCommit), []string{"added fix.txt"})
		})
	}
}

func TestWhatChangesWhileATurnWaitsIsNotTheSessions(t *testing.T) {
	m, o := inRepository(t, "")
	s := o.Create("scripted", params{"mode": "auto"})
	turn := s.Send("write first.txt 1\nrun echo 2 > second.txt")
	s.Pending(1)
	harness.Eventually(t, "the wait to be recorded", func() bool {
		m.Shell(m.Workspace, "rm -f probe*; echo $$ > probe$$")
		return len(changed(s, "changes/list")) == 1
	})
	m.Shell(m.Workspace, "rm probe*; "+operatorsWork)
	s.Answer("approve")
	s.Finish(turn.TurnID, sessions.Completed)
	own := []string{"added first.txt", "added second.txt"}
	equal(t, "the changes", changed(s, "changes/list"), own)
	equal(t, "the turn's", changed(s, "changes/list", params{"turnId": turn.TurnID}), own)
	s.Do("session/navigate", params{"entryId": s.Entries(sessions.UserEntry)[0].ID, "files": true})
	equal(t, "rewound", filesIn(t, m.Workspace), map[string]string{"a.txt": "one\nhalf\n", ".env.local": "key\n", "mate.txt": "mate\n"})
}

// afterARead returns a turn that has read a file, and waits for a steer.
func afterARead(t *testing.T) (*harness.Machine, *harness.Session, string) {
	m, o := inRepository(t, "")
	s := o.Create("scripted")
	turn := s.Send("read a.txt\nwait").TurnID
	harness.Eventually(t, "the read", func() bool { return len(s.Entries(sessions.ToolEntry)) == 1 })
	// A file's time comes from a coarser clock.
	time.Sleep(50 * time.Millisecond)
	return m, s, turn
}

func TestWhatChangesWhileAnAgentOnlyReadsIsNotTheSessions(t *testing.T) {
	m, s, turn := afterARead(t)
	m.Put("project/moved.txt", "moved")
	m.Put("project/from/inner.txt", "inner")
	m.Put("project/mine.txt", "mine")
	harness.Eventually(t, "that to count as somebody else's", func() bool { return len(changed(s, "changes/list")) == 0 })
	s.Send("run echo 1 > first.txt; mv moved.txt second.txt; mv from to; touch to/more", params{"behavior": "steer"})
	s.Finish(turn, sessions.Completed)
	equal(t, "what a commit takes", changed(s, "changes/list", toCommit),
		[]string{"added first.txt", "added second.txt", "added to/inner.txt", "added to/more"})
	s.Do("session/navigate", params{"entryId": s.Entries(sessions.UserEntry)[0].ID, "files": true})
	equal(t, "what a rewind leaves", []bool{m.Exists("mine.txt"), m.Exists("first.txt")}, []bool{true, false})
}

func TestWhatChangesBesideAnAgentsEditsAndLookingAroundIsNotTheSessions(t *testing.T) {
	m, o := inRepository(t, "")
	m.Shell(m.Workspace, "mkdir src docs; echo old > docs/old.txt; git add -A; git commit -qm More")
	s := o.Create("scripted")
	turn := s.Send("write first.txt 1\nrun ls; git status\nwait").TurnID
	harness.Eventually(t, "the calls", func() bool { return len(s.Entries(sessions.ToolEntry)) == 2 })
	// What changes within a second of an edit counts as set off by it.
	time.Sleep(1100 * time.Millisecond)
	m.Shell(m.Workspace, "echo mine > src/mine.txt; echo half >> a.txt; rm docs/old.txt")
	time.Sleep(50 * time.Millisecond)
	s.Send("write src/second.txt 2", params{"behavior": "steer"})
	s.Finish(turn, sessions.Completed)
	equal(t, "what a commit takes", changed(s, "changes/list", toCommit), []string{"added first.txt", "added src/second.txt"})
	s.Do("session/navigate", params{"entryId": s.Entries(sessions.UserEntry)[0].ID, "files": true})
	equal(t, "what a rewind leaves", m.Shell(m.Workspace, "git status --porcelain"), " M a.txt\n D docs/old.txt\n?? src/\n")
}

// afterACommand returns a session whose turn has run a command, and waits.
func afterACommand(t *testing.T, command string) (*harness.Machine, *harness.Session, string) {
	m, o := inRepository(t, "")
	m.Shell(m.Workspace, "echo old > old.txt; git add -A; git commit -qm More")
	s := o.Create("scripted")
	turn := s.Send("run " + command + "\nsay ran\nwait").TurnID
	awaitText(s, turn, "ran")
	return m, s, turn
}

func TestAnEditAfterACommandHasEndedIsNotTheSessions(t *testing.T) {
	m, s, turn := afterACommand(t, "echo made > made.txt; rm old.txt")
	var mine string
	attempt := 0
	harness.Eventually(t, "a new file to count as somebody else's", func() bool {
		attempt++
		mine = fmt.Sprintf("mine%d.txt", attempt)
		m.Put("project/"+mine, "mine")
		// A call may be reported this late.
		time.Sleep(2100 * time.Millisecond)
		return !slices.Contains(changed(s, "changes/list"), "added "+mine)
	})
	m.Put("project/made.txt", "saved again by an editor")
	s.Send("say done", params{"behavior": "steer"})
	s.Finish(turn, sessions.Completed)
	taken := changed(s, "changes/list", toCommit)
	equal(t, "whether a commit takes each", []bool{
		slices.Contains(taken, "added made.txt"), slices.Contains(taken, "deleted old.txt"), slices.Contains(taken, "added "+mine),
	}, []bool{true, true, false})
}

func TestARenameBetweenTwoCommandsIsNotTheSessions(t *testing.T) {
	m, s, turn := afterACommand(t, "echo made > made.txt")
	harness.Eventually(t, "a change to count as somebody else's", func() bool {
		m.Put("project/"+rand.Text()+".probe", "")
		time.Sleep(2100 * time.Millisecond)
		probes, _ := filepath.Glob(filepath.Join(m.Workspace, "*.probe"))
		return len(changed(s, "changes/list")) <= len(probes)
	})
	m.Git(m.Workspace, "mv", "old.txt", "renamed.txt")
	time.Sleep(2100 * time.Millisecond)
	s.Send("run echo more > more.txt", params{"behavior": "steer"})
	s.Finish(turn, sessions.Completed)
	taken := slices.DeleteFunc(changed(s, "changes/list", toCommit), func(change string) bool { return strings.HasSuffix(change, ".probe") })
	equal(t, "what a commit takes", taken, []string{"added made.txt", "added more.txt"})
}

func TestWhatACommandHasLeftRunningWritesForTheSession(t *testing.T) {
	m, s, turn := afterACommand(t, "(sleep 3; echo late > late.txt) >/dev/null 2>&1 &")
	harness.Eventually(t, "the file", func() bool { return m.Exists("late.txt") })
	s.Send("say done", params{"behavior": "steer"})
	s.Finish(turn, sessions.Completed)
	equal(t, "what a commit takes", changed(s, "changes/list", toCommit), []string{"added late.txt"})
}

func TestAnEditAtTheEndOfATurnOfReadsIsNotTheSessions(t *testing.T) {
	m, s, turn := afterARead(t)
	m.Put("project/mine.txt", "mine")
	s.Send("say done", params{"behavior": "steer"})
	s.Finish(turn, sessions.Completed)
	equal(t, "the changes", changed(s, "changes/list"), []string(nil))
}

func TestAnotherSessionsEditDuringATurnIsNotCommitted(t *testing.T) {
	m, o := inRepository(t, "")
	first, second := o.Create("scripted"), o.Create("scripted")
	turn := first.Send("write first.txt 1\nrun until test -e .git/go; do sleep 0.05; done")
	harness.Eventually(t, "the command", func() bool { return len(first.Entries(sessions.ToolEntry)) == 2 })
	second.Run("write second.txt 2")
	m.Put("project/.git/go", "")
	first.Finish(turn.TurnID, sessions.Completed)
	equal(t, "the first's", changed(first, "changes/list", toCommit), []string{"added first.txt"})
	equal(t, "the second's", changed(second, "changes/list", toCommit), []string{"added second.txt"})
}

func TestACopyThatIsIgnoredNoMoreIsNeitherShownNorCommitted(t *testing.T) {
	m, o := inRepository(t, "")
	m.Shell(m.Workspace, "echo .env > .gitignore; git add .gitignore; git commit -qm ignore; echo key > .env")
	m.Put("project/.switchboard/worktree.yaml", "copy: [.env]")
	s := o.Create("scripted", params{"worktree": true})
	s.Run("run echo build > .gitignore; git add -A")
	equal(t, "the changes", changed(s, "changes/list"), []string{"modified .gitignore"})
	s.Do("git/commit", params{"message": "Work"})
	equal(t, "the commit", m.Git(s.Info().Workspace, "show", "--name-only", "--format="), ".gitignore")
	equal(t, "the next one", len(changed(s, "changes/list", toCommit)), 0)
}

func TestACloneHasItsParentsWorkAsThatWasThen(t *testing.T) {
	m, o := inRepository(t, "")
	m.Shell(m.Workspace, "echo half >> a.txt; echo key > .env.local")
	s := o.Create("scripted")
	s.Run("run echo fix >> a.txt")
	beside := o.Made("session/clone", s.With())
	apart := o.Made("session/clone", s.With(params{"worktree": true, "files": true}))
	s.Run("write later.txt later")
	equal(t, "in the same checkout", changed(beside, "changes/list"), []string{"modified a.txt"})
	apart.Do("git/commit", params{"message": "Work"})
	equal(t, "in a worktree", m.Git(apart.Info().Workspace, "show", "HEAD:a.txt"), "one\nfix")
	equal(t, "what stays", m.Git(apart.Info().Workspace, "status", "--porcelain"), "?? .env.local")
}

func TestWhatChangedAfterARewindOfFormat1IsNotTheSessions(t *testing.T) {
	m, o := inRepository(t, "")
	s := o.Create("scripted")
	const id = "5d0e3b1c-0000-4000-8000-000000000001"
	recordAsFormat1(m, s.ID+"/"+id+"/before")
	s.Finish(s.Send("write kept.txt 1\nwrite undone.txt 2", params{"turnId": id}).TurnID, sessions.Completed)
	recordAsFormat1(m, s.ID+"/"+id+"/after", s.ID+"/rewound/"+time.Now().UTC().Format("20060102T150405.000000"))
	m.Shell(m.Workspace, "rm undone.txt; echo key > .env.local; echo half >> a.txt")
	m.Stop()
	must(t, os.RemoveAll(m.Home.Path("snapshots")))
	s.Operator = m.StartHere("laptop").Connect()
	equal(t, "the changes", changed(s, "changes/list"), []string{"added kept.txt"})
}
