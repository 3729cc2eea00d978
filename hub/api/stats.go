package api

import (
	"cmp"
	"context"
	"time"

	"switchboard/backend"
	"switchboard/hub"
	"switchboard/sessions"
	"switchboard/sessions/store"
)

// branchTime bounds the wait for a session's home to name its git branch.
const branchTime = 3 * time.Second

// Stats describes a session. Messages and calls are those of its active branch; usage is that of all.
type Stats struct {
	UserMessages      int            `json:"userMessages"`
	AssistantMessages int            `json:"assistantMessages"`
	ToolCalls         int            `json:"toolCalls"`
	Usage             sessions.Usage `json:"usage"`
	// The one in use, once the agent has said.
	Model string `json:"model,omitempty"`
	// How many prompts wait, held ones included.
	Queued    int    `json:"queued"`
	Workspace string `json:"workspace"`
	// Absent outside a repository, and while the session's home is offline.
	Branch string `json:"branch,omitempty"`
}

// CostParams says from when to add up.
type CostParams struct {
	// The start of this hub's day, if left out. It is rounded down to a quarter of an hour.
	Since time.Time `json:"since,omitzero"`
}

// CostResult has a sum for each currency, and apart from that for subscriptions.
type CostResult struct {
	Costs []store.Cost `json:"costs"`
}

func (s Services) statsMethods() []hub.Method {
	return []hub.Method{
		hub.Define("session/stats", sessions.Viewer, hub.Here, "Counts what a session holds and has used.", s.stats),
		hub.Define("cost/get", sessions.Viewer, hub.Here, "Adds up the costs that agents have reported, on every machine.",
			func(ctx context.Context, _ sessions.Actor, p CostParams) (CostResult, error) {
				year, month, day := time.Now().Date()
				costs, err := s.Hub.Store.Costs(ctx, cmp.Or(p.Since, time.Date(year, month, day, 0, 0, 0, 0, time.Local)))
				return CostResult{costs}, err
			}),
	}
}

func (s Services) stats(ctx context.Context, actor sessions.Actor, p backend.SessionParams) (stats Stats, _ error) {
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
	stats = Stats{
		UserMessages: counts[sessions.UserEntry], AssistantMessages: counts[sessions.AssistantEntry], ToolCalls: counts[sessions.ToolEntry],
		Usage: state.Usage, Model: cmp.Or(state.Session.Model, state.Agent.Model), Workspace: state.Session.Workspace,
	}
	for _, turn := range state.Turns {
		if turn.Status == sessions.Queued {
			stats.Queued++
		}
	}
	ctx, cancel := context.WithTimeout(ctx, branchTime)
	defer cancel()
	// Without an answer there is no branch to show.
	folder, _ := hub.Call[WorkspaceState](ctx, s.Hub, actor, "workspace/state", WorkspaceParams{state.Session.Machine, stats.Workspace})
	stats.Branch = folder.Branch
	return stats, err
}
