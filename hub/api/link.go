package api

import (
	"context"

	"switchboard/hub"
	"switchboard/hub/link"
	"switchboard/sessions"
)

// JoinedHubsResult carries the hubs that a machine has joined.
type JoinedHubsResult struct {
	Hubs []link.JoinedHub `json:"hubs"`
}

func (s Services) linkMethods() []hub.Method {
	return []hub.Method{
		hub.Define("link/join", sessions.Admin, hub.Here, "Lends this machine to a hub, now and after every restart. Returns once it is online there.",
			func(ctx context.Context, actor sessions.Actor, p link.JoinParams) (link.JoinedHub, error) {
				if _, err := s.Backend.Config().Profiles.Combine(p.Profile); err != nil {
					return link.JoinedHub{}, err
				}
				return s.Uplinks.Join(ctx, actor, p)
			}),
		hub.Define("link/leave", sessions.Admin, hub.Here, "Undoes a join. The hub keeps its mirrors until it forgets the machine.", s.Uplinks.Leave),
		hub.Define("link/list", sessions.Viewer, hub.Here, "Lists the hubs that this machine has joined.",
			func(context.Context, sessions.Actor, hub.None) (JoinedHubsResult, error) {
				return JoinedHubsResult{s.Uplinks.List()}, nil
			}),

		hub.Define("link/open", sessions.Machine, hub.Here, "Makes this connection the machine's link, over which the hub calls `link/call`, `link/rules` and `link/ping`.", s.Fleet.Open),
		hub.Define("link/append", sessions.Machine, hub.Here, "Adds events to the machine's mirrors.", s.Fleet.Append),
		hub.Define("link/discard", sessions.Machine, hub.Here, "Sets mirrors of the machine aside.", s.Fleet.Discard),
		hub.Define("link/purge", sessions.Machine, hub.Here, "Removes mirrors of sessions that the machine has purged.", s.Fleet.Purge),
		hub.Define("link/subscribed", sessions.Machine, hub.Here, "Says which of the machine's sessions a client has open.", s.Fleet.Subscribed),
		hub.Define("link/close", sessions.Machine, hub.Here, "Gives up the machine's credential, which ends the connection.", s.Fleet.Leave),
	}
}
