package sessions

import (
	"strings"
	"time"

	"github.com/google/uuid"

	"switchboard/internal/clock"
	"switchboard/internal/fault"
)

// NewID returns an id for a session, a turn, an entry or an interaction.
func NewID() string { return uuid.Must(uuid.NewV7()).String() }

// ChosenID checks the id that a caller gave in a param, or picks one if that is empty.
func ChosenID(param, id string) (string, error) {
	if id == "" {
		return NewID(), nil
	}
	if len(id) != len(uuid.Nil.String()) || uuid.Validate(id) != nil {
		return "", fault.Invalid.Errorf("%s must be a UUID", param)
	}
	return id, nil
}

// DerivedID returns the id that some names always have, which makes a command that uses it repeatable.
func DerivedID(names ...string) string {
	return uuid.NewSHA1(uuid.Nil, []byte(strings.Join(names, "\n"))).String()
}

// Now returns the time as a log keeps it.
func Now() time.Time { return clock.Now().UTC().Truncate(time.Microsecond) }
