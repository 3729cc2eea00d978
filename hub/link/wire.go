// Package link joins machines to hubs. A machine dials out and pushes its logs by cursor; the hub
// keeps mirrors of them and sends commands down the same connection. Blobs cross as HTTP requests that
// the machine makes, so that they hold up neither.
//
// Fleet is a hub's side, and Uplinks a machine's.
package link

import (
	"encoding/json"

	"switchboard/sessions"
)

// The calls that a hub makes to a machine.
const (
	methodCall    = "link/call"
	methodPing    = "link/ping"
	methodSeen    = "link/seen"
	methodRules   = "link/rules"
	methodRevoked = "link/revoked"
)

// forwardedCall is a method for a machine to run.
type forwardedCall struct {
	Method string          `json:"method"`
	Params json.RawMessage `json:"params"`
	Actor  sessions.Actor  `json:"actor"`
	// Blobs are those that the params name. The machine fetches the ones that it lacks first.
	Blobs []string `json:"blobs,omitempty"`
}

// outcome is a call's result, and how far the session that it acted on had come by then.
type outcome struct {
	Result    json.RawMessage `json:"result"`
	SessionID string          `json:"sessionId,omitempty"`
	// Seq is 0 if the session is not there, as after a purge.
	Seq int64 `json:"seq,omitempty"`
}
