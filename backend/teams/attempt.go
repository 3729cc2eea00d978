package teams

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"switchboard/sessions"
)

// slot is an attempt that is being made.
type slot struct {
	*run
	// index is its place among the attempts, and key names it for good.
	index int
	key   string
	shown sessions.Tool
}

// attempt makes a step's next attempt, unless the log has its result.
func (r *run) attempt(a sessions.Attempt, title string, do func(*slot) (outcome, output string, _ error)) (result, error) {
	r.mu.Lock()
	r.counts[[2]string{a.Step, a.For}]++
	a.Number, a.StartedAt = r.counts[[2]string{a.Step, a.For}], time.Now().UTC()
	index := r.placeOf(a.Step, a.For, a.Number)
	if index < 0 {
		index, r.attempts = len(r.attempts), append(r.attempts, a)
	}
	a = r.attempts[index]
	r.mu.Unlock()
	if index >= attemptLimit {
		return result{}, fmt.Errorf("the run has reached the limit of %d attempts", attemptLimit)
	}
	var err error
	done := result{step: a.Step, outcome: a.Outcome}
	if a.Outcome == "" {
		if a.Number > 1 && a.Kind != sessions.QuestionStep {
			title += fmt.Sprintf(", attempt %d", a.Number)
		}
		s := &slot{r, index, sessions.DerivedID(r.session.ID, a.Step, a.For, fmt.Sprint(a.Number)), sessions.Tool{Name: string(a.Kind), Kind: sessions.ToolOther, Title: title, Attempt: index + 1}}
		done.outcome, done.output, err = s.make(do)
	} else if a.OutputBlobID != "" {
		var output []byte
		output, err = r.journal.Blob(a.OutputBlobID)
		done.output = string(output)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.last[strings.ToLower(a.Step)] = done
	return done, err
}

// placeOf returns the index of an attempt, or -1. The caller holds mu.
func (r *run) placeOf(step, agentName string, number int) int {
	return slices.IndexFunc(r.attempts, func(a sessions.Attempt) bool {
		return a.Step == step && a.For == agentName && a.Number == number
	})
}

// reached returns the last attempt at a step that this turn has come to, or the zero value. The log may have later ones.
func (r *run) reached(step, agentName string) sessions.Attempt {
	r.mu.Lock()
	defer r.mu.Unlock()
	index := r.placeOf(step, agentName, r.counts[[2]string{step, agentName}])
	if index < 0 {
		return sessions.Attempt{}
	}
	return r.attempts[index]
}

// wasRepeated reports whether the log has an attempt after this one at the same step.
func (r *run) wasRepeated(a sessions.Attempt) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.placeOf(a.Step, a.For, a.Number+1) >= 0
}

func (s *slot) make(do func(*slot) (string, string, error)) (outcome, output string, err error) {
	if s.replaying {
		return "", "", errors.New("the log has no outcome for this attempt")
	}
	if err = cmp.Or(s.ctx.Err(), s.update(startAgain)); err != nil {
		return "", "", err
	}
	s.show(sessions.ToolRunning, "")
	outcome, output, err = do(s)
	if err = cmp.Or(s.ctx.Err(), err); err != nil {
		return "", "", err
	}
	var blob string
	if output = strings.ToValidUTF8(output, "\uFFFD"); output != "" {
		if blob, err = s.journal.PutBlob([]byte(output)); err != nil {
			return "", "", err
		}
	}
	status := sessions.ToolCompleted
	if slices.Contains([]string{fail, failure, "reject"}, outcome) {
		status = sessions.ToolFailed
	}
	s.shown.Title += ": " + outcome
	s.show(status, output)
	return outcome, output, s.update(func(a *sessions.Attempt) {
		a.Outcome, a.OutputBlobID, a.FinishedAt = outcome, blob, time.Now().UTC()
		a.Summary = sessions.Cut(strings.Join(strings.Fields(sessions.Cut(output, 4*summaryBytes)), " "), summaryBytes)
	})
}

// startAgain times a gate afresh, since one that was stopped is run from its beginning.
func startAgain(a *sessions.Attempt) {
	if a.Kind == sessions.GateStep {
		a.StartedAt = time.Now().UTC()
	}
}

func (s *slot) current() sessions.Attempt {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.attempts[s.index]
}

func (s *slot) show(status sessions.ToolStatus, output string) {
	s.shown.Status, s.shown.Output = status, output
	s.host.Tool(s.key, s.shown)
}

// update changes the attempt, and returns once that is durable.
func (s *slot) update(change func(*sessions.Attempt)) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	change(&s.attempts[s.index])
	next := s.plan
	next.Attempts = slices.Clone(s.attempts)
	return s.journal.Emit(sessions.TeamUpdated, sessions.Payload{Team: &next})
}
