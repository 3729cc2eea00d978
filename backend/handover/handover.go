// Package handover says who takes the work that is handed to a session's agent. A team run has no model of its own,
// so one of its members stands in for it.
package handover

import (
	"context"
	"slices"

	"switchboard/internal/fault"
	"switchboard/sessions"
	"switchboard/sessions/store"
)

// Files knows what turns have done to a checkout.
type Files interface {
	ChangedInTurn(ctx context.Context, s sessions.Session, turnID string) bool
}

// Recipients is safe for concurrent use.
type Recipients struct {
	Store *store.Store
	Files Files
}

// Of returns the session whose agent takes work for s. That is s itself, unless it is a run.
func (r Recipients) Of(ctx context.Context, s sessions.Session) (none sessions.Session, _ error) {
	if s.Agent != sessions.TeamAgent {
		return s, nil
	}
	run, _, err := r.Store.State(ctx, s.ID)
	if err != nil {
		return none, err
	}
	if err := checkRun(run); err != nil {
		return none, err
	}
	members, err := r.membersOf(ctx, run)
	if err != nil {
		return none, err
	}
	member, found, err := r.lastToChangeFiles(ctx, members)
	if err != nil {
		return none, err
	}
	if !found {
		member, found = firstToWork(*run.Team, members)
	}
	if !found {
		return none, fault.NotFound.Errorf("no member that did this run's work is left: start a session in its folder")
	}
	if !member.TrashedAt.IsZero() {
		return none, fault.Invalid.Errorf("%s did this run's work, and is in the trash: restore it first", member.Member.Worker)
	}
	return member, nil
}

// OfTurn is Of for a prompt that may be a repeat. Whoever has that turn already stays its recipient.
func (r Recipients) OfTurn(ctx context.Context, s sessions.Session, turnID string) (none sessions.Session, _ error) {
	if s.Agent != sessions.TeamAgent {
		return s, nil
	}
	run, _, err := r.Store.State(ctx, s.ID)
	if err != nil {
		return none, err
	}
	members, err := r.membersOf(ctx, run)
	if err != nil {
		return none, err
	}
	for _, member := range members {
		_, err := r.Store.Turn(ctx, member.ID, turnID)
		if fault.KindOf(err) != fault.NotFound {
			return member, err
		}
	}
	return r.Of(ctx, s)
}

// MemberID returns the recipient's id if it stands in for a run, and otherwise "".
func MemberID(s, recipient sessions.Session) string {
	if recipient.ID == s.ID {
		return ""
	}
	return recipient.ID
}

func checkRun(run sessions.State) error {
	switch {
	case run.Team == nil || run.Team.Imported:
		return fault.Invalid.Errorf("this run was imported, and has no members here: start a session in its folder")
	case run.Team.Manifest.WorkflowID == "":
		return fault.Invalid.Errorf("each agent of a mix has a result of its own, so none stands for the run: " +
			"turn to one of its members")
	case run.Session.Status == sessions.Working || run.Session.Status == sessions.Waiting:
		return fault.Busy.Errorf("this run is still at work, and its members with it: wait for its end, or stop it")
	}
	return run.Session.CheckNotTrashed()
}

// membersOf leaves out those that were never made or are purged. An imported run may name any sessions.
func (r Recipients) membersOf(ctx context.Context, run sessions.State) ([]sessions.Session, error) {
	if run.Team == nil || run.Team.Imported {
		return nil, nil
	}
	var members []sessions.Session
	for _, id := range run.Team.Members {
		head, err := r.Store.Head(ctx, id)
		if fault.KindOf(err) == fault.NotFound {
			continue
		}
		if err != nil {
			return nil, err
		}
		members = append(members, head.Session)
	}
	return members, nil
}

// lastToChangeFiles goes by when turns began. A member that asks a peer sees the peer's changes in its own turn,
// which began earlier and ends later.
func (r Recipients) lastToChangeFiles(
	ctx context.Context, members []sessions.Session,
) (none sessions.Session, found bool, _ error) {
	var all []sessions.Turn
	byID := map[string]sessions.Session{}
	for _, member := range members {
		turns, err := r.Store.Turns(ctx, member.ID, false)
		if err != nil {
			return none, false, err
		}
		all = append(all, turns...)
		byID[member.ID] = member
	}
	slices.SortFunc(all, func(a, b sessions.Turn) int { return b.StartedAt.Compare(a.StartedAt) })
	for _, turn := range all {
		member := byID[turn.SessionID]
		if turn.Finished() && !turn.Local && r.Files.ChangedInTurn(ctx, member, turn.ID) {
			return member, true, nil
		}
	}
	return none, false, ctx.Err()
}

// firstToWork returns the member that took the run's first step for an agent.
func firstToWork(run sessions.TeamRun, members []sessions.Session) (none sessions.Session, found bool) {
	first := slices.IndexFunc(run.Attempts, func(a sessions.Attempt) bool { return a.Kind == sessions.AgentStep })
	if first < 0 {
		return none, false
	}
	for _, member := range members {
		if member.ID == run.Attempts[first].SessionID {
			return member, true
		}
	}
	return none, false
}
