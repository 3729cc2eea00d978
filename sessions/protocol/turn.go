package protocol

import (
	"switchboard/internal/fault"
	"switchboard/internal/paging"
	"switchboard/sessions"
)

// The methods about a session's queue.
var (
	ShellRun = define[ShellParams, StartTurnResult](Spec{
		Name: "shell/run", Role: sessions.Operator, Route: AtHome, Profile: DrivesSession,
		Doc: "Runs a command line in the session's workspace, as a turn that needs no agent. Deny rules and profiles " +
			"hold, and the agent is told of it with its next prompt. `turn/start` never runs a text as a command.",
	})
	TurnStart = define[StartTurnParams, StartTurnResult](Spec{
		Name: "turn/start", Role: sessions.Operator, Route: AtHome, Profile: DrivesSession,
		Blobs: blobsOf(func(p StartTurnParams) Blobs { return Blobs{Attachments: p.Attachments} }),
		Doc:   "Sends a prompt. It is on disk when this returns.",
	})
	AttachmentSend = define[SendAttachmentParams, None](Spec{
		Name: "attachment/send", Role: sessions.Operator, Route: AtHome, Profile: DrivesSession, Passive: true,
		Blobs: blobsOf(func(p SendAttachmentParams) Blobs {
			return Blobs{Attachments: []AttachmentInput{{Type: sessions.FileAttachment, BlobID: p.BlobID}}}
		}),
		Doc: "Brings an uploaded blob to the session's machine, and holds up no other command meanwhile. `turn/start` does that " +
			"too, but the caller's later commands for the session then wait for it, so call this first for a large file.",
	})
	TurnCancel = define[CancelParams, TurnResult](Spec{
		Name: "turn/cancel", Role: sessions.Operator, Route: AtHome, Profile: DrivesSession,
		Doc: "Ends a queued turn, or asks the agent to stop the running one and kills it after 5 seconds, holding " +
			"every queued steer and follow-up. A finished turn is returned as it is.",
	})
	TurnPause = define[PauseParams, TurnResult](Spec{
		Name: "turn/pause", Role: sessions.Operator, Route: AtHome, Profile: DrivesSession,
		Doc: "Keeps a queued turn from starting while someone edits it. Those behind it wait too, except a `newTurn` " +
			"that is sent later.",
	})
	TurnEdit = define[EditParams, TurnResult](Spec{
		Name: "turn/edit", Role: sessions.Operator, Route: AtHome, Profile: DrivesSession,
		Doc: "Replaces a queued turn's text and ends its pause. It keeps its place. Once it has left the queue, this " +
			"is `busy`.",
	})
	TurnRelease = define[SessionParams, TurnsResult](Spec{
		Name: "turn/release", Role: sessions.Operator, Route: AtHome, Profile: DrivesSession,
		Doc: "Puts held and paused turns back in the queue, and returns them.",
	})
	TurnGet = define[TurnParams, TurnResult](Spec{
		Name: "turn/get", Role: sessions.Viewer, Route: Here,
		Doc: "Returns one turn.",
	})
	TurnList = define[ListTurnsParams, ListTurnsResult](Spec{
		Name: "turn/list", Role: sessions.Viewer, Route: Here,
		Doc: "Lists turns, oldest first.",
	})
)

// StartTurnResult says what became of a prompt.
type StartTurnResult struct {
	TurnID string      `json:"turnId"`
	Status StartStatus `json:"status"`
}

// StartStatus is what became of a prompt.
type StartStatus string

// What can become of a prompt.
const (
	Started StartStatus = "started"
	Queued  StartStatus = "queued"
	Steered StartStatus = "steered"
	Stale   StartStatus = "stale"
)

// ShellParams is a command line of the operator's.
type ShellParams struct {
	SessionID string `json:"sessionId"`
	// At most 64 KiB. It is run by bash, with no input, for at most an hour.
	Command string `json:"command" empty:"ok"`
	// As for `turn/start`.
	TurnID string `json:"turnId,omitempty"`
}

