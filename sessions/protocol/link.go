package protocol

import (
	"encoding/json"
	"time"

	"switchboard/sessions"
)

// The methods that join a machine to a hub, and those that the machine then calls there.
var (
	LinkJoin = define[JoinParams, JoinedHub](Spec{
		Name: "link/join", Role: sessions.Admin, Route: Here,
		Doc: "Lends this machine to a hub, now and after every restart. Returns once it is online there.",
	})
	LinkLeave = define[LeaveParams, LeaveResult](Spec{
		Name: "link/leave", Role: sessions.Admin, Route: Here,
		Doc: "Undoes a join. The hub keeps its mirrors until it forgets the machine.",
	})
	LinkList = define[None, JoinedHubsResult](Spec{
		Name: "link/list", Role: sessions.Viewer, Route: Here,
		Doc: "Lists the hubs that this machine has joined.",
	})
	LinkOpen = define[OpenParams, OpenResult](Spec{
		Name: "link/open", Role: sessions.Machine, Route: Here,
		Doc: "Makes this connection the machine's link, over which the hub calls `link/call`, `link/rules`, `link/revoked`, " +
			"`link/seen` and `link/ping`.",
	})
	LinkAppend = define[AppendParams, AppendResult](Spec{
		Name: "link/append", Role: sessions.Machine, Route: Here,
		Doc: "Adds events to the machine's mirrors.",
	})
	LinkDiscard = define[SessionIDs, None](Spec{
		Name: "link/discard", Role: sessions.Machine, Route: Here,
		Doc: "Sets mirrors of the machine aside.",
	})
	LinkPurge = define[LinkPurgeParams, None](Spec{
		Name: "link/purge", Role: sessions.Machine, Route: Here,
		Doc: "Removes mirrors of sessions that the machine has purged.",
	})
	LinkSubscribed = define[SessionIDs, SessionIDs](Spec{
		Name: "link/subscribed", Role: sessions.Machine, Route: Here,
		Doc: "Says which of the machine's sessions a client has open.",
	})
	LinkRead = define[ReadParams, LinkReadResult](Spec{
		Name: "link/read", Role: sessions.Machine, Route: Here,
		Doc: "Says which of up to 500 of the machine's turns have been read on this hub, and where phones reach it.",
	})
	LinkClose = define[CloseParams, None](Spec{
		Name: "link/close", Role: sessions.Machine, Route: Here,
		Doc: "Gives up the machine's credential, which ends the connection.",
	})
)

// JoinParams lends this machine to a hub.
type JoinParams struct {
	Link string `json:"link"`
	// Renames this machine first.
	Name string `json:"name,omitempty"`
	// The only folders in which the hub may start and see sessions. Without it: all.
	AllowDirs []string `json:"allowDirs,omitempty"`
	// The most that anyone may do here through the hub. Without it: admin.
	MaxRole sessions.Role `json:"maxRole,omitempty"`
	// An execution profile of this machine's that restricts all that is done through the hub.
	Profile string `json:"profile,omitempty"`
	// Give the hub no terminals here.
	NoTerminals bool `json:"noTerminals,omitempty"`
	// Accept a link that has no TLS.
	Insecure bool `json:"insecure,omitempty"`
}

// JoinedHub is a hub that this machine has joined.
type JoinedHub struct {
	// The id and name of the hub's machine.
	ID        string        `json:"id"`
	Name      string        `json:"name"`
	URL       string        `json:"url"`
	AllowDirs []string      `json:"allowDirs"`
	MaxRole   sessions.Role `json:"maxRole"`
	Profile   string        `json:"profile,omitempty"`
	// Whether its operators may open terminals here.
	Terminals bool `json:"terminals"`
	Online    bool `json:"online"`
	// Why it is not online.
	Problem string `json:"problem,omitempty"`
}

// LeaveParams names a hub that this machine has joined.
type LeaveParams struct {
	// Its name or id. It may be left out if there is only one.
	Hub string `json:"hub,omitempty"`
}

// LeaveResult says which hub was left.
type LeaveResult struct {
	Hub string `json:"hub"`
	// Whether the hub has given up this machine's credential. If not, revoke it there.
	Told bool `json:"told"`
}

// JoinedHubsResult carries the hubs that a machine has joined.
type JoinedHubsResult struct {
	Hubs []JoinedHub `json:"hubs"`
}

// OpenParams introduces a machine.
type OpenParams struct {
	Name    string `json:"name"`
	Version string `json:"version"`
	HomeDir string `json:"homeDir,omitempty"`
	// Random for each start of its daemon. It tells a copy of the machine from a reconnection.
	Run string `json:"run"`
	// What it grants the hub, and enforces itself.
	MaxRole   sessions.Role `json:"maxRole,omitempty"`
	AllowDirs []string      `json:"allowDirs,omitempty"`
	Profile   string        `json:"profile,omitempty"`
	// Its clock.
	Time time.Time `json:"time"`
}

// OpenResult says what the hub has of a machine.
type OpenResult struct {
	// Also those of sessions that are still arriving, and so are not listed.
	Mirrors []Cursor `json:"mirrors"`
	// The blobs that the listed mirrors refer to and the hub lacks.
	Missing []string `json:"missing"`
	// The hub's rules for this machine. `link/rules` brings later versions.
	Rules RuleSet `json:"rules"`
	// The ids of the devices that the hub has revoked, whose schedules end. `link/revoked` brings later ones.
	RevokedDevices []string `json:"revokedDevices,omitempty"`
}

// Cursor is how far a copy of a log goes, and which run of its home wrote its last event.
type Cursor struct {
	SessionID string `json:"sessionId"`
	Seq       int64  `json:"seq"`
	Epoch     string `json:"epoch"`
}

// AppendParams carries the next events of some logs.
type AppendParams struct {
	Logs []LogPart `json:"logs"`
}

// LogPart is events of one log that one run of its home wrote.
type LogPart struct {
	SessionID string `json:"sessionId"`
	// Where the mirror must end now.
	AfterSeq int64             `json:"afterSeq"`
	Epoch    string            `json:"epoch"`
	Events   []json.RawMessage `json:"events" wire:"Event"`
	// The seq of the last event with which the session was made, as by an import, if that is further on than this part.
	// The hub lists the session only once it has that event.
	WholeAt int64 `json:"wholeAt,omitempty"`
}

// AppendResult is sent once the events are on the hub's disk.
type AppendResult struct {
	// The sessions that the hub will not take from this machine, each with the reason.
	Refused map[string]string `json:"refused,omitempty"`
	// The blobs that the events refer to and the hub lacks. Those of a session that is arriving come with the part that lists it.
	Missing []string `json:"missing"`
}

// SessionIDs names some of a machine's sessions.
type SessionIDs struct {
	SessionIDs []string `json:"sessionIds"`
}

// LinkReadResult is what a machine's webhook needs to know of a hub.
type LinkReadResult struct {
	Read     []ReadMark `json:"read"`
	PhoneURL string     `json:"phoneUrl,omitempty"`
}

// LinkPurgeParams names sessions that a machine has purged.
type LinkPurgeParams struct {
	SessionIDs []string `json:"sessionIds"`
	// Who purged them, for the hub's audit, as far as the machine knows.
	Removals []Removal `json:"removals,omitempty"`
}

// Removal says who or what purges a session, and when.
type Removal struct {
	SessionID string           `json:"sessionId"`
	By        sessions.Decider `json:"by"`
	At        time.Time        `json:"at"`
}

// CloseParams says which run of a machine gives up its credential.
type CloseParams struct {
	Run string `json:"run"`
}
