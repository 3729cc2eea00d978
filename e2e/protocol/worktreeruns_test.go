package protocol

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"switchboard/e2e/harness"
	"switchboard/internal/fault"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

// slowSetup ends only when it is run a second time.
const slowSetup = "setup: test -e begun.log || { touch begun.log; sleep 600; }; echo ready > deps.log\n"

func awaitSetup(s *harness.Session) {
	harness.Eventually(s.T, "the set-up to begin", func() bool { return fileExists(s.Info().Workspace, "begun.log") })
}

func fileExists(folder, name string) bool {
	_, err := os.Stat(filepath.Join(folder, name))
	return err == nil
}

func TestAWorkflowLeavesNoneOfItsOwnFilesInItsWorktree(t *testing.T) {
	m := staffed(t, `{"name": "writer"}`, "", `  - {name: write, worker: writer, prompt: "write a.txt two"}`)
	run := startTeam(m.Start(), params{"workflow": "flow", "worktree": true})
	run.ends(sessions.Completed)
	contains(t, run.asset("retrospectives/"+run.id+".md"), "completed")
	equal(t, "what changed", strings.TrimSpace(m.Git(run.Info().Workspace, "status", "--short")), "M a.txt")
}

func TestAMergeClearsTheChangesOfEverySessionInItsWorktree(t *testing.T) {
	_, o := inRepository(t, "")
	s := o.Create("scripted", params{"worktree": true})
	s.Run("write b.txt b")
	clone := o.Made("session/clone", s.With())
	equal(t, "the files of a new clone", clone.Info().Checkout.Files, 1)
	clone.Run("write c.txt c")
	equal(t, "the files after the other's turn", s.Info().Checkout.Files, 2)
	clone.Do("git/commit", params{"message": "Both"})
	equal(t, "the files that are committed", []int{s.Info().Checkout.Files, clone.Info().Checkout.Files}, []int{2, 2})
	clone.Do("git/merge")
	equal(t, "the files that are left", []int{s.Info().Checkout.Files, clone.Info().Checkout.Files}, []int{0, 0})
}

func TestAMergeAddsToTheChangesOfTheSessionWhoseBranchItMoves(t *testing.T) {
	_, o := inRepository(t, "")
	below := o.Create("scripted", params{"worktree": true})
	above := o.Create("scripted", params{"worktree": true, "base": below.Info().Worktree.Branch})
	above.Run("write b.txt b")
	above.Do("git/commit", params{"message": "Above"})
	above.Do("git/merge")
	equal(t, "their files", []int{below.Info().Checkout.Files, above.Info().Checkout.Files}, []int{1, 0})
}

func TestASessionThatWasLeftADayAgoDoesNotStopARewindInItsWorktree(t *testing.T) {
	t.Parallel()
	m := harness.NewMachine(t, "default_mode: yolo\n")
	m.InitRepository()
	clock := m.FakeClock(time.Now().UTC())
	s := m.Start().Connect().Create("scripted", params{"worktree": true})
	s.Run("write a.txt a")
	clone := s.Made("session/clone", s.With())
	sharers := func() int {
		return len(harness.Get[protocol.ChangesResult](clone.Operator, "changes/list", clone.With()).SharedWith)
	}
	equal(t, "who shares it at first", sharers(), 1)
	clock.Advance(25 * time.Hour)
	clone.Run("write b.txt b")
	equal(t, "who shares it the next day", sharers(), 0)
}

// stacked returns a session with a commit, and one with another whose worktree began from that one's branch.
func stacked(o *harness.Operator) (below, above *harness.Session) {
	below = o.Create("scripted", params{"worktree": true})
	below.Run("write b.txt b")
	below.Do("git/commit", params{"message": "Below"})
	above = o.Create("scripted", params{"worktree": true, "base": below.Info().Worktree.Branch})
	above.Run("write c.txt c")
	above.Do("git/commit", params{"message": "Above"})
	return below, above
}

func TestAnUnmergedBranchStaysTheBaseOfTheWorktreesThatBeganFromIt(t *testing.T) {
	_, o := inRepository(t, "")
	below, above := stacked(o)
	gone := below.Info().Worktree
	must(t, o.Try("worktree/remove", params{"path": gone.Path, "force": true}, nil))
	refused(t, above.Try("git/merge", above.With(), nil), fault.Invalid, "would go no further")
	equal(t, "where it is merged", harness.Get[protocol.MergeResult](o, "git/merge", above.With(params{"base": gone.Branch})).Base, gone.Branch)
}

func TestNothingIsMergedByDefaultIntoTheBranchOfAnArchivedOrPurgedSession(t *testing.T) {
	_, o := inRepository(t, "")
	below, above := stacked(o)
	below.Do("git/merge")
	below.Do("session/update", params{"archived": true})
	refused(t, above.Try("git/merge", above.With(), nil), fault.Invalid, "would go no further")
	below.Do("session/delete")
	below.Do("session/purge")
	refused(t, above.Try("git/merge", above.With(), nil), fault.Invalid, "would go no further")
}

