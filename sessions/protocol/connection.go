package protocol

import (
	"switchboard/sessions"
)

// The methods that act on the connection itself.
var (
	Initialize = define[InitializeParams, InitializeResult](Spec{
		// Here two versions meet.
		Name: "initialize", Role: sessions.Viewer, Route: Here, Lenient: true,
		Doc: "The first call on a connection.",
	})
	HubWatch = define[None, Changes](Spec{
		Name: "hub/watch", Role: sessions.Viewer, Route: Here,
		Doc: "Returns the recent and live sessions, all pending interactions, all unread failures and the latest 200 " +
			"other reviews. It sends `hub/changed` from then on, first with whatever did not fit.",
	})
	SessionSubscribe = define[SubscribeParams, SubscribeResult](Spec{
		Name: "session/subscribe", Role: sessions.Viewer, Route: Here,
		Doc: "Sends `session/appended` with events in order, once each. It replaces an earlier subscription to the " +
			"same session; one to every session replaces, and is replaced by, any other.",
	})
	SessionUnsubscribe = define[UnsubscribeParams, None](Spec{
		Name: "session/unsubscribe", Role: sessions.Viewer, Route: Here,
		Doc: "Ends the subscription to one session, or all subscriptions.",
	})
)

// Appended is the params of session/appended.
type Appended struct {
	Events []sessions.Event `json:"events"`
}

// Changes is a set of whole objects, each of which replaces the one with its id.
type Changes struct {
	Machines []Machine          `json:"machines"`
	Sessions []sessions.Session `json:"sessions"`
	// In `hub/changed`, those just resolved are included.
	Interactions []sessions.Interaction `json:"interactions"`
	// One for a session, by which it is replaced. In `hub/changed`, those just read are included.
	Reviews []Review `json:"reviews"`
	// Apply these first: a session that was fetched afresh is both removed and among the sessions.
	RemovedSessionIDs []string `json:"removedSessionIds"`
	RemovedMachineIDs []string `json:"removedMachineIds"`
	// How many unread reviews the hub has, including those that only `review/list` gives. Absent if it has not changed.
	Unread *int `json:"unread,omitempty"`
	// Set if the set was too large for one message, and goes on in the next `hub/changed`.
	More bool `json:"more,omitempty"`
}

// InitializeParams opens a connection.
type InitializeParams struct {
	Token string `json:"token" empty:"ok"`
	// Always 1.
	Protocol int `json:"protocol"`
	// The caller's `SWITCHBOARD_AGENT_MARKER`, if its environment has one. It may then only read.
	Marker string `json:"marker,omitempty"`
}

// InitializeResult describes the hub and the caller.
type InitializeResult struct {
	Protocol int           `json:"protocol"`
	Version  string        `json:"version"`
	Machine  string        `json:"machine"`
	Role     sessions.Role `json:"role"`
	// The name under which the caller's decisions are recorded.
	Device   string `json:"device"`
	DeviceID string `json:"deviceId"`
	// The execution profiles that restrict the caller.
	Profiles []string `json:"profiles,omitempty"`
	// Whether the hub takes a long message in pieces.
	Pieces bool `json:"pieces,omitempty"`
}

const (
	// PiecesParameter, in the query of the WebSocket's address, says that the client takes a long message in pieces.
	PiecesParameter = "pieces"
	// CallsAtOnce bounds the unanswered calls of one connection. While it is reached, nothing is read.
	CallsAtOnce = 4096
)

// Removed ends a subscription whose log is gone: it was purged, its machine was forgotten, or it is being fetched afresh.
type Removed struct {
	SessionID string `json:"sessionId"`
}

// SubscribeParams says which events to send.
type SubscribeParams struct {
	// Without it: every session, from now on.
	SessionID string `json:"sessionId,omitempty"`
	// 0 replays everything. Without it: from now on.
	AfterSeq *int64 `json:"afterSeq,omitempty"`
	// When resuming, what the earlier subscription returned. If the log has been replaced since, the call is `invalid`.
	LogID int64 `json:"logId,omitempty"`
}

// SubscribeResult says where the log ended when the subscription began.
type SubscribeResult struct {
	// 0 for a subscription to every session.
	Seq int64 `json:"seq"`
	// Changes when a mirror is fetched afresh, because its home was restored or cloned.
	LogID int64 `json:"logId,omitempty"`
}

// UnsubscribeParams says which subscription to end.
type UnsubscribeParams struct {
	// Without it: all of them.
	SessionID string `json:"sessionId,omitempty"`
}
