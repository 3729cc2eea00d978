// Package halts stops a session for a reason of Switchboard's own, and asks a person whether its work is to go on.
package halts

import (
	"log/slog"
	"slices"
	"strings"
	"sync"

	"switchboard/backend/live"
	"switchboard/backend/turns"
	"switchboard/sessions"
)

// Card is what a person is asked.
type Card struct {
	Halt     sessions.Halt
	Title    string
	Question sessions.Question
}

// Cause returns the card for a session as it now is, or false if there is no longer a reason to halt it.
type Cause func(sessions.State) (Card, bool)

// stopping is a turn that has been asked to stop.
type stopping struct {
	turnID string
	cause  Cause
	// reason is the title that its card had then.
	reason string
}

// Halts is safe for concurrent use.
type Halts struct {
	// stopping holds one for each such session, by its id.
	stopping sync.Map
	// running holds the *live.Run of each session that has one.
	running sync.Map
}

// Raise holds a session's queue and stops its turn, and reports whether there was cause to.
// The card comes once the turn has ended, and the agent has said what it spent.
func (h *Halts) Raise(s *live.Session, cause Cause) bool {
	state := s.State()
	card, applies := cause(state)
	if !applies {
		return false
	}
	running, isRunning := state.Unfinished(state.RunningTurnID)
	// A turn that a person has stopped is not to be taken up, and one whose work is done ends as it is.
	if run, found := h.running.Load(state.Session.ID); running.CancelRequested || found && run.(*live.Run).Answered.Load() {
		return true
	}
	turns.HoldWithWork(s)
	if !isRunning {
		ask(s, card)
		return true
	}
	s.Add(sessions.Notice(card.Title + ". The inbox asks whether to go on."))
	h.stopping.Store(state.Session.ID, stopping{running.ID, cause, card.Title})
	// A running turn cannot refuse.
	_, _ = s.Cancel(running.ID)
	return true
}

// Reason says why a session's turn is being stopped, from Raise until that turn has ended.
func (h *Halts) Reason(sessionID string) (reason string, isHalted bool) {
	found, _ := h.stopping.Load(sessionID)
	halted, isHalted := found.(stopping)
	return halted.reason, isHalted
}

// ask leaves a session that waits on a halt with that one.
func ask(s *live.Session, card Card) {
	state := s.State()
	if _, waits := state.Halted(); waits {
		return
	}
	card.Question.ID = sessions.HaltQuestion
	card.Question.Required = true
	title := sessions.Cut(card.Title, sessions.TitleLimit)
	s.Emit(sessions.InteractionRequested, sessions.Payload{Interaction: &sessions.Interaction{
		ID: sessions.NewID(), SessionID: state.Session.ID, Kind: sessions.QuestionKind, Status: sessions.Pending,
		Title: title, Questions: []sessions.Question{card.Question}, Halt: &card.Halt, CreatedAt: sessions.Now(),
	}})
}

// Answered returns the halt that an event approves, and the answer that was given, if any.
func Answered(e sessions.Event) (_ sessions.Interaction, answer string, approved bool) {
	i := e.Payload.Interaction
	if e.Type != sessions.InteractionResolved || i.Halt == nil || i.Imported || i.Status != sessions.Approved {
		return sessions.Interaction{}, "", false
	}
	if given := i.Resolution.Answers[sessions.HaltQuestion]; len(given) > 0 {
		answer = given[0]
	}
	return *i, answer, true
}

