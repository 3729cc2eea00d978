package hub

import (
	"context"
	"net"
	"net/http"
	"time"

	"github.com/coder/websocket"

	"switchboard/hub/invite"
	"switchboard/internal/fault"
	"switchboard/internal/jsonrpc"
	"switchboard/internal/line"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

// What a stranger may use before initialize succeeds.
const (
	strangerBytes = 4 << 10
	strangerTime  = 5 * time.Second
)

// readsAtOnce bounds a connection's reads, whose answers may be large. Later ones wait, and hold up no command.
const readsAtOnce = 64

// connection is one client.
type connection struct {
	hub    *Server
	socket *jsonrpc.Socket
	peer   *jsonrpc.Peer
	site   Site
	remote string
	origin *origin
	// reads holds a token for each read that runs.
	reads chan struct{}

	// Owned by the peer's reader.
	actor    *sessions.Actor
	deadline *time.Timer
	watching func()
	lines    line.Lines
	// following holds the way to end each subscription, by session id; "" is the one to every session.
	following map[string]func()
}

func (s *Server) serveSocket(w http.ResponseWriter, r *http.Request, site Site) {
	s.open.RLock()
	closed := s.ctx.Err() != nil
	if !closed {
		s.connections.Add(1)
		defer s.connections.Done()
	}
	s.open.RUnlock()
	if closed {
		writeError(w, fault.Busy.Errorf("the daemon is stopping"))
		return
	}
	// The guard has checked the origin against an exact list.
	conn, err := websocket.Accept(w, r, &websocket.AcceptOptions{InsecureSkipVerify: true})
	if err != nil {
		return
	}
	c := &connection{
		hub: s, site: site, remote: r.RemoteAddr, socket: jsonrpc.NewSocket(conn, s.Heartbeat), origin: originOf(r),
		watching: func() {}, following: map[string]func(){}, reads: make(chan struct{}, readsAtOnce),
	}
	c.socket.SetReadLimit(strangerBytes)
	if r.URL.Query().Has(protocol.PiecesParameter) {
		c.socket.SendPieces()
	}
	c.peer = jsonrpc.NewPeer(c.socket, jsonrpc.Options{Handle: c.handle, InFlight: protocol.CallsAtOnce, Log: s.Log})
	c.deadline = time.AfterFunc(strangerTime, func() {
		c.dismiss(websocket.StatusPolicyViolation, "initialize must succeed within 5 seconds")
	})
	// The request's context ends when its listener is closed.
	defer context.AfterFunc(r.Context(), c.peer.Close)()
	// One that comes later is told why, when it calls initialize.
	if s.outage() == nil {
		defer context.AfterFunc(s.Store.Writable(), c.peer.Close)()
	}
	err = c.peer.Run(s.ctx)
	s.untrack(c)
	s.Log.Debug("a connection ended", "reason", err)
	c.deadline.Stop()
	c.watching()
	c.unfollow("")
}

// dismiss closes the connection with a code that tells the client whether to try the same again.
func (c *connection) dismiss(code websocket.StatusCode, reason string) {
	ctx, cancel := context.WithTimeout(c.peer.Context(), time.Second)
	defer cancel()
	if c.peer.Flush(ctx) == nil {
		// A client that does not answer the closing handshake is not waited for.
		defer context.AfterFunc(ctx, c.peer.Close)()
		_ = c.socket.Conn.Close(code, reason)
	}
	c.peer.Close()
}

// handle is called on the connection's reader, with each call in the order in which they came.
func (c *connection) handle(r *jsonrpc.Request) {
	if r.Method == protocol.Initialize.Name {
		inline(r, protocol.Initialize, c.initialize)
		return
	}
	spec, err := c.admit(r.Method)
	if err != nil {
		r.Reply(nil, err)
		return
	}
	switch spec.Name {
	case protocol.HubWatch.Name:
		inline(r, protocol.HubWatch, c.watch)
	case protocol.SessionSubscribe.Name:
		inline(r, protocol.SessionSubscribe, c.subscribe)
	case protocol.SessionUnsubscribe.Name:
		inline(r, protocol.SessionUnsubscribe, c.unsubscribe)
	default:
		c.begin(r, spec.Read(r.Params))
	}
}

func (c *connection) admit(method string) (protocol.Spec, error) {
	spec, known := protocol.Find(method)
	if c.actor == nil {
		return spec, fault.Unauthorized.Errorf("the first call must be initialize, with a token")
	}
	if !known {
		return spec, jsonrpc.MethodNotFound(method)
	}
	return spec, spec.CheckRole(*c.actor)
}

// inline runs a method that acts on the connection, before any later call. What do returns beside its result is
// called once that has been sent.
func inline[P, R any](r *jsonrpc.Request, m protocol.Method[P, R], do func(P) (R, func(), error)) {
	params, err := m.Read(r.Params).Params()
	if err != nil {
		r.Reply(nil, err)
		return
	}
	result, then, err := do(params.(P))
	r.Reply(result, err)
	if then != nil {
		then()
	}
}

// begin starts a call, behind the connection's earlier commands for the same session.
func (c *connection) begin(r *jsonrpc.Request, call protocol.Call) {
	actor := *c.actor
	place := PlaceOf(&c.lines, call)
	r.Go(func(ctx context.Context) {
		ctx, end := place.Wait(ctx)
		defer end()
		if call.Role == sessions.Viewer && call.Name != protocol.HubPing.Name {
			c.reads <- struct{}{}
			defer func() { <-c.reads }()
		}
		if err := c.hub.refuseAgent(ctx, c.origin, actor, call); err != nil {
			r.Reply(nil, err)
			return
		}
		caller := &Caller{Server: c.hub, Peer: c.peer, Socket: c.socket}
		ctx = context.WithValue(ctx, callerKey{}, caller)
		result, err := c.hub.run(ctx, actor, call)
		if fault.KindOf(err) == fault.Internal && ctx.Err() == nil {
			c.hub.Log.Error("a call failed", "method", call.Name, "error", err)
		}
		r.Reply(result, err)
		if caller.then != nil {
			c.flush()
			caller.then()
		}
	})
}

func (c *connection) initialize(p protocol.InitializeParams) (none protocol.InitializeResult, _ func(), _ error) {
	if c.actor != nil {
		return none, nil, fault.Invalid.Errorf("this connection is initialized already")
	}
	if err := c.hub.outage(); err != nil {
		return none, func() { c.dismiss(websocket.StatusTryAgainLater, "the hub's database is down") }, err
	}
	actor, err := c.hub.Auth.Authenticate(c.peer.Context(), p.Token, c.remote)
	if err == nil {
		// A revocation either finds the connection tracked, or is seen by this second look.
		c.hub.track(c, actor.DeviceID)
		_, err = c.hub.Auth.Authenticate(c.peer.Context(), p.Token, c.remote)
	}
	if err == nil && p.Protocol != protocol.Version {
		err = otherProtocol(p.Protocol)
	}
	if err != nil {
		return none, func() { c.dismiss(websocket.StatusPolicyViolation, "initialize was refused") }, err
	}
	host, _, _ := net.SplitHostPort(c.remote)
	c.actor, actor.Remote = &actor, c.site.Proxied || !invite.IsLoopback(host)
	c.origin.declare(p.Marker)
	c.deadline.Stop()
	c.socket.SetReadLimit(protocol.MessageLimit)
	c.socket.MeasureSoon()
	switch {
	case actor.Role.Includes(sessions.Operator):
		c.peer.AllowStreams(false, c.hub.serveStream)
	case actor.Role == sessions.Machine:
		c.peer.AllowStreams(false, c.serveBlobRoutes)
	default:
		c.peer.AllowStreams(false, nil)
	}
	return protocol.InitializeResult{
		Protocol: protocol.Version, Version: c.hub.Version, Machine: c.hub.Self().Name,
		Role: actor.Role, Device: actor.Device, DeviceID: actor.DeviceID, Profiles: actor.Profiles, Pieces: true,
	}, nil, nil
}

func otherProtocol(theirs int) error {
	return fault.Unsupported.Errorf("this hub speaks protocol %d, not %d: upgrade the older side", protocol.Version, theirs)
}

// Caller is the connection that a call came over.
type Caller struct {
	Server *Server
	Peer   *jsonrpc.Peer
	Socket *jsonrpc.Socket
	then   func()
}

// AfterReply has then called once the answer has been written, for what would otherwise cut it off.
func (c *Caller) AfterReply(then func()) { c.then = then }

// flush waits until all that was sent has been written, but not for a client that has stopped reading.
func (c *connection) flush() {
	ctx, cancel := context.WithTimeout(c.peer.Context(), time.Second)
	defer cancel()
	_ = c.peer.Flush(ctx)
}

type callerKey struct{}

// CallerOf returns the connection of a method that runs Here, given the context that it was called with.
func CallerOf(ctx context.Context) *Caller { return ctx.Value(callerKey{}).(*Caller) }

// stream runs send until it fails or is stopped. A client must not go on believing that it is up to
// date, so a failure ends the connection.
func (c *connection) stream(send func(ctx context.Context) error) (stop func()) {
	ctx, cancel := context.WithCancel(c.peer.Context())
	done := make(chan struct{})
	go func() {
		defer close(done)
		err := fault.Catch(c.hub.Log, func() error { return send(ctx) })
		if err != nil && ctx.Err() == nil {
			c.hub.Log.Warn("a stream to a client ended", "error", err)
			c.peer.Close()
		}
	}()
	return func() {
		cancel()
		<-done
	}
}
