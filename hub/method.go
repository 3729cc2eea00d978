package hub

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"reflect"
	"strings"

	"switchboard/internal/fault"
	"switchboard/internal/jsonrpc"
	"switchboard/sessions"
)

// Where says which daemon runs a method.
type Where string

// The places where a method can run.
const (
	// Here is the hub that was called.
	Here Where = "this hub"
	// AtHome is the home of the session that the param sessionId names.
	AtHome Where = "the session's home"
	// OnMachine is the machine that the param machine names, or else the hub that was called.
	OnMachine Where = "the named machine"
)

// Method is one row of the method table.
type Method struct {
	Name  string
	Role  sessions.Role
	Where Where
	// Doc describes it in the protocol reference.
	Doc            string
	Params, Result reflect.Type

	// One of these is set. inline runs on the connection's reader, so before any later call, and replies by itself.
	call   func(context.Context, sessions.Actor, json.RawMessage) (any, error)
	inline func(*connection, *jsonrpc.Request)
}

// None is the params or result of a method that has none.
type None struct{}

// Define makes a row of the method table.
func Define[P, R any](name string, role sessions.Role, where Where, doc string, handle func(context.Context, sessions.Actor, P) (R, error)) Method {
	return Method{
		Name: name, Role: role, Where: where, Doc: doc, Params: reflect.TypeFor[P](), Result: reflect.TypeFor[R](),
		call: func(ctx context.Context, actor sessions.Actor, raw json.RawMessage) (any, error) {
			params, err := decode[P](raw)
			if err != nil {
				return nil, err
			}
			return handle(ctx, actor, params)
		},
	}
}

// Guarded returns the method with a check that comes first, on the daemon that runs it.
func (m Method) Guarded(check func(context.Context, sessions.Actor, Target) error) Method {
	call := m.call
	m.call = func(ctx context.Context, actor sessions.Actor, raw json.RawMessage) (any, error) {
		if err := check(ctx, actor, TargetOf(raw)); err != nil {
			return nil, err
		}
		return call(ctx, actor, raw)
	}
	return m
}

// defineInline makes a method that acts on the connection. What handle returns beside its result
// is called once that has been sent.
func defineInline[P, R any](name, doc string, handle func(*connection, P) (R, func(), error)) Method {
	return Method{
		Name: name, Role: sessions.Viewer, Where: Here, Doc: doc, Params: reflect.TypeFor[P](), Result: reflect.TypeFor[R](),
		inline: func(c *connection, r *jsonrpc.Request) {
			params, err := decode[P](r.Params)
			if err != nil {
				r.Reply(nil, err)
				return
			}
			result, then, err := handle(c, params)
			r.Reply(result, err)
			if then != nil {
				then()
			}
		},
	}
}

// decode reads params. It refuses a field that it does not know, since that may be a restriction
// which would otherwise go unheeded; only initialize, where versions meet, takes any.
func decode[P any](raw json.RawMessage) (params P, _ error) {
	if len(raw) == 0 {
		raw = json.RawMessage("{}")
	}
	decoder := json.NewDecoder(bytes.NewReader(raw))
	if _, lenient := any(params).(InitializeParams); !lenient {
		decoder.DisallowUnknownFields()
	}
	err := decoder.Decode(&params)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		if wrong.Field == "" {
			return params, fault.Invalid.Errorf("params must be an object")
		}
		return params, fault.Invalid.Errorf("the param %s has the wrong type: it cannot be %.40s", wrong.Field, wrong.Value)
	}
	if err != nil {
		return params, fault.Invalid.Errorf("the params are not valid: %.200s", strings.TrimPrefix(err.Error(), "json: "))
	}
	// A text that is not marked optional is required, unless it is tagged as one that may be empty.
	for field, value := range reflect.ValueOf(params).Fields() {
		name, options, _ := strings.Cut(field.Tag.Get("json"), ",")
		if options == "" && name != "-" && value.Kind() == reflect.String && value.IsZero() && field.Tag.Get("empty") == "" {
			return params, fault.Invalid.Errorf("the param %s is missing", name)
		}
	}
	return params, nil
}
