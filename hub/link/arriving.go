package link

import (
	"context"
	"slices"
	"time"

	"switchboard/internal/fault"
	"switchboard/sessions/store"
)

// arrivalTime bounds the wait for the next part of a new session, which may be one event of 8 MiB on a slow link.
const arrivalTime = 2 * time.Minute

// withoutArriving returns those of some sessions that are not among a machine's arriving logs.
func (m *member) withoutArriving(sessionIDs []string) []string {
	return slices.DeleteFunc(slices.Clone(sessionIDs), func(id string) bool { return m.writers.arrived(id) > 0 })
}

// dropArriving gives up those of some logs that are arriving. The caller holds m.writing, and must call erase, which may be slow.
func (f *Fleet) dropArriving(m *member, sessionIDs []string) (erase func()) {
	dropped := m.writers.drop(sessionIDs)
	f.noteArrival()
	return func() {
		for _, w := range dropped {
			w.Abandon()
		}
	}
}

// giveBack ends a call's use of a writer. What one that has failed had staged is erased, and the machine sends it again.
func (f *Fleet) giveBack(m *member, sessionID string, w *store.Writer) {
	isUnlisted := w.Unlisted()
	if isUnlisted && w.Err() != nil {
		f.workers.Go(w.Abandon)
	}
	m.writers.giveBack(sessionID, w, m.id)
	if isUnlisted {
		f.noteArrival()
	}
}

// awaitListing waits until this hub lists a session that a machine has made, for as long as parts of it keep coming.
func (f *Fleet) awaitListing(ctx context.Context, m *member, link *downlink, sessionID string) error {
	stalled := time.NewTimer(arrivalTime)
	defer stalled.Stop()
	for seen := int64(0); ; {
		commit, arrival := f.hub.NextCommit(), f.nextArrival()
		// A log counts as arriving until it has been listed, so in this order one of the two reads finds it.
		arrived := m.writers.arrived(sessionID)
		_, err := f.hub.Store.Head(ctx, sessionID)
		if fault.KindOf(err) != fault.NotFound {
			return err
		}
		if arrived < seen {
			return fault.NotFound.Errorf("the new session %s was purged, or this hub could not store it, "+
				"before all of it had come from its machine", sessionID)
		}
		if arrived > seen {
			seen = arrived
			stalled.Reset(arrivalTime)
		}
		select {
		case <-commit:
		case <-arrival:
		case <-stalled.C:
			return fault.Busy.Errorf("the session %s was made, but has not come from its machine: "+
				"it is listed here once all of it has", sessionID)
		case <-link.Peer.Context().Done():
			return fault.OutcomeUnknown.Errorf("the session %s was made, but the link to its machine dropped: "+
				"it is listed here once that is back and all of it has come", sessionID)
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}
