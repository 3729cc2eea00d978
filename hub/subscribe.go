package hub

import (
	"context"
	"errors"

	"switchboard/internal/fault"
	"switchboard/sessions"
	"switchboard/sessions/store"
)

// replayPage is how many events are read from the log at a time.
const replayPage = 500

var errReplaced = fault.Invalid.Errorf("this session's log was replaced, because its machine was restored or cloned: read it again from the start")

// SubscribeParams says which events to send.
type SubscribeParams struct {
	// Without it: every session, from now on.
	SessionID string `json:"sessionId,omitempty"`
	// 0 replays everything. Without it: from now on.
	AfterSeq *int64 `json:"afterSeq,omitempty"`
	// When resuming, what the earlier subscription returned. If the log has been replaced since, the call is `invalid`.
	LogID int64 `json:"logId,omitempty"`
}

// SubscribeResult says where the log ended when the subscription began.
type SubscribeResult struct {
	// 0 for a subscription to every session.
	Seq int64 `json:"seq"`
	// Changes when a mirror is fetched afresh, because its home was restored or cloned.
	LogID int64 `json:"logId,omitempty"`
}

// UnsubscribeParams says which subscription to end.
type UnsubscribeParams struct {
	// Without it: all of them.
	SessionID string `json:"sessionId,omitempty"`
}

// Appended is the params of session/appended.
type Appended struct {
	Events []sessions.Event `json:"events"`
}

// Removed ends a subscription whose log is gone: it was purged, its machine was forgotten, or it is being fetched afresh.
type Removed struct {
	SessionID string `json:"sessionId"`
}

func (c *connection) subscribe(p SubscribeParams) (result SubscribeResult, _ func(), err error) {
	ctx, logs := c.peer.Context(), c.hub.Store
	var cursor int64
	switch {
	case p.SessionID != "":
		result.Seq, result.LogID, err = logs.Tip(ctx, p.SessionID)
		if cursor = result.Seq; err == nil && p.LogID != 0 && p.LogID != result.LogID {
			err = errReplaced
		}
		if err == nil && p.AfterSeq != nil {
			if cursor = *p.AfterSeq; cursor < 0 || cursor > result.Seq {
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
			err := c.hub.follow(ctx, p.SessionID, result.LogID, cursor, func(records []store.Record) error { return c.peer.Send(ctx, appended(records)) })
			if errors.Is(err, errReplaced) {
				return c.peer.Notify(ctx, "session/removed", Removed{p.SessionID})
			}
			return err
		})
	}, nil
}

func (c *connection) unsubscribe(p UnsubscribeParams) (None, func(), error) {
	c.unfollow(p.SessionID)
	return None{}, nil, nil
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

// appended makes a notification of events that are encoded already.
func appended(records []store.Record) []byte {
	const start, end = `{"jsonrpc":"2.0","method":"session/appended","params":{"events":[`, `]}}`
	size := len(start) + len(end)
	for i := range records {
		size += len(records[i].Data) + 1
	}
	message := append(make([]byte, 0, size), start...)
	for i := range records {
		message = append(append(message, records[i].Data...), ',')
	}
	return append(message[:len(message)-1], end...)
}

// follow gives send every event after a cursor, in order and once each, until ctx ends or send fails.
// The cursor is a seq of the session or, with sessionID empty, a position in the store. send may be
// slow, and must not keep the slice.
func (h *Hub) follow(ctx context.Context, sessionID string, logID, cursor int64, send func([]store.Record) error) error {
	q, leave := h.feed.follow(sessionID)
	defer leave()
	if _, now, _ := h.Store.Tip(ctx, sessionID); now != logID {
		return errReplaced
	}
	var fresh []store.Record
	// The queue and the log overlap, and the cursor tells what has been sent.
	deliver := func(runs ...[]store.Record) error {
		for _, run := range runs {
			for i := range run {
				place := run[i].Event.Seq
				if sessionID == "" {
					place = run[i].Pos
				}
				if place > cursor {
					cursor, fresh = place, append(fresh, run[i])
				}
			}
		}
		if len(fresh) == 0 {
			return nil
		}
		select {
		case <-q.purged:
			return errReplaced
		default:
		}
		err := send(fresh)
		clear(fresh)
		fresh = fresh[:0]
		return err
	}
	for {
		runs, more := h.feed.take(q)
		err := deliver(runs...)
		for more && err == nil {
			var page []store.Record
			if sessionID == "" {
				page, more, err = h.Store.EventsAfter(ctx, cursor, replayPage)
			} else {
				page, more, err = h.Store.Events(ctx, sessionID, cursor, "", replayPage)
			}
			if err == nil {
				err = deliver(page)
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
