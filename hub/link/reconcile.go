package link

import (
	"cmp"
	"context"
	"slices"

	"switchboard/hub/client"
	"switchboard/sessions/protocol"
)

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
		offered := p.logs[mirror.SessionID]
		_, wasPurged := slices.BinarySearch(stamps.Purged, mirror.SessionID)
		continues, err := p.hub.Store.Continues(ctx, mirror)
		switch {
		case err != nil:
			return err
		case offered != nil && continues:
			p.advance(offered, mirror.Seq)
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

// dispatchPurges tells the hub of the purged logs that no call has any more, if it has some of them.
func (p *pusher) dispatchPurges(ctx context.Context) {
	if p.purging {
		return
	}
	var mirrored []string
	for id, b := range p.purged {
		switch {
		case b.sending:
		case b.mirrored > 0:
			mirrored = append(mirrored, id)
		default:
			delete(p.purged, id)
		}
	}
	if mirrored == nil {
		return
	}
	p.purging = true
	p.begin(ctx, func() func() error {
		err := p.tellPurged(ctx, mirrored)
		return func() error {
			p.purging = false
			for _, id := range mirrored {
				delete(p.purged, id)
			}
			return err
		}
	})
}
