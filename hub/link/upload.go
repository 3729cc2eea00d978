package link

import (
	"context"
	"net/http"
	"slices"
	"sync"

	"switchboard/hub/client"
	"switchboard/internal/fault"
	"switchboard/sessions"
)

// uploader sends a hub the blobs that it lacks, the last asked for first.
type uploader struct {
	*uplink
	routes client.Endpoint
	wake   chan struct{}

	stack  sync.Mutex
	wanted []string
}

func (u *uploader) add(blobIDs []string) {
	u.stack.Lock()
	defer u.stack.Unlock()
	u.wanted = append(u.wanted, blobIDs...)
	select {
	case u.wake <- struct{}{}:
	default:
	}
}

func (u *uploader) top() (string, bool) {
	u.stack.Lock()
	defer u.stack.Unlock()
	if len(u.wanted) == 0 {
		return "", false
	}
	return u.wanted[len(u.wanted)-1], true
}

// settle drops every request for a blob, and puts one at the bottom if it is to be tried again.
func (u *uploader) settle(id string, again bool) {
	u.stack.Lock()
	defer u.stack.Unlock()
	u.wanted = slices.DeleteFunc(u.wanted, func(other string) bool { return other == id })
	if again {
		u.wanted = slices.Insert(u.wanted, 0, id)
	}
}

func (u *uploader) run(ctx context.Context) {
	var backoff client.Backoff
	for ctx.Err() == nil {
		id, ok := u.top()
		if !ok {
			select {
			case <-u.wake:
			case <-ctx.Done():
			}
			continue
		}
		// An error of a known kind is a refusal, which would only be repeated.
		again := fault.KindOf(u.upload(ctx, id)) == fault.Internal
		u.settle(id, again)
		if again {
			_ = backoff.Wait(ctx)
		} else {
			backoff = client.Backoff{}
		}
	}
}

// upload sends a blob, if it belongs to a session that the hub may see.
func (u *uploader) upload(ctx context.Context, id string) error {
	owners, err := u.hub.Store.Owners(ctx, id)
	isShared := func(s sessions.Session) bool { return s.MachineID == u.hub.MachineID && u.sees(s.Origin()) }
	if err != nil || !slices.ContainsFunc(owners, isShared) {
		return err
	}
	file, err := u.hub.Blobs.File(id)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	_, err = u.routes.Request(ctx, http.MethodPut, "/blobs/"+id, "", file)
	return err
}
