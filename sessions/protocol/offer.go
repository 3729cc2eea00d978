package protocol

import (
	"time"

	"switchboard/sessions"
)

// The methods that tell how often a person is asked, and offer rules by which it would be less often.
var (
	AuditSummary = define[SummaryParams, AuditSummaryResult](Spec{
		Name: "audit/summary", Role: sessions.Viewer, Route: Here,
		Doc: "Counts how many of the agents' last 5,000 approvals were put to a person.",
	})
	RuleProject = define[WorkspaceParams, ProjectRulesResult](Spec{
		Name: "rule/project", Role: sessions.Operator, Route: OnMachine, Folders: OwnFolders,
		Doc: "Reads a project's own files, such as package.json and the Makefile, " +
			"and returns rules for the commands that build, test and check it.",
	})
	RulePropose = define[ProposeParams, ProposeResult](Spec{
		Name: "rule/propose", Role: sessions.Operator, Route: Here,
		Doc: "Offers rules in bulk, from a project's own files and from what people approved among the last 5,000 approvals, " +
			"and says how many prompts they would have saved. None is saved: pass those that you want to `rule/addAll`.",
	})
)

// SummaryParams picks approvals. What is left out matches all.
type SummaryParams struct {
	Machine string    `json:"machine,omitempty"`
	Since   time.Time `json:"since,omitzero"`
}

// AuditSummaryResult counts approvals. Plans, questions and the commands that a person typed are left out.
type AuditSummaryResult struct {
	Requests int `json:"requests"`
	// Those that waited for a person, however they ended.
	Asked int `json:"asked"`
	// Those that rules decided at once, and those that the mode did.
	ByRule int `json:"byRule"`
	ByMode int `json:"byMode"`
}

// Offer is a rule that is not saved yet, and so has no id or scope.
type Offer struct {
	Rule sessions.Rule `json:"rule"`
	// Where it comes from, such as "package.json" or "approved 12 times".
	Source string `json:"source"`
	// What it allows that its words do not show.
	Caution string `json:"caution,omitempty"`
	// How many past prompts it would have saved, by itself or with other offers. Only `rule/propose` counts them.
	Saves int `json:"saves"`
}

// ProjectRulesResult carries what a project's files suggest.
type ProjectRulesResult struct {
	Offers []Offer `json:"offers"`
	// What is not offered, each with the reason.
	Skipped []string `json:"skipped"`
}

// ProposeParams says where the rules are to hold.
type ProposeParams struct {
	// With neither, the offers are for all machines, and come from the audit alone.
	Machine   string `json:"machine,omitempty"`
	Workspace string `json:"workspace,omitempty"`
}

// ProposeResult carries offers that the present rules do not cover yet.
type ProposeResult struct {
	// Those that save the most come first.
	Offers []Offer `json:"offers"`
	// The scope that they are meant for.
	Scope sessions.RuleScope `json:"scope"`
	// How many past requests there were put to a person, and how many of those all the offers would have allowed.
	Prompts int `json:"prompts"`
	Saved   int `json:"saved"`
	// What is not offered, each with the reason.
	Skipped []string `json:"skipped"`
}
