package link

import (
	"context"
	"io"
	"slices"
	"time"

	"switchboard/internal/fault"
	"switchboard/sessions"
)

// blobTime bounds a reader's wait for a blob that is on its way.
const blobTime = 2 * time.Minute

type loan struct{ machineID, blobID string }

// lend lets a machine read blobs until the function that it returns is called.
func (f *Fleet) lend(machineID string, blobIDs []string) (end func()) {
	add := func(n int) {
		f.mu.Lock()
		defer f.mu.Unlock()
		for _, id := range blobIDs {
			key := loan{machineID, id}
			f.lent[key] += n
			if f.lent[key] == 0 {
				delete(f.lent, key)
			}
		}
	}
	add(1)
	return func() { add(-1) }
}

// Lent reports whether a machine may read a blob.
func (f *Fleet) Lent(machineID, blobID string) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.lent[loan{machineID, blobID}] > 0
}

func (f *Fleet) lacking(blobIDs []string) []string {
	slices.Sort(blobIDs)
	return append([]string{}, slices.DeleteFunc(slices.Compact(blobIDs), func(id string) bool { return !f.hub.Blobs.Lacks(id) })...)
}

// ReceiveBlob stores a blob that one of the machine's mirrors refers to.
func (f *Fleet) ReceiveBlob(ctx context.Context, machineID, blobID string, body io.Reader) error {
	owners, err := f.hub.Store.Owners(ctx, blobID)
	if err != nil {
		return err
	}
	if !slices.ContainsFunc(owners, func(s sessions.Session) bool { return s.MachineID == machineID }) {
		return fault.Forbidden.Errorf("no session of this machine refers to that blob")
	}
	if _, err := f.hub.Blobs.PutFrom(body, isBlob(blobID)); err != nil {
		return err
	}
	f.hub.Blobs.Release(blobID)
	f.noteArrival()
	return nil
}

func isBlob(wanted string) func(id string, size int64) error {
	return func(id string, _ int64) error {
		if id != wanted {
			return fault.Invalid.Errorf("the bytes are not those of that blob")
		}
		return nil
	}
}

func (f *Fleet) nextArrival() <-chan struct{} {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.arrival
}

func (f *Fleet) noteArrival() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.signalArrival()
}

// signalArrival is noteArrival for a caller that holds f.mu.
func (f *Fleet) signalArrival() {
	close(f.arrival)
	f.arrival = make(chan struct{})
}

// AwaitBlob waits for a blob that a mirror refers to.
func (f *Fleet) AwaitBlob(ctx context.Context, blobID string) error {
	owners, err := f.hub.Store.Owners(ctx, blobID)
	owners = slices.DeleteFunc(owners, func(s sessions.Session) bool { return s.MachineID == f.hub.MachineID })
	for limit := time.After(blobTime); err == nil && len(owners) > 0; {
		arrival := f.nextArrival()
		if !f.hub.Blobs.Lacks(blobID) {
			break
		}
		if !slices.ContainsFunc(owners, func(s sessions.Session) bool { return f.linkOf(s.MachineID) != nil }) {
			return f.offline(ctx, owners[0].MachineID, "this has not reached the hub")
		}
		select {
		case <-arrival:
		case <-limit:
			err = fault.Busy.Errorf("this is still on its way from %s: try again", owners[0].Machine)
		case <-ctx.Done():
			err = ctx.Err()
		}
	}
	return err
}
