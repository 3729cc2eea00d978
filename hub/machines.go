package hub

import (
	"context"
	"encoding/json"
	"io"
	"net"
	"strings"

	"switchboard/hub/invite"
	"switchboard/internal/fault"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

// Fleet is the machines that have joined a hub.
type Fleet interface {
	// Machines lists them by name.
	Machines(ctx context.Context) ([]protocol.Machine, error)
	// Forward runs a method on one of them.
	Forward(ctx context.Context, machineID string, actor sessions.Actor, call protocol.Call) (json.RawMessage, error)
	// Lent reports whether a machine may read a blob, because a call that it is running names it.
	Lent(machineID, blobID string) bool
	// OpenStream opens a byte stream to a machine.
	OpenStream(machineID string) (net.Conn, error)
	// ReceiveBlob stores a blob of one of a machine's sessions.
	ReceiveBlob(ctx context.Context, machineID, blobID string, body io.Reader) error
	// AwaitBlob waits for a blob that is on its way. For one that is not expected it returns at once.
	AwaitBlob(ctx context.Context, blobID string) error
}

// Self returns this machine.
func (h *Hub) Self() protocol.Machine { return *h.self.Load() }

// Rename gives this machine another name, for good.
func (h *Hub) Rename(name string) error {
	if err := invite.CheckName(name); err != nil {
		return err
	}
	if err := h.Store.NameMachine(h.MachineID, name); err != nil {
		return err
	}
	self := h.Self()
	self.Name = name
	h.self.Store(&self)
	h.MachinesChanged()
	return nil
}

// Machines lists this machine, unless it is a team hub, and then those that have joined it.
func (r *Router) Machines(ctx context.Context) ([]protocol.Machine, error) {
	joined, err := r.fleet.Machines(ctx)
	if r.Team {
		return append([]protocol.Machine{}, joined...), err
	}
	return append([]protocol.Machine{r.Self()}, joined...), err
}

// Machine finds a machine by its name, in any case. With none it is this one.
func (r *Router) Machine(ctx context.Context, name string) (protocol.Machine, error) {
	if name == "" {
		return r.Self(), nil
	}
	machines, err := r.Machines(ctx)
	if err != nil {
		return protocol.Machine{}, err
	}
	var names []string
	for _, m := range machines {
		if strings.EqualFold(m.Name, name) {
			return m, nil
		}
		names = append(names, m.Name)
	}
	return protocol.Machine{}, fault.NotFound.Errorf("there is no machine %.64q: this hub has %.1000s", name, strings.Join(names, ", "))
}
