// Package network is a hub's listener for other machines, with its certificate.
package network

import (
	"cmp"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"strings"
	"sync"

	"switchboard/hub"
	"switchboard/hub/invite"
	"switchboard/internal/durable"
	"switchboard/internal/fault"
	"switchboard/internal/setting"
	"switchboard/sessions/protocol"
)

// The keys under which the store keeps where to listen.
const (
	ChosenSetting = "listener"
	PortSetting   = "listener port"
)

// choice is what the store keeps under ChosenSetting.
type choice struct {
	protocol.ListenParams
	Last *protocol.ListenParams `json:"last,omitempty"`
}

// Listener is where other machines reach a server. It is safe for concurrent use.
type Listener struct {
	hub *hub.Hub
	// home is where a relative path in the settings starts, and files holds the hub's own certificate.
	home  string
	files durable.Files
	// fixed is what flags and config.yaml say.
	fixed Settings

	mu     sync.Mutex
	state  protocol.Network
	stop   func()
	closed bool
}

// New returns a listener that is not yet started. The caller must call Close.
func New(h *hub.Hub, home string, files durable.Files, fixed Settings) *Listener {
	return &Listener{hub: h, home: home, files: files, fixed: fixed, stop: func() {}}
}

// Start listens where the fixed settings say, and fails if it cannot. Otherwise it tries what Change was
// last told, whose failure must not keep the daemon, and so the window that could correct it, from starting.
func (l *Listener) Start(ctx context.Context, server *hub.Server) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.fixed.Listen != "" {
		return l.open(server, l.fixed)
	}
	var chosen choice
	text, err := l.hub.Store.Setting(ctx, ChosenSetting)
	if err == nil {
		err = json.Unmarshal([]byte(cmp.Or(text, "{}")), &chosen)
	}
	if err == nil && l.open(server, l.with(chosen.ListenParams)) != nil {
		l.hub.Log.Error("other machines cannot reach this hub", "error", l.state.Problem)
	}
	l.state.Last = chosen.Last
	return err
}

func (l *Listener) with(p protocol.ListenParams) Settings {
	return Settings{Listen: strings.TrimSpace(p.Listen), Advertise: strings.TrimSpace(p.Advertise)}.Or(l.fixed)
}

// State returns how it listens now.
func (l *Listener) State() protocol.Network {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.state
}

// TrustedURL returns its address if the system's authorities vouch for the certificate there, and otherwise "".
func (l *Listener) TrustedURL() string {
	state := l.State()
	if !(Settings{Advertise: state.Advertise}).vouched() {
		return ""
	}
	return state.URL
}

// Change listens elsewhere, now and after restarts. If that fails, it listens as before.
func (l *Listener) Change(server *hub.Server, p protocol.ListenParams) (protocol.Network, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.fixed.Listen != "" || l.closed {
		return l.state, fault.Invalid.Errorf("where this hub listens is set by `switchboard serve --listen` or in config.yaml: " +
			"change it there, and restart the daemon")
	}
	if _, err := l.with(p).Check(); err != nil {
		return l.state, err
	}
	before := choice{protocol.ListenParams{Listen: l.state.Listen, Advertise: l.state.Advertise}, l.state.Last}
	next := before.then(p)
	err := l.open(server, l.with(p))
	if err == nil {
		text, _ := json.Marshal(next)
		err = l.hub.Store.SetSetting(ChosenSetting, string(text))
	}
	if err != nil {
		// The state says so if this fails too.
		_ = l.open(server, l.with(before.ListenParams))
		next = before
	}
	l.state.Last = next.Last
	return l.state, err
}

// TurnOffAtRest keeps the next daemon of a store from listening where Change was last told.
func TurnOffAtRest(ctx context.Context, store setting.Store) error {
	var chosen choice
	if err := setting.Load(ctx, store, ChosenSetting, &chosen); err != nil {
		return err
	}
	return setting.Save(store, ChosenSetting, chosen.then(protocol.ListenParams{}))
}

// then returns the choice that follows c, which remembers the address if it turns listening off.
func (c choice) then(p protocol.ListenParams) choice {
	switch {
	case strings.TrimSpace(p.Listen) != "":
		return choice{ListenParams: p}
	case c.Listen != "":
		return choice{p, &c.ListenParams}
	}
	return choice{p, c.Last}
}

// Close stops listening, and ends the connections that came in.
func (l *Listener) Close() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.closed = true
	l.stop()
}

func (l *Listener) open(server *hub.Server, s Settings) (err error) {
	l.stop()
	l.stop, l.state = func() {}, protocol.Network{Listen: s.Listen, Advertise: s.Advertise, Fixed: l.fixed.Listen != ""}
	defer func() {
		if err != nil {
			l.state.Problem = err.Error()
		}
	}()
	if _, err := s.Check(); err != nil || s.Listen == "" {
		return err
	}
	var certificate tls.Certificate
	if !s.NoTLS {
		certificate, err = l.certificate(s)
		if err != nil {
			return err
		}
	}
	listener, err := l.hub.Listen(s.Listen, PortSetting)
	if failed, ok := errors.AsType[*net.OpError](err); ok {
		return fmt.Errorf("cannot listen on %s (%w): choose another address or port", s.Listen, failed.Err)
	} else if err != nil {
		return err
	}
	origins := s.origins(listener.Addr().(*net.TCPAddr))
	l.state.URL = origins[0]
	if !s.NoTLS {
		listener = tls.NewListener(listener, &tls.Config{Certificates: []tls.Certificate{certificate}, MinVersion: tls.VersionTLS12})
		if !s.vouched() {
			l.state.Fingerprint = invite.Fingerprint(certificate.Certificate[0])
		}
	}
	l.stop = server.Serve(listener, hub.Site{Origins: origins, Tunnels: true})
	return nil
}
