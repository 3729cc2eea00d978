package protocol

import (
	"strings"
	"sync"
	"testing"

	"github.com/coder/websocket/wsjson"
	"github.com/google/uuid"

	"switchboard/e2e/harness"
	"switchboard/internal/fault"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

func prompts(s *harness.Session) (texts []string) {
	for _, entry := range s.Entries(sessions.UserEntry) {
		texts = append(texts, entry.Text)
	}
	return texts
}

func TestATurnStreamsTextReasoningToolsAndUsage(t *testing.T) {
	_, s := begin(t, params{"mode": "yolo"})
	s.Run("junk\nthink hmm\nstream 3\nrun echo hi\ntodo\nusage\nsay done")
	transcript := s.Transcript()
	var got []string
	for i, e := range transcript.Entries[1:] {
		equal(t, "the parent", e.ParentID, transcript.Entries[i].ID)
		if e.Tool != nil {
			e.Text = e.Tool.Command + " " + string(e.Tool.Status) + " " + e.Tool.Output + e.Decision.Resolution.By.Name
		}
		got = append(got, string(e.Kind)+": "+e.Text)
	}
	equal(t, "the entries", got, []string{"reasoning: hmm", "assistant: w0 w1 w2 ", "tool: echo hi completed hi\nyolo", "assistant: done"})
	equal(t, "the to-do", transcript.Todos[1], sessions.Todo{Text: "Fix the fault", Status: sessions.TodoInProgress})
	equal(t, "the usage", transcript.Usage, sessions.Usage{ContextUsed: 31000, ContextSize: 100000, InputTokens: 100, OutputTokens: 20, UnreportedTokens: 30880, Cost: 0.18, Currency: "USD"})
	settled(t, s)
}

func TestQueuedTurnsRunInOrderAndCanBeCanceled(t *testing.T) {
	_, s := begin(t)
	first, second, third, fourth := s.Send("run true"), s.Send("two"), s.Send("three"), s.Send("four")
	equal(t, "the statuses", []any{first.Status, second.Status, fourth.Status}, []any{protocol.Started, protocol.Queued, protocol.Queued})
	refused(t, s.Try("turn/cancel", s.With(params{"turnId": first.TurnID, "onlyQueued": true}), nil), fault.Busy)
	s.Do("turn/cancel", params{"turnId": third.TurnID, "onlyQueued": true})
	equal(t, "the unfinished", len(harness.Get[protocol.TurnsResult](s.Operator, "turn/list", params{"active": true}).Turns), 3)
	s.Answer("approve")
	s.Finish(fourth.TurnID, sessions.Completed)
	s.Finish(third.TurnID, sessions.Canceled)
	equal(t, "the prompts", prompts(s), []string{"run true", "two", "four"})
	s.Do("turn/cancel", params{"turnId": first.TurnID})
	s.Finish(first.TurnID, sessions.Completed)
	refused(t, s.Try("turn/cancel", s.With(), nil), fault.NotFound, "no turn is running")
	settled(t, s)
}

func TestARepeatedTurnRunsOnce(t *testing.T) {
	m, s := begin(t)
	prompt := s.With(params{"text": "once", "turnId": uuid.NewString()})
	var all sync.WaitGroup
	for range 8 {
		o := m.Connect()
		all.Go(func() {
			if err := o.Try("turn/start", prompt, nil); err != nil {
				t.Error(err)
			}
		})
	}
	all.Wait()
	s.Finish(prompt["turnId"].(string), sessions.Completed)
	equal(t, "a late repeat", s.Send("", prompt, params{"expectedTurnId": uuid.NewString()}).Status, protocol.Started)
	equal(t, "the prompts", prompts(s), []string{"once"})
}

func TestExpectedTurnGuardsAPrompt(t *testing.T) {
	_, s := begin(t)
	running := s.Send("wait").TurnID
	stale := s.Send("late", params{"expectedTurnId": uuid.NewString()})
	equal(t, "the status", stale.Status, protocol.Stale)
	refused(t, s.Try("turn/get", s.With(params{"turnId": stale.TurnID}), nil), fault.NotFound)
	equal(t, "the status", s.Send("in time", params{"expectedTurnId": running}).Status, protocol.Queued)
}

func TestFollowUpsAreHeldAfterATurnThatDidNotComplete(t *testing.T) {
	_, s := begin(t)
	first := s.Send("run true\nfail no luck").TurnID
	a, b := s.Send("a", params{"behavior": "followUp"}).TurnID, s.Send("b", params{"behavior": "followUp"}).TurnID
	alone := s.Send("alone").TurnID
	s.Answer("approve")
	contains(t, s.Finish(first, sessions.Failed).Error, "no luck")
	s.Finish(alone, sessions.Completed)
	s.Run("ahead")
	equal(t, "held", []any{s.Turn(a).Held, s.Turn(b).Held, s.Turn(b).Status}, []any{true, true, sessions.Queued})
	equal(t, "released", len(harness.Get[protocol.TurnsResult](s.Operator, "turn/release", s.With()).Turns), 2)
	s.Finish(b, sessions.Completed)
	equal(t, "the prompts", prompts(s)[1:], []string{"alone", "ahead", "a", "b"})
	settled(t, s)
}

func TestASteerJoinsTheRunningTurn(t *testing.T) {
	_, s := begin(t)
	running := s.Send("wait").TurnID
	steer := s.Send("say left", params{"behavior": "steer", "expectedTurnId": running})
	equal(t, "the status", steer.Status, protocol.Steered)
	equal(t, "steered into", s.Finish(steer.TurnID, sessions.Completed).SteeredInto, running)
	s.Finish(running, sessions.Completed)
	var got []string
	for _, e := range s.Transcript().Entries {
		got = append(got, e.Text)
	}
	equal(t, "the transcript", got, []string{"wait", "say left", "left"})
	equal(t, "with nothing running", s.Send("hello", params{"behavior": "steer"}).Status, protocol.Started)
}

func TestASteerAnswersNothingAndStaysQueuedWhereItCannotJoin(t *testing.T) {
	_, scripted := begin(t)
	for s, want := range map[*harness.Session]protocol.StartStatus{scripted: protocol.Steered, scripted.Create("bare"): protocol.Queued} {
		running := s.Send("run true").TurnID
		s.Pending(1)
		steer := s.Send("say yes", params{"behavior": "steer"})
		equal(t, "the status", steer.Status, want)
		s.Answer("reject")
		s.Finish(running, sessions.Completed)
		s.Finish(steer.TurnID, sessions.Completed)
		equal(t, "the replies", len(s.Entries(sessions.AssistantEntry)), 1)
		settled(t, s)
	}
}

func TestCancelKeepsTheTextAndTheAgent(t *testing.T) {
	_, s := begin(t)
	pid := pidIn(s.Run("settings"))
	id := s.Send("say so far\nrun touch never").TurnID
	pending := s.Pending(1)[0]
	equal(t, "asked to cancel", harness.Get[protocol.TurnResult](s.Operator, "turn/cancel", s.With()).Turn.CancelRequested, true)
	s.Finish(id, sessions.Canceled)
	refused(t, s.Try("interaction/resolve", s.Answering(pending, "approve"), nil), fault.AlreadyResolved, "withdrawn")
	equal(t, "the text", s.Said(id), "so far")
	equal(t, "the agent", pidIn(s.Run("settings")), pid)
	settled(t, s)
}

func TestStopKillsAnAgentThatIgnoresIt(t *testing.T) {
	_, s := begin(t)
	id := s.Send("settings\nhang").TurnID
	next := s.Send("say next").TurnID
	awaitText(s, id, "hanging")
	s.Do("turn/cancel")
	s.Finish(id, sessions.Canceled)
	equal(t, "the agent lives", alive(pidIn(s.Said(id))), false)
	s.Finish(next, sessions.Completed)
	settled(t, s)
}

func TestPromptsPastALimitAreRefused(t *testing.T) {
	_, s := begin(t)
	s.Send("wait")
	refused(t, s.Try("turn/start", s.With(params{"text": strings.Repeat("x", 1<<20+1)}), nil), fault.TooLarge, "1 MiB")
	refused(t, s.Try("turn/start", s.With(params{"text": " \n"}), nil), fault.Invalid, "empty")
	refused(t, s.Try("turn/start", s.With(params{"text": "x", "behavior": "later"}), nil), fault.Invalid, "followUp")
	var last string
	for i := range 100 {
		text := "x"
		if i >= 97 {
			text = strings.Repeat("x", 1<<20)
		}
		last = s.Send(text).TurnID
	}
	refused(t, s.Try("turn/start", s.With(params{"text": "x"}), nil), fault.TooLarge, "100")
	equal(t, "cut in a list, whole alone", []any{s.Transcript().Turns[100].TextCut, len(s.Turn(last).Text)}, []any{true, 1 << 20})
}

func TestAFollowUpIsHeldWhenTheQueuedTurnBeforeItIsCanceled(t *testing.T) {
	_, s := begin(t)
	s.Send("wait")
	first, second, third := s.Send("a", params{"behavior": "followUp"}), s.Send("b"), s.Send("c", params{"behavior": "followUp"})
	s.Do("turn/cancel", params{"turnId": second.TurnID})
	equal(t, "held", []bool{s.Turn(first.TurnID).Held, s.Turn(third.TurnID).Held}, []bool{false, true})
}

func TestPipelinedPromptsKeepTheirOrder(t *testing.T) {
	m, s := begin(t)
	raw, want := dial(t, m).initialize(), strings.Fields(words(20))
	for _, text := range want {
		harness.Must(t, wsjson.Write(raw.ctx, raw.Conn, params{"jsonrpc": "2.0", "id": text, "method": "turn/start", "params": s.With(params{"text": text})}))
	}
	harness.Eventually(t, "the prompts", func() bool { return len(prompts(s)) == len(want) })
	equal(t, "their order", prompts(s), want)
}
