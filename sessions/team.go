package sessions

import (
	"slices"
	"time"
)

const (
	// TeamAgent is the agent of a session that is a team run.
	TeamAgent = "team"
	// MemberServer is the name of the MCP server that gives a member its tools.
	MemberServer = "switchboard"
	// The tools of a member.
	ListPeers, AskPeer, ReportOutcome = "list_peers", "ask_peer", "report_outcome"
)

// Member is a session's place in a team.
type Member struct {
	// Its name in the roster.
	Worker string `json:"worker"`
	// The run's folders. It may read both, and write in the second as in its workspace.
	Inputs  string `json:"inputs"`
	Outputs string `json:"outputs"`
}

// Manifest describes a team run. It is what `session.json` holds.
type Manifest struct {
	// Always "switchboard.session.v1".
	Schema string `json:"schema"`
	ID     string `json:"id"`
	// "local", or "hub" if it was started from another machine.
	Host string `json:"host"`
	// "mix" or "workflow".
	Mode       string    `json:"mode"`
	WorkflowID string    `json:"workflowId,omitempty"`
	Workers    []Worker  `json:"workers"`
	CreatedAt  time.Time `json:"createdAt"`
	// The absolute path of the folder that holds `inputs` and `outputs`.
	AssetDir string `json:"assetDir"`
}

// Worker is a row of a roster.
type Worker struct {
	Name string `json:"name"`
	// `agent` or `gate`, and so "ai" or "code".
	Kind    StepKind `json:"kind"`
	Driver  string   `json:"driver"`
	Purpose string   `json:"purpose,omitempty"`
	Project string   `json:"project"`
	// For an agent.
	Agent    string `json:"agent,omitempty"`
	Model    string `json:"model,omitempty"`
	Thinking string `json:"thinking,omitempty"`
	Mode     Mode   `json:"mode,omitempty"`
	// For a gate: words to run with no shell, how long they may take, and paths that must exist afterwards.
	Command   []string `json:"command,omitempty"`
	Timeout   string   `json:"timeout,omitempty"`
	Artifacts []string `json:"artifacts,omitempty"`
	// File and Row say where it was read.
	File string `json:"-"`
	Row  int    `json:"-"`
}

// StepKind says what does a step.
type StepKind string

// The kinds of step. A question is what a run asks the operator when it cannot go on by itself.
const (
	AgentStep    StepKind = "agent"
	GateStep     StepKind = "gate"
	ApprovalStep StepKind = "approval"
	GroupStep    StepKind = "parallel"
	QuestionStep StepKind = "question"
)

// Step is one step of a run. A mix has an agent step for each agent, and a gate step for each gate.
type Step struct {
	Name   string   `json:"name"`
	Kind   StepKind `json:"kind"`
	Worker string   `json:"worker,omitempty"`
	Prompt string   `json:"prompt,omitempty"`
	// How it can end. The first is success, which leads to the next step unless `on` says otherwise.
	Outcomes []string        `json:"outcomes"`
	On       map[string]Jump `json:"on,omitempty"`
	// The steps of a group.
	Parallel []Step `json:"parallel,omitempty"`
}

// Jump is where an outcome leads.
type Jump struct {
	// A step's name, "end" or "fail".
	Goto string `json:"goto" yaml:"goto"`
	// How often it may be taken before the operator is asked. Every way back has one.
	Budget int `json:"budget,omitempty" yaml:"budget"`
}

// Attempt is one time that a step was done.
type Attempt struct {
	Step string   `json:"step"`
	Kind StepKind `json:"kind"`
	// For a gate of a mix, the agent on whose result it ran.
	For string `json:"for,omitempty"`
	// From 1.
	Number int `json:"number"`
	// Absent until it has ended. "error" if an agent's turn did not complete, or named no outcome.
	Outcome string `json:"outcome,omitempty"`
	// What its agent has reported so far.
	Reported string `json:"reported,omitempty"`
	// The member that did it, or in whose checkout it ran.
	SessionID string `json:"sessionId,omitempty"`
	// One line of its answer or output, and the blob that holds all of that.
	Summary      string `json:"summary,omitempty"`
	OutputBlobID string `json:"outputBlobId,omitempty"`
	// For a gate, the snapshot of the files that it ran on.
	Tree       string    `json:"tree,omitempty"`
	StartedAt  time.Time `json:"startedAt"`
	FinishedAt time.Time `json:"finishedAt,omitzero"`
}

// TeamRun is a run's plan, which is fixed when it starts, and how far it has come. Whether it goes on is its session's status.
type TeamRun struct {
	Manifest Manifest `json:"manifest"`
	Task     string   `json:"task"`
	Steps    []Step   `json:"steps"`
	// Each agent's name, to its session.
	Members map[string]string `json:"members"`
	// In the order in which they began.
	Attempts []Attempt `json:"attempts"`
	// The agent of a mix whose result was last applied to the workspace.
	Applied string `json:"applied,omitempty"`
	// The others whose results were applied before that, in order.
	AppliedEarlier []string `json:"appliedEarlier,omitempty"`
	// Set if it came in an imported file. It can be read, and never goes on.
	Imported bool `json:"imported,omitempty"`
}

// AllApplied returns the agents whose results were applied, in order.
func (r TeamRun) AllApplied() []string {
	if r.Applied == "" {
		return nil
	}
	return append(slices.Clone(r.AppliedEarlier), r.Applied)
}
