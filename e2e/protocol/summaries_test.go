package protocol

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"switchboard/e2e/harness"
	"switchboard/internal/fault"
	"switchboard/sessions"
)

func TestSummariesAreApprovedCountedKeptAndPurged(t *testing.T) {
	t.Parallel()
	m := harness.NewMachine(t, "").Start()
	s := m.Connect().Create("scripted", params{"mode": "yolo"})
	for range 5 {
		s.Run("long 100000")
	}
	// The scripted agent counts 100 tokens for each prompt.
	requests := func() int64 { return s.Transcript().Usage.Side.InputTokens / 100 }
	goBack := func() (turnID string) {
		s.Run("say last")
		prompts := s.Entries(sessions.UserEntry)
		s.Do("session/navigate", params{"entryId": prompts[len(prompts)-1].ID})
		return s.Send("say again").TurnID
	}
	turn := goBack()
	contains(t, string(s.Answer("reject").Tool.Input), "That takes 5 requests to the model")
	contains(t, s.Finish(turn, sessions.Failed).Error, "the summary was rejected")
	equal(t, "the rejected summary's entry", s.Entries(sessions.ToolEntry)[0].Tool.Status, sessions.ToolFailed)
	equal(t, "requests without consent", requests(), int64(0))

	turn = s.Send("say again").TurnID
	s.Answer("approve")
	s.Finish(turn, sessions.Completed)
	equal(t, "the approved summary's entry", s.Entries(sessions.ToolEntry)[1].Tool.Status, sessions.ToolCompleted)
	equal(t, "requests for the summary", requests(), int64(5))
	announced := slices.ContainsFunc(s.Entries(sessions.NoticeEntry), func(e sessions.Entry) bool {
		return strings.Contains(e.Text, "That takes 5 requests to the model")
	})
	equal(t, "they were announced", announced, true)

	m.Stop()
	s.Operator = m.Start().Connect()
	s.Finish(goBack(), sessions.Completed)
	equal(t, "at most one more was needed after a restart", requests() <= 6, true)

	kept := filepath.Join(string(m.Home), "summaries", s.ID)
	_, err := os.Stat(kept)
	harness.Must(t, err)
	s.Do("session/delete")
	harness.Get[struct{}](s.Operator, "trash/empty", nil)
	_, err = os.Stat(kept)
	equal(t, "they went with the purge", os.IsNotExist(err), true)
}

func TestACallThatNeedsALargeSummaryWaitsForConsent(t *testing.T) {
	t.Parallel()
	m := harness.NewMachine(t, "").Start()
	s := m.Connect().Create("scripted")
	for range 6 {
		s.Run("long 100000")
	}
	first := s.Entries(sessions.UserEntry)[0].ID
	for method, more := range map[string]params{
		"session/ask": {"question": "Why?"}, "skill/draft": {}, "session/navigate": {"entryId": first, "summarize": true},
	} {
		err := s.Call(t.Context(), method, s.With(more), nil)
		equal(t, method, fault.KindOf(err), fault.NeedsConsent)
	}
	out, err := m.Command("ask", s.ID, "Why?").CombinedOutput()
	equal(t, "the command was refused", err != nil, true)
	contains(t, string(out), "requests to the model", "--allow-large")
	equal(t, "what was used", s.Transcript().Usage.Side.InputTokens, int64(0))

	harness.Must(t, m.Command("ask", s.ID, "Why?", "--allow-large").Run())
	s.Do("session/navigate", params{"entryId": first, "summarize": true, "allowLarge": true})
	equal(t, "the branch's summaries", len(s.Entries(sessions.BranchSummaryEntry)), 1)
}
