package link

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"slices"
	"time"
	"unicode/utf8"

	"github.com/google/uuid"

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
	m.link.writers.clear()
	return m, nil
}

// Append adds events to the calling machine's mirrors, and returns once they are on disk. Calls for different sessions run at once.
func (f *Fleet) Append(ctx context.Context, actor sessions.Actor, p protocol.AppendParams) (protocol.AppendResult, error) {
	m := f.member(actor.MachineID)
	result, err := f.appendParts(ctx, m, p.Logs)
	for id, reason := range result.Refused {
		m.writing.Lock()
		f.describe(m, func(d *protocol.Machine) {
			d.Notice = fmt.Sprintf("Its session %.40s is not mirrored here: %s.", id, reason)
		})
		m.writing.Unlock()
		break
	}
	return result, err
}

func (f *Fleet) appendParts(ctx context.Context, m *member, parts []protocol.LogPart) (result protocol.AppendResult, failure error) {
	m.writing.RLock()
	defer m.writing.RUnlock()
	if !m.isLink(ctx) {
		return result, errNotLink
	}
	var referred []string
	ready := map[*store.Writer][]store.Record{}
	result.Refused = map[string]string{}
	for _, part := range parts {
		w, err := m.link.writers.take(ctx, f.hub.Store, part.SessionID)
		if errors.Is(err, errTaken) {
			result.Refused[part.SessionID] = err.Error()
			continue
		}
		if err != nil {
			return result, err
		}
		defer m.link.writers.giveBack(part.SessionID, w, m.id)
		records, err := decodePart(part, m.id, w.Session())
		if err != nil {
			result.Refused[part.SessionID] = err.Error()
			continue
		}
		if part.AfterSeq == 0 && part.WholeAt > 0 {
			if err := f.hub.Store.ExpectUpTo(part.SessionID, part.WholeAt); err != nil {
				return result, err
			}
		}
		ready[w] = records
		for _, r := range records {
			referred = append(referred, r.Event.Blobs...)
		}
	}
	// Queued together, they share a commit.
	for w, records := range ready {
		w.Skew = m.link.offset
		w.Append(records...)
	}
	for w := range ready {
		failure = errors.Join(failure, w.Sync())
	}
	result.Missing = f.lacking(referred)
	return result, failure
}

// decodePart decodes a part of a log. It is refused unless it continues a mirror of that machine, or begins a new one.
func decodePart(part protocol.LogPart, machineID string, mirror sessions.Session) ([]store.Record, error) {
	switch {
	case uuid.Validate(part.SessionID) != nil || len(part.SessionID) != len(uuid.Nil.String()) || part.Epoch == "" || len(part.Epoch) > 100:
		return nil, fault.Invalid.Errorf("its id or epoch is malformed")
	case mirror.ID != "" && mirror.MachineID != machineID:
		return nil, fault.Invalid.Errorf("its id is taken by a session of another machine")
	case mirror.Seq != part.AfterSeq:
		return nil, fault.Invalid.Errorf("its mirror ends at %d, not at %d", mirror.Seq, part.AfterSeq)
	}
	records, last := make([]store.Record, len(part.Events)), part.AfterSeq
	for i, data := range part.Events {
		var e sessions.Event
		// The bytes go to clients as they are, and a browser drops a connection that sends it text that is not UTF-8.
		if len(data) > sessions.EventLimit || !utf8.Valid(data) || json.Unmarshal(data, &e) != nil ||
			e.SessionID != part.SessionID || e.Seq <= last || (last == 0) != (e.Type == sessions.SessionCreated) || !e.WellFormed(machineID) {
			return nil, fault.Invalid.Errorf("the event after %d is malformed, or speaks of another session or machine", last)
		}
		records[i], last = store.Record{Event: e, Data: data, Epoch: part.Epoch}, e.Seq
	}
	return records, nil
}

// Discard sets aside the calling machine's mirrors that it does not continue, so that two histories are never spliced.
func (f *Fleet) Discard(ctx context.Context, actor sessions.Actor, p protocol.SessionIDs) (none protocol.None, _ error) {
	m, err := f.writer(ctx, actor)
	if err != nil {
		return none, err
	}
	defer m.writing.Unlock()
	dir := path.Join(AsideFolder, m.id, time.Now().UTC().Format("2006-01-02T150405.000"))
	if err := f.checkOwner(ctx, m, p.SessionIDs); err != nil {
		return none, err
	}
	for _, id := range p.SessionIDs {
		if err := f.setAside(ctx, dir, id); err != nil {
			return none, err
		}
	}
	by := sessions.Decider{Kind: sessions.BySystem, Name: "its mirror was set aside"}
	removals := store.Removals(by, p.SessionIDs...)
	if err := f.hub.Store.Purge(context.WithoutCancel(ctx), f.hub.Blobs, removals); err != nil || len(p.SessionIDs) == 0 {
		return none, err
	}
	notice := fmt.Sprintf("This machine no longer has the history that the hub had of %d of its sessions: it was restored from a backup, "+
		"is a copy, or allows fewer folders. The hub's copies were set aside in %s.", len(p.SessionIDs), f.files.Place(dir))
	f.hub.Log.Warn(notice, "machine", actor.Device)
	f.describe(m, func(d *protocol.Machine) { d.Notice = notice })
	return none, nil
}

// setAside writes a mirror to a file, an event on each line, and its blobs beside that.
func (f *Fleet) setAside(ctx context.Context, dir, sessionID string) error {
	var lines bytes.Buffer
	for after, more := int64(0), true; more; {
		records, follows, err := f.hub.Store.Events(ctx, sessionID, after, "", pageLength)
		if err != nil {
			return err
		}
		for _, r := range records {
			lines.Write(r.Data)
			lines.WriteByte('\n')
			after = r.Event.Seq
		}
		more = follows
	}
	referred, err := f.hub.Store.BlobsOf(ctx, sessionID)
	for _, id := range referred {
		if data, unread := f.hub.Blobs.Get(id); unread == nil {
			err = errors.Join(err, f.files.Write(path.Join(dir, id), data))
		} else if fault.KindOf(unread) != fault.NotFound {
			return unread
		}
	}
	return errors.Join(err, f.files.Write(path.Join(dir, sessionID+".jsonl"), lines.Bytes()))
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
	if err := f.checkOwner(ctx, m, p.SessionIDs); err != nil {
		return nil, err
	}
	removals := store.Removals(sessions.Decider{Kind: sessions.BySystem, Name: "its machine purged it"}, p.SessionIDs...)
	for _, told := range p.Removals {
		if i := slices.Index(p.SessionIDs, told.SessionID); i >= 0 {
			removals[i].By, removals[i].At = told.By, told.At.Add(m.link.offset)
		}
	}
	if err := f.purgeAside(m.id, p.SessionIDs); err != nil {
		return nil, err
	}
	if err := f.hub.Store.KeepSpending(removals); err != nil {
		return nil, err
	}
	return f.hub.Store.BeginPurge(context.WithoutCancel(ctx), f.hub.Blobs, removals)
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
