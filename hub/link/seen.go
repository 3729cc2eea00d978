package link

import (
	"context"
	"encoding/json"
	"slices"

	"switchboard/sessions/protocol"
)

// TellSeen passes on what was read here to the machines that are online, so that their webhooks know of it when this hub
// is away. It does not wait for them. One that misses it asks before it sends.
func (f *Fleet) TellSeen(ctx context.Context, marks []protocol.ReadMark) {
	byLink := map[*downlink][]protocol.ReadMark{}
	for _, mark := range marks {
		head, err := f.hub.Store.Head(ctx, mark.SessionID)
		if err != nil {
			continue
		}
		if link := f.linkOf(head.Session.MachineID); link != nil {
			// The machine may have a later turn, which nobody can have seen here.
			mark.Seq = min(mark.Seq, head.Session.Seq)
			byLink[link] = append(byLink[link], mark)
		}
	}
	for link, own := range byLink {
		f.workers.Go(func() {
			ctx, cancel := context.WithTimeout(link.Peer.Context(), rulesTime)
			defer cancel()
			_ = link.Peer.Call(ctx, methodSeen, protocol.ReadParams{Marks: own}, nil)
		})
	}
}

func (l *uplink) receiveSeen(ctx context.Context, params json.RawMessage) error {
	var seen protocol.ReadParams
	if err := json.Unmarshal(params, &seen); err != nil {
		return err
	}
	marks := slices.DeleteFunc(seen.Marks, func(mark protocol.ReadMark) bool { return !l.seesSession(ctx, mark.SessionID) })
	defer l.hub.Changed()
	return l.hub.Store.MarkRead(marks)
}
