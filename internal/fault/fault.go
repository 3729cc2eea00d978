// Package fault gives an error a stable kind that programs can act on, beside its message for a person.
package fault

import (
	"errors"
	"fmt"
)

// Kind is the class of an error, sent as data.kind.
type Kind string

// The kinds of error.
const (
	Invalid         Kind = "invalid"
	NotFound        Kind = "not_found"
	Unauthorized    Kind = "unauthorized"
	Forbidden       Kind = "forbidden"
	AlreadyResolved Kind = "already_resolved"
	AlreadyExists   Kind = "already_exists"
	Busy            Kind = "busy"
	Unsupported     Kind = "unsupported"
	TooLarge        Kind = "too_large"
	MachineOffline  Kind = "machine_offline"
	OutcomeUnknown  Kind = "outcome_unknown"
	// Changed refuses an edit of something that is no longer as it was read.
	Changed Kind = "changed"
	// NeedsConsent says what a call would take. It is done if it is repeated with the param that allows that.
	NeedsConsent Kind = "needs_consent"
	// ConfigInvalid is a fault in a team's roster or workflow.
	ConfigInvalid Kind = "session_config_invalid"
	Internal      Kind = "internal"
)

// Error is an error of a known kind.
type Error struct {
	Kind    Kind
	Message string
}

func (e *Error) Error() string { return e.Message }

// Errorf returns an error of this kind. An error among the args is worded as by Text.
func (k Kind) Errorf(format string, args ...any) error {
	message := fmt.Sprintf(format, args...)
	for _, arg := range args {
		if cause, ok := arg.(error); ok {
			message = reword(message, cause)
		}
	}
	return &Error{Kind: k, Message: message}
}

// KindOf returns the kind of err: Internal if it has none, and "" for nil.
func KindOf(err error) Kind {
	if err == nil {
		return ""
	}
	if e, ok := errors.AsType[*Error](err); ok {
		return e.Kind
	}
	return Internal
}
