package protocol

import (
	"bytes"
	"encoding/json"
	"errors"
	"reflect"
	"strings"

	"switchboard/internal/fault"
)

// Target is the params by which a call is routed.
type Target struct{ SessionID, Machine string }

// Call is a method with its params, which are read once, where they arrive.
type Call struct {
	Spec
	Target Target
	// Raw is the params as they came, to pass on.
	Raw json.RawMessage

	params  any
	invalid error
}

// Params returns a value of the method's type Params, or why the call is refused.
func (c Call) Params() (any, error) { return c.params, c.invalid }

// Read returns a call of the method. One whose params are not valid is still routed by as much as could be read,
// since it is for the daemon that runs the method to refuse it.
func (s Spec) Read(raw json.RawMessage) Call {
	params := reflect.New(s.Params)
	invalid := s.decode(raw, params)
	target := Target{SessionID: s.sessionParam.in(params.Elem()), Machine: s.machineParam.in(params.Elem())}
	return Call{Spec: s, Target: target, Raw: raw, params: params.Elem().Interface(), invalid: invalid}
}

// textParam is the place of a text among a method's params. It is nil if the method has none of that name.
type textParam []int

func textParamOf(params reflect.Type, name string) textParam {
	for _, field := range reflect.VisibleFields(params) {
		tagged, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if tagged == name && field.Type.Kind() == reflect.String {
			return field.Index
		}
	}
	return nil
}

func (p textParam) in(params reflect.Value) string {
	if p == nil {
		return ""
	}
	return params.FieldByIndex(p).String()
}

// Made is the result of a method that may make a session, which its params then need not name.
type Made interface {
	// MadeSession returns the session's id, or "" if there is none.
	MadeSession() string
}

// decode fills the params that a pointer leads to.
func (s Spec) decode(raw json.RawMessage, params reflect.Value) error {
	if len(raw) == 0 {
		raw = json.RawMessage("{}")
	}
	decoder := json.NewDecoder(bytes.NewReader(raw))
	if !s.Lenient {
		decoder.DisallowUnknownFields()
	}
	if err := decoder.Decode(params.Interface()); err != nil {
		return explain(err)
	}
	return checkRequired(params.Elem())
}

func explain(err error) error {
	wrong, isWrongType := errors.AsType[*json.UnmarshalTypeError](err)
	switch {
	case !isWrongType:
		return fault.Invalid.Errorf("the params are not valid: %.200s", strings.TrimPrefix(err.Error(), "json: "))
	case wrong.Field == "":
		return fault.Invalid.Errorf("params must be an object")
	}
	return fault.Invalid.Errorf("the param %s has the wrong type: it cannot be %.40s", wrong.Field, wrong.Value)
}

// checkRequired refuses an empty text, unless its field is optional or is tagged as one that may be empty.
func checkRequired(params reflect.Value) error {
	for field, value := range params.Fields() {
		name, options, _ := strings.Cut(field.Tag.Get("json"), ",")
		required := options == "" && field.Tag.Get("empty") == ""
		if required && value.Kind() == reflect.String && value.IsZero() {
			return fault.Invalid.Errorf("the %s is missing", name)
		}
	}
	return nil
}
