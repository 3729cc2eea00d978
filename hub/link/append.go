package link

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"unicode/utf8"

	"github.com/google/uuid"

	"switchboard/internal/fault"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
	"switchboard/sessions/store"
)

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

func (f *Fleet) appendParts(ctx context.Context, m *member, parts []protocol.LogPart) (result protocol.AppendResult, _ error) {
	m.writing.RLock()
	defer m.writing.RUnlock()
	if !m.isLink(ctx) {
		return result, errNotLink
	}
	var ready []incoming
	result.Refused = map[string]string{}
	for _, part := range parts {
		w, err := m.writers.take(ctx, f.hub.Store, part.SessionID)
		if errors.Is(err, errTaken) {
			result.Refused[part.SessionID] = err.Error()
			continue
		}
		if err != nil {
			return result, err
		}
		defer f.giveBack(m, part.SessionID, w)
		in, err := f.accept(ctx, m, part, w)
		if fault.KindOf(err) == fault.Invalid {
			result.Refused[part.SessionID] = err.Error()
			continue
		}
		if err != nil {
			return result, err
		}
		if len(in.records) > 0 {
			w.Skew = m.link.offset
			ready = append(ready, in)
		}
	}
	if err := write(ready); err != nil {
		return result, err
	}
	referred, err := f.referredBy(ctx, ready)
	result.Missing = f.lacking(referred)
	return result, err
}

// incoming is a part of a log that has been accepted.
type incoming struct {
	writer  *store.Writer
	records []store.Record
	// stages is set if its session is not whole even with it, and lists if it ends a log that was staged.
	stages, lists bool
}

var errIDTaken = fault.Invalid.Errorf("its id is taken by a session of another machine")

// accept decodes a part, and says how it is to be written. The error for one that is refused is of the kind Invalid.
func (f *Fleet) accept(ctx context.Context, m *member, part protocol.LogPart, w *store.Writer) (incoming, error) {
	records, err := decodePart(part, m.id, w.Session())
	if err != nil || len(records) == 0 {
		return incoming{}, err
	}
	isListed := part.AfterSeq > 0 && !w.Unlisted()
	isWhole := isListed || records[len(records)-1].Event.Seq >= part.WholeAt
	in := incoming{writer: w, records: records, stages: !isWhole, lists: isWhole && w.Unlisted()}
	if !in.lists {
		return in, nil
	}
	// Nothing holds the id of a log that is not listed.
	_, err = f.hub.Store.Head(ctx, part.SessionID)
	if fault.KindOf(err) == fault.NotFound {
		return in, nil
	}
	return in, cmp.Or(err, errIDTaken)
}

// write returns once all the parts are on disk, or have failed.
func write(parts []incoming) (failure error) {
	// Queued together, they share a commit.
	for _, in := range parts {
		if !in.stages {
			in.writer.Append(in.records...)
		}
	}
	for _, in := range parts {
		if in.stages {
			failure = errors.Join(failure, in.writer.Stage(in.records))
		} else {
			failure = errors.Join(failure, in.writer.Sync())
		}
	}
	return failure
}

// referredBy returns the blobs that some written parts have brought into sight. A blob is taken only for a listed session.
func (f *Fleet) referredBy(ctx context.Context, parts []incoming) (blobIDs []string, _ error) {
	for _, in := range parts {
		switch {
		case in.lists:
			all, err := f.hub.Store.BlobsOf(ctx, in.writer.Session().ID)
			if err != nil {
				return nil, err
			}
			blobIDs = append(blobIDs, all...)
		case !in.stages:
			for _, r := range in.records {
				blobIDs = append(blobIDs, r.Event.Blobs...)
			}
		}
	}
	return blobIDs, nil
}

// decodePart decodes a part of a log. It is refused unless it continues a mirror of that machine, or begins a new one.
func decodePart(part protocol.LogPart, machineID string, mirror sessions.Session) ([]store.Record, error) {
	switch {
	case uuid.Validate(part.SessionID) != nil || len(part.SessionID) != len(uuid.Nil.String()) || part.Epoch == "" || len(part.Epoch) > 100:
		return nil, fault.Invalid.Errorf("its id or epoch is malformed")
	case mirror.ID != "" && mirror.MachineID != machineID:
		return nil, errIDTaken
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
