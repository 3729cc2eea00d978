package turns

import (
	"cmp"
	"context"
	"slices"

	"switchboard/backend/live"
	"switchboard/internal/fault"
	"switchboard/sessions"
)

// GoOn takes up a turn that Switchboard has stopped, if one is named, and releases the prompts that were held with it.
// words, unless empty, are what the agent is told.
func (t *Turns) GoOn(s *live.Session, turnID, words string) error {
	s.Update(func(session *sessions.Session) { session.Hold = nil })
	defer releaseWithWork(s)
	if turnID == "" {
		return nil
	}
	if _, err := s.Turn(t.ContinuingID(turnID)); fault.KindOf(err) != fault.NotFound {
		return err
	}
	stopped, err := s.Turn(turnID)
	if err != nil {
		return err
	}
	next, err := t.sequelTo(context.Background(), stopped)
	if err != nil {
		return err
	}
	if words != "" {
		next.Text = words
		next.Extras = sessions.Extras{Unremembered: true, Automatic: true}
	}
	s.Queue(withSteers(s, next))
	return nil
}

// withSteers moves the steers that were meant for the stopped turn into its sequel, after which they would come too late.
func withSteers(s *live.Session, next sessions.Turn) sessions.Turn {
	for _, steer := range s.State().Turns {
		isPlain := steer.Options == nil && !steer.Local && !steer.Paused() && !goesAlone(steer)
		fits := len(next.Text)+len(steer.Text) < sessions.PromptLimit && len(next.Attachments)+len(steer.Attachments) <= sessions.AttachmentLimit
		if steer.Behavior != sessions.Steer || !heldWithWork(steer) || !isPlain || !fits {
			continue
		}
		const lead = "\n\nThe operator has also said:\n"
		if next.Sent != "" || steer.Sent != "" {
			next.Sent = cmp.Or(next.Sent, next.Text) + lead + cmp.Or(steer.Sent, steer.Text)
		}
		next.Text += lead + steer.Text
		next.Attachments = slices.Concat(next.Attachments, steer.Attachments)
		steer.SteeredInto = next.ID
		s.Emit(sessions.TurnFinished, sessions.Payload{Turn: new(steer.Ended(sessions.Completed))})
	}
	return next
}

// releaseWithWork leaves a prompt that is being edited paused.
func releaseWithWork(s *live.Session) {
	for _, turn := range s.State().Turns {
		if !heldWithWork(turn) {
			continue
		}
		// The agent has not been offered one that is held, so this cannot fail.
		_, _ = s.Edit(turn.ID, func(turn *sessions.Turn) {
			turn.Held = false
			turn.HeldWithWork = false
		})
	}
}
