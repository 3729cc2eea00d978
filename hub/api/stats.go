package api

import (
	"cmp"
	"context"
	"time"

	"switchboard/hub"
	"switchboard/internal/fault"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

// branchTime bounds the wait for a session's home to name its git branch.
const branchTime = 3 * time.Second

func (s Services) stats(ctx context.Context, actor sessions.Actor, p protocol.SessionParams) (stats protocol.Stats, _ error) {
	state, _, err := s.Hub.Store.State(ctx, p.SessionID)
	if err != nil {
		return stats, err
	}
	nodes, err := s.Hub.Store.Nodes(ctx, p.SessionID)
	counts := map[sessions.EntryKind]int{}
	for _, n := range nodes {
		if n.Active {
			counts[n.Kind]++
		}
	}
	stats = protocol.Stats{
		UserMessages: counts[sessions.UserEntry], AssistantMessages: counts[sessions.AssistantEntry], ToolCalls: counts[sessions.ToolEntry],
		Usage: state.Usage, Model: cmp.Or(state.Session.Model, state.Agent.Model), Workspace: state.Session.Workspace,
	}
	for _, turn := range state.Turns {
		if turn.Status == sessions.Queued && turn.SteeredInto == "" {
			stats.Queued++
		}
	}
	ctx, cancel := context.WithTimeout(ctx, branchTime)
	defer cancel()
	// Without an answer there is no branch to show.
	where := protocol.WorkspaceParams{Machine: state.Session.Machine, Workspace: stats.Workspace}
	folder, _ := hub.Call(ctx, s.Hub, actor, protocol.GetWorkspaceState, where)
	stats.Branch = folder.Branch
	return stats, err
}

func (s Services) costs(ctx context.Context, _ sessions.Actor, p protocol.CostParams) (protocol.CostResult, error) {
	if len(p.Except) > 200 {
		return protocol.CostResult{}, fault.TooLarge.Errorf("at most 200 machines can be left out")
	}
	year, month, day := time.Now().Date()
	today := time.Date(year, month, day, 0, 0, 0, 0, time.Local)
	costs, err := s.Hub.Store.Costs(ctx, cmp.Or(p.Since, today), p.Except...)
	return protocol.CostResult{Costs: costs}, err
}
