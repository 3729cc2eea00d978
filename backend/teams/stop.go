package teams

import (
	"context"
	"strings"
	"sync"

	"switchboard/backend/live"
	"switchboard/internal/fault"
	"switchboard/sessions"
)

// stopNotice begins the notice in a member's turn that was stopped with its run.
const stopNotice = "The team's run was stopped."

// closeMembers ends every member's agent. If the run was stopped, a turn that this cuts short says so, and why.
func (r *run) closeMembers(stopped bool) {
	notice := stopNotice
	if reason, isHalted := r.HaltReason(r.session.ID); isHalted {
		notice += " " + reason + "."
	}
	closeMember := func(s *live.Session) error {
		if stopped {
			s.EndAgent(notice)
		}
		s.Close()
		return nil
	}
	var all sync.WaitGroup
	for _, id := range r.plan.Members {
		// One that was never made has nothing to stop.
		all.Go(fault.Guard(r.Log, func() { _ = r.Sessions.Change(id, closeMember) }))
	}
	all.Wait()
}

// promptAfterStop returns what takes up a member's turn that was stopped with its run. That is the turn's own prompt
// only if the member had not begun on it.
func (r *run) promptAfterStop(ctx context.Context, turn sessions.Turn, prompt string) (string, error) {
	begun, err := r.Turns.GotUnderWay(ctx, turn)
	if err != nil || !begun {
		return prompt, err
	}
	const lookBack = 20
	last, err := r.Store.Transcript(ctx, turn.SessionID, "", lookBack)
	if err != nil {
		return "", err
	}
	why := stopNotice
	for _, entry := range last.Entries {
		if entry.TurnID == turn.ID && entry.Kind == sessions.NoticeEntry && strings.HasPrefix(entry.Text, stopNotice) {
			why = entry.Text
		}
	}
	return "Your last turn was cut short. " + why + " The run now goes on. " +
		"Check how far you got with your step, and continue from there.", nil
}
