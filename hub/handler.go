package hub

import (
	"context"

	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

// Handler does one method on this daemon.
type Handler struct {
	protocol.Spec
	run func(context.Context, sessions.Actor, protocol.Call) (any, error)
}

// Handle ties a method to what does it.
func Handle[P, R any](m protocol.Method[P, R], do func(context.Context, sessions.Actor, P) (R, error)) Handler {
	run := func(ctx context.Context, actor sessions.Actor, call protocol.Call) (any, error) {
		params, err := call.Params()
		if err != nil {
			return nil, err
		}
		return do(ctx, actor, params.(P))
	}
	return Handler{Spec: m.Spec, run: run}
}

// Guarded returns the handler with a check that comes first.
func (h Handler) Guarded(check func(context.Context, sessions.Actor, protocol.Target) error) Handler {
	run := func(ctx context.Context, actor sessions.Actor, call protocol.Call) (any, error) {
		if err := check(ctx, actor, call.Target); err != nil {
			return nil, err
		}
		return h.run(ctx, actor, call)
	}
	return Handler{Spec: h.Spec, run: run}
}

// serve runs a call, unless its descriptor refuses the actor.
func (h Handler) serve(ctx context.Context, actor sessions.Actor, call protocol.Call) (any, error) {
	if err := h.Check(actor); err != nil {
		return nil, err
	}
	return h.run(ctx, actor, call)
}

// table holds handlers by their methods' names.
type table map[string]Handler

func tableOf(handlers []Handler) table {
	byName := table{}
	for _, handler := range handlers {
		byName[handler.Name] = handler
	}
	return byName
}
