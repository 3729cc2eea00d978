package processes

import (
	"context"
	"net"
	"time"

	"switchboard/backend/sandbox"
	"switchboard/internal/fault"
	"switchboard/internal/jsonrpc"
	"switchboard/internal/proc"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

const connectTime = 10 * time.Second

// listenerOn takes the newest process's, since each sandbox of a session has ports of its own.
func listenerOn(own []process, port int) (found proc.Listener, ok bool) {
	for _, p := range own {
		for _, listener := range p.Usage().Listeners {
			if int(listener.Address.Port()) == port {
				found, ok = listener, true
			}
		}
	}
	return found, ok
}

// Connect returns what joins a stream to a port. It goes to the very address and network of the session's own socket,
// since the same number may be somebody else's elsewhere on the machine.
func (ps *Processes) Connect(
	ctx context.Context, actor sessions.Actor, p protocol.ConnectPortParams,
) (func(context.Context, net.Conn), error) {
	own, err := ps.of(ctx, actor, p.SessionID)
	if err != nil {
		return nil, err
	}
	listener, listens := listenerOn(own, p.Port)
	if !listens {
		return nil, fault.NotFound.Errorf("no process of this session listens on port %d", p.Port)
	}
	ctx, cancel := context.WithTimeout(ctx, connectTime)
	defer cancel()
	server, err := sandbox.Reach(ctx, listener.Network, listener.Reach())
	if fault.KindOf(err) == fault.Internal {
		err = fault.Busy.Errorf("port %d takes no connection (%v): see whether its server is still running", p.Port, err)
	}
	if err != nil {
		return nil, err
	}
	unclaimed := time.AfterFunc(protocol.TicketTime, func() { server.Close() })
	return func(ctx context.Context, stream net.Conn) {
		unclaimed.Stop()
		defer context.AfterFunc(ctx, func() { server.Close() })()
		if p.Chunked {
			jsonrpc.SpliceHalves(stream, server)
		} else {
			jsonrpc.Splice(stream, server)
		}
	}, nil
}
