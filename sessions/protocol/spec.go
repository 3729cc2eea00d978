// Package protocol describes every method of a hub: its params, its result, who may call it and where it runs.
// It imports nothing of the server. The TypeScript types and the protocol reference are generated from it.
package protocol

import (
	"reflect"
	"slices"
	"strings"

	"switchboard/internal/fault"
	"switchboard/sessions"
)

// Spec is all that is declared of a method. What it leaves out takes the most careful value.
type Spec struct {
	Name    string
	Role    sessions.Role
	Route   Route
	Folders FolderScope
	Profile ProfileClass
	// Passive is set if it changes nothing in its session, so that the caller's next command need not wait for it.
	// Every viewer's method is passive.
	Passive bool
	// Copies is set if it copies a session from the hub's log, and so waits until the caller's earlier commands have ended.
	Copies bool
	// Lenient is set if it takes params that it does not know. Any other refuses them, since one may be a restriction.
	Lenient bool
	// Blobs, if set, is given the decoded params, and returns what has to travel with them to another machine.
	Blobs func(params any) Blobs
	// Doc describes it in the protocol reference.
	Doc string

	Params, Result reflect.Type
	// sessionParam and machineParam are the params by which it is routed.
	sessionParam, machineParam textParam
}

// Method is a Spec that ties a call and its handler to the same types.
type Method[P, R any] struct{ Spec }

// Route says which daemon runs a method.
type Route string

// The places where a method can run.
const (
	// Here is the hub that was called.
	Here Route = "this hub"
	// AtHome is the home of the session that the param sessionId names.
	AtHome Route = "the session's home"
	// OnMachine is the machine that the param machine names, or else the hub that was called.
	OnMachine Route = "the named machine"
)

// FolderScope says whether a method that runs OnMachine is open to a hub that sees only some of that machine's folders.
// One that runs AtHome is open to whoever sees the session.
type FolderScope int

// The scopes.
const (
	// WholeMachine is refused to such a hub.
	WholeMachine FolderScope = iota
	// OwnFolders keeps to the caller's folders, or tells no more than starting a session there needs.
	OwnFolders
)

// ProfileClass says whether a method is open to a caller that is under a profile. Every viewer's method is.
type ProfileClass int

// The classes.
const (
	// PastProfile would reach past the profile, and is refused.
	PastProfile ProfileClass = iota
	// DrivesSession is open for a session that is at least as restricted as the caller.
	DrivesSession
	// KeepsProfile puts what it makes under the caller's profiles, calls a method that is checked in turn,
	// or changes no session.
	KeepsProfile
)

// Blobs is what a call's params refer to.
type Blobs struct {
	// Attachments shares its elements with the params, so that data can be replaced by the id of a blob.
	Attachments []AttachmentInput
	// Upload is a blob that the method uses up. No hub on the way keeps it afterwards.
	Upload string
}

func blobsOf[P any](find func(P) Blobs) func(any) Blobs {
	return func(params any) Blobs { return find(params.(P)) }
}

var table = map[string]Spec{}

func define[P, R any](spec Spec) Method[P, R] {
	spec.Params = reflect.TypeFor[P]()
	spec.Result = reflect.TypeFor[R]()
	spec.sessionParam = textParamOf(spec.Params, "sessionId")
	spec.machineParam = textParamOf(spec.Params, "machine")
	if spec.Role == sessions.Viewer {
		spec.Passive = true
		spec.Profile = KeepsProfile
	}
	table[spec.Name] = spec
	return Method[P, R]{spec}
}

// Find returns the method with a name.
func Find(name string) (Spec, bool) {
	spec, found := table[name]
	return spec, found
}

// All returns every method, by name.
func All() []Spec {
	var all []Spec
	for _, spec := range table {
		all = append(all, spec)
	}
	slices.SortFunc(all, func(a, b Spec) int { return strings.Compare(a.Name, b.Name) })
	return all
}

// CheckRole refuses an actor whose role is too low.
func (s Spec) CheckRole(actor sessions.Actor) error {
	if !actor.Role.Includes(s.Role) {
		return fault.Forbidden.Errorf("this needs the role %s, and this device has the role %s: ask an admin of the hub",
			s.Role, actor.Role)
	}
	return nil
}

// Check refuses an actor that may not call the method with any params. It holds on the daemon that runs the method.
func (s Spec) Check(actor sessions.Actor) error {
	if err := s.CheckRole(actor); err != nil {
		return err
	}
	if s.Route == OnMachine && s.Folders == WholeMachine {
		if err := actor.CheckWholeMachine(); err != nil {
			return err
		}
	}
	if s.Profile == PastProfile && len(actor.Profiles) > 0 {
		names := strings.Join(actor.Profiles, " and ")
		return fault.Forbidden.Errorf("the profile %s does not allow this from here: ask someone who is not under it", names)
	}
	return nil
}
