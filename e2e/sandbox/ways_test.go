//go:build linux

package sandbox

import (
	"strings"
	"testing"

	"switchboard/e2e/harness"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

func saveSuggested(s *harness.Session, want string) {
	s.T.Helper()
	asked := s.Pending(1)[0]
	rules := harness.Get[protocol.SuggestResult](s.Operator, "rule/suggest", s.With(params{"interactionId": asked.ID})).Rules
	harness.Equal(s.T, "the suggestion", rules[0].String(), want)
	rule := params{"action": "allow", "host": rules[0].Host, "command": rules[0].Command, "tool": rules[0].Tool}
	harness.Get[struct{}](s.Operator, "rule/add", rule)
}

func TestANewHostAsks(t *testing.T) {
	r := start(t, "")
	s := r.o.Create("scripted")
	const twice = "run curl -s http://one.test/; curl -sp http://one.test/"
	id := s.Send(twice).TurnID
	harness.Equal(t, "the card", s.Answer("approve").Title, "Connect to one.test:80")
	harness.Equal(t, "the answers", finish(s, id), "reached one.test:80reached one.test:80")

	id = s.Send(twice).TurnID
	s.Answer("reject")
	harness.Contains(t, finish(s, id), "Switchboard's sandbox: the connection to one.test:80 was rejected")

	finish(s, s.Send("run curl -s -m 0.5 http://two.test/").TurnID)
	calls := s.Entries(sessions.ToolEntry)
	harness.Contains(t, calls[len(calls)-1].Tool.Output, "The request stayed open")
	saveSuggested(s, "allow host two.test")
	s.Pending(0)
	harness.Equal(t, "once there is a rule", run(s, "curl -s http://two.test/"), "reached two.test:80")
	harness.Get[struct{}](r.o, "rule/add", params{"action": "deny", "host": "*.test"})
	harness.Contains(t, run(s, "curl -s http://two.test/"), "deny host *.test")
}

func TestALocalAddressNeedsARuleThatNamesIt(t *testing.T) {
	r := start(t, "")
	address, err := r.Locate(t.Context())
	harness.Must(t, err)
	daemon, server := strings.Split(address.URL, "/")[2], local(t)
	s := r.o.Create("scripted")
	harness.Contains(t, run(s, "curl -s --noproxy '' http://"+server), "needs a rule that names it")
	for _, host := range []string{server, daemon} {
		harness.Get[struct{}](r.o, "rule/add", params{"action": "allow", "host": host})
	}
	harness.Equal(t, "with the rule", run(s, "curl -s http://"+server), "reached local")
	harness.Equal(t, "what reached the daemon", succeeding(s, "curl -s http://"+daemon, "curl -sp --noproxy '' http://"+daemon), "")
}

func TestACommandLeavesOnlyByItsOwnApproval(t *testing.T) {
	r := start(t, "")
	harness.Get[struct{}](r.o, "rule/add", params{"action": "allow", "command": []string{"git", "push"}})
	s := r.o.Create("scripted", params{"worktree": true})
	run(s, "echo 2 > b.txt; git add b.txt; git commit -qm Two")
	harness.Equal(t, "what worked inside", succeeding(s, "git push origin HEAD:topic"), "")

	id := s.Send("run switchboard outside git push -q origin HEAD:topic").TurnID
	card := s.Answer("approve")
	harness.Equal(t, "the card", []any{card.Title, card.Tool.Outside}, []any{"Outside the sandbox: git push -q origin HEAD:topic", true})
	finish(s, id)
	harness.Equal(t, "the remote", r.Git(r.remote, "log", "-1", "--format=%s", "topic"), "Two")

	id = s.Send("run switchboard outside 'echo $CLOUD_SECRET; exit 3'; echo $?").TurnID
	s.Answer("approve")
	harness.Equal(t, "within a longer line", finish(s, id), "hunter2\n3")
	id = s.Send("run switchboard outside 'echo $CLOUD_SECRET'; echo $?").TurnID
	s.Answer("reject")
	harness.Contains(t, finish(s, id), "running it outside was rejected", "\n126")

	id = s.Send("run switchboard outside git ls-remote origin").TurnID
	saveSuggested(s, "allow git ls-remote (tool outside)")
	s.Finish(id, sessions.Completed)
	harness.Contains(t, run(s, "switchboard outside git ls-remote origin"), "refs/heads/topic")
}
