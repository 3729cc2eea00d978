// Package preview shows sessions' web servers to a browser on this machine. It is for clients and the daemon alike.
//
// Each preview has a secret name below localhost. That gives it an origin and cookies of its own, and keeps out other
// users of the machine and pages from elsewhere. Requests pass unchanged, so nothing of the hub's comes with them.
package preview

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"time"
)

// connectionsAtOnce leaves most of a link's streams to others.
const connectionsAtOnce = 32

const noPreview = "Switchboard has no preview under this name. Open it again from its session."

var quiet = log.New(io.Discard, "", 0)

// browserKey finds a request's connection in its context.
type browserKey struct{}

// Dial connects to the port that is previewed.
type Dial func(context.Context) (net.Conn, error)

// ticketTime leaves a browser time to start.
const ticketTime = 2 * time.Minute

// Server begins to listen with its first preview. Its zero value is ready, and it is safe for concurrent use.
type Server struct {
	mu     sync.Mutex
	server *http.Server
	port   int
	// hosts has the name and port of each preview by its key, and sites has what serves each of those.
	hosts map[string]string
	sites map[string]http.Handler
}

// Open tries a preview's port and returns its link, which is the same for the same key. The preview lasts as long as life.
func (s *Server) Open(ctx, life context.Context, key string, dial Dial) (string, error) {
	trial, err := dial(ctx)
	if err != nil {
		return "", err
	}
	trial.Close()
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.listen(); err != nil {
		return "", err
	}
	if s.hosts[key] == "" {
		host := s.newHost()
		s.hosts[key] = host
		s.sites[host] = newSite(life, dial)
		context.AfterFunc(life, func() { s.forget(key) })
	}
	return "http://" + s.hosts[key] + "/", nil
}

// Conceal returns a link that is safe on a command line, where other users can read it. For a preview's, that is one which
// leads there once. Any other is returned as it is.
func (s *Server) Conceal(link string) (string, error) {
	parsed, err := url.Parse(link)
	if err != nil || !secretName.MatchString(parsed.Hostname()) {
		return link, nil //nolint:nilerr // Whoever opens it says what is wrong.
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.listen(); err != nil {
		return "", err
	}
	ticket := s.newHost()
	s.sites[ticket] = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !s.takeTicket(ticket) {
			http.Error(w, noPreview, http.StatusNotFound)
			return
		}
		http.Redirect(w, r, link, http.StatusSeeOther)
	})
	time.AfterFunc(ticketTime, func() { s.takeTicket(ticket) })
	return "http://" + ticket + "/", nil
}

func (s *Server) takeTicket(ticket string) (wasUnused bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	wasUnused = s.sites[ticket] != nil
	delete(s.sites, ticket)
	return wasUnused
}

var secretName = regexp.MustCompile(`^[a-z2-7]{26,}\.localhost$`)

func (s *Server) newHost() string {
	return fmt.Sprintf("%s.localhost:%d", strings.ToLower(rand.Text()), s.port)
}

func (s *Server) listen() error {
	if s.server != nil {
		return nil
	}
	listeners, err := listenOnLoopback()
	if err != nil {
		return fmt.Errorf("listening for previews: %w", err)
	}
	s.port = listeners[0].Addr().(*net.TCPAddr).Port
	s.hosts = map[string]string{}
	s.sites = map[string]http.Handler{}
	s.server = &http.Server{Handler: http.HandlerFunc(s.serve), ErrorLog: quiet, ReadHeaderTimeout: time.Minute}
	s.server.ConnContext = func(ctx context.Context, browser net.Conn) context.Context {
		return context.WithValue(ctx, browserKey{}, browser)
	}
	for _, listener := range listeners {
		go func() { _ = s.server.Serve(listener) }()
	}
	return nil
}

// listenOnLoopback takes the same port on both addresses, since whoever had the other would be told the names.
func listenOnLoopback() ([]net.Listener, error) {
	for range 20 {
		four, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			return nil, err
		}
		six, err := net.Listen("tcp", fmt.Sprintf("[::1]:%d", four.Addr().(*net.TCPAddr).Port))
		if err == nil {
			return []net.Listener{four, six}, nil
		}
		if !errors.Is(err, syscall.EADDRINUSE) {
			// The machine has no IPv6.
			return []net.Listener{four}, nil
		}
		four.Close()
	}
	return nil, errors.New("no port is free")
}

func (s *Server) forget(key string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.sites, s.hosts[key])
	delete(s.hosts, key)
}

// Close stops listening.
func (s *Server) Close() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.server != nil {
		_ = s.server.Close()
	}
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	s.mu.Lock()
	site := s.sites[strings.ToLower(r.Host)]
	s.mu.Unlock()
	if site == nil {
		http.Error(w, noPreview, http.StatusNotFound)
		return
	}
	site.ServeHTTP(w, r)
}

func newSite(life context.Context, dial Dial) http.Handler {
	transport := &http.Transport{
		DialContext:     func(ctx context.Context, _, _ string) (net.Conn, error) { return dial(ctx) },
		MaxConnsPerHost: connectionsAtOnce, MaxIdleConnsPerHost: connectionsAtOnce / 4, IdleConnTimeout: 30 * time.Second,
		DisableCompression: true,
	}
	context.AfterFunc(life, transport.CloseIdleConnections)
	proxy := &httputil.ReverseProxy{
		Rewrite: func(p *httputil.ProxyRequest) {
			p.Out.URL.Scheme = "http"
			p.Out.URL.Host = p.In.Host
			p.Out.URL.RawQuery = p.In.URL.RawQuery
		},
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, err error) {
			// A server that is restarting is soon back.
			w.Header().Set("Refresh", "3")
			http.Error(w, "Switchboard cannot show this preview: "+err.Error(), http.StatusBadGateway)
		},
		Transport: transport, ErrorLog: quiet, FlushInterval: -1,
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		ctx, cancel := context.WithCancel(r.Context())
		defer cancel()
		defer context.AfterFunc(life, func() {
			cancel()
			// The proxy closes only one half of a WebSocket, and would wait for the browser to close the other.
			_ = ctx.Value(browserKey{}).(net.Conn).Close()
		})()
		proxy.ServeHTTP(w, r.WithContext(ctx))
	})
}
