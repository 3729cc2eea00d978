package api

import (
	"context"
	"os"
	"time"

	"switchboard/hub"
	"switchboard/hub/network"
	"switchboard/sessions"
)

// PingResult carries the hub's clock.
type PingResult struct {
	Time time.Time `json:"time"`
}

// StatusResult describes a running daemon.
type StatusResult struct {
	Version   string        `json:"version"`
	Machine   string        `json:"machine"`
	PID       int           `json:"pid"`
	Home      string        `json:"home"`
	StartedAt time.Time     `json:"startedAt"`
	Network   network.State `json:"network"`
	// Set for a team hub: its PostgreSQL database, as HOST:PORT/NAME.
	Database string `json:"database,omitempty"`
	// How many sessions there are, and how many of them are working or waiting.
	Sessions int `json:"sessions"`
	Working  int `json:"working"`
	Waiting  int `json:"waiting"`
}

func (s Services) hubMethods() []hub.Method {
	return []hub.Method{
		hub.Define("hub/ping", sessions.Viewer, hub.Here, "A heartbeat for clients that cannot see WebSocket pings.",
			func(context.Context, sessions.Actor, hub.None) (PingResult, error) {
				return PingResult{time.Now().UTC()}, nil
			}),
		hub.Define("hub/status", sessions.Viewer, hub.Here, "Describes the daemon.", s.status),
		hub.Define("hub/stop", sessions.Admin, hub.Here, "Stops the daemon. Its running turns end as `interrupted`.",
			func(context.Context, sessions.Actor, hub.None) (hub.None, error) {
				s.Stop()
				return hub.None{}, nil
			}),
		hub.Define("hub/listen", sessions.Admin, hub.Here, "Opens, moves or closes the listener for other machines, now and after restarts.",
			func(_ context.Context, _ sessions.Actor, p network.ListenParams) (network.State, error) {
				return s.Network.Change(p)
			}),
	}
}

func (s Services) status(ctx context.Context, _ sessions.Actor, _ hub.None) (StatusResult, error) {
	counts, err := s.Hub.Store.Counts(ctx)
	result := StatusResult{
		Version: s.Hub.Version, Machine: s.Hub.Self().Name, PID: os.Getpid(), Home: s.Home, StartedAt: s.StartedAt, Network: s.Network.State(), Database: s.Database,
		Working: counts[sessions.Working], Waiting: counts[sessions.Waiting],
	}
	for _, n := range counts {
		result.Sessions += n
	}
	return result, err
}
