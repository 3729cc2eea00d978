package hub

import (
	"context"
	"encoding/json"

	"switchboard/internal/fault"
	"switchboard/internal/jsonrpc"
	"switchboard/internal/line"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

// Router runs each method where its descriptor says: with one of this machine's handlers, or on a joined machine.
// It is safe for concurrent use.
type Router struct {
	*Hub
	fleet    Fleet
	handlers table
}

// NewRouter returns a router with the handlers of this machine's own methods, which include all that a hub can forward.
func NewRouter(h *Hub, fleet Fleet, handlers []Handler) *Router {
	return &Router{Hub: h, fleet: fleet, handlers: tableOf(handlers)}
}

// PlaceOf gives a call its place among one connection's commands for the same session.
func PlaceOf(lines *line.Lines, call protocol.Call) line.Place {
	sessionID := call.Target.SessionID
	switch {
	case sessionID == "":
		return line.Place{}
	case call.Copies:
		return lines.AfterAll(sessionID)
	case call.Route == protocol.Here:
		return line.Place{}
	case call.Passive:
		return lines.Follow(sessionID)
	}
	return lines.Join(sessionID)
}

// route runs a method wherever it belongs.
func (r *Router) route(ctx context.Context, actor sessions.Actor, call protocol.Call) (any, error) {
	if err := call.CheckRole(actor); err != nil {
		return nil, err
	}
	if call.Route == protocol.Here {
		return r.runHere(ctx, actor, call)
	}
	machineID, err := r.machineFor(ctx, call.Target)
	if err != nil {
		return nil, err
	}
	if machineID == r.MachineID {
		return r.runHere(ctx, actor, call)
	}
	return r.fleet.Forward(ctx, machineID, actor, call)
}

// machineFor goes by a session that exists even if a machine is named, so that a repeated create finds what the
// first one made.
func (r *Router) machineFor(ctx context.Context, target protocol.Target) (machineID string, _ error) {
	head, err := r.Store.Head(ctx, target.SessionID)
	if fault.KindOf(err) != fault.NotFound {
		return head.Session.MachineID, err
	}
	named, err := r.Machine(ctx, target.Machine)
	return named.ID, err
}

func (r *Router) runHere(ctx context.Context, actor sessions.Actor, call protocol.Call) (any, error) {
	handler, bound := r.handlers[call.Name]
	if !bound {
		return nil, needsAgents(call.Spec, call.Target)
	}
	return handler.serve(ctx, actor, call)
}

// needsAgents is a team hub's answer to a method that only a machine with agents has a handler for.
func needsAgents(spec protocol.Spec, target protocol.Target) error {
	switch spec.Route {
	case protocol.AtHome:
		return fault.NotFound.Errorf("there is no session %.64q", target.SessionID)
	case protocol.OnMachine:
		return fault.Invalid.Errorf("a team hub runs no agents itself: " +
			"choose a machine that has joined it (`--machine` on the command line)")
	}
	return NeedsAgents()
}

// NeedsAgents is a team hub's answer to a method that runs on the hub that was called, and only on one with agents.
func NeedsAgents() error {
	return fault.Unsupported.Errorf("a team hub runs no agents, so it cannot do this: use a machine that has some")
}

// Call runs a method of a session or a machine wherever it belongs, for one of the server's handlers.
func Call[P, R any](ctx context.Context, r *Router, actor sessions.Actor, m protocol.Method[P, R], params P) (R, error) {
	var result R
	encoded, err := jsonrpc.Marshal(params)
	if err != nil {
		return result, err
	}
	answer, err := r.route(ctx, actor, m.Read(encoded))
	if err != nil {
		return result, err
	}
	if forwarded, isEncoded := answer.(json.RawMessage); isEncoded {
		err = json.Unmarshal(forwarded, &result)
		return result, err
	}
	return answer.(R), nil
}

// Forwardable returns a method that another hub has forwarded, unless no hub may.
func (r *Router) Forwardable(name string) (protocol.Spec, error) {
	spec, known := protocol.Find(name)
	if !known || spec.Route == protocol.Here {
		text := r.Self().Name + " does not do this for a hub: upgrade Switchboard there, or do it on that machine"
		return spec, jsonrpc.NewError(jsonrpc.CodeMethodNotFound, fault.Unsupported, text)
	}
	return spec, nil
}

// RunFor runs a method that another hub has forwarded. It is never passed on, and reaches only the
// sessions of this machine that the actor sees.
func (r *Router) RunFor(ctx context.Context, actor sessions.Actor, call protocol.Call) (any, error) {
	if !actor.Role.Includes(call.Role) {
		return nil, fault.Forbidden.Errorf("this needs the role %s, and %s gives this hub only the role %s: do it on that machine",
			call.Role, r.Self().Name, actor.Role)
	}
	sessionID := call.Target.SessionID
	if call.Route == protocol.AtHome && sessionID != "" {
		head, err := r.Store.Head(ctx, sessionID)
		if err != nil {
			return nil, err
		}
		if head.Session.MachineID != r.MachineID || !actor.Sees(head.Session.Origin()) {
			return nil, fault.NotFound.Errorf("there is no session %.64q", sessionID)
		}
	}
	return r.runHere(ctx, actor, call)
}
