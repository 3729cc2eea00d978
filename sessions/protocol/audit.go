package protocol

import (
	"time"

	"switchboard/sessions"
)

// The methods of the audit.
var (
	AuditList = define[AuditParams, AuditResult](Spec{
		Name: "audit/list", Role: sessions.Viewer, Route: Here,
		Doc: "Lists every approval, plan and question, however it was decided, and every purge.",
	})
	AuditExport = define[AuditExportParams, ExportResult](Spec{
		Name: "audit/export", Role: sessions.Viewer, Route: Here,
		Doc: "Writes them to a blob, with their whole input. The CSV is safe to open in a spreadsheet.",
	})
	AuditReport = define[AttemptParams, None](Spec{
		Name: "audit/report", Role: sessions.Operator, Route: AtHome, Profile: DrivesSession,
		Doc: "Records that an agent's process was refused a method. A hub calls this itself.",
	})
)

// AuditParams picks a page of them.
type AuditParams struct {
	AuditFilterParams
	// 100 unless told; at most 1,000, and about 4 MiB.
	Limit  int    `json:"limit,omitempty"`
	Cursor string `json:"cursor,omitempty"`
}

// AuditFilterParams picks requests. What is left out matches all.
type AuditFilterParams struct {
	Machine   string `json:"machine,omitempty"`
	SessionID string `json:"sessionId,omitempty"`
	// `person`, `rule`, `mode` or `system`; or the name of a device, rule or mode.
	Decider string                     `json:"decider,omitempty"`
	Outcome sessions.InteractionStatus `json:"outcome,omitempty"`
	Since   time.Time                  `json:"since,omitzero"`
}

// AuditResult is a page of requests and purges, newest first.
type AuditResult struct {
	Records []AuditRecord `json:"records"`
	// Absent on the last page.
	NextCursor string `json:"nextCursor,omitempty"`
	// How many match, on all pages.
	Total int `json:"total"`
	// On the first page: the names of the devices, rules and modes that have decided any request, whatever the filter.
	// If there are very many, they are those that decided last.
	Deciders []string `json:"deciders,omitempty"`
}

// AuditRecord is one request or purge, and where it was made.
type AuditRecord struct {
	// Its `resolution` says who or what decided, on which device and when.
	Interaction sessions.Interaction `json:"interaction"`
	SessionName string               `json:"sessionName"`
	Machine     string               `json:"machine"`
	MachineID   string               `json:"machineId"`
	Agent       string               `json:"agent"`
	Workspace   string               `json:"workspace"`
	// For a session in a worktree, the folder that its workspace stands for.
	Origin string `json:"origin,omitempty"`
	// From the request to its end. 0 while it is pending.
	WaitedMs int64 `json:"waitedMs"`
	// Set for a purge, whose interaction is of the kind `purge` and holds nothing of the session but its id.
	Purge *PurgeCounts `json:"purge,omitempty"`
}

// PurgeCounts says how many records a purge removed from this hub.
type PurgeCounts struct {
	// Those of the session's log.
	Events int `json:"events"`
	// Its approvals, plans and questions, which the audit no longer has.
	Requests int `json:"requests"`
}

// AuditExportParams asks for all of them as a file.
type AuditExportParams struct {
	AuditFilterParams
	// `json` or `csv`.
	Format string `json:"format"`
}

// AttemptParams names what an agent's process tried to do in a person's place.
type AttemptParams struct {
	SessionID string `json:"sessionId"`
	// The method that was refused.
	Method string `json:"method"`
}
