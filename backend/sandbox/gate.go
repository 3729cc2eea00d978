package sandbox

import (
	"cmp"
	"context"
	"encoding/json"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"strconv"
	"strings"
	"sync"
	"time"
)

// Gate is the proxy through which all of a sandbox's connections go.
type Gate struct {
	// Connect returns a connection to a host and port, or an error that says why there is none.
	Connect func(ctx context.Context, address string) (net.Conn, error)
	// Outside runs a shell line outside, or refuses to.
	Outside func(ctx context.Context, line string) (output string, status int)
	// Tool, unless nil, runs one of a team member's tools.
	Tool func(ctx context.Context, name string, arguments json.RawMessage) (string, error)
	// Screen puts a call of the agent's to the rules.
	Screen http.HandlerFunc
}

// quiet takes what a client's bad requests would otherwise write to the log.
var quiet = log.New(io.Discard, "", 0)

// Serve answers on a listener until that is closed, and then ends the requests that are open.
func (g Gate) Serve(ctx context.Context, listener net.Listener) {
	server := &http.Server{
		Handler: g, ErrorLog: quiet, ReadHeaderTimeout: time.Minute,
		BaseContext: func(net.Listener) context.Context { return ctx },
	}
	_ = server.Serve(listener)
	_ = server.Close()
}

func (g Gate) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	switch {
	case r.Method == http.MethodConnect:
		g.tunnel(w, r)
	case r.URL.Scheme == "http":
		g.forward(w, r)
	case r.Method == http.MethodPost && r.RequestURI == outsidePath:
		g.runOutside(w, r)
	case r.Method == http.MethodPost && strings.HasPrefix(r.RequestURI, toolPath) && g.Tool != nil:
		g.runTool(w, r)
	case r.Method == http.MethodPost && r.RequestURI == screenPath && g.Screen != nil:
		g.Screen(w, r)
	default:
		http.Error(w, "This is the proxy of Switchboard's sandbox. It takes CONNECT, and http:// requests.", http.StatusBadRequest)
	}
}

// refuse writes the reason as the status line too, since many clients show no more of a proxy's answer.
func refuse(client io.Writer, why error) {
	reason := "Switchboard's sandbox: " + strings.Join(strings.Fields(why.Error()), " ")
	answer := http.Response{
		StatusCode: http.StatusForbidden, Status: "403 " + reason, ProtoMajor: 1, ProtoMinor: 1, Close: true,
		Body: io.NopCloser(strings.NewReader(reason + "\n")), ContentLength: int64(len(reason) + 1),
	}
	_ = answer.Write(client)
}

func (g Gate) tunnel(w http.ResponseWriter, r *http.Request) {
	server, refusal := g.Connect(r.Context(), r.URL.Host)
	if refusal == nil {
		defer server.Close()
	}
	client, buffered, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	defer client.Close()
	if refusal != nil {
		refuse(client, refusal)
		return
	}
	early, _ := buffered.Peek(buffered.Reader.Buffered())
	if _, err := server.Write(early); err != nil {
		return
	}
	if _, err := io.WriteString(client, "HTTP/1.1 200 Connection established\r\n\r\n"); err == nil {
		splice(r.Context(), client, server)
	}
}

func (g Gate) forward(w http.ResponseWriter, r *http.Request) {
	server, err := g.Connect(r.Context(), net.JoinHostPort(r.URL.Hostname(), cmp.Or(r.URL.Port(), "80")))
	if err != nil {
		http.Error(w, "Switchboard's sandbox: "+err.Error(), http.StatusForbidden)
		return
	}
	defer server.Close()
	dial := func(context.Context, string, string) (net.Conn, error) { return server, nil }
	proxy := httputil.ReverseProxy{
		Rewrite:   func(p *httputil.ProxyRequest) { p.Out.URL.RawQuery = p.In.URL.RawQuery },
		Transport: &http.Transport{DialContext: dial, DisableKeepAlives: true, DisableCompression: true},
		ErrorLog:  quiet, FlushInterval: -1,
	}
	proxy.ServeHTTP(w, r)
}

func (g Gate) runOutside(w http.ResponseWriter, r *http.Request) {
	line, err := io.ReadAll(http.MaxBytesReader(w, r.Body, outsideLimit))
	if err != nil || len(line) == 0 {
		http.Error(w, "Give a command of at most 64 KiB, as in: switchboard outside git push", http.StatusBadRequest)
		return
	}
	output, status := g.Outside(r.Context(), string(line))
	w.Header().Set(statusHeader, strconv.Itoa(status))
	_, _ = io.WriteString(w, output)
}

// Forward joins each connection of a listener to one address, until the listener is closed.
func Forward(ctx context.Context, listener net.Listener, address string) {
	var open sync.WaitGroup
	defer open.Wait()
	for {
		client, err := listener.Accept()
		if err != nil {
			return
		}
		open.Go(func() {
			defer client.Close()
			server, err := new(net.Dialer).DialContext(ctx, "tcp", address)
			if err != nil {
				return
			}
			defer server.Close()
			splice(ctx, client, server)
		})
	}
}

// splice copies both ways, until both sides have done or ctx ends.
func splice(ctx context.Context, a, b net.Conn) {
	unwatch := context.AfterFunc(ctx, func() {
		a.Close()
		b.Close()
	})
	defer unwatch()
	var both sync.WaitGroup
	both.Go(func() { pour(a, b) })
	both.Go(func() { pour(b, a) })
	both.Wait()
}

func pour(to, from net.Conn) {
	_, err := io.Copy(to, from)
	if half, canHalfClose := to.(interface{ CloseWrite() error }); canHalfClose && err == nil {
		_ = half.CloseWrite()
		return
	}
	to.Close()
}
