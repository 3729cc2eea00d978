package api

import (
	"context"
	"os"
	"time"

	"switchboard/hub"
	"switchboard/internal/fault"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

func (s Services) status(ctx context.Context, _ sessions.Actor, _ protocol.None) (protocol.StatusResult, error) {
	counts, err := s.Hub.Store.Counts(ctx)
	result := protocol.StatusResult{
		Version: s.Hub.Version, Machine: s.Hub.Self().Name, PID: os.Getpid(), Home: s.Home, StartedAt: s.StartedAt,
		Network: s.Network.State(), PhoneURL: s.Phone.URL(), Database: s.Database,
		Working: counts[sessions.Working], Waiting: counts[sessions.Waiting],
	}
	for _, n := range counts {
		result.Sessions += n
	}
	return result, err
}

func ping(context.Context, sessions.Actor, protocol.None) (protocol.PingResult, error) {
	return protocol.PingResult{Time: time.Now().UTC()}, nil
}

func (s Services) stop(ctx context.Context, _ sessions.Actor, _ protocol.None) (protocol.None, error) {
	hub.CallerOf(ctx).AfterReply(s.Stop)
	return protocol.None{}, nil
}

func (s Services) listen(ctx context.Context, _ sessions.Actor, p protocol.ListenParams) (protocol.Network, error) {
	return s.Network.Change(hub.CallerOf(ctx).Server, p)
}

func (s Services) startDemo(ctx context.Context, _ sessions.Actor, _ protocol.None) (protocol.TicketResult, error) {
	link, err := s.Demo(ctx)
	return protocol.TicketResult{URL: link}, err
}

// NoDemo is the Demo of a daemon that starts none.
func NoDemo(context.Context) (string, error) {
	return "", fault.Unsupported.Errorf("this daemon starts no demo: run `switchboard demo`")
}
