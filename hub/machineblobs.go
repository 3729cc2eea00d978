package hub

import (
	"context"
	"log/slog"
	"net"
	"net/http"

	"switchboard/sessions/protocol"
)

// serveBlobRoutes answers one HTTP request for a blob, in a byte stream that a joined machine has opened. A stream is bulk,
// whereas a connection of its own would fill a slow link's buffers ahead of every approval.
func (c *connection) serveBlobRoutes(ctx context.Context, stream net.Conn) {
	routes := http.NewServeMux()
	routes.HandleFunc("PUT /blobs/{id}", c.hub.stored(c.hub.putBlob))
	routes.HandleFunc("GET /blobs/{id}", c.hub.stored(c.hub.getBlob))
	listener := &oneStream{stream: stream, ended: make(chan struct{})}
	server := &http.Server{
		Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			r.RemoteAddr = c.remote
			routes.ServeHTTP(w, r)
		}),
		BaseContext: func(net.Listener) context.Context { return ctx },
		ConnState: func(_ net.Conn, state http.ConnState) {
			if state == http.StateClosed {
				close(listener.ended)
			}
		},
		ReadHeaderTimeout: protocol.TicketTime, MaxHeaderBytes: strangerBytes,
		ErrorLog: slog.NewLogLogger(c.hub.Log.Handler(), slog.LevelDebug),
	}
	server.SetKeepAlivesEnabled(false)
	// Its only error is the listener's end.
	_ = server.Serve(listener)
}

// oneStream is a listener that has one connection, and ends with that.
type oneStream struct {
	stream     net.Conn
	isAccepted bool
	ended      chan struct{}
}

func (l *oneStream) Accept() (net.Conn, error) {
	if !l.isAccepted {
		l.isAccepted = true
		return l.stream, nil
	}
	<-l.ended
	return nil, net.ErrClosed
}

func (l *oneStream) Close() error   { return l.stream.Close() }
func (l *oneStream) Addr() net.Addr { return l.stream.LocalAddr() }