// Hooks asks about a turn that has stopped, and takes its work up again. They come after those that take a halt's answer.
func (h *Halts) Hooks(queue *turns.Turns, log *slog.Logger) live.Hooks {
	goOn := func(s *live.Session, turnID, words string) {
		if err := queue.GoOn(s, turnID, words); err != nil {
			log.Warn("a halted turn was not continued", "turn", turnID, "error", err)
		}
	}
	observe := func(s *live.Session, e sessions.Event) {
		i, answer, approved := Answered(e)
		switch {
		case approved:
			goOn(s, i.Halt.TurnID, wordsFor(i, answer))
		case e.Type == sessions.InteractionResolved && e.Payload.Interaction.Halt != nil:
			// Unless another card has taken its place, what it held now waits for a person.
			state := s.State()
			if _, waits := state.Halted(); !waits {
				turns.LeaveHeld(s, func(sessions.Turn) bool { return true })
			}
		case e.Type == sessions.TurnFinished:
			if mayGoOn := h.turnEnded(s, *e.Payload.Turn); mayGoOn {
				goOn(s, e.TurnID, "")
			}
		case e.Type == sessions.LeafMoved:
			withdraw(s, "the session went to another branch")
		case e.Payload.Session != nil && e.Payload.Session.Status == sessions.Closed:
			withdraw(s, "the session was closed")
		}
	}
	finish := func(_ *live.Session, turn sessions.Turn, _ error) { h.running.Delete(turn.SessionID) }
	return live.Hooks{Ready: h.ready, Begin: h.begin, Finish: finish, Observe: observe}
}

// ready holds a prompt that was sent while a turn was being stopped, and that would overtake its card.
func (h *Halts) ready(s *live.Session, turn sessions.Turn) bool {
	_, isStopping := h.stopping.Load(turn.SessionID)
	// After a failed commit no hook is shown the turn's end.
	isStopping = isStopping && s.State().Session.LastTurn == sessions.Canceled
	if isStopping {
		turns.HoldWithWork(s)
	}
	return !isStopping
}

// turnEnded asks about a turn that was halted. It reports whether the reason has passed meanwhile.
func (h *Halts) turnEnded(s *live.Session, turn sessions.Turn) (mayGoOn bool) {
	found, _ := h.stopping.Load(turn.SessionID)
	halted, isHalted := found.(stopping)
	if !isHalted || halted.turnID != turn.ID {
		return false
	}
	h.stopping.Delete(turn.SessionID)
	state := s.State()
	if state.Session.Status == sessions.Closed {
		return false
	}
	card, applies := halted.cause(state)
	if !applies {
		return true
	}
	// That also ends the timers and the commands with which it would go on by itself.
	s.EndAgent("")
	card.Halt.TurnID = turn.ID
	withdraw(s, "its agent went on by itself")
	ask(s, card)
	return false
}

// begin withdraws a halt that a new prompt has overtaken. A budget that is still used up lets none begin.
func (h *Halts) begin(s *live.Session, run *live.Run) error {
	h.running.Store(run.Turn.SessionID, run)
	if !run.Turn.Local && !run.Turn.ByAgent {
		h.stopping.Delete(run.Turn.SessionID)
		withdraw(s, "another prompt was sent")
	}
	return nil
}

func withdraw(s *live.Session, reason string) {
	state := s.State()
	if i, waits := state.Halted(); waits {
		s.Settle(i.ID, sessions.Withdrawn, sessions.Resolution{By: sessions.SystemDecider(reason)})
	}
}

// wordsFor returns what a person has written for the agent.
func wordsFor(i sessions.Interaction, answer string) string {
	isChoice := slices.ContainsFunc(i.Questions[0].Options, func(o sessions.Option) bool { return o.Label == answer })
	if i.Halt.Reason == sessions.LoopHalt && !isChoice {
		return "You were stopped because you kept repeating yourself. The operator says: " + answer
	}
	if i.Halt.Reason == sessions.RoomHalt {
		return wordsAfterWaiting(answer, isChoice, i.Resolution.Feedback)
	}
	if note := i.Resolution.Feedback; note != "" {
		return "Your last turn was cut short. Check how far it got, and continue. The operator says: " + note
	}
	return ""
}

// wordsAfterWaiting keeps an agent from taking its withdrawn request for a refusal, or for leave.
func wordsAfterWaiting(answer string, isChoice bool, note string) string {
	words := "You were stopped while you waited for the operator, to free memory. What you had asked was neither approved nor refused. " +
		"Continue, and ask again if you still need to."
	if !isChoice {
		note = strings.TrimSpace(answer + "\n" + note)
	}
	if note != "" {
		words += " The operator says: " + note
	}
	return words
}
