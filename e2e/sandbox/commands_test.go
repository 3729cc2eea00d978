//go:build linux

package sandbox

import (
	"strings"
	"testing"

	"switchboard/e2e/doubles/porttest"
	"switchboard/e2e/harness"
	"switchboard/hub/client"
	"switchboard/hub/invite"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

func TestASetUpCommandRunsInsideUnaskedAndIsNotApprovedForOutside(t *testing.T) {
	r := start(t, "")
	r.Put("project/.switchboard/worktree.yaml", "setup: echo $SWITCHBOARD_SANDBOX$CLOUD_SECRET $(curl -s http://one.test/) > set-up.txt; touch ~/cache")
	s := r.o.Create("scripted", params{"worktree": true})
	harness.Equal(t, "the only card", s.Answer("approve").Title, "Connect to one.test:80")
	harness.Equal(t, "what the agent finds", run(s, "cat set-up.txt ~/cache"), "1 reached one.test:80")
	harness.Contains(t, r.o.Create("scripted", params{"worktree": true, "mode": "yolo"}).Pending(1)[0].Title, "Set up the worktree")
}

func TestAMixsMembersAndTheirGatesRunInside(t *testing.T) {
	r := start(t, "")
	r.Put("project/.switchboard/agents.json", `{"agents": [{"name": "one", "agent": "scripted"}, {"name": "two", "agent": "scripted"}]}`)
	r.Put("project/.switchboard/gates.json", `{"gates": [{"name": "tests", "command": ["sh", "-c", "test -z $CLOUD_SECRET && test -e made"]}]}`)
	folder := r.Workspace + "/.switchboard/assets/sessions/first/"
	r.Put("project/.switchboard/assets/sessions/first/inputs/brief", "Brief.")
	task := "mcp list_peers {}\nrun touch made; cat " + folder + "inputs/brief > " + folder + "outputs/brief; rm -f " + folder + "inputs/brief; true"
	started := harness.Get[protocol.StartTeamResult](r.o, "team/start",
		params{"workspace": r.Workspace, "mix": []string{"one", "two", "tests"}, "id": "first", "task": task})
	team := &harness.Session{Operator: r.o, ID: started.Session.ID}
	harness.Contains(t, team.Answer("approve").Title, "gate tests")
	harness.Eventually(t, "the run to end", func() bool { return team.Info().Status == sessions.Idle })
	for _, attempt := range team.Transcript().Team.Attempts {
		harness.Contains(t, "done pass", attempt.Outcome)
	}
	harness.Equal(t, "how it ended", team.Info().LastTurn, sessions.Completed)
	harness.Equal(t, "the run's files", read(folder, "inputs", "brief")+read(folder, "outputs", "brief"), "Brief.Brief.")
	member := &harness.Session{Operator: r.o, ID: team.Transcript().Team.Members["one"]}
	harness.Contains(t, strings.Join(member.Texts(), "\n"), "two")
	harness.Equal(t, "a member's mode", member.Info().Mode, sessions.ModeSandbox)
}

func TestAProfileRequiresTheSandboxInEveryMode(t *testing.T) {
	r := start(t, "profiles: {boxed: {sandbox: true}}")
	const where = "echo x$SWITCHBOARD_SANDBOX$CLOUD_SECRET"
	s := r.o.Create("scripted", params{"profile": "boxed", "mode": "ask"})
	id := s.Send("run " + where).TurnID
	s.Answer("approve")
	harness.Equal(t, "the agent", finish(s, id), "x1")
	harness.Equal(t, "the shell", finish(s, harness.Get[protocol.StartTurnResult](r.o, "shell/run", s.With(params{"command": where})).TurnID), "x1")
	harness.Contains(t, r.o.Try("session/update", s.With(params{"mode": "yolo"}), nil).Error(), "no mode looser than sandbox")

	loose := r.o.Create("scripted", params{"mode": "yolo"})
	harness.Equal(t, "with no profile", run(loose, where), "xhunter2")
	harness.Equal(t, "with one for a turn", finish(loose, loose.Send("run "+where, params{"options": params{"profile": "boxed"}}).TurnID), "x1")

	harness.Get[struct{}](r.o, "hub/listen", params{"listen": porttest.FreeAddress()})
	link, err := invite.Parse(harness.Get[protocol.InviteResult](r.o, "invite/create", params{"role": "operator", "profile": "boxed"}).Link)
	harness.Must(t, err)
	remote, err := client.Redeem(t.Context(), link, "guest", "", false)
	harness.Must(t, err)
	guest := harness.NewOperator(t, remote.Locate, r.Workspace)
	harness.Contains(t, guest.Try("turn/start", loose.With(params{"text": "say hello"}), nil).Error(), "less restricted")
	own := guest.Create("scripted")
	id = own.Send("run switchboard outside touch left").TurnID
	harness.Contains(t, guest.Try("interaction/resolve", own.Answering(own.Pending(1)[0], "approve"), nil).Error(), "somebody else")
	own.Do("interaction/resolveAll", params{"decision": "approve"})
	own.Answer("reject")
	finish(own, id)
	harness.Equal(t, "whether it ran", r.Exists("left"), false)
}

func TestAnExampleTeamAndItsWorktreesSetUpRunInside(t *testing.T) {
	r := start(t, "")
	for _, w := range harness.Get[protocol.TeamSurvey](r.o, "team/init", params{"workspace": r.Workspace}).Workers {
		harness.Equal(t, w.Name+" is an agent in the sandbox", w.Mode == sessions.ModeSandbox, w.Kind == sessions.AgentStep)
	}
	r.Put("project/.switchboard/agents.json", `{"agents": [{"name": "one", "agent": "scripted"}]}`)
	r.Put("project/.switchboard/workflows/review.yaml", "steps: [{name: write, worker: one, prompt: say done}]")
	r.Put("project/.switchboard/worktree.yaml", "setup: echo $SWITCHBOARD_SANDBOX$CLOUD_SECRET > set-up.txt")
	started := harness.Get[protocol.StartTeamResult](r.o, "team/start",
		params{"workspace": r.Workspace, "workflow": "review", "worktree": true, "task": "say it"})
	team := &harness.Session{Operator: r.o, ID: started.Session.ID}
	harness.Eventually(t, "the run to end", func() bool { return team.Info().LastTurn == sessions.Completed })
	harness.Equal(t, "what the set-up saw", strings.TrimSpace(read(team.Info().Workspace, "set-up.txt")), "1")
}
