package protocol

import (
	"time"

	"switchboard/sessions"
)

// The methods that copy, export and import sessions.
var (
	SessionFork = define[ForkParams, BranchResult](Spec{
		Name: "session/fork", Role: sessions.Operator, Route: Here, Copies: true, Profile: KeepsProfile,
		Doc: "Makes a session from the path before a user's message, and returns that message. It is made from this " +
			"hub's copy, so only the machine that gets it has to be online.",
	})
	SessionClone = define[CloneParams, SessionResult](Spec{
		Name: "session/clone", Role: sessions.Operator, Route: Here, Copies: true, Profile: KeepsProfile,
		Doc: "Makes a session from the active branch, in the same way.",
	})
	SessionExport = define[ExportParams, ExportResult](Spec{
		Name: "session/export", Role: sessions.Viewer, Route: Here, Copies: true,
		Doc: "Writes a session to a blob.",
	})
	SessionImport = define[ImportParams, SessionResult](Spec{
		Name: "session/import", Role: sessions.Operator, Route: OnMachine, Folders: OwnFolders, Profile: KeepsProfile,
		Blobs: blobsOf(func(p ImportParams) Blobs { return Blobs{Upload: p.BlobID} }),
		Doc:   "Makes a session from a JSON export, whole or not at all.",
	})
	AgentSessions = define[KeptParams, KeptResult](Spec{
		Name: "agent/sessions", Role: sessions.Operator, Route: OnMachine, Folders: OwnFolders,
		Doc: "Lists the sessions that an outside agent has, as from its own command line.",
	})
	AgentImport = define[AdoptParams, SessionResult](Spec{
		Name: "agent/import", Role: sessions.Operator, Route: OnMachine, Folders: OwnFolders,
		Doc: "Continues one of those here, with its history. Doing so again returns the same session.",
	})
)

// ExportResult names a file, which can be fetched for an hour.
type ExportResult struct {
	BlobID string `json:"blobId"`
}

// ForkParams copies the path before a user's message.
type ForkParams struct {
	CloneParams
	EntryID string `json:"entryId"`
}

// CloneParams copies a session's active branch. Naming another agent, machine or workspace hands it off.
type CloneParams struct {
	SessionID string `json:"sessionId"`
	// A UUID. Repeating it returns the session that the first call made.
	NewSessionID string `json:"newSessionId,omitempty"`
	// Each is the session's own, if left out. If its worktree is gone and no workspace is named, a copy on the same machine
	// gets a new worktree. Without `base`, that begins from the session's branch if it still exists.
	Agent     string `json:"agent,omitempty"`
	Machine   string `json:"machine,omitempty"`
	Workspace string `json:"workspace,omitempty"`
	WorktreeParams
	// With `worktree`: give it the files as they were at that point, or for a clone as they are now.
	Files bool `json:"files,omitempty"`
}

// BranchResult is a session whose branch ends before a user's message, and that message, to edit and send.
type BranchResult struct {
	Session sessions.Session `json:"session"`
	// Absent if the entry was of another kind.
	Text        *string               `json:"text,omitempty"`
	Attachments []sessions.Attachment `json:"attachments,omitempty"`
	// The files that a rewind left as they are, because they are ignored, too large or were not recorded.
	Kept []string `json:"kept,omitempty"`
}

// ExportParams asks for a session as a file.
type ExportParams struct {
	SessionID string `json:"sessionId"`
	// `markdown` or `html` for the active branch; `json` for all of it, which can be imported.
	Format string `json:"format"`
}

// ImportParams makes a session from a JSON export.
type ImportParams struct {
	// The export, uploaded as `application/json`. It is removed once imported.
	BlobID  string `json:"blobId"`
	Machine string `json:"machine,omitempty"`
	// A UUID. Without it, importing a file again returns the session that was made from it.
	SessionID string `json:"sessionId,omitempty"`
	// In place of the export's own. With neither, it is imported even if this machine lacks those, and can be read and forked.
	// With only an agent, a worktree of this machine that is gone is replaced as for a clone.
	Agent     string `json:"agent,omitempty"`
	Workspace string `json:"workspace,omitempty"`
	WorktreeParams
	// Keep the file's mode even if that is auto or yolo, and looser than the machine's default, which it otherwise gets.
	KeepMode bool `json:"keepMode,omitempty"`
	// With `worktree`: give it the files of a session on this machine, as they were at an entry, or without one as they are now.
	Files *RewindParams `json:"files,omitempty"`
}

// KeptParams picks a page of the sessions that an outside agent has.
type KeptParams struct {
	Machine string `json:"machine,omitempty"`
	Agent   string `json:"agent"`
	// Without it: every folder's, if the agent can list those.
	Workspace string `json:"workspace,omitempty"`
	Cursor    string `json:"cursor,omitempty"`
}

// KeptResult is a page of them.
type KeptResult struct {
	Sessions []AgentSession `json:"sessions"`
	// Absent on the last page.
	NextCursor string `json:"nextCursor,omitempty"`
}

// AgentSession is a conversation that an outside agent has on its machine.
type AgentSession struct {
	// The agent's own name for it.
	Ref       string    `json:"ref"`
	Title     string    `json:"title"`
	Workspace string    `json:"workspace"`
	UpdatedAt time.Time `json:"updatedAt,omitzero"`
	// The session that has it already, if there is one.
	SessionID string `json:"sessionId,omitempty"`
}

// AdoptParams names one of them, as it was listed.
type AdoptParams struct {
	Machine   string `json:"machine,omitempty"`
	Agent     string `json:"agent"`
	Ref       string `json:"ref"`
	Workspace string `json:"workspace"`
	// Without it, it is named after its first prompt.
	Name string `json:"name,omitempty"`
}
