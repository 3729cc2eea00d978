package protocol

import (
	"encoding/json"

	"switchboard/sessions"
)

// The methods about team runs.
var (
	TeamList = define[SurveyParams, TeamSurvey](Spec{
		Name: "team/list", Role: sessions.Viewer, Route: OnMachine, Folders: OwnFolders,
		Doc: "Reads and checks a workspace's roster and workflows. A fault in the roster is `session_config_invalid`.",
	})
	TeamInit = define[SurveyParams, TeamSurvey](Spec{
		Name: "team/init", Role: sessions.Operator, Route: OnMachine, Folders: OwnFolders,
		Doc: "Writes an example roster and workflow. It overwrites nothing.",
	})
	TeamStart = define[StartTeamParams, StartTeamResult](Spec{
		Name: "team/start", Role: sessions.Operator, Route: OnMachine, Folders: OwnFolders,
		Doc: "Starts a run, which is a session with the agent `team`. `turn/cancel` stops it and every member, and " +
			"any prompt takes a stopped one up again.",
	})
	TeamGet = define[SessionParams, TeamReport](Spec{
		Name: "team/get", Role: sessions.Viewer, Route: AtHome,
		Doc: "Returns a run with its stale gates and its agents' results. The run alone is in `session/transcript` " +
			"and `team.updated`.",
	})
	TeamApply = define[ApplyParams, TeamReport](Spec{
		Name: "team/apply", Role: sessions.Operator, Route: AtHome, Profile: DrivesSession,
		Doc: "Brings the changes of one agent of a mix into the workspace, all or none.",
	})
	MemberCall = define[MemberCallParams, OutputResult](Spec{
		Name: "member/call", Role: sessions.TeamMember, Route: Here,
		Doc: "All that a member's credential can do.",
	})
)

// SurveyParams names a workspace.
type SurveyParams struct {
	Machine   string `json:"machine,omitempty"`
	Workspace string `json:"workspace"`
}

// TeamSurvey is a workspace's roster and workflows.
type TeamSurvey struct {
	Workers   []sessions.Worker `json:"workers"`
	Workflows []ListedWorkflow  `json:"workflows"`
	// What would stop a run that chose a worker: a gate with nothing to run, or an agent that this machine lacks.
	Warnings []string `json:"warnings"`
}

// ListedWorkflow is one workflow file.
type ListedWorkflow struct {
	Name        string `json:"name"`
	Description string `json:"description,omitempty"`
	// Empty if it has a fault.
	Steps []sessions.Step `json:"steps"`
	Fault string          `json:"fault,omitempty"`
}

// StartTeamParams describes a run.
type StartTeamParams struct {
	Machine   string `json:"machine,omitempty"`
	Workspace string `json:"workspace"`
	// At most 32 KiB.
	Task string `json:"task"`
	// Either the names of agents and gates, or that of a workflow.
	Mix      []string `json:"mix,omitempty"`
	Workflow string   `json:"workflow,omitempty"`
	// The name of its folder. Repeating a call with it returns the run that the first one started.
	ID string `json:"id,omitempty"`
	// What all of its members may spend together. The time is how long the run may go on.
	Budget sessions.Budget `json:"budget,omitzero"`
	// For a workflow: work in a new git worktree. Each agent of a mix has one anyway.
	Worktree bool `json:"worktree,omitempty"`
	// Check everything, and write nothing.
	DryRun bool `json:"dryRun,omitempty"`
	// Scheduled is set only by a schedule.
	Scheduled *sessions.Scheduled `json:"-"`
}

// StartTeamResult is a run that has begun, or would.
type StartTeamResult struct {
	Manifest sessions.Manifest `json:"manifest"`
	// Absent in a dry run.
	Session *sessions.Session `json:"session,omitempty"`
	// In a dry run: what would stop a real one.
	Warnings []string `json:"warnings"`
}

// TeamReport is a run, with what only its machine can tell.
type TeamReport struct {
	Run sessions.TeamRun `json:"run"`
	// The places, among its attempts, of the gates whose files have changed since they ran.
	Stale []int `json:"stale"`
	// One for each agent, to compare.
	Results []MemberResult `json:"results"`
	// The gates of a workflow whose last attempt passed, and is stale.
	StalePasses []string `json:"stalePasses,omitempty"`
}

// MemberResult is what one agent has made. Its answer and gates are among the run's attempts, and `changes/list` on its session has its diff.
type MemberResult struct {
	Worker    string `json:"worker"`
	SessionID string `json:"sessionId"`
	// Whether it has a worktree, whose changes `team/apply` can bring over.
	Worktree  bool           `json:"worktree"`
	Files     int            `json:"files"`
	Additions int            `json:"additions"`
	Deletions int            `json:"deletions"`
	TimeMs    int64          `json:"timeMs"`
	Usage     sessions.Usage `json:"usage"`
}

// ApplyParams names an agent of a mix.
type ApplyParams struct {
	SessionID string `json:"sessionId"`
	Worker    string `json:"worker"`
}

// MemberCallParams is a call of one of a member's tools.
type MemberCallParams struct {
	// `list_peers`, `ask_peer` or `report_outcome`.
	Tool      string          `json:"tool"`
	Arguments json.RawMessage `json:"arguments,omitempty"`
}

// MadeSession implements Made.
func (r StartTeamResult) MadeSession() string {
	if r.Session == nil {
		return ""
	}
	return r.Session.ID
}
