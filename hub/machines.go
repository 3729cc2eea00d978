package hub

import (
	"context"
	"encoding/json"
	"io"
	"strings"
	"time"

	"switchboard/hub/auth"
	"switchboard/internal/fault"
	"switchboard/sessions"
)

// Machine is a computer that runs the daemon.
type Machine struct {
	// Permanent, unlike the name.
	ID     string `json:"id"`
	Name   string `json:"name"`
	Online bool   `json:"online"`
	// Whether it is the one that answers.
	Local bool `json:"local"`
	// Its user's home folder, for showing paths with `~`.
	HomeDir string `json:"homeDir"`
	Version string `json:"version,omitempty"`
	// When an offline machine was last heard from, by this hub's clock.
	LastSeenAt time.Time `json:"lastSeenAt,omitzero"`
	// Of the last heartbeat. `hub/changed` is not sent for a change of this alone.
	RoundTripMs float64 `json:"roundTripMs,omitempty"`
	// Add this to a time from that machine to get it by this hub's clock.
	ClockOffsetMs int64 `json:"clockOffsetMs,omitempty"`
	// What it granted this hub: the most that anyone may do there, and the only folders, if it named any.
	MaxRole   sessions.Role `json:"maxRole,omitempty"`
	AllowDirs []string      `json:"allowDirs,omitempty"`
	// The execution profile with which it restricts this hub.
	Profile string `json:"profile,omitempty"`
	// Its credential. A joined machine has none once it has left or been revoked.
	DeviceID string `json:"deviceId,omitempty"`
	// Something that the operator should know, such as that it was restored from a backup.
	Notice string `json:"notice,omitempty"`
}

// Fleet is the machines that have joined a hub.
type Fleet interface {
	// Machines lists them by name.
	Machines(ctx context.Context) ([]Machine, error)
	// Forward runs a method on one of them.
	Forward(ctx context.Context, machineID string, actor sessions.Actor, method string, params json.RawMessage) (json.RawMessage, error)
	// Lent reports whether a machine may read a blob, because a call that it is running names it.
	Lent(machineID, blobID string) bool
	// ReceiveBlob stores a blob of one of a machine's sessions.
	ReceiveBlob(ctx context.Context, machineID, blobID string, body io.Reader) error
	// AwaitBlob waits for a blob that is on its way. For one that is not expected it returns at once.
	AwaitBlob(ctx context.Context, blobID string) error
}

// Self returns this machine.
func (h *Hub) Self() Machine { return *h.self.Load() }

// Rename gives this machine another name, for good.
func (h *Hub) Rename(name string) error {
	if err := auth.CheckName(name); err != nil {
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
func (h *Hub) Machines(ctx context.Context) ([]Machine, error) {
	joined, err := h.Fleet.Machines(ctx)
	if h.Team {
		return append([]Machine{}, joined...), err
	}
	return append([]Machine{h.Self()}, joined...), err
}

// Machine finds a machine by its name, in any case. With none it is this one.
func (h *Hub) Machine(ctx context.Context, name string) (Machine, error) {
	if name == "" {
		return h.Self(), nil
	}
	machines, err := h.Machines(ctx)
	if err != nil {
		return Machine{}, err
	}
	var names []string
	for _, m := range machines {
		if strings.EqualFold(m.Name, name) {
			return m, nil
		}
		names = append(names, m.Name)
	}
	return Machine{}, fault.NotFound.Errorf("there is no machine %.64q: this hub has %.1000s", name, strings.Join(names, ", "))
}
