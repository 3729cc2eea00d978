package turns

import (
	"context"
	"iter"
	"slices"
	"strings"

	"switchboard/backend/live"
	"switchboard/backend/prompts"
	"switchboard/sessions"
	"switchboard/sessions/store"
)

func (t *Turns) addMissedNotes(ctx context.Context, run *live.Run) (func(context.Context), error) {
	if run.Work != nil {
		return nil, nil
	}
	if notes := missedNotes(ctx, t.options.Store, run.Turn); notes != "" {
		run.Notes = append(run.Notes, notes)
	}
	ended := run.Session.EndedBackground
	if len(ended) == 0 || goesAlone(run.Turn) {
		return nil, nil
	}
	run.Notes = append(run.Notes, "Your process was ended since your last turn, and this was ended with it: "+
		sessions.DescribeAll(ended)+". Start again whatever is still needed.")
	return nil, nil
}

// forgetEnded drops the background work that was ended, once a turn that told the agent of it has completed.
func forgetEnded(s *live.Session, e sessions.Event) {
	turn := e.Payload.Turn
	if e.Type != sessions.TurnFinished || turn.Status != sessions.Completed {
		return
	}
	if !turn.Local && !turn.ByAgent && !goesAlone(*turn) {
		s.Update(func(session *sessions.Session) { session.EndedBackground = nil })
	}
}

// missedNotes returns the notes that went with decisions in the agent's last turn, if that did not complete
// and the conversation has not been cleared since.
// An agent takes a note only at a pause in its work, and none says whether its model has read one.
func missedNotes(ctx context.Context, log *store.Store, current sessions.Turn) string {
	var (
		notes []string
		// last is the turn whose entries are being read, and answered is whether the agent did anything in it.
		last     sessions.Turn
		answered bool
	)
	for entry := range entriesBackward(ctx, log, current.SessionID) {
		if entry.Clears {
			break
		}
		if entry.Local || entry.TurnID == "" || entry.TurnID == current.ID {
			continue
		}
		if entry.TurnID != last.ID {
			// A turn in which the agent answered was given the notes of those before it.
			if answered && !goesAlone(last) {
				break
			}
			turn, err := log.Turn(ctx, current.SessionID, entry.TurnID)
			if err != nil || turn.Status == sessions.Completed && !goesAlone(turn) {
				break
			}
			last, answered = turn, false
		}
		answered = answered || entry.Kind == sessions.AssistantEntry || entry.Tool != nil
		if note := noteOf(entry); note != "" && last.Status != sessions.Completed {
			notes = append(notes, note)
		}
	}
	if len(notes) == 0 {
		return ""
	}
	slices.Reverse(notes)
	return "Your last turn was cut short, so these notes from the operator may not have reached you.\n" +
		strings.Join(notes, "\n")
}

// goesAlone reports whether a turn may have been one of the agent's commands, with which nothing is sent.
func goesAlone(turn sessions.Turn) bool {
	_, _, slashed := prompts.Slash(turn.Text)
	return slashed && turn.Sent == ""
}

// noteOf returns a decision's note, unless the call's result holds it, which the agent has then.
func noteOf(entry sessions.Entry) string {
	if entry.Decision == nil || entry.Tool == nil {
		return ""
	}
	note := entry.Decision.Resolution.Feedback
	if note == "" || strings.HasSuffix(entry.Tool.Output, sessions.NoteLead+note) {
		return ""
	}
	return "- The operator " + string(entry.Decision.Status) + " `" + entry.Gist() + "`, and said: " + note
}

// entriesBackward reads the active branch from its end. It stops at what cannot be read.
func entriesBackward(ctx context.Context, log *store.Store, sessionID string) iter.Seq[sessions.Entry] {
	const pageSize = 20
	return func(yield func(sessions.Entry) bool) {
		before := ""
		for {
			page, err := log.Transcript(ctx, sessionID, before, pageSize)
			if err != nil {
				return
			}
			for _, entry := range slices.Backward(page.Entries) {
				if !yield(entry) {
					return
				}
				before = entry.ID
			}
			if !page.HasMore {
				return
			}
		}
	}
}