// TurnResult carries a turn.
type TurnResult struct {
	Turn sessions.Turn `json:"turn"`
}

// StartTurnParams is a prompt.
type StartTurnParams struct {
	SessionID string `json:"sessionId"`
	// At most 1 MiB. It may be empty if there is an attachment.
	Text string `json:"text" empty:"ok"`
	// A UUID. Repeating it does nothing, and reports on the turn that the first call made.
	TurnID      string            `json:"turnId,omitempty"`
	Attachments []AttachmentInput `json:"attachments,omitempty"`
	// What to do if a turn is running.
	Behavior sessions.Behavior `json:"behavior,omitempty"`
	// A prompt with options is never steered into another turn.
	Options *sessions.TurnOptions `json:"options,omitempty"`
	// What the sender's editor shows, which the agent is told too.
	Context *sessions.EditorContext `json:"context,omitempty"`
	// Do nothing, and answer `stale`, unless this turn is the running one.
	ExpectedTurnID string `json:"expectedTurnId,omitempty"`
}

// SendAttachmentParams names a blob that a prompt is going to have.
type SendAttachmentParams struct {
	SessionID string `json:"sessionId"`
	BlobID    string `json:"blobId"`
}

// AttachmentInput is an image or a file for a prompt: either a blob, or the data itself.
type AttachmentInput struct {
	// "image" for one that the model is shown, whose bytes decide its format.
	// "file" for anything of up to 50 MiB, which is put on the session's machine for the agent to read.
	Type string `json:"type"`
	// A file must have one.
	Name     string `json:"name,omitempty"`
	BlobID   string `json:"blobId,omitempty"`
	MimeType string `json:"mimeType,omitempty"`
	// Plain base64, with no "data:" before it.
	Data string `json:"data,omitempty"`
}

// CancelParams names a turn to cancel.
type CancelParams struct {
	SessionID string `json:"sessionId"`
	// The running turn, if left out.
	TurnID string `json:"turnId,omitempty"`
	// Answer `busy`, and do nothing, if the turn has left the queue.
	OnlyQueued bool `json:"onlyQueued,omitempty"`
}

// PauseParams names a queued turn that someone is editing.
type PauseParams struct {
	SessionID string `json:"sessionId"`
	TurnID    string `json:"turnId"`
	// False ends the pause, and leaves the prompt as it was.
	Paused bool `json:"paused"`
}

// EditParams is a new text for a queued turn.
type EditParams struct {
	SessionID string `json:"sessionId"`
	TurnID    string `json:"turnId"`
	// As for `turn/start`. That of a shell command begins with "!".
	Text string `json:"text" empty:"ok"`
}

// TurnsResult carries turns, oldest first.
type TurnsResult struct {
	Turns []sessions.Turn `json:"turns"`
}

// TurnParams names a turn.
type TurnParams struct {
	SessionID string `json:"sessionId"`
	// The running turn, if left out.
	TurnID string `json:"turnId,omitempty"`
}

// ListTurnsParams picks turns.
type ListTurnsParams struct {
	// Every session, if left out.
	SessionID string `json:"sessionId,omitempty"`
	// Only those that are queued or running.
	Active bool `json:"active,omitempty"`
	// 4,000 unless told, which is also the most.
	Limit  int    `json:"limit,omitempty"`
	Cursor string `json:"cursor,omitempty"`
}

// ListTurnsResult is a page of turns, oldest first.
type ListTurnsResult struct {
	Turns []sessions.Turn `json:"turns"`
	paging.Page
}

// StartStatusOf says what has become of a prompt so far.
func StartStatusOf(turn sessions.Turn) StartStatus {
	switch {
	case turn.SteeredInto != "":
		return Steered
	case turn.StartedAt.IsZero():
		return Queued
	}
	return Started
}

// ErrNoRunningTurn is the answer to a call that means the running turn when there is none.
var ErrNoRunningTurn = fault.NotFound.Errorf("no turn is running in this session")
