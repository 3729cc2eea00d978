package hub

import (
	"context"
	"errors"
	"io/fs"
	"log/slog"
	"net"
	"net/http"
	"sync"
	"syscall"
	"time"

	"switchboard/internal/jsonrpc"
	"switchboard/internal/metrics"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

// ServerOptions configures a server.
type ServerOptions struct {
	// Handlers do the methods that run on the hub that was called, and may use its router.
	Handlers []Handler
	// UI is served at "/", under the content security policy CSP.
	UI  fs.FS
	CSP string
	// Measure, if set, adds to /metrics.
	Measure   func(context.Context, *metrics.Page) error
	Heartbeat jsonrpc.Heartbeat
}

// Server answers clients over HTTP and WebSockets. It is safe for concurrent use.
type Server struct {
	*Router
	ServerOptions
	own      table
	attempts attempts

	// open is held to begin serving a connection, and exclusively to close the server.
	open        sync.RWMutex
	ctx         context.Context
	stop        context.CancelFunc
	connections sync.WaitGroup
}

// NewServer returns a server that has no listener yet. The caller must call Close.
func NewServer(router *Router, options ServerOptions) *Server {
	s := &Server{
		Router: router, ServerOptions: options, own: tableOf(options.Handlers),
		attempts: attempts{shown: map[string]time.Time{}},
	}
	s.ctx, s.stop = context.WithCancel(context.Background())
	return s
}

// run answers a client's call.
func (s *Server) run(ctx context.Context, actor sessions.Actor, call protocol.Call) (any, error) {
	if handler, isOwn := s.own[call.Name]; isOwn {
		return handler.serve(ctx, actor, call)
	}
	return s.route(ctx, actor, call)
}

// Close ends every connection and waits for them.
func (s *Server) Close() {
	s.open.Lock()
	s.stop()
	s.open.Unlock()
	s.connections.Wait()
}

// Bind listens on an address, and waits a little if that is in use. A program that the daemon is just starting holds a copy of
// each of its sockets, so a port is not always free as soon as its listener has been closed.
func Bind(address string) (net.Listener, error) {
	for deadline := time.Now().Add(time.Second); ; time.Sleep(20 * time.Millisecond) {
		listener, err := net.Listen("tcp", address)
		if !errors.Is(err, syscall.EADDRINUSE) || time.Now().After(deadline) {
			return listener, err
		}
	}
}

// Listen binds HOST:PORT. For port 0 it takes the port that it had last time if it can, so that pages and
// machines find the hub again. setting is the name under which that is kept.
func (h *Hub) Listen(address, setting string) (net.Listener, error) {
	host, port, _ := net.SplitHostPort(address)
	if port != "0" {
		return Bind(address)
	}
	last, err := h.Store.Setting(context.Background(), setting)
	if err != nil {
		return nil, err
	}
	listener, err := Bind(net.JoinHostPort(host, last))
	if err != nil {
		listener, err = net.Listen("tcp", address)
		if err != nil {
			return nil, err
		}
	}
	_, port, _ = net.SplitHostPort(listener.Addr().String())
	if err := h.Store.SetSetting(setting, port); err != nil {
		h.Log.Warn("the port was not remembered", "error", err)
	}
	return listener, nil
}

// Serve answers on a listener until stop is called, which closes it and ends its connections.
func (s *Server) Serve(listener net.Listener, site Site) (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	server := &http.Server{
		Handler: s.handler(site), BaseContext: func(net.Listener) context.Context { return ctx },
		ReadHeaderTimeout: strangerTime, IdleTimeout: time.Minute, MaxHeaderBytes: 64 << 10,
		ErrorLog: slog.NewLogLogger(s.Log.Handler(), slog.LevelDebug),
	}
	done := make(chan struct{})
	go func() {
		defer close(done)
		if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			s.Log.Error("a listener has failed", "address", listener.Addr(), "error", err)
		}
	}()
	return func() {
		cancel()
		_ = server.Close()
		<-done
	}
}
