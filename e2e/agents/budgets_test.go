//go:build agents

package agents

import (
	"fmt"
	"math"
	"testing"
	"time"

	"switchboard/e2e/harness"
	"switchboard/e2e/window"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

// busyWork is an agent's work that would go on for ever: some commands, and then an answer that does not come.
func (r *rig) busyWork(commands int) []reply {
	never := make(chan struct{})
	r.t.Cleanup(func() { close(never) })
	var replies []reply
	for i := range commands {
		replies = append(replies, r.shell(fmt.Sprintf("touch step-%d", i)))
	}
	return append(replies, reply{until: never})
}

func TestABudgetOfCostStopsClaudeCodeInMidTurnAndIsRaisedInTheWindow(t *testing.T) {
	only(t, func(t *testing.T, r *rig) {
		s := r.open(harness.Params{"mode": "yolo", "budget": harness.Params{"cost": 2.5 * r.price}})
		turn := r.send("Work all night.", r.busyWork(12)...)
		s.Halted(sessions.BudgetHalt)
		s.Finish(turn, sessions.Canceled)
		r.wantFile("step-1", true)
		r.wantFile("step-11", false)
		harness.Equal(t, "what still runs", r.processes(), []string(nil))
		spent := s.Transcript().Usage.Cost
		before := r.model.answers()

		r.model.script(r.shell("touch again"), reply{text: "The night's work is done."})
		k := window.OpenKeyboard(t, r.Machine)
		defer k.Close()
		k.Press("ctrl+1")
		k.See("article", "has reached its budget")
		k.Picture("window-budget.png")
		k.Choose("3", "Continue")
		s.Sequel(turn, sessions.Completed)
		r.model.wantHeard("Work all night.", "cut short")
		// An agent that is started again must not make the cost of its earlier run, or of this turn, go missing.
		more := math.Round((s.Transcript().Usage.Cost - spent) / r.price)
		if given := float64(r.model.answers() - before); more < 2 || more > given {
			t.Errorf("going on has cost %v answers, want from 2 to the %v that were given", more, given)
		}
	}, "claude")
}

func TestABudgetOfTokensStopsCodexInMidTurn(t *testing.T) {
	only(t, func(t *testing.T, r *rig) {
		s := r.open(harness.Params{"mode": "yolo", "budget": harness.Params{"cost": 5, "tokens": inputTokens / 2}})
		r.wantText("the warning", fmt.Sprint(harness.Get[protocol.BudgetResult](s.Operator, "budget/get", s.With()).Warnings), "Codex reports no cost")
		turn := r.send("Work all night.", r.busyWork(2)...)
		harness.Equal(t, "what was reached", s.Halted(sessions.BudgetHalt).Halt.Measure, sessions.TokensMeasure)
		s.Finish(turn, sessions.Canceled)
	}, "codex")
}

func TestAScheduledRunOfClaudeCodeThatLoopsIsHalted(t *testing.T) {
	only(t, func(t *testing.T, r *rig) {
		r.logIn(r, nil)
		r.Configure("loop_limit: 3")
		clock := r.FakeClock(time.Now().UTC())
		o := r.Start().Connect()
		again := r.shell("ls missing")
		r.model.script(append([]reply{again, again, again}, r.busyWork(0)...)...)
		id := harness.Get[protocol.ScheduleResult](o, "schedule/add", harness.Params{
			"agent": r.name, "workspace": r.Workspace, "mode": "yolo", "prompt": "Look for it.", "at": clock.Now().Add(time.Hour),
		}).Schedule.ID
		clock.Advance(time.Hour)
		r.s = &harness.Session{Operator: o, ID: o.Schedule("", id, 1).Runs[0].SessionID}
		card := r.s.Halted(sessions.LoopHalt)
		r.wantText("the card", card.Title, "ls missing", "3 times")
		r.model.script()
		r.s.Answer("approve", harness.Saying("It is in src."))
		r.s.Sequel(card.Halt.TurnID, sessions.Completed)
		r.model.wantHeard("It is in src.")
	}, "claude")
}

func TestClaudeCodeMakesRoomWhileItWaitsForAPersonAndThenAsksAgain(t *testing.T) {
	only(t, func(t *testing.T, r *rig) {
		r.logIn(r, nil)
		r.Configure("max_open_agents: 1")
		clock := r.FakeClock(time.Now().UTC())
		s := r.create()
		turn := r.send("Make the file.", r.shell("touch made"))
		r.asked(sessions.ApprovalKind)
		other := s.Create("scripted")
		waiting := other.Send("say hello").TurnID
		clock.Advance(16 * time.Minute)
		other.Finish(waiting, sessions.Completed)
		r.wantText("the card", s.Halted(sessions.RoomHalt).Title, "touch made")
		r.wantFile("made", false)

		r.model.script(r.shell("touch made"), reply{text: "It is made."})
		s.Answer("approve", harness.Saying("Go on"))
		s.Answer("approve")
		s.Sequel(turn, sessions.Completed)
		r.wantFile("made", true)
		r.model.wantHeard("Make the file.", "neither approved nor refused")
	}, "claude")
}
