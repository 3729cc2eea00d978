package machines

import (
	"testing"

	"switchboard/e2e/harness"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

func TestASessionSaysItsRepositoryItsBranchAndTheSizeOfItsChanges(t *testing.T) {
	h := startHub(t, false)
	m := start(t, "box", false)
	m.InitRepository()
	folder := m.Machine.Workspace
	m.Git(folder, "remote", "set-url", "origin", "https://me:secret@git.test/acme/shop.git")
	h.join(m)
	s := h.createOn(m, params{"worktree": true, "mode": "yolo"})
	want := sessions.Checkout{Remote: "git.test/acme/shop", Root: folder, Branch: s.Info().Worktree.Branch}
	equal(t, "at first", *s.Info().Checkout, want)

	s.Run("run git switch -qc other; seq 3 > x.txt; seq 2 > y.txt")
	want.Branch, want.Files, want.Additions = "other", 2, 5
	equal(t, "after a turn", *s.Info().Checkout, want)

	file := harness.Get[protocol.ChangesResult](h.Operator, "changes/list", s.With()).Files[0]
	s.Do("changes/discard", params{"path": file.Path, "version": file.Version})
	h.level(m, s)
	want.Files, want.Additions = 1, 2
	equal(t, "after a discard", *s.Info().Checkout, want)

	s.Do("session/navigate", params{"entryId": s.Entries(sessions.UserEntry)[0].ID, "files": true})
	h.level(m, s)
	equal(t, "the files after a rewind", s.Info().Checkout.Files, 0)
}

func TestAnArchivedSessionIsClosedAndReadUntilItsNextPrompt(t *testing.T) {
	h := startHub(t, false)
	m := start(t, "box", false)
	h.join(m)
	h.createOn(m)
	s := h.createOn(m)
	turn := s.Send("run true").TurnID
	s.Pending(1)
	contains(t, h.Try("session/update", s.With(params{"archived": true}), nil).Error(), "stop it first")
	s.Answer("approve")
	s.Finish(turn, sessions.Completed)

	s.Do("session/update", params{"archived": true, "pinned": true})
	h.level(m, s)
	count := func(filter params) int {
		return harness.Get[protocol.SessionsResult](h.Operator, "session/list", filter).Total
	}
	equal(t, "the lists", []int{count(nil), count(params{"archived": true}), count(params{"archived": false})}, []int{2, 1, 1})
	equal(t, "its status", s.Info().Status, sessions.Closed)
	equal(t, "the unread", len(harness.Get[protocol.ReviewsResult](h.Operator, "review/list", nil).Reviews), 0)

	s.Run("say back")
	equal(t, "archived and pinned", []bool{!s.Info().ArchivedAt.IsZero(), s.Info().Pinned}, []bool{false, true})
}