func TestWorkThatBeganFromAMergedBranchGoesWhereThatWent(t *testing.T) {
	m, o := inRepository(t, "")
	below, above := stacked(o)
	below.Do("git/merge")
	removed := harness.Get[protocol.RemoveWorktreeResult](o, "worktree/remove", params{"path": below.Info().Worktree.Path})
	equal(t, "whether its branch went", removed.BranchDeleted, true)
	above.Do("git/merge")
	equal(t, "what the main checkout has", m.Git(m.Workspace, "show", "HEAD:c.txt"), "c")
	must(t, o.Try("worktree/remove", params{"path": above.Info().Worktree.Path}, nil))
}

func TestWorkThatIsMergedPastItsBaseCountsAsMerged(t *testing.T) {
	m, o := inRepository(t, "")
	_, above := stacked(o)
	above.Do("git/merge", params{"base": m.Git(m.Workspace, "branch", "--show-current")})
	must(t, o.Try("worktree/remove", params{"path": above.Info().Worktree.Path}, nil))
}

func TestNothingIsCommittedOrDiscardedWhileAnotherSessionWorksInTheWorktree(t *testing.T) {
	_, o := inRepository(t, "")
	s := o.Create("scripted", params{"worktree": true})
	s.Run("write b.txt b")
	clone := o.Made("session/clone", s.With())
	turn := clone.Send("write half.txt half\nsay begun\nwait").TurnID
	awaitText(clone, turn, "begun")
	refused(t, s.Try("git/commit", s.With(params{"message": "Early"}), nil), fault.Busy, "is working in this worktree")
	file := harness.Get[protocol.ChangesResult](o, "changes/list", s.With()).Files[0]
	refused(t, s.Try("changes/discard", s.With(params{"path": file.Path, "version": file.Version}), nil), fault.Busy, "is working in this worktree")
	clone.Do("turn/cancel")
	clone.Finish(turn, sessions.Canceled)
	s.Do("git/commit", params{"message": "Both"})
}

func TestAMemberThatChangedNothingInASharedWorktreeHasNoChanges(t *testing.T) {
	m := staffed(t, `{"name": "writer"}, {"name": "reviewer"}`, "", `  - {name: write, worker: writer, prompt: "write b.txt b"}
  - {name: review, worker: reviewer, prompt: "say fine"}`)
	run := startTeam(m.Start(), params{"workflow": "flow", "worktree": true})
	run.ends(sessions.Completed)
	results := harness.Get[protocol.TeamReport](run.Operator, "team/get", run.With()).Results
	equal(t, "their files", []int{results[0].Files, results[1].Files}, []int{1, 0})
}

func TestASetUpThatACrashCutShortBeginsAgainBeforeThePrompt(t *testing.T) {
	m := staffed(t, `{"name": "writer"}`, "", `  - {name: write, worker: writer, prompt: "run cat deps.log"}`)
	m.Put("project/.switchboard/worktree.yaml", slowSetup)
	run := startTeam(m.Start(), params{"workflow": "flow", "worktree": true})
	run.Answer("approve")
	awaitSetup(run.Session)
	s := run.Create("scripted", params{"worktree": true})
	held := s.Send("run cat deps.log").TurnID
	awaitSetup(s)
	m.Kill()

	run.Operator = m.Start().Connect()
	s.Operator = run.Operator
	s.Do("turn/release")
	s.Finish(held, sessions.Completed)
	equal(t, "the run's attempts", run.ends(sessions.Completed), "write:done")
	for _, worker := range []*harness.Session{s, run.member("writer")} {
		calls := worker.Entries(sessions.ToolEntry)
		contains(t, calls[len(calls)-1].Tool.Output, "ready")
	}
}

func TestASetUpThatSucceedsIsNotToBeReviewed(t *testing.T) {
	m, o := inRepository(t, "")
	m.Put("project/.switchboard/worktree.yaml", "setup: touch ready\n")
	s := o.Create("scripted", params{"worktree": true})
	turn := s.Send("plan Read it.").TurnID
	s.Answer("approve")
	harness.Eventually(t, "the prompt's own request", func() bool {
		asked := s.Transcript().Interactions
		return len(asked) == 1 && asked[0].TurnID == turn
	})
	equal(t, "the reviews", len(unread(o)), 0)
}

func TestFilesInTheMiddleOfAMergeAreNotCloned(t *testing.T) {
	m, o := inRepository(t, "")
	s := o.Create("scripted", params{"worktree": true, "mode": "yolo"})
	m.Put("project/a.txt", "theirs\n")
	m.Git(m.Workspace, "commit", "-qam", "Theirs")
	s.Run("run echo mine > a.txt; git commit -qam Mine; git merge main; true")
	refused(t, o.Try("session/clone", s.With(params{"worktree": true, "files": true}), nil), fault.Invalid, "middle of a merge")
}
