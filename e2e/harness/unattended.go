package harness

import (
	"slices"

	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

// Halted waits until Switchboard has stopped the session for a reason, and returns its card.
func (s *Session) Halted(reason sessions.HaltReason) sessions.Interaction {
	s.T.Helper()
	card := s.Pending(1)[0]
	if card.Halt == nil || card.Halt.Reason != reason {
		s.T.Fatalf("the session waits on %+v, want a halt for %s", card, reason)
	}
	return card
}

// Saying returns the params with which a halt is answered.
func Saying(answer string) Params {
	return Params{"answers": Params{sessions.HaltQuestion: []string{answer}}}
}

// Sequel waits for the turn that takes another up, which must end with this status.
func (s *Session) Sequel(turnID string, want sessions.TurnStatus) sessions.Turn {
	s.T.Helper()
	var id string
	Eventually(s.T, "a turn to be continued", func() bool {
		turns := Get[protocol.ListTurnsResult](s.Operator, "turn/list", s.With()).Turns
		if place := slices.IndexFunc(turns, func(t sessions.Turn) bool { return t.Continues == turnID }); place >= 0 {
			id = turns[place].ID
		}
		return id != ""
	})
	return s.Finish(id, want)
}

// Schedule returns one of a machine's schedules, once it has had at least this many runs.
func (o *Operator) Schedule(machine, id string, runs int) (found protocol.Schedule) {
	o.T.Helper()
	Eventually(o.T, "a schedule's run", func() bool {
		for _, s := range Get[protocol.SchedulesResult](o, "schedule/list", Params{"machine": machine}).Schedules {
			if s.ID == id {
				found = s
			}
		}
		return found.ID != "" && len(found.Runs) >= runs
	})
	return found
}

// Rested waits until the session's last turn has ended in some way, and it has no other.
func (s *Session) Rested(want sessions.TurnStatus) {
	s.T.Helper()
	Eventually(s.T, "the session to come to rest", func() bool {
		var now sessions.Transcript
		// A mirror may not have it yet.
		err := s.Try("session/transcript", s.With(Params{"limit": 1}), &now)
		return err == nil && now.Session.LastTurn == want && len(now.Turns) == 0
	})
}
