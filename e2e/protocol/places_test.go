package protocol

import (
	"testing"
	"time"

	"switchboard/e2e/harness"
	"switchboard/sessions"
)

func awaitLine(s *harness.Session) {
	s.T.Helper()
	harness.Eventually(s.T, "the session to be in line", func() bool { return !s.Info().InLineSince.IsZero() })
}

func TestTurnsWaitInOrderForAPlaceAndIdleAgentsGiveWay(t *testing.T) {
	m, o := configured(t, "max_agents: 2")
	idle := o.Create("scripted")
	idleAgent := pidIn(idle.Run("settings"))
	var all []*harness.Session
	var turns []string
	for i := range 6 {
		s := o.Create("scripted")
		all, turns = append(all, s), append(turns, s.Send("say begun\nwait").TurnID)
		if i < 2 {
			awaitText(s, turns[i], "begun")
		} else {
			awaitLine(s)
		}
	}
	equal(t, "the idle agent is alive", alive(idleAgent), false)

	all[2].Do("turn/cancel")
	all[2].Finish(turns[2], sessions.Canceled)
	equal(t, "a stopped session has left the line", all[2].Info().InLineSince.IsZero(), true)
	all[0].Send("say done", params{"behavior": "steer"})
	awaitText(all[3], turns[3], "begun")
	equal(t, "who still waits", []bool{all[3].Info().InLineSince.IsZero(), all[4].Info().InLineSince.IsZero()}, []bool{true, false})

	m.Configure("max_agents: 3")
	must(t, o.Try("config/reload", nil, nil))
	awaitText(all[4], turns[4], "begun")
	m.Stop()
	all[5].Operator = m.StartHere("laptop").Connect()
	equal(t, "the last after a restart", []any{all[5].Info().InLineSince.IsZero(), all[5].Info().LastTurn}, []any{true, sessions.Interrupted})
}

func TestASessionWithAQueueLetsAnOlderTurnGoFirst(t *testing.T) {
	_, o := configured(t, "max_agents: 1")
	busy, other := o.Create("scripted"), o.Create("scripted")
	first := busy.Send("say begun\nwait").TurnID
	awaitText(busy, first, "begun")
	older := other.Send("say older").TurnID
	awaitLine(other)
	newer := busy.Send("say newer").TurnID
	busy.Send("say done", params{"behavior": "steer"})
	ended := busy.Finish(newer, sessions.Completed).FinishedAt
	equal(t, "the older turn ended first", other.Finish(older, sessions.Completed).FinishedAt.Before(ended), true)
}

func TestAnAgentThatWaitsForAPersonKeepsNobodyWaiting(t *testing.T) {
	_, o := configured(t, "max_agents: 1")
	asking := o.Create("scripted")
	turn := asking.Send("run touch a").TurnID
	asking.Pending(1)
	equal(t, "another's answer", o.Create("scripted").Run("say hello"), "hello")
	asking.Answer("approve")
	asking.Finish(turn, sessions.Completed)
}

func TestAgentsThatFillTheMemoryWhileTheyWaitForAPersonGiveWayOneByOne(t *testing.T) {
	t.Parallel()
	m := harness.NewMachine(t, "max_agents: 1\nmax_open_agents: 2")
	clock := m.FakeClock(time.Now().UTC())
	o := m.Start().Connect()
	first, second, third := o.Create("scripted"), o.Create("scripted"), o.Create("scripted")
	agent := pidIn(first.Run("settings"))
	stopped := first.Send("run touch a").TurnID
	first.Pending(1)
	kept := second.Send("run touch b").TurnID
	second.Pending(1)
	waiting := third.Send("say hello").TurnID
	awaitLine(third)

	clock.Advance(16 * time.Minute)
	third.Finish(waiting, sessions.Completed)
	first.Finish(stopped, sessions.Canceled)
	contains(t, first.Halted(sessions.RoomHalt).Title, "make room", "touch a")
	equal(t, "the first agent is alive", alive(agent), false)
	equal(t, "the second request's turn", second.Pending(1)[0].TurnID, kept)

	second.Answer("approve")
	second.Finish(kept, sessions.Completed)
	first.Answer("approve", harness.Saying("Use b"))
	contains(t, first.Sequel(stopped, sessions.Completed).Text, "neither approved nor refused", "The operator says: Use b")
}

func TestAnAgentKeepsItsRequestForAQuarterOfAnHour(t *testing.T) {
	t.Parallel()
	m := harness.NewMachine(t, "max_open_agents: 1")
	clock := m.FakeClock(time.Now().UTC())
	o := m.Start().Connect()
	asking, other := o.Create("scripted"), o.Create("scripted")
	turn := asking.Send("run touch a").TurnID
	asking.Pending(1)
	clock.Advance(10 * time.Minute)
	waiting := other.Send("say hello").TurnID
	awaitLine(other)
	asking.Answer("approve")
	asking.Finish(turn, sessions.Completed)
	other.Finish(waiting, sessions.Completed)
}

func TestARunWaitsAcrossACrashForAMemberThatMadeRoom(t *testing.T) {
	m := staffed(t, `{"name": "writer", "mode": "ask"}`, "", "  - {name: write, worker: writer, prompt: run touch a}\n")
	m.Configure("default_mode: yolo\nmax_open_agents: 1")
	clock := m.FakeClock(time.Now().UTC())
	run := startTeam(m.Start(), params{"workflow": "flow"})
	writer := run.member("writer")
	harness.Eventually(t, "the member", func() bool { return writer.Try("session/get", writer.With(), nil) == nil })
	stopped := writer.Pending(1)[0].TurnID
	other := run.Create("scripted")
	waiting := other.Send("say hello").TurnID
	awaitLine(other)
	clock.Advance(16 * time.Minute)
	other.Finish(waiting, sessions.Completed)
	writer.Finish(stopped, sessions.Canceled)
	card := writer.Halted(sessions.RoomHalt)

	m.Kill()
	run.Operator = m.Start().Connect()
	writer.Operator = run.Operator
	equal(t, "the card after the crash", writer.Halted(sessions.RoomHalt).ID, card.ID)
	writer.Answer("approve", harness.Saying("Go on"))
	run.Rested(sessions.Completed)
	equal(t, "the attempts", run.ends(sessions.Completed), "write:done")
}

func TestMembersWhoAskEachOtherGetByWithOnePlace(t *testing.T) {
	m := staffed(t, `{"name": "writer"}, {"name": "reviewer"}`, "",
		`  - {name: write, worker: writer, prompt: "mcp ask_peer {\"peer\": \"reviewer\", \"message\": \"say because\"}"}
  - {name: review, worker: reviewer, prompt: "mcp ask_peer {\"peer\": \"writer\", \"message\": \"say thanks\"}"}
`)
	m.Configure("default_mode: yolo\nmax_agents: 1")
	run := startTeam(m.Start(), params{"workflow": "flow"})
	equal(t, "the attempts", run.ends(sessions.Completed), "write:done review:done")
	var replies []string
	for _, entry := range run.Entries(sessions.ToolEntry) {
		if entry.Tool.Name == "message" {
			replies = append(replies, entry.Tool.Output)
		}
	}
	equal(t, "the peers' replies", replies, []string{"because", "thanks"})
}
