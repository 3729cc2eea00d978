package teams

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"switchboard/internal/fault"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

// work has a member do a step.
func (r *run) work(step sessions.Step, news string) (result, error) {
	w, _ := r.workers.find(step.Worker)
	member := r.plan.Members[w.Name]
	title := step.Name
	if !strings.EqualFold(title, w.Name) {
		title += " (" + w.Name + ")"
	}
	return r.attempt(sessions.Attempt{Step: step.Name, Kind: step.Kind, SessionID: member}, title, func(s *slot) (string, string, error) {
		ownNews, err := r.newsOfOwnWork()
		if err != nil {
			return "", "", err
		}
		prompt, err := r.promptOf(step, member)
		if err != nil {
			return failure, fault.Text(err), r.checkGoing()
		}
		d := &duty{slot: s, outcomes: step.Outcomes}
		defer r.assign(member, d)()
		choose := fmt.Sprintf("call the tool %s with one of: %s.", sessions.ReportOutcome, strings.Join(step.Outcomes, ", "))
		parts := []string{
			strings.TrimSpace(fmt.Sprintf("You are %s, in a team that a program directs. %s", w.Name, w.Purpose)),
			prompt, strings.TrimSpace(news + ownNews),
			fmt.Sprintf("Files that were given for this run are in %s. Put files that are results, and no part of the project, in %s.",
				r.folder("inputs"), r.folder("outputs")),
		}
		if len(step.Outcomes) > 1 {
			parts = append(parts, "When you are done, "+choose+" Then give your reasons, which are passed on.")
		}
		parts = slices.DeleteFunc(parts, func(p string) bool { return p == "" })
		answer, broke, err := r.converse(r.ctx, member, s.key, strings.Join(parts, "\n\n"), d.running)
		if err == nil && !broke && d.outcome() == "" {
			reminder := "You have not said how your step ended: " + choose
			_, broke, err = r.converse(r.ctx, member, sessions.DerivedID(s.key, "reminder"), reminder, d.running)
		}
		switch outcome := d.outcome(); {
		case broke:
			return failure, answer, err
		case outcome == "":
			return failure, w.Name + " reported no outcome. It said:\n" + answer, err
		default:
			return outcome, answer, err
		}
	})
}

// duty is a step that a member is doing.
type duty struct {
	*slot
	outcomes []string
	// turnID is the turn in which it does so. The run's mutex guards it.
	turnID string
}

func (d *duty) running(turnID string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.turnID = turnID
}

func (d *duty) outcome() string {
	d.mu.Lock()
	defer d.mu.Unlock()
	if len(d.outcomes) == 1 {
		return d.outcomes[0]
	}
	return d.attempts[d.index].Reported
}

// converse sends a member a prompt, unless it has had that one, and returns its last reply, or if its turn broke
// off, why. A turn that a restart interrupted is continued, and so is one that was canceled with the run.
// running is told each turn that stands for the prompt.
func (r *run) converse(
	ctx context.Context, member, turnID, prompt string, running func(turnID string),
) (answer string, broke bool, _ error) {
	running(turnID)
	if err := r.Turns.Tell(ctx, member, turnID, prompt); err != nil {
		return fault.Text(err), true, cmp.Or(ctx.Err(), r.checkGoing())
	}
	for {
		next := r.Turns.NextEnd()
		turn, err := r.Store.Turn(ctx, member, turnID)
		if halted := cmp.Or(ctx.Err(), r.checkGoing()); err != nil || halted != nil {
			return "The member's session is gone.", true, halted
		}
		head, _ := r.Store.Head(ctx, member)
		switch {
		case turn.Status == sessions.Completed:
			return r.lastReply(ctx, member, turnID), false, nil
		case turn.Status == sessions.Interrupted:
			running(r.Turns.ContinuingID(turnID))
			if _, err := r.Turns.Continue(ctx, sessions.System(), protocol.ContinueParams{SessionID: member, TurnID: turnID}); err != nil {
				return fault.Text(err), true, r.checkGoing()
			}
			turnID = r.Turns.ContinuingID(turnID)
			continue
		case turn.Finished() && willGoOn(head, turn):
		case turn.Finished() && isHeldFor(head, turn):
			// What follows the failure is the run's to decide, so resuming the agent must not do the step apart from it.
			if err := r.Turns.GiveUp(member, turnID); err != nil {
				return "", true, err
			}
			continue
		case turn.Finished() && r.wasTakenUp(ctx, turn):
			turnID = r.Turns.ContinuingID(turnID)
			running(turnID)
			continue
		case turn.Status == sessions.Canceled && turn.FinishedAt.Before(r.began):
			sequel, err := r.promptAfterStop(ctx, turn, prompt)
			if err != nil {
				return "", true, err
			}
			return r.converse(ctx, member, sessions.DerivedID(turnID, "again"), sequel, running)
		case turn.Finished():
			return cmp.Or(turn.Error, "Its turn was canceled."), true, nil
		case turn.Held && head.Session.Hold == nil && head.Pending == 0:
			if _, err := r.Turns.Release(ctx, sessions.System(), protocol.SessionParams{SessionID: member}); err != nil {
				return "", true, err
			}
		}
		select {
		case <-next:
		case <-ctx.Done():
			return "", true, ctx.Err()
		}
	}
}

// willGoOn reports whether a member's turn that has ended may yet be continued: after a usage limit, or once a person
// has answered a halt.
func willGoOn(member sessions.Head, turn sessions.Turn) bool {
	if isHeldFor(member, turn) && member.Session.Hold.Resumes {
		return true
	}
	return turn.Status == sessions.Canceled && member.Pending > 0 && member.RunningTurnID == ""
}

// isHeldFor reports whether a member is held because a usage limit or a login has failed this turn.
func isHeldFor(member sessions.Head, turn sessions.Turn) bool {
	hold := member.Session.Hold
	return hold != nil && hold.TurnID == turn.ID
}

func (r *run) wasTakenUp(ctx context.Context, turn sessions.Turn) bool {
	_, err := r.Store.Turn(ctx, turn.SessionID, r.Turns.ContinuingID(turn.ID))
	return err == nil
}

// checkGoing waits out a daemon that is stopping, so that what befalls the members then is no step's result.
func (r *run) checkGoing() error {
	if r.Sessions.Stopping() {
		<-r.ctx.Done()
	}
	return r.ctx.Err()
}

func (r *run) lastReply(ctx context.Context, member, turnID string) string {
	const lookBack = 500
	for before, more := "", true; more; {
		page, err := r.Store.Transcript(ctx, member, before, lookBack)
		for _, entry := range slices.Backward(page.Entries) {
			before = entry.ID
			if entry.TurnID == turnID && entry.Kind == sessions.AssistantEntry && strings.TrimSpace(entry.Text) != "" {
				return entry.Text
			}
		}
		more = err == nil && page.HasMore
	}
	return ""
}
