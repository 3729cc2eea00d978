package protocol

import (
	"encoding/json"

	"switchboard/internal/paging"
	"switchboard/sessions"
)

// The methods that make, read and change sessions.
var (
	SessionCreate = define[CreateParams, SessionResult](Spec{
		Name: "session/create", Role: sessions.Operator, Route: OnMachine, Folders: OwnFolders, Profile: KeepsProfile,
		Doc: "Makes a session. Its agent starts with its first prompt.",
	})
	SessionList = define[ListSessionsParams, SessionsResult](Spec{
		Name: "session/list", Role: sessions.Viewer, Route: Here,
		Doc: "Lists sessions, newest first.",
	})
	SessionGet = define[SessionParams, SessionResult](Spec{
		Name: "session/get", Role: sessions.Viewer, Route: Here,
		Doc: "Returns one session.",
	})
	SessionUpdate = define[UpdateParams, SessionResult](Spec{
		Name: "session/update", Role: sessions.Operator, Route: AtHome, Profile: DrivesSession,
		Doc: "Renames, pins or archives a session, or changes its settings. A new mode governs requests from now on, and " +
			"leaves the pending ones to a person.",
	})
	SessionWake = define[SessionParams, SessionResult](Spec{
		Name: "session/wake", Role: sessions.Operator, Route: AtHome, Profile: DrivesSession,
		Doc: "Starts the agent without a prompt, so that its models and commands become known. Here `unauthorized` " +
			"means that the agent is not logged in.",
	})
	SessionClose = define[SessionParams, SessionResult](Spec{
		Name: "session/close", Role: sessions.Operator, Route: AtHome, Profile: DrivesSession,
		Doc: "Stops the agent, cancels the running turn and holds the queued ones. The history stays, and a prompt or " +
			"`turn/release` reopens it.",
	})
	SessionTranscript = define[TranscriptParams, sessions.Transcript](Spec{
		Name: "session/transcript", Role: sessions.Viewer, Route: Here,
		Doc: "Returns the end of the active branch and all that is unfinished, from one read.",
	})
	SessionEvents = define[EventsParams, EventsResult](Spec{
		Name: "session/events", Role: sessions.Viewer, Route: Here,
		Doc: "Returns a page of the log.",
	})
)

// CreateParams describes a new session.
type CreateParams struct {
	// With `resumeLast` it may be left out, to mean any.
	Agent string `json:"agent" empty:"ok"`
	// An existing folder. `~` and symlinks are resolved. It may be left out if a profile fixes it.
	Workspace string `json:"workspace" empty:"ok"`
	// A UUID. Repeating it returns the session that the first call made.
	SessionID string `json:"sessionId,omitempty"`
	Machine   string `json:"machine,omitempty"`
	Name      string `json:"name,omitempty"`
	// ask, auto, sandbox, yolo or plan, or another spelling of one.
	Mode            string `json:"mode,omitempty"`
	Model           string `json:"model,omitempty"`
	ReasoningEffort string `json:"reasoningEffort,omitempty"`
	// Such as "300s" or "1h". "0s" turns the machine's default off.
	ApprovalTimeout string `json:"approvalTimeout,omitempty"`
	// What it may spend before it is stopped.
	Budget sessions.Budget `json:"budget,omitzero"`
	// For the built-in agent: the only tools that it has. An empty list means none.
	Tools []string `json:"tools,omitzero"`
	// For the built-in agent: replaces its usual instructions. At most 64 KiB.
	SystemPrompt string `json:"systemPrompt,omitempty"`
	WorktreeParams
	// What it is about, such as its first prompt. With no name, a worktree's branch is named after this, and then once
	// after the session's title, unless it has been pushed by then.
	Topic string `json:"topic,omitempty"`
	// An execution profile in the machine's config.yaml. The caller's own apply too.
	Profile string `json:"profile,omitempty"`
	// Reopen the workspace's last session with this agent, as it is. One is made only if there is none.
	ResumeLast bool `json:"resumeLast,omitempty"`
	// Scheduled is set only by a schedule.
	Scheduled *sessions.Scheduled `json:"-"`
}

// ListSessionsParams picks a page of sessions.
type ListSessionsParams struct {
	// Every machine, if left out.
	Machine   string          `json:"machine,omitempty"`
	Workspace string          `json:"workspace,omitempty"`
	Status    sessions.Status `json:"status,omitempty"`
	// Those in the trash, in place of the others.
	Trashed bool `json:"trashed,omitempty"`
	// Only those that are archived, or only the others. Both, if left out.
	Archived *bool `json:"archived,omitempty"`
	// 20 unless told; at most 1,000.
	Limit  int    `json:"limit,omitempty"`
	Cursor string `json:"cursor,omitempty"`
}

// SessionsResult is a page of sessions, the last created first.
type SessionsResult struct {
	Sessions []sessions.Session `json:"sessions"`
	paging.Page
}

// UpdateParams changes the settings that it names. An empty model or effort is the agent's default.
type UpdateParams struct {
	SessionID       string  `json:"sessionId"`
	Name            *string `json:"name,omitempty"`
	Mode            *string `json:"mode,omitempty"`
	Model           *string `json:"model,omitempty"`
	ReasoningEffort *string `json:"reasoningEffort,omitempty"`
	// Whether a client holds an unsent message for it, which keeps it from being cleared away as empty.
	HasDraft *bool `json:"hasDraft,omitempty"`
	Pinned   *bool `json:"pinned,omitempty"`
	// Archiving closes it and marks it as read. It is refused while the session works or waits.
	Archived *bool `json:"archived,omitempty"`
}

// TranscriptParams picks a page of a session's active branch.
type TranscriptParams struct {
	SessionID string `json:"sessionId"`
	// An entry's id: the page ends just above it.
	Before string `json:"before,omitempty"`
	// An entry's id: the branch that ends there, in place of the active one.
	LeafID string `json:"leafId,omitempty"`
	// 200 unless told; at most 5,000, and about 4 MiB.
	Limit int `json:"limit,omitempty"`
}

// EventsParams picks a page of a session's log.
type EventsParams struct {
	SessionID string `json:"sessionId"`
	AfterSeq  int64  `json:"afterSeq"`
	// 1,000 unless told; at most 10,000, and about 4 MiB.
	Limit int `json:"limit,omitempty"`
	// Only the events of this turn.
	TurnID string `json:"turnId,omitempty"`
}

// EventsResult is a page of a session's log.
type EventsResult struct {
	Events  []json.RawMessage `json:"events" wire:"Event"`
	HasMore bool              `json:"hasMore"`
}
