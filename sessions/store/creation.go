package store

import (
	"context"
	"strings"

	"switchboard/sessions"
)

// The events with which a session is made, such as all that an import holds, are seen together or not at all. They have
// an epoch to themselves, so that a mirror, which gets them in parts, can keep to that too.
const creationPrefix = "creation "

// NewCreationEpoch returns an epoch for the events with which one session is made, and for no others.
func NewCreationEpoch() string { return creationPrefix + sessions.NewID() }

// CreationEnd returns the seq of the last event with which a record's session was made, or 0 if the record is a later one.
func (s *Store) CreationEnd(ctx context.Context, sessionID string, r Record) (int64, error) {
	if !strings.HasPrefix(r.Epoch, creationPrefix) {
		return 0, nil
	}
	ends, err := list(ctx, s.db, scanValue[int64], `SELECT
			coalesce((SELECT min(seq) - 1 FROM epochs WHERE session = s.key AND seq > 1), `+lastSeq+`)
		FROM sessions s JOIN epochs e ON e.session = s.key WHERE s.id = ? AND e.epoch = ?`, sessionID, r.Epoch)
	if err != nil {
		return 0, err
	}
	if len(ends) == 0 {
		return 0, errPurgedMeanwhile
	}
	return ends[0], nil
}
