package hub

import (
	"context"
	"errors"
	"slices"

	"switchboard/internal/fault"
	"switchboard/sessions/protocol"
	"switchboard/sessions/store"
)

const (
	// replayPage is how many events are read from the log at a time.
	replayPage = 500
	// smallParcel is the size under which joining parcels costs less than sending them apart.
	smallParcel = 16 << 10
)

var errReplaced = fault.Invalid.Errorf("this session's log was replaced, because its machine was restored or cloned: " +
	"read it again from the start")

func (c *connection) subscribe(p protocol.SubscribeParams) (result protocol.SubscribeResult, _ func(), err error) {
	ctx, logs := c.peer.Context(), c.hub.Store
	var cursor int64
	switch {
	case p.SessionID != "":
		result.Seq, result.LogID, err = logs.Tip(ctx, p.SessionID)
		cursor = result.Seq
		if err == nil && p.LogID != 0 && p.LogID != result.LogID {
			err = errReplaced
		}
		if err == nil && p.AfterSeq != nil {
			cursor = *p.AfterSeq
			if cursor < 0 || cursor > result.Seq {
				err = fault.Invalid.Errorf("afterSeq %d is outside this session's log, which ends at %d", cursor, result.Seq)
			}
		}
	case p.AfterSeq != nil:
		err = fault.Invalid.Errorf("afterSeq needs a sessionId")
	default:
		cursor, err = logs.Position(ctx)
	}
	if err != nil {
		return result, nil, err
	}
	if c.following[""] != nil {
		c.unfollow("")
	}
	c.unfollow(p.SessionID)
	return result, func() {
		c.following[p.SessionID] = c.stream(func(ctx context.Context) error {
			err := c.hub.follow(ctx, p.SessionID, result.LogID, cursor, func(message []byte) error { return c.peer.SendBulk(ctx, message) })
			if errors.Is(err, errReplaced) {
				return c.peer.Notify(ctx, "session/removed", protocol.Removed{SessionID: p.SessionID})
			}
			return err
		})
	}, nil
}

func (c *connection) unsubscribe(p protocol.UnsubscribeParams) (protocol.None, func(), error) {
	c.unfollow(p.SessionID)
	return protocol.None{}, nil, nil
}

// unfollow ends the subscription to a session, or with "" all of them.
func (c *connection) unfollow(sessionID string) {
	for id, stop := range c.following {
		if sessionID == "" || id == sessionID {
			stop()
			delete(c.following, id)
		}
	}
}

// follow gives send notifications of every event after a cursor, in order and once each, until ctx ends or send fails.
// The cursor is a seq of the session or, with sessionID empty, a position in the store. send may be slow.
func (h *Hub) follow(ctx context.Context, sessionID string, logID, cursor int64, send func(message []byte) error) error {
	q, leave := h.feed.follow(sessionID)
	defer leave()
	defer h.Store.Viewing()()
	if _, now, err := h.Store.Tip(ctx, sessionID); err != nil && fault.KindOf(err) != fault.NotFound {
		return err
	} else if now != logID {
		return errReplaced
	}
	deliver := func(p *parcel) error {
		select {
		case <-q.purged:
			return errReplaced
		default:
			cursor = p.last
			return send(p.message)
		}
	}
	for {
		waiting, more := h.feed.take(q)
		// The queue and the log overlap, and the cursor tells what has been sent.
		waiting = slices.DeleteFunc(waiting, func(p *parcel) bool { return p.last <= cursor })
		var err error
		for len(waiting) > 0 && err == nil {
			var next *parcel
			next, waiting = joinSmall(waiting)
			err = deliver(next)
		}
		for more && err == nil {
			if sessionID == "" {
				more, err = h.replayAll(ctx, cursor, deliver)
			} else {
				more, err = h.replay(ctx, sessionID, cursor, deliver)
			}
		}
		if err != nil {
			return err
		}
		select {
		case <-q.wake:
		case <-q.purged:
			return errReplaced
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// joinSmall returns the first parcel, together with those after it while they are small, and the rest.
func joinSmall(parcels []*parcel) (*parcel, []*parcel) {
	n := 0
	for n < len(parcels) && len(parcels[n].message) < smallParcel {
		n++
	}
	if n < 2 {
		return parcels[0], parcels[1:]
	}
	joined := &parcel{}
	for _, p := range parcels[:n] {
		joined.add(p.events(), p.last)
	}
	return joined, parcels[n:]
}

// replay delivers the next page of a session's log, and reports whether more follows.
func (h *Hub) replay(ctx context.Context, sessionID string, afterSeq int64, deliver func(*parcel) error) (bool, error) {
	records, more, err := h.Store.Events(ctx, sessionID, afterSeq, "", replayPage)
	if err != nil || len(records) == 0 {
		return false, err
	}
	page := &parcel{}
	for _, r := range records {
		page.add(r.Data, r.Event.Seq)
	}
	return more, deliver(page)
}

// replayAll is replay for all sessions. A log that was staged comes whole, in the place of the event that made it seen.
func (h *Hub) replayAll(ctx context.Context, afterPos int64, deliver func(*parcel) error) (bool, error) {
	records, more, err := h.Store.EventsAfter(ctx, afterPos, replayPage)
	if err != nil || len(records) == 0 {
		return false, err
	}
	page := &parcel{}
	for i, r := range records {
		isListing := r.Pos == h.Store.ListedAt(r.Event.SessionID)
		if isListing && i > 0 {
			return true, deliver(page)
		}
		if isListing {
			if err := h.replayStaged(ctx, r, afterPos, deliver); err != nil {
				return false, err
			}
		}
		page.add(r.Data, r.Pos)
	}
	return more, deliver(page)
}

// replayStaged delivers the events of a session that come before one, and leaves the cursor where it is.
func (h *Hub) replayStaged(ctx context.Context, listing store.Record, cursor int64, deliver func(*parcel) error) error {
	for seq := int64(0); seq < listing.Event.Seq-1; {
		count := int(min(replayPage, listing.Event.Seq-1-seq))
		records, _, err := h.Store.Events(ctx, listing.Event.SessionID, seq, "", count)
		if fault.KindOf(err) == fault.NotFound || err == nil && len(records) == 0 {
			return nil
		}
		if err != nil {
			return err
		}
		page := &parcel{}
		for _, r := range records {
			page.add(r.Data, cursor)
			seq = r.Event.Seq
		}
		if err := deliver(page); err != nil {
			return err
		}
	}
	return nil
}
