package api

import (
	"context"
	"encoding/json"

	"switchboard/hub"
	"switchboard/sessions"
)

// MemberCallParams is a call of one of a member's tools.
type MemberCallParams struct {
	// `list_peers`, `ask_peer` or `report_outcome`.
	Tool      string          `json:"tool"`
	Arguments json.RawMessage `json:"arguments,omitempty"`
}

func (s Services) teamMethods() []hub.Method {
	return []hub.Method{
		hub.Define("team/list", sessions.Viewer, hub.OnMachine, "Reads and checks a workspace's roster and workflows. A fault in the roster is `session_config_invalid`.", s.Teams.List),
		hub.Define("team/init", sessions.Operator, hub.OnMachine, "Writes an example roster and workflow. It overwrites nothing.", s.Teams.Init),
		hub.Define("team/start", sessions.Operator, hub.OnMachine, "Starts a run, which is a session with the agent `team`. `turn/cancel` stops it and "+
			"every member, and any prompt takes a stopped one up again.", s.Teams.Begin),
		hub.Define("team/get", sessions.Viewer, hub.AtHome, "Returns a run with its stale gates and its agents' results. The run alone is in `session/transcript` "+
			"and `team.updated`.", s.Teams.Get),
		hub.Define("team/apply", sessions.Operator, hub.AtHome, "Brings the changes of one agent of a mix into the workspace, all or none.", s.Teams.Apply),
		hub.Define("member/call", sessions.TeamMember, hub.Here, "All that a member's credential can do.",
			func(ctx context.Context, actor sessions.Actor, p MemberCallParams) (result OutputResult, err error) {
				result.Output, err = s.Teams.Call(ctx, actor.MemberOf, p.Tool, p.Arguments)
				return result, err
			}),
	}
}
