package machines

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"switchboard/e2e/harness"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

func TestAHubOffersRulesForAMachinesProject(t *testing.T) {
	h := startHub(t, false)
	m := start(t, "box", false)
	h.join(m, params{"allowDirs": []string{m.Machine.Workspace}})
	must(t, os.WriteFile(filepath.Join(m.Machine.Workspace, "Makefile"), []byte("check:\n\ttrue\nlint:\n\ttrue\n"), 0o600))
	m.AddRule("deny", "make lint")
	s := h.createOn(m)
	for range 2 {
		id := s.Send("run uname").TurnID
		s.Answer("approve")
		s.Finish(id, sessions.Completed)
	}
	where := params{"machine": "box", "workspace": m.Machine.Workspace}
	proposal := harness.Get[protocol.ProposeResult](h.Operator, "rule/propose", where)
	has := func(rule string) bool {
		return slices.ContainsFunc(proposal.Offers, func(offer protocol.Offer) bool { return offer.Rule.String() == rule })
	}
	equal(t, "the offers", []bool{has("allow uname"), has("allow make check"), has("allow make lint")}, []bool{true, true, false})
	equal(t, "what they save, and where", []any{proposal.Saved, proposal.Prompts, proposal.Scope.Machine}, []any{2, 2, "box"})

	m.Stop()
	harness.Eventually(t, "offers from the audit alone", func() bool {
		proposal = protocol.ProposeResult{}
		return h.Try("rule/propose", where, &proposal) == nil && len(proposal.Offers) == 1 && has("allow uname")
	})
}
