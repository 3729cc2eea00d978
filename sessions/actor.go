package sessions

import (
	"path/filepath"
	"slices"
	"strings"

	"switchboard/internal/fault"
)

// Actor is who is asking. Every command receives one. The empty actor has no role, and may do nothing.
type Actor struct {
	DeviceID string `json:"deviceId"`
	// The device's name, which decisions record.
	Device string `json:"device"`
	Role   Role   `json:"role"`
	// The execution profiles that restrict it: its invite's, and that with which the machine joined.
	Profiles []string `json:"profiles,omitempty"`
	// MachineID is set for the credential of a joined machine.
	MachineID string `json:"-"`
	// Remote is set if it is on another machine.
	Remote bool `json:"-"`
	// ThroughHub is set if it comes through a hub that this machine has joined.
	ThroughHub bool `json:"-"`
	// HubID is that hub's.
	HubID string `json:"-"`
	// NoTerminals is set if it comes through a hub to which this machine gives none.
	NoTerminals bool `json:"-"`
	// MemberOf is set for the credential of a team's member, to its session.
	MemberOf string `json:"-"`
	// Dirs, unless empty, are the only folders in which it may start and see sessions.
	Dirs []string `json:"-"`
}

// Decider returns the actor as a decision records it.
func (a Actor) Decider() Decider {
	return Decider{Kind: ByPerson, Name: a.Device, DeviceID: a.DeviceID}
}

// System is the actor for what Switchboard does by itself, such as the work of a team run.
func System() Actor { return Actor{Device: "Switchboard", Role: Admin} }

// Sees reports whether a folder, given by its real path, is open to the actor.
func (a Actor) Sees(folder string) bool { return a.Role != "" && Allowed(a.Dirs, folder) }

// Confined reports whether any of the machine's folders is closed to the actor.
func (a Actor) Confined() bool { return a.Role == "" || len(a.Dirs) > 0 }

// CheckWholeMachine refuses a confined actor, for what would reach into the folders that it does not see.
func (a Actor) CheckWholeMachine() error {
	if a.Confined() {
		return fault.Forbidden.Errorf("this concerns all of the machine, which lets this hub see only some folders: " +
			"do it on that machine")
	}
	return nil
}

// Allowed reports whether a folder is within one of those that a machine allows. With none named, all are.
func Allowed(dirs []string, folder string) bool {
	return len(dirs) == 0 || slices.ContainsFunc(dirs, func(dir string) bool { return Within(dir, folder) })
}

// Within reports whether a path is a folder or lies below it. Both are real paths.
func Within(dir, path string) bool {
	const separator = string(filepath.Separator)
	return strings.HasPrefix(path+separator, strings.TrimSuffix(dir, separator)+separator)
}

// Role says how much a device may do. A viewer reads, an operator also starts, prompts and answers,
// and an admin also invites, revokes and changes settings. A machine can only offer its own sessions,
// and a team's member only use its tools.
type Role string

// The roles.
const (
	Viewer     Role = "viewer"
	Operator   Role = "operator"
	Admin      Role = "admin"
	Machine    Role = "machine"
	TeamMember Role = "member"
)

// Includes reports whether r may do what needs the other role.
func (r Role) Includes(other Role) bool {
	order := []Role{Viewer, Operator, Admin}
	needed := slices.Index(order, other)
	return r == other && r != "" || needed >= 0 && slices.Index(order, r) > needed
}
