package hub

import (
	"context"
	"crypto/rand"
	"io"
	"net"
	"strings"
	"time"

	"switchboard/internal/fault"
	"switchboard/internal/jsonrpc"
	"switchboard/sessions/protocol"
)

const ticketBytes = 200

// Offer returns a ticket for a byte stream, which serve is given once a client has opened it. Whoever may call the method that
// returns the ticket may thus have the stream, wherever that is routed. It lasts at most as long as the client's connection.
func (h *Hub) Offer(serve func(context.Context, net.Conn)) protocol.StreamResult {
	ticket := h.MachineID + "." + rand.Text()
	h.offers.Store(ticket, serve)
	time.AfterFunc(protocol.TicketTime, func() { h.offers.Delete(ticket) })
	return protocol.StreamResult{Ticket: ticket}
}

// readTicket reads a byte at a time, since what follows is not its own.
func readTicket(stream net.Conn) (string, bool) {
	_ = stream.SetReadDeadline(time.Now().Add(protocol.TicketTime))
	defer func() { _ = stream.SetReadDeadline(time.Time{}) }()
	line := make([]byte, ticketBytes)
	for length := range line {
		if _, err := io.ReadFull(stream, line[length:length+1]); err != nil {
			break
		}
		if line[length] == '\n' {
			return string(line[:length]), true
		}
	}
	return "", false
}

func (h *Hub) redeemTicket(ctx context.Context, ticket string, stream net.Conn) {
	if serve, isOffered := h.offers.LoadAndDelete(ticket); isOffered {
		serve.(func(context.Context, net.Conn))(ctx, stream)
	}
}

// ServeOwnStream serves one that another hub has opened. It is never passed on.
func (h *Hub) ServeOwnStream(ctx context.Context, stream net.Conn) {
	if ticket, isRead := readTicket(stream); isRead {
		h.redeemTicket(ctx, ticket, stream)
	}
}

// serveStream serves one that a client has opened, here or on the machine that its ticket is from.
func (r *Router) serveStream(ctx context.Context, stream net.Conn) {
	if ticket, isRead := readTicket(stream); isRead {
		r.serveTicket(ctx, ticket, stream)
	}
}

// Stream opens an offered stream for one of the server's handlers. It lasts at most as long as ctx, and the caller must close it.
func (r *Router) Stream(ctx context.Context, offered protocol.StreamResult) net.Conn {
	ours, theirs := net.Pipe()
	go fault.Guard(r.Log, func() {
		defer theirs.Close()
		r.serveTicket(ctx, offered.Ticket, theirs)
	})()
	return ours
}

func (r *Router) serveTicket(ctx context.Context, ticket string, stream net.Conn) {
	machineID, _, _ := strings.Cut(ticket, ".")
	if machineID == r.MachineID {
		r.redeemTicket(ctx, ticket, stream)
		return
	}
	onward, err := r.fleet.OpenStream(machineID)
	if err != nil {
		return
	}
	defer func() { _ = onward.Close() }()
	defer context.AfterFunc(ctx, func() { _ = onward.Close() })()
	if _, err := io.WriteString(onward, ticket+"\n"); err == nil {
		jsonrpc.Splice(stream, onward)
	}
}
