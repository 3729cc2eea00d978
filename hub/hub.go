// Package hub is the daemon's face to its clients, in three layers. A Hub knows this machine, its callers and what has
// been committed. A Router adds this machine's handlers and the joined machines. A Server adds connections,
// HTTP and the handlers that work across machines. None of them knows a feature.
package hub

import (
	"context"
	"log/slog"
	"maps"
	"os"
	"slices"
	"sync"
	"sync/atomic"

	"switchboard/hub/auth"
	"switchboard/internal/fault"
	"switchboard/sessions"
	"switchboard/sessions/blobs"
	"switchboard/sessions/protocol"
	"switchboard/sessions/store"
)

// Options configures a hub.
type Options struct {
	// MachineID is that of this machine, which the store knows by name already.
	MachineID string
	// Team is set for a hub that runs no agents, and so is not among its own machines.
	Team    bool
	Version string
	Store   *store.Store
	Blobs   *blobs.Store
	// OwnerToken is the token in the home folder.
	OwnerToken string
	// Members, if set, recognises the tokens of teams' members.
	Members auth.Members
	Log     *slog.Logger
	// CheckImage refuses an upload that is said to be an image and is none.
	CheckImage func(data []byte) error
}

// Hub is safe for concurrent use.
type Hub struct {
	Options
	Auth *auth.Authority

	self atomic.Pointer[protocol.Machine]
	// machineChanges counts the times that a machine has changed.
	machineChanges atomic.Int64
	feed           *feed
	// offers has what serves each stream that has yet to be opened, by its ticket.
	offers sync.Map

	mu sync.Mutex
	// devices holds the device of each initialized connection.
	devices map[*connection]string
	// trusted has what outlasts the connections of each device, and the way to end that.
	trusted map[string]lifetime
}

type lifetime struct {
	ctx context.Context
	end context.CancelFunc
}

// New returns the hub of a machine with this name.
func New(options Options, name string) *Hub {
	h := &Hub{Options: options, feed: newFeed(), devices: map[*connection]string{}, trusted: map[string]lifetime{}}
	home, _ := os.UserHomeDir()
	h.self.Store(&protocol.Machine{ID: h.MachineID, Name: name, Online: true, Local: true, HomeDir: home, Version: h.Version})
	h.Auth = auth.New(h.Store, h.OwnerToken, h.owner, h.Members)
	h.Store.Listen(h.feed.publish)
	h.Store.OnPurge(h.feed.purge)
	return h
}

func (h *Hub) owner() sessions.Actor {
	return sessions.Actor{DeviceID: h.MachineID, Device: h.Self().Name, Role: sessions.Admin}
}

// outage returns an error once the store has lost its database. It has no details, since no caller can be recognised then.
func (h *Hub) outage() error {
	if h.Store.Writable().Err() == nil {
		return nil
	}
	return fault.MachineOffline.Errorf("the hub's database is down. Agents carry on, and the hub catches up when it is back")
}

// Disconnect ends the connections of a device whose credential is gone.
func (h *Hub) Disconnect(deviceID string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for c, id := range h.devices {
		if id == deviceID {
			c.peer.Close()
		}
	}
	if life, isKnown := h.trusted[deviceID]; isKnown {
		life.end()
	}
}

// UntilRevoked returns a context for what a caller leaves behind. It ends when its device is revoked, or the server closes.
func (c *Caller) UntilRevoked(deviceID string) (context.Context, error) {
	h := c.Server.Hub
	h.mu.Lock()
	defer h.mu.Unlock()
	life, isKnown := h.trusted[deviceID]
	if !isKnown {
		life.ctx, life.end = context.WithCancel(c.Server.ctx)
		h.trusted[deviceID] = life
	}
	// A revocation that came first has ended the connection.
	return life.ctx, c.Peer.Context().Err()
}

// Connected reports whether a device has a connection.
func (h *Hub) Connected(deviceID string) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.Contains(slices.Collect(maps.Values(h.devices)), deviceID)
}

// track notes which device a connection belongs to.
func (h *Hub) track(c *connection, deviceID string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.devices[c] = deviceID
}

func (h *Hub) untrack(c *connection) {
	h.mu.Lock()
	defer h.mu.Unlock()
	delete(h.devices, c)
}
