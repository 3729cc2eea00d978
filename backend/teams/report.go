package teams

import (
	"cmp"
	"context"
	"slices"

	"switchboard/backend/live"
	"switchboard/internal/fault"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

func (t *Teams) state(ctx context.Context, sessionID string) (sessions.State, error) {
	state, _, err := t.Store.State(ctx, sessionID)
	if err == nil && state.Team == nil {
		err = fault.Invalid.Errorf("this session is no team run")
	}
	return state, err
}

// Get describes a run.
func (t *Teams) Get(ctx context.Context, actor sessions.Actor, p protocol.SessionParams) (report protocol.TeamReport, _ error) {
	state, err := t.state(ctx, p.SessionID)
	if err != nil {
		return report, err
	}
	report = protocol.TeamReport{Run: *state.Team, Stale: []int{}, Results: []protocol.MemberResult{}}
	report.Results = t.results(ctx, actor, state)
	if state.Team.Imported {
		return report, nil
	}
	report.Stale = t.stale(ctx, actor, state)
	report.StalePasses = stalePasses(state.Team.Attempts, report.Stale)
	return report, nil
}

func stalePasses(attempts []sessions.Attempt, stale []int) (gates []string) {
	for _, at := range stale {
		gate := attempts[at]
		wasRepeated := slices.ContainsFunc(attempts[at+1:], func(later sessions.Attempt) bool { return later.Step == gate.Step })
		if gate.Outcome == pass && gate.For == "" && !wasRepeated {
			gates = append(gates, gate.Step)
		}
	}
	slices.Sort(gates)
	return gates
}

// stale returns the attempts of gates whose files have changed since. Files that cannot be read are not those that one ran on.
func (t *Teams) stale(ctx context.Context, actor sessions.Actor, state sessions.State) []int {
	checked := map[string][]string{}
	for _, a := range state.Team.Attempts {
		if a.Tree != "" && a.Outcome != "" {
			checked[a.SessionID] = append(checked[a.SessionID], a.Tree)
		}
	}
	unchanged := map[string][]string{}
	for id, trees := range checked {
		head, _ := t.Store.Head(ctx, cmp.Or(id, state.Session.ID))
		unchanged[id] = t.Checkouts.Unchanged(ctx, actor, head.Session, state.Session.ID, trees)
	}
	stale := []int{}
	for i, a := range state.Team.Attempts {
		if a.Tree != "" && a.Outcome != "" && !slices.Contains(unchanged[a.SessionID], a.Tree) {
			stale = append(stale, i)
		}
	}
	return stale
}

func (t *Teams) results(ctx context.Context, actor sessions.Actor, state sessions.State) []protocol.MemberResult {
	results := []protocol.MemberResult{}
	for _, w := range state.Team.Manifest.Workers {
		member, _, err := t.Store.State(ctx, state.Team.Members[w.Name])
		// An imported run may name any sessions.
		if err != nil || member.Session.ParentID != state.Session.ID {
			continue
		}
		result := protocol.MemberResult{Worker: w.Name, SessionID: member.Session.ID, Worktree: ownsWorktree(member.Session, state.Session), Usage: member.Usage}
		var changes protocol.ChangesResult
		// In a worktree that the members share, each has the changes of all.
		isShared := member.Session.Worktree != nil && !result.Worktree
		if !state.Team.Imported && (!isShared || t.hasChangedFiles(ctx, member.Session)) {
			// Without a snapshot there is nothing to count.
			changes, _ = t.Checkouts.Changes(ctx, actor, protocol.ChangesParams{SessionID: result.SessionID})
		}
		for _, file := range changes.Files {
			result.Files, result.Additions, result.Deletions = changes.Total, result.Additions+file.Additions, result.Deletions+file.Deletions
		}
		for _, a := range state.Team.Attempts {
			if a.Kind == sessions.AgentStep && a.SessionID == result.SessionID && a.Outcome != "" {
				result.TimeMs += a.FinishedAt.Sub(a.StartedAt).Milliseconds()
			}
		}
		results = append(results, result)
	}
	return results
}

func (t *Teams) hasChangedFiles(ctx context.Context, member sessions.Session) bool {
	// Turns that cannot be read show no change.
	turns, _ := t.Store.Turns(ctx, member.ID, false)
	return slices.ContainsFunc(turns, func(turn sessions.Turn) bool { return t.Checkouts.ChangedInTurn(ctx, member, turn.ID) })
}

func ownsWorktree(member, run sessions.Session) bool {
	return member.Worktree != nil && member.Workspace != run.Workspace
}

// Apply brings the changes of one agent of a mix into the workspace, all or none, without committing them.
func (t *Teams) Apply(ctx context.Context, actor sessions.Actor, p protocol.ApplyParams) (none protocol.TeamReport, _ error) {
	state, err := t.state(ctx, p.SessionID)
	if err != nil {
		return none, err
	}
	w, _ := roster(state.Team.Manifest.Workers).find(p.Worker)
	head, err := t.Store.Head(ctx, state.Team.Members[w.Name])
	switch member := head.Session; {
	case err != nil || state.Team.Imported:
		return none, fault.NotFound.Errorf("this run has no agent %.64q here", p.Worker)
	case !ownsWorktree(member, state.Session):
		return none, fault.Invalid.Errorf("%s worked in the workspace itself, so its changes are there already", w.Name)
	case slices.Contains([]sessions.Status{sessions.Working, sessions.Waiting}, member.Status):
		return none, fault.Busy.Errorf("%s is still at work: wait for it, or stop the run", w.Name)
	}
	err = t.Sessions.Reserve(ctx, p.SessionID, func(_ context.Context, change live.Change) error {
		if err := state.Session.CheckNotTrashed(); err != nil {
			return err
		}
		if err := t.Checkouts.Apply(context.WithoutCancel(ctx), actor, head.Session, state.Session); err != nil {
			return err
		}
		return change(func(s *live.Session) error {
			run := *s.State().Team
			run.AppliedEarlier = slices.DeleteFunc(run.AllApplied(), func(name string) bool { return name == w.Name })
			run.Applied = w.Name
			s.Emit(sessions.TeamUpdated, sessions.Payload{Team: &run})
			s.Add(sessions.Notice(actor.Device + " applied the result of " + w.Name + " to the workspace."))
			return nil
		})
	})
	if err != nil {
		return none, err
	}
	return t.Get(ctx, actor, protocol.SessionParams{SessionID: p.SessionID})
}
