package api

import (
	"context"
	"net"

	"switchboard/hub"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

// offering turns what serves a stream into a ticket for it.
func offering[P any](
	h *hub.Hub, prepare func(context.Context, sessions.Actor, P) (func(context.Context, net.Conn), error),
) func(context.Context, sessions.Actor, P) (protocol.StreamResult, error) {
	return func(ctx context.Context, actor sessions.Actor, p P) (protocol.StreamResult, error) {
		serve, err := prepare(ctx, actor, p)
		if err != nil {
			return protocol.StreamResult{}, err
		}
		return h.Offer(serve), nil
	}
}
