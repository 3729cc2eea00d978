// Package phone gives a hub an address whose certificate a phone trusts, which a browser needs for installing the app
// and for pushes. It has a listener of its own, so the machines that pin the hub's own certificate are left alone.
package phone

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"switchboard/hub"
	"switchboard/hub/network"
	"switchboard/internal/durable"
	"switchboard/internal/fault"
	"switchboard/internal/setting"
	"switchboard/sessions/protocol"
)

// Setting is the key under which the store keeps how phones reach the hub. It is empty while they do not.
const Setting = "phone"

// choice is what the store keeps. At most one field is set.
type choice struct {
	Tailscale *served                `json:"tailscale,omitempty"`
	Domain    *protocol.DomainParams `json:"domain,omitempty"`
}

// Access is how phones reach a hub. It is safe for concurrent use.
type Access struct {
	hub     *hub.Hub
	files   durable.Files
	network *network.Listener
	// ctx ends when it is closed.
	ctx    context.Context
	cancel context.CancelFunc

	// changing is held for a whole change, which may wait for an authority. It guards server and stop.
	changing sync.Mutex
	server   *hub.Server
	stop     func()

	mu      sync.Mutex
	chosen  choice
	problem string
}

// New returns an access that is not yet started. files holds its certificates. The caller must call Close.
func New(h *hub.Hub, files durable.Files, listener *network.Listener) *Access {
	a := &Access{hub: h, files: files, network: listener, stop: func() {}}
	a.ctx, a.cancel = context.WithCancel(context.Background())
	return a
}

// Start takes up the way that was last chosen. If that fails, the state says why, and the daemon starts all the same.
func (a *Access) Start(ctx context.Context, server *hub.Server) error {
	a.changing.Lock()
	defer a.changing.Unlock()
	var kept choice
	if err := setting.Load(ctx, a.hub.Store, Setting, &kept); err != nil {
		return fmt.Errorf("reading how phones reach this hub: %w", err)
	}
	a.server = server
	a.resume(kept)
	return nil
}

// Close stops listening, and ends the connections that came in.
func (a *Access) Close() {
	a.cancel()
	a.changing.Lock()
	defer a.changing.Unlock()
	a.closeListener()
	a.server = nil
}

func (a *Access) closeListener() {
	a.stop()
	a.stop = func() {}
}

// resume opens a way that has worked before.
func (a *Access) resume(kept choice) {
	var err error
	switch {
	case kept.Tailscale != nil:
		err = a.resumeTailscale(*kept.Tailscale)
	case kept.Domain != nil:
		err = a.resumeDomain(*kept.Domain)
	}
	if err != nil {
		a.hub.Log.Error("phones cannot reach this hub", "error", err)
	}
	if err != nil && kept.Tailscale != nil {
		a.retryTailscale(*kept.Tailscale, time.Second)
	}
	a.note(kept, err)
}

func (a *Access) note(chosen choice, problem error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.chosen, a.problem = chosen, ""
	if problem != nil {
		a.problem = problem.Error()
	}
}

// change closes the present way and opens another. If that fails, the earlier one is opened again.
// It goes on if its caller leaves, who may have come in by the way that it closes.
func (a *Access) change(open func(before choice) (choice, error)) error {
	if !a.changing.TryLock() {
		return fault.Busy.Errorf("the address for phones is being changed already: wait until that has ended")
	}
	defer a.changing.Unlock()
	if a.server == nil {
		return fault.Busy.Errorf("the daemon is starting or stopping: try again")
	}
	a.mu.Lock()
	before := a.chosen
	a.mu.Unlock()
	a.closeListener()
	next, err := open(before)
	if err == nil {
		err = setting.Save(a.hub.Store, Setting, next)
	}
	if err != nil {
		a.closeListener()
		a.resume(before)
		return err
	}
	a.note(next, nil)
	return nil
}

// TurnOff closes the present way.
func (a *Access) TurnOff() error {
	return a.change(func(choice) (choice, error) { return choice{}, nil })
}

// URL returns where phones reach the hub, or "" if they cannot.
func (a *Access) URL() string {
	state, problem := a.describe()
	// The address may lead to another program now.
	if state.Way == protocol.ByTailscale && problem != "" {
		return ""
	}
	return state.URL
}

// State describes all but the devices.
func (a *Access) State() protocol.Phone {
	state, problem := a.describe()
	state.Problem = problem
	if state.Domain != nil {
		expiresAt, overdue := a.checkCertificate(*state.Domain)
		state.ExpiresAt = expiresAt
		if problem == "" && overdue != nil {
			state.Problem = overdue.Error()
		}
	}
	return state
}

func (a *Access) describe() (_ protocol.Phone, problem string) {
	a.mu.Lock()
	chosen, problem := a.chosen, a.problem
	a.mu.Unlock()
	switch trusted := a.network.TrustedURL(); {
	case chosen.Tailscale != nil:
		return protocol.Phone{Way: protocol.ByTailscale, URL: chosen.Tailscale.origin()}, problem
	case chosen.Domain != nil:
		return protocol.Phone{Way: protocol.ByDomain, URL: "https://" + chosen.Domain.Domain, Domain: chosen.Domain}, problem
	case trusted != "":
		return protocol.Phone{Way: protocol.ByListener, URL: trusted}, problem
	}
	return protocol.Phone{}, problem
}

// rootCause leaves out what the layers of a network error repeat.
func rootCause(err error) error {
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	return err
}
