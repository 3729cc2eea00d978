package hub

import (
	"context"
	"encoding/json"

	"switchboard/internal/fault"
	"switchboard/internal/jsonrpc"
	"switchboard/sessions"
)

// Target is the params by which a call is routed.
type Target struct{ SessionID, Machine string }

// TargetOf reads them. Params that cannot be read are refused later, by the method itself.
func TargetOf(params json.RawMessage) (target Target) {
	_ = json.Unmarshal(params, &target)
	return target
}

func forbidden(what string, role sessions.Role, actor sessions.Actor) error {
	return fault.Forbidden.Errorf("%s needs the role %s, and the caller has the role %s", what, role, actor.Role)
}

// route runs a method where its row says. A session that exists decides that even for a method that
// names a machine, so that a repeated create finds what the first one made.
func (h *Hub) route(ctx context.Context, actor sessions.Actor, m Method, params json.RawMessage) (any, error) {
	if m.Where == Here {
		return m.call(ctx, actor, params)
	}
	target := TargetOf(params)
	head, err := h.Store.Head(ctx, target.SessionID)
	home := head.Session.MachineID
	if fault.KindOf(err) == fault.NotFound {
		var named Machine
		named, err = h.Machine(ctx, target.Machine)
		home = named.ID
	}
	switch {
	case err != nil:
		return nil, err
	case home == h.MachineID:
		return m.call(ctx, actor, params)
	}
	return h.Fleet.Forward(ctx, home, actor, m.Name, params)
}

// Call runs a method where its row says, on behalf of another that has checked the actor's role.
func Call[R any](ctx context.Context, h *Hub, actor sessions.Actor, method string, params any) (result R, _ error) {
	encoded, err := jsonrpc.Marshal(params)
	if err != nil {
		return result, err
	}
	answer, err := h.route(ctx, actor, h.methods[method], encoded)
	if forwarded, ok := answer.(json.RawMessage); ok && err == nil {
		err = json.Unmarshal(forwarded, &result)
	} else if err == nil {
		result = answer.(R)
	}
	return result, err
}

// RunFor runs a method that another hub has forwarded. It is never passed on, and reaches only the
// sessions of this machine that the actor sees.
func (h *Hub) RunFor(ctx context.Context, actor sessions.Actor, method string, params json.RawMessage) (any, error) {
	m, known := h.methods[method]
	if !known || m.Where == Here {
		return nil, jsonrpc.NewError(jsonrpc.CodeMethodNotFound, fault.Unsupported, h.Self().Name+" does not run "+sessions.Cut(method, 64)+" for a hub: it may need an upgrade")
	}
	if !actor.Role.Includes(m.Role) {
		return nil, fault.Forbidden.Errorf("%s needs the role %s, and %s gives this hub only the role %s", method, m.Role, h.Self().Name, actor.Role)
	}
	if id := TargetOf(params).SessionID; m.Where == AtHome && id != "" {
		head, err := h.Store.Head(ctx, id)
		if err == nil && (head.Session.MachineID != h.MachineID || !actor.Sees(head.Session.Origin())) {
			err = fault.NotFound.Errorf("there is no session %.64q", id)
		}
		if err != nil {
			return nil, err
		}
	}
	return m.call(ctx, actor, params)
}
