package sessions

import (
	"slices"
	"time"
)

// Unfinished finds a turn that is queued or running.
func (s *State) Unfinished(turnID string) (Turn, bool) {
	i := slices.IndexFunc(s.Turns, func(t Turn) bool { return t.ID == turnID })
	if i < 0 {
		return Turn{}, false
	}
	return s.Turns[i], true
}

// PendingInteraction finds an interaction that has not ended.
func (s *State) PendingInteraction(interactionID string) (Interaction, bool) {
	n := slices.IndexFunc(s.Interactions, func(i Interaction) bool { return i.ID == interactionID })
	if n < 0 {
		return Interaction{}, false
	}
	return s.Interactions[n], true
}

// NextTurn returns the oldest queued turn that is free to start, unless one takes up work that was cut short.
func (s *State) NextTurn() (Turn, bool) {
	for _, turn := range s.Turns {
		if turn.Continues != "" && !turn.Held && !turn.Paused() {
			return turn, true
		}
	}
	var pausedAt time.Time
	for _, turn := range s.Turns {
		switch {
		case turn.Held:
		case turn.Paused():
			pausedAt = turn.PausedAt
		case pausedAt.IsZero():
			return turn, true
		case turn.CreatedAt.After(pausedAt) && !turn.CountsOnEarlier():
			// An editor that was left open must not keep a new prompt waiting.
			return turn, true
		}
	}
	return Turn{}, false
}

// CountsOnEarlier reports whether a turn was written with the work before it in mind.
func (t Turn) CountsOnEarlier() bool { return t.Behavior == FollowUp || t.Behavior == Steer }
