package teams

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"switchboard/internal/fault"
	"switchboard/sessions"
)

// What members have done by themselves is read from their logs, so that it outlasts a restart.

// memberTurn is a turn with the name of the member that took it.
type memberTurn struct {
	sessions.Turn
	worker string
}

// memberTurns returns the turns of the member that does one step of a mix, or with "" those of every member.
// Each member's are in their order.
func (r *run) memberTurns(agentName string) ([]memberTurn, error) {
	var all []memberTurn
	for _, w := range r.workers {
		if w.Kind != sessions.AgentStep || agentName != "" && w.Name != agentName {
			continue
		}
		turns, err := r.Store.Turns(r.ctx, r.plan.Members[w.Name], false)
		// A member that was purged has no turns.
		if err != nil && fault.KindOf(err) != fault.NotFound {
			return nil, fmt.Errorf("reading the turns of %s: %w", w.Name, err)
		}
		for _, turn := range turns {
			all = append(all, memberTurn{turn, w.Name})
		}
	}
	return all, nil
}

// newsOfOwnWork returns what members have said by themselves since an agent was last told.
func (r *run) newsOfOwnWork() (string, error) {
	turns, err := r.memberTurns("")
	if err != nil {
		return "", err
	}
	var news strings.Builder
	for _, turn := range turns {
		if !turn.ByAgent || !turn.FinishedAt.After(r.told) {
			continue
		}
		said := cmp.Or(turn.Error, r.lastReply(r.ctx, turn.SessionID, turn.ID), "Nothing.")
		fmt.Fprintf(&news, "After its step, %s went on by itself, and may have changed files. It said:\n%s\n\n",
			turn.worker, shorten(said))
	}
	return news.String(), nil
}

// wokeSince reports whether a member has worked by itself, on the files that a gate judges, since the gate began.
func (r *run) wokeSince(gate sessions.Attempt) (bool, error) {
	turns, err := r.memberTurns(gate.For)
	woke := slices.ContainsFunc(turns, func(turn memberTurn) bool {
		return turn.ByAgent && (!turn.Finished() || turn.FinishedAt.After(gate.StartedAt))
	})
	return woke, err
}

// brokenOwnWork describes a member's own turn that broke off, unless that member has completed a turn since.
// It returns "" if there is none.
func (r *run) brokenOwnWork(agentName string) (string, error) {
	turns, err := r.memberTurns(agentName)
	recovered := map[string]bool{}
	for _, turn := range slices.Backward(turns) {
		if turn.Status == sessions.Completed && !turn.Local {
			recovered[turn.worker] = true
		}
		broke := turn.Status == sessions.Failed || turn.Status == sessions.Interrupted
		if turn.ByAgent && broke && !recovered[turn.worker] {
			reason := sessions.Cut(cmp.Or(turn.Error, "it was interrupted"), summaryBytes)
			return turn.worker + " went on by itself, and that turn broke off: " + reason, nil
		}
	}
	return "", err
}
