package protocol

import (
	"time"

	"switchboard/sessions"
)

// The methods about the daemon itself.
var (
	DemoStart = define[None, TicketResult](Spec{
		Name: "demo/start", Role: sessions.Admin, Route: Here,
		Doc: "Starts the demo, unless it is running: a second daemon on a scratch home, which ends with this one. " +
			"Returns a link that opens it in a browser on this machine, once.",
	})
	HubPing = define[None, PingResult](Spec{
		Name: "hub/ping", Role: sessions.Viewer, Route: Here,
		Doc: "A heartbeat for clients that cannot see WebSocket pings.",
	})
	HubStatus = define[None, StatusResult](Spec{
		Name: "hub/status", Role: sessions.Viewer, Route: Here,
		Doc: "Describes the daemon.",
	})
	HubStop = define[None, None](Spec{
		Name: "hub/stop", Role: sessions.Admin, Route: Here,
		Doc: "Stops the daemon. Its running turns end as `interrupted`.",
	})
	HubListen = define[ListenParams, Network](Spec{
		Name: "hub/listen", Role: sessions.Admin, Route: Here,
		Doc: "Opens, moves or closes the listener for other machines, now and after restarts.",
	})
)

// PingResult carries the hub's clock.
type PingResult struct {
	Time time.Time `json:"time"`
}

// StatusResult describes a running daemon.
type StatusResult struct {
	Version   string    `json:"version"`
	Machine   string    `json:"machine"`
	PID       int       `json:"pid"`
	Home      string    `json:"home"`
	StartedAt time.Time `json:"startedAt"`
	Network   Network   `json:"network"`
	// Where phones reach it, if they do.
	PhoneURL string `json:"phoneUrl,omitempty"`
	// Set for a team hub: its PostgreSQL database, as HOST:PORT/NAME.
	Database string `json:"database,omitempty"`
	// How many sessions there are, and how many of them are working or waiting.
	Sessions int `json:"sessions"`
	Working  int `json:"working"`
	Waiting  int `json:"waiting"`
}

// Network says whether and how a hub listens for other machines.
type Network struct {
	// As they were set.
	Listen    string `json:"listen,omitempty"`
	Advertise string `json:"advertise,omitempty"`
	// The address that invites carry. Absent while it is not listening.
	URL string `json:"url,omitempty"`
	// The SHA-256 of the certificate that invites pin, if they pin one.
	Fingerprint string `json:"fingerprint,omitempty"`
	// Set when a flag or config.yaml says where to listen, so that `hub/listen` cannot.
	Fixed bool `json:"fixed"`
	// Why it is not listening although it should be.
	Problem string `json:"problem,omitempty"`
	// While it is turned off, where it last listened.
	Last *ListenParams `json:"last,omitempty"`
}

// ListenParams says where to listen for other machines, with TLS.
type ListenParams struct {
	// HOST:PORT, such as 0.0.0.0:7433. Without it, the listener is closed.
	Listen string `json:"listen,omitempty"`
	// HOST:PORT under which others reach it, if that is not its own address.
	Advertise string `json:"advertise,omitempty"`
}
