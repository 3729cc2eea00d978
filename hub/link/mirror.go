package link

import (
	"context"
	"fmt"
	"path"
	"slices"
	"time"

	"switchboard/hub"
	"switchboard/internal/fault"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
	"switchboard/sessions/store"
)

var errNotLink = fault.Invalid.Errorf("this connection is not the machine's link: call link/open first")

func (m *member) isLink(ctx context.Context) bool {
	return m.link != nil && m.link.Peer == hub.CallerOf(ctx).Peer
}

// writer locks all of the calling machine's mirrors, if the call came over its present link.
func (f *Fleet) writer(ctx context.Context, actor sessions.Actor) (*member, error) {
	m := f.member(actor.MachineID)
	m.writing.Lock()
	if !m.isLink(ctx) {
		m.writing.Unlock()
		return nil, errNotLink
	}
	m.writers.clear()
	return m, nil
}

// Discard sets aside the calling machine's mirrors that it does not continue, so that two histories are never spliced.
func (f *Fleet) Discard(ctx context.Context, actor sessions.Actor, p protocol.SessionIDs) (none protocol.None, _ error) {
	m, err := f.writer(ctx, actor)
	if err != nil {
		return none, err
	}
	defer m.writing.Unlock()
	dir := path.Join(AsideFolder, m.id, time.Now().UTC().Format("2006-01-02T150405.000"))
	listed := m.withoutArriving(p.SessionIDs)
	if err := f.checkOwner(ctx, m, listed); err != nil {
		return none, err
	}
	// A part of a session that nobody has seen is not worth keeping.
	f.workers.Go(f.dropArriving(m, p.SessionIDs))
	for _, id := range listed {
		if err := f.setAside(ctx, dir, id); err != nil {
			return none, err
		}
	}
	by := sessions.Decider{Kind: sessions.BySystem, Name: "its mirror was set aside"}
	removals := store.Removals(by, listed...)
	if err := f.hub.Store.Purge(context.WithoutCancel(ctx), f.hub.Blobs, removals); err != nil || len(listed) == 0 {
		return none, err
	}
	notice := fmt.Sprintf("This machine no longer has the history that the hub had of %d of its sessions: it was restored from a backup, "+
		"is a copy, or allows fewer folders. The hub's copies were set aside in %s.", len(listed), f.files.Place(dir))
	f.hub.Log.Warn(notice, "machine", actor.Device)
	f.describe(m, func(d *protocol.Machine) { d.Notice = notice })
	return none, nil
}

// Purge removes the calling machine's mirrors of sessions that it has purged.
func (f *Fleet) Purge(ctx context.Context, actor sessions.Actor, p protocol.LinkPurgeParams) (none protocol.None, _ error) {
	finish, err := f.beginPurge(ctx, actor, p)
	if err != nil {
		return none, err
	}
	return none, finish()
}

// beginPurge holds the machine's other mirrors up only until these are out of sight.
func (f *Fleet) beginPurge(ctx context.Context, actor sessions.Actor, p protocol.LinkPurgeParams) (finish func() error, _ error) {
	m, err := f.writer(ctx, actor)
	if err != nil {
		return nil, err
	}
	defer m.writing.Unlock()
	listed := m.withoutArriving(p.SessionIDs)
	if err := f.checkOwner(ctx, m, listed); err != nil {
		return nil, err
	}
	removals := store.Removals(sessions.Decider{Kind: sessions.BySystem, Name: "its machine purged it"}, listed...)
	for _, told := range p.Removals {
		if i := slices.Index(listed, told.SessionID); i >= 0 {
			removals[i].By, removals[i].At = told.By, told.At.Add(m.link.offset)
		}
	}
	if err := f.purgeAside(m.id, p.SessionIDs); err != nil {
		return nil, err
	}
	if err := f.hub.Store.KeepSpending(ctx, removals); err != nil {
		return nil, err
	}
	finishListed, err := f.hub.Store.BeginPurge(context.WithoutCancel(ctx), f.hub.Blobs, removals)
	if err != nil {
		return nil, err
	}
	erase := f.dropArriving(m, p.SessionIDs)
	return func() error {
		erase()
		return finishListed()
	}, nil
}

func (f *Fleet) checkOwner(ctx context.Context, m *member, sessionIDs []string) error {
	for _, id := range sessionIDs {
		head, err := f.hub.Store.Head(ctx, id)
		if fault.KindOf(err) == fault.NotFound || err == nil && head.Session.MachineID != m.id {
			err = fault.Forbidden.Errorf("%.64q is no session of this machine", id)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Subscribed returns those of the calling machine's sessions that a client of this hub has open.
func (f *Fleet) Subscribed(ctx context.Context, actor sessions.Actor, p protocol.SessionIDs) (protocol.SessionIDs, error) {
	return protocol.SessionIDs{SessionIDs: slices.DeleteFunc(f.hub.Subscribed(p.SessionIDs), func(id string) bool {
		return fault.KindOf(f.checkOwner(ctx, f.member(actor.MachineID), []string{id})) == fault.Forbidden
	})}, nil
}
