package api

import (
	"context"

	"switchboard/hub"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

func (s Services) join(ctx context.Context, actor sessions.Actor, p protocol.JoinParams) (protocol.JoinedHub, error) {
	if s.Hub.Team {
		return protocol.JoinedHub{}, hub.NeedsAgents()
	}
	if err := s.CheckProfile(p.Profile); err != nil {
		return protocol.JoinedHub{}, err
	}
	return s.Uplinks.Join(ctx, actor, p)
}

func (s Services) listJoined(context.Context, sessions.Actor, protocol.None) (protocol.JoinedHubsResult, error) {
	return protocol.JoinedHubsResult{Hubs: s.Uplinks.List()}, nil
}
