package link

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"switchboard/hub/client"
	"switchboard/internal/fault"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
	"switchboard/sessions/store"
)

const (
	// pushBytes is about the most that one call carries, so that on a slow link a command's answer or a heartbeat soon gets its turn.
	pushBytes  = 128 << 10
	pageLength = 500
)

// pusher brings a hub's mirrors level with this machine's logs, over one connection.
type pusher struct {
	*uplink
	conn    *client.Connection
	uploads *uploader
	// pos is the last position whose changes are known, and connectedAt what that was when the link opened.
	pos, connectedAt int64
	// mirrored is how far each mirror goes, and behind holds the sessions that go further.
	mirrored map[string]int64
	behind   map[string]store.Stamp
	refused  map[string]bool
}

func newPusher(l *uplink, conn *client.Connection) *pusher {
	return &pusher{
		uplink: l, conn: conn, uploads: &uploader{uplink: l, wake: make(chan struct{}, 1)},
		mirrored: map[string]int64{}, behind: map[string]store.Stamp{}, refused: map[string]bool{},
	}
}

// reconcile has the hub drop every mirror that is not the start of a log that it may see: for good if
// its session was purged, and otherwise setting it aside.
func (p *pusher) reconcile(ctx context.Context, has protocol.OpenResult) error {
	stamps, err := p.hub.Store.Stamps(ctx, p.hub.MachineID, 0)
	if err != nil {
		return err
	}
	p.note(stamps)
	p.acknowledged.Clear()
	p.connectedAt = stamps.Pos
	slices.Sort(stamps.Purged)
	var stale, purged []string
	for _, mirror := range has.Mirrors {
		stamp, offered := p.behind[mirror.SessionID]
		_, wasPurged := slices.BinarySearch(stamps.Purged, mirror.SessionID)
		continues, err := p.hub.Store.Continues(ctx, mirror)
		switch {
		case err != nil:
			return err
		case offered && continues:
			p.advance(stamp.SessionID, mirror.Seq)
		case wasPurged:
			purged = append(purged, mirror.SessionID)
		default:
			stale = append(stale, mirror.SessionID)
		}
	}
	p.uploads.add(has.Missing)
	return cmp.Or(p.tellPurged(ctx, purged), p.tellStale(ctx, stale))
}

func (p *pusher) tellStale(ctx context.Context, sessionIDs []string) error {
	if sessionIDs == nil {
		return nil
	}
	_, err := client.Call(ctx, p.conn, protocol.LinkDiscard, protocol.SessionIDs{SessionIDs: sessionIDs})
	return err
}

func (p *pusher) tellPurged(ctx context.Context, sessionIDs []string) error {
	for some := range slices.Chunk(sessionIDs, pageLength) {
		params := protocol.LinkPurgeParams{SessionIDs: some}
		for _, id := range some {
			removal, found, err := p.hub.Store.LastRemoval(ctx, id)
			if err != nil {
				return err
			}
			if found {
				params.Removals = append(params.Removals, removal)
			}
		}
		if _, err := client.Call(ctx, p.conn, protocol.LinkPurge, params); err != nil {
			return err
		}
	}
	return nil
}

// look notes the sessions that have changed since it last did, and tells the hub of those that were purged.
func (p *pusher) look(ctx context.Context) error {
	stamps, err := p.hub.Store.Stamps(ctx, p.hub.MachineID, p.pos)
	if err != nil {
		return err
	}
	var purged []string
	for _, id := range stamps.Purged {
		if p.mirrored[id] > 0 {
			purged = append(purged, id)
		}
		p.acknowledged.Delete(id)
		delete(p.mirrored, id)
		delete(p.behind, id)
	}
	p.note(stamps)
	return p.tellPurged(ctx, purged)
}

func (p *pusher) note(stamps store.Stamps) {
	p.pos = stamps.Pos
	for _, stamp := range stamps.Changed {
		if p.sees(stamp.Workspace) && !p.refused[stamp.SessionID] && stamp.Seq > p.mirrored[stamp.SessionID] {
			p.behind[stamp.SessionID] = stamp
		}
	}
}

func (p *pusher) advance(sessionID string, seq int64) {
	p.acknowledged.Store(sessionID, seq)
	p.mirrored[sessionID] = seq
	if seq >= p.behind[sessionID].Seq {
		delete(p.behind, sessionID)
	}
}

func (p *pusher) run(ctx context.Context, level func(until <-chan struct{})) error {
	for {
		next := p.hub.NextCommit()
		err := p.look(ctx)
		if err == nil && len(p.behind) > 0 {
			err = p.push(ctx)
		} else if err == nil {
			level(next)
			select {
			case <-next:
			case <-ctx.Done():
			}
		}
		err = cmp.Or(context.Cause(ctx), err)
		if err != nil {
			return err
		}
	}
}

// order puts sessions that wait for a person first, then those that are at work or have changed since the link opened,
// and among those the ones with the least to send. So neither old history nor fast streams hold up an approval or a turn's end.
func (p *pusher) order() []store.Stamp {
	rank := func(s store.Stamp) int {
		switch {
		case s.Status == sessions.Waiting:
			return 0
		case s.Status == sessions.Working || s.Pos > p.connectedAt:
			return 1
		}
		return 2
	}
	return slices.SortedFunc(maps.Values(p.behind), func(a, b store.Stamp) int {
		return cmp.Or(rank(a)-rank(b), cmp.Compare(a.Seq-p.mirrored[a.SessionID], b.Seq-p.mirrored[b.SessionID]), cmp.Compare(b.Pos, a.Pos))
	})
}

// push sends one batch.
func (p *pusher) push(ctx context.Context) error {
	var (
		batch protocol.AppendParams
		ends  []int64
		size  int
	)
	for _, stamp := range p.order() {
		if size >= pushBytes {
			break
		}
		part := protocol.LogPart{SessionID: stamp.SessionID, AfterSeq: p.mirrored[stamp.SessionID]}
		records, _, err := p.hub.Store.Events(ctx, part.SessionID, part.AfterSeq, "", pageLength)
		// It was purged just now, which the next look will find.
		if fault.KindOf(err) == fault.NotFound || err == nil && len(records) == 0 {
			return nil
		}
		if err != nil {
			return err
		}
		end := part.AfterSeq
		for _, r := range records {
			part.Epoch = cmp.Or(part.Epoch, r.Epoch)
			if size >= pushBytes || r.Epoch != part.Epoch {
				break
			}
			part.Events, end, size = append(part.Events, r.Data), r.Event.Seq, size+len(r.Data)
		}
		batch.Logs, ends = append(batch.Logs, part), append(ends, end)
	}
	result, err := client.Call(ctx, p.conn, protocol.LinkAppend, batch)
	if err != nil {
		return err
	}
	for i, part := range batch.Logs {
		if reason, refused := result.Refused[part.SessionID]; refused {
			p.hub.Log.Warn("a hub does not take a session", "hub", p.Remote.Hub, "session", part.SessionID, "reason", reason)
			p.refused[part.SessionID] = true
			delete(p.behind, part.SessionID)
		} else {
			p.advance(part.SessionID, ends[i])
		}
	}
	p.uploads.add(result.Missing)
	return nil
}
