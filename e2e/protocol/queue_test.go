package protocol

import (
	"strings"
	"testing"

	"switchboard/e2e/harness"
	"switchboard/internal/fault"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

var followUp, steer = params{"behavior": "followUp"}, params{"behavior": "steer"}

func held(s *harness.Session) (texts []string) {
	for _, turn := range s.Transcript().Turns {
		if turn.Held {
			texts = append(texts, turn.Text)
		}
	}
	return texts
}

func TestStopHoldsEverySteerAndFollowUp(t *testing.T) {
	_, scripted := begin(t)
	s := scripted.Create("bare")
	running := s.Send("run true").TurnID
	s.Pending(1)
	s.Send("a", steer)
	s.Send("b", followUp)
	alone := s.Send("alone").TurnID
	s.Send("c", followUp)
	last := s.Send("d", steer).TurnID
	s.Do("turn/cancel")
	s.Finish(running, sessions.Canceled)
	s.Finish(alone, sessions.Completed)
	equal(t, "what is held", held(s), []string{"a", "b", "c", "d"})
	s.Do("turn/release")
	s.Finish(last, sessions.Completed)
	equal(t, "the prompts", prompts(s)[1:], []string{"alone", "a", "b", "c", "d"})
}

func TestAFailureHoldsTheSteersThatWereMeantForTheTurn(t *testing.T) {
	_, scripted := begin(t)
	s := scripted.Create("bare")
	s.Send("run true\nfail no luck")
	s.Pending(1)
	s.Send("alone")
	after := s.Send("after that", followUp).TurnID
	s.Send("left", steer)
	s.Answer("approve")
	s.Finish(after, sessions.Completed)
	equal(t, "what is held", held(s), []string{"left"})
}

func TestAnEditedPromptKeepsItsPlace(t *testing.T) {
	_, s := begin(t)
	running := s.Send("run true").TurnID
	first := params{"turnId": s.Send("one", followUp).TurnID}
	s.Send("two")
	last := s.Send("three", followUp).TurnID
	s.Do("turn/pause", first, params{"paused": true})
	s.Answer("approve")
	s.Finish(running, sessions.Completed)

	equal(t, "the reply to a new prompt", s.Run("say ahead"), "ahead")
	refused(t, s.Try("turn/edit", s.With(first, params{"text": " "}), nil), fault.Invalid, "empty")
	s.Do("turn/edit", first, params{"text": "first"})
	s.Finish(last, sessions.Completed)
	equal(t, "the prompts", prompts(s)[2:], []string{"first", "two", "three"})
	refused(t, s.Try("turn/edit", s.With(first, params{"text": "late"}), nil), fault.Busy, "left the queue")
	settled(t, s)
}

func TestAPauseOutlastsTheAgentAndEndsByRelease(t *testing.T) {
	m, s := begin(t)
	shell := params{"command": "until [ -e gate ]; do sleep 0.02; done"}
	running := harness.Get[protocol.StartTurnResult](s.Operator, "shell/run", s.With(shell)).TurnID
	paused := s.Send("one").TurnID
	s.Do("turn/pause", params{"turnId": paused, "paused": true})
	m.Put("project/gate", "")
	s.Finish(running, sessions.Completed)

	behind := s.Send("two", followUp)
	equal(t, "a follow-up behind it", []any{behind.Status, len(held(s))}, []any{protocol.Queued, 0})
	s.Do("turn/release")
	s.Finish(behind.TurnID, sessions.Completed)
	equal(t, "the prompts", prompts(s)[1:], []string{"one", "two"})
}

func TestAQueuedCommandIsEditedAsACommand(t *testing.T) {
	_, s := begin(t)
	s.Send("run true")
	id := harness.Get[protocol.StartTurnResult](s.Operator, "shell/run", s.With(params{"command": "echo old"})).TurnID
	prompt := s.Send("hello").TurnID
	refused(t, s.Try("turn/edit", s.With(params{"turnId": id, "text": "echo new"}), nil), fault.Invalid, `"!"`)
	s.Do("turn/edit", params{"turnId": id, "text": "!echo new"})
	s.Do("turn/edit", params{"turnId": prompt, "text": "!echo text"})
	s.Answer("approve")
	s.Finish(prompt, sessions.Completed)
	equal(t, "the command's output", s.Entries(sessions.ToolEntry)[1].Tool.Output, "new\n")
	equal(t, "a prompt stays a prompt", s.Said(prompt), "You said: !echo text")
}

func TestClosingOrDeletingASessionKeepsItsQueue(t *testing.T) {
	_, s := begin(t)
	running := s.Send("wait").TurnID
	s.Send("one")
	last := s.Send("two", followUp).TurnID
	s.Do("session/close")
	s.Finish(running, sessions.Canceled)
	equal(t, "what is held", held(s), []string{"one", "two"})

	s.Do("session/delete")
	refused(t, s.Try("turn/release", s.With(), nil), fault.Invalid, "trash")
	s.Do("session/restore")
	s.Do("session/close")
	s.Do("turn/release")
	s.Finish(last, sessions.Completed)
	equal(t, "the session", []any{prompts(s), s.Transcript().Session.Status}, []any{[]string{"wait", "one", "two"}, sessions.Idle})
}

func TestANoteFromAStoppedTurnGoesWithTheNextPrompt(t *testing.T) {
	m, s := begin(t)
	running := s.Send("run rm -r build\nstream 30\nwait").TurnID
	s.Answer("reject", params{"feedback": "use make clean"})
	awaitText(s, running, "w29")
	s.Do("turn/cancel")
	s.Finish(running, sessions.Canceled)
	m.Stop()
	s.Operator = m.StartHere("laptop").Connect()

	s.Run("/review")
	told := s.Run("recall")
	contains(t, told, "The operator rejected `rm -r build`, and said: use make clean")
	equal(t, "how often it was told", strings.Count(s.Run("recall"), "use make clean"), 1)
}

func TestANoteFromAStoppedTurnDoesNotOutlastAClear(t *testing.T) {
	_, s := begin(t)
	running := s.Send("run rm -r build\nstream 30\nwait").TurnID
	s.Answer("reject", params{"feedback": "use make clean"})
	awaitText(s, running, "w29")
	s.Do("turn/cancel")
	s.Finish(running, sessions.Canceled)

	s.Run("/clear")
	equal(t, "how often it was told", strings.Count(s.Run("recall"), "use make clean"), 0)
}

func TestANoteFromACompletedTurnIsNotSentAgain(t *testing.T) {
	_, s := begin(t)
	running := s.Send("run true").TurnID
	s.Answer("reject", params{"feedback": "say not that"})
	s.Finish(running, sessions.Completed)
	equal(t, "what it was told", s.Run("recall"), "I was told: ")
}

func TestAPlanLeadsToTheLatestChoiceOfMode(t *testing.T) {
	_, s := begin(t, params{"mode": "yolo"})
	for _, c := range []struct {
		switched, picked string
		want             sessions.Mode
	}{{"ask", "", sessions.ModeAsk}, {"plan", "", sessions.ModeAsk}, {"ask", "auto", sessions.ModeAuto}} {
		id := s.Send("plan Do it").TurnID
		s.Pending(1)
		s.Do("session/update", params{"mode": c.switched})
		s.Answer("approve", params{"mode": c.picked})
		s.Finish(id, sessions.Completed)
		record := harness.Get[protocol.AuditResult](s.Operator, "audit/list", s.With()).Records[0]
		got := []any{s.Transcript().Session.Mode, record.Interaction.Resolution.Mode}
		equal(t, "the session's mode and the audit's", got, []any{c.want, c.want})
	}
}
