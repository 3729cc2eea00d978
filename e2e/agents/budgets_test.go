//go:build agents

package agents

import (
	"fmt"
	"math"
	"net/http"
	"os"
	"regexp"
	"strings"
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

func TestEveryRequestCountsTowardsABudgetOfTokensBeforeTheTurnEnds(t *testing.T) {
	for _, mode := range []string{"yolo", "sandbox"} {
		t.Run(mode, func(t *testing.T) {
			only(t, func(t *testing.T, r *rig) {
				s := r.open(harness.Params{"mode": mode, "budget": harness.Params{"tokens": 5 * inputTokens}})
				s.Finish(r.send("Do one thing.", r.shell("touch one"), reply{text: "Done."}), sessions.Completed)
				harness.Equal(t, "what is left unreported", s.Transcript().Usage.UnreportedTokens, int64(0))

				turn := r.send("Work all night.", r.busyWork(12)...)
				harness.Equal(t, "what was reached", s.Halted(sessions.BudgetHalt).Halt.Measure, sessions.TokensMeasure)
				s.Finish(turn, sessions.Canceled)
				r.wantFile("step-1", true)
				r.wantFile("step-11", false)
			}, "claude", "codex", "gemini", "qwen")
		})
	}
}

// Copilot CLI measures its own context, as about 9,000 tokens, so its budget lies beyond that.
func TestEveryRequestOfCopilotCountsBeforeTheTurnEnds(t *testing.T) {
	for _, mode := range []string{"yolo", "sandbox"} {
		t.Run(mode, func(t *testing.T) {
			only(t, func(t *testing.T, r *rig) {
				s := r.open(harness.Params{"mode": mode, "budget": harness.Params{"tokens": 15 * inputTokens}})
				turn := r.send("Work all night.", r.busyWork(40)...)
				harness.Equal(t, "what was reached", s.Halted(sessions.BudgetHalt).Halt.Measure, sessions.TokensMeasure)
				s.Finish(turn, sessions.Canceled)
				r.wantFile("step-12", true)
				r.wantFile("step-39", false)
			}, "copilot")
		})
	}
}

func TestTheRequestsOfGeminisSubagentCountTowardsABudget(t *testing.T) {
	only(t, func(t *testing.T, r *rig) {
		s := r.open(harness.Params{"mode": "yolo", "budget": harness.Params{"tokens": 5 * inputTokens}})
		replies := []reply{call("invoke_agent", object{"agent_name": "codebase_investigator", "prompt": "Help."})}
		for i := range 6 {
			replies = append(replies, call("glob", object{"pattern": fmt.Sprintf("*.%d", i)}))
		}
		turn := r.send("Delegate it.", append(replies, r.busyWork(0)...)...)
		harness.Equal(t, "what was reached", s.Halted(sessions.BudgetHalt).Halt.Measure, sessions.TokensMeasure)
		s.Finish(turn, sessions.Canceled)
	}, "gemini")
}

func TestTheRequestsOfCodexsSubagentCountTowardsABudget(t *testing.T) {
	only(t, func(t *testing.T, r *rig) {
		s := r.open(harness.Params{"mode": "yolo", "budget": harness.Params{"tokens": 8 * inputTokens}})
		replies := []reply{{namespace: "multi_agent_v1", tool: "spawn_agent", input: object{"message": "Check the tests"}}}
		for _, step := range r.busyWork(12) {
			replies = append(replies, reply{from: func(request string) reply {
				if strings.Contains(request, "Delegate it.") {
					return reply{text: "It is delegated."}
				}
				return step
			}})
		}
		turn := r.send("Delegate it.", replies...)
		harness.Equal(t, "what was reached", s.Halted(sessions.BudgetHalt).Halt.Measure, sessions.TokensMeasure)
		s.Finish(turn, sessions.Canceled)
	}, "codex")
}

func TestEveryRequestOfOpencodeCountsAndABudgetStopsItInMidTurn(t *testing.T) {
	for _, mode := range []string{"yolo", "sandbox"} {
		t.Run(mode, func(t *testing.T) {
			only(t, func(t *testing.T, r *rig) {
				s := r.open(harness.Params{"mode": mode, "budget": harness.Params{"cost": 4.5 * r.price}})
				s.Finish(r.send("Do two things.", r.shell("touch one"), r.shell("touch two"), reply{text: "Both."}), sessions.Completed)
				used := s.Transcript().Usage
				harness.Equal(t, "its tokens", []int64{used.InputTokens, used.OutputTokens, used.UnreportedTokens}, []int64{3 * inputTokens, 3 * outputTokens, 0})
				harness.Equal(t, "its cost, in answers", math.Round(used.Cost/r.price), 3.0)

				turn := r.send("Work all night.", r.busyWork(3)...)
				harness.Equal(t, "what was reached", s.Halted(sessions.BudgetHalt).Halt.Measure, sessions.CostMeasure)
				s.Finish(turn, sessions.Canceled)
			}, "opencode")
		})
	}
}

func TestOpencodesOwnServerLetsNobodyElseIn(t *testing.T) {
	only(t, func(t *testing.T, r *rig) {
		s := r.open(harness.Params{"mode": "yolo"})
		const look = `for inode in $(ls -l /proc/$PPID/fd | sed -n 's/.*socket:\[\(.*\)\]/\1/p'); do
			grep " 0A .* $inode " /proc/net/tcp; done > listening; true`
		s.Finish(r.send("Look.", r.shell(look)), sessions.Completed)
		table, err := os.ReadFile(r.path("listening"))
		harness.Must(t, err)
		var port int
		_, err = fmt.Sscanf(regexp.MustCompile(`0100007F:\w+`).FindString(string(table)), "0100007F:%X", &port)
		harness.Must(t, err)
		response, err := http.Get(fmt.Sprintf("http://127.0.0.1:%d/session", port))
		harness.Must(t, err)
		defer response.Body.Close()
		harness.Equal(t, "its answer", response.StatusCode, http.StatusUnauthorized)
	}, "opencode")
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
