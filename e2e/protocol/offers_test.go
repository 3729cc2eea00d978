package protocol

import (
	"testing"

	"switchboard/e2e/harness"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

func TestAPreviewDoesNotClaimToSettleACommandInPlanMode(t *testing.T) {
	_, s := begin(t, params{"mode": "plan"})
	s.Send("run uname")
	s.Pending(1)
	rules := params{"rules": []params{{"action": "allow", "command": []string{"uname"}}}}
	preview := harness.Get[protocol.PreviewResult](s.Operator, "rule/preview", rules)
	equal(t, "what it settles and leaves", []int{preview.Count, preview.Pending, preview.HeldByPlan}, []int{0, 0, 1})
	s.AddRule("allow", "uname")
	s.Pending(1)

	rules = params{"rules": []params{{"action": "deny", "command": []string{"uname"}}}}
	preview = harness.Get[protocol.PreviewResult](s.Operator, "rule/preview", rules)
	equal(t, "what a deny settles and leaves", []int{preview.Pending, preview.HeldByPlan}, []int{1, 0})
}

func TestTheSummaryCountsWhatWaitedForAPerson(t *testing.T) {
	_, s := begin(t, params{"mode": "auto"})
	id := s.Send("write a.txt x\nrun date\nrun uname\nrun uname -s | tail -1").TurnID
	s.Answer("approve")
	s.Pending(1)
	s.AddRule("allow", "uname")
	s.Finish(id, sessions.Completed)
	summary := harness.Get[protocol.AuditSummaryResult](s.Operator, "audit/summary", nil)
	equal(t, "the summary", summary, protocol.AuditSummaryResult{Requests: 4, Asked: 2, ByRule: 1, ByMode: 1})
}
