package protocol

import (
	"time"

	"switchboard/sessions"
)

// The methods that count and add up.
var (
	SessionStats = define[SessionParams, Stats](Spec{
		Name: "session/stats", Role: sessions.Viewer, Route: Here,
		Doc: "Counts what a session holds and has used.",
	})
	CostGet = define[CostParams, CostResult](Spec{
		Name: "cost/get", Role: sessions.Viewer, Route: Here,
		Doc: "Adds up the costs that agents have reported, on every machine.",
	})
)

// Stats describes a session. Messages and calls are those of its active branch; usage is that of all.
type Stats struct {
	UserMessages      int            `json:"userMessages"`
	AssistantMessages int            `json:"assistantMessages"`
	ToolCalls         int            `json:"toolCalls"`
	Usage             sessions.Usage `json:"usage"`
	// The one in use, once the agent has said.
	Model string `json:"model,omitempty"`
	// How many prompts wait, held ones included.
	Queued    int    `json:"queued"`
	Workspace string `json:"workspace"`
	// Absent outside a repository, and while the session's home is offline.
	Branch string `json:"branch,omitempty"`
}

// CostParams says from when to add up.
type CostParams struct {
	// The start of this hub's day, if left out. It is rounded down to a quarter of an hour.
	Since time.Time `json:"since,omitzero"`
	// The ids of up to 200 machines to leave out, such as those that another hub has counted.
	Except []string `json:"except,omitempty"`
}

// CostResult has a sum for each currency, and apart from that for subscriptions.
type CostResult struct {
	Costs []Cost `json:"costs"`
}

// Cost is a sum of what agents have reported.
type Cost struct {
	Amount   float64 `json:"amount"`
	Currency string  `json:"currency"`
	// Set for the sum of sessions on a subscription, which is not billed.
	Notional bool `json:"notional"`
}
