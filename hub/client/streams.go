package client

import (
	"context"
	"encoding/json"
	"errors"
	"iter"
	"math/rand/v2"
	"time"

	"switchboard/internal/fault"
	"switchboard/internal/jsonrpc"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

// Backoff spaces out attempts to connect: with jitter, and at most 5 seconds apart. Its zero value is ready.
type Backoff struct{ ceiling time.Duration }

// Wait pauses before the next attempt, unless ctx ends first.
func (b *Backoff) Wait(ctx context.Context) error {
	b.ceiling = min(max(2*b.ceiling, 50*time.Millisecond), 5*time.Second)
	select {
	case <-time.After(b.ceiling/2 + rand.N(b.ceiling/2)):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Events yields a session's events after a seq, in order and once each, across any number of lost
// connections. It ends with an error only if the hub refuses, or ctx ends.
func (c *Client) Events(ctx context.Context, sessionID string, afterSeq int64) iter.Seq2[sessions.Event, error] {
	return func(yield func(sessions.Event, error) bool) {
		cursor := afterSeq
		var log protocol.SubscribeResult
		err := stream(ctx, c.locate, func(conn *Connection) (protocol.Appended, error) {
			params := protocol.SubscribeParams{SessionID: sessionID, AfterSeq: &cursor, LogID: log.LogID}
			subscribed, err := Call(ctx, conn, protocol.SessionSubscribe, params)
			if err == nil {
				log = subscribed
			}
			return protocol.Appended{}, err
		}, func(appended protocol.Appended) bool {
			for _, e := range appended.Events {
				cursor = e.Seq
				if !yield(e, nil) {
					return false
				}
			}
			return true
		})
		if err != nil {
			yield(sessions.Event{}, err)
		}
	}
}

// Watch yields the hub's overview and then its changes. After a lost connection it yields the overview again.
func (c *Client) Watch(ctx context.Context) iter.Seq2[protocol.Changes, error] {
	return func(yield func(protocol.Changes, error) bool) {
		err := stream(ctx, c.locate, func(conn *Connection) (protocol.Changes, error) {
			return Call(ctx, conn, protocol.HubWatch, protocol.None{})
		}, func(changes protocol.Changes) bool { return yield(changes, nil) })
		if err != nil {
			yield(protocol.Changes{}, err)
		}
	}
}

// stream passes what begin returns, and then each notification, to use, until that returns false.
// It has a connection of its own, so that a slow use holds up no call.
func stream[T any](ctx context.Context, locate Locate, begin func(*Connection) (T, error), use func(T) bool) error {
	var backoff Backoff
	attempt := func() error {
		notifications, quit := make(chan *jsonrpc.Request), make(chan struct{})
		conn, err := Connect(ctx, locate, func(r *jsonrpc.Request) {
			select {
			case notifications <- r:
			case <-quit:
			}
		})
		if err != nil {
			return err
		}
		defer conn.Close()
		defer close(quit)
		item, err := begin(conn)
		for err == nil && use(item) {
			backoff, item = Backoff{}, *new(T)
			select {
			case r := <-notifications:
				if r.Method == "session/removed" {
					// Beginning again is refused, with the reason.
					return errors.New("the session was removed")
				}
				if r.Params != nil {
					err = json.Unmarshal(r.Params, &item)
				}
			case <-conn.Context().Done():
				err = context.Cause(conn.Context())
			case <-ctx.Done():
				err = ctx.Err()
			}
		}
		return err
	}
	for {
		err := attempt()
		// A hub whose database is down answers, and is worth asking again.
		_, answered := errors.AsType[*jsonrpc.Error](err)
		if err == nil || answered && fault.KindOf(err) != fault.MachineOffline && fault.KindOf(err) != fault.Internal {
			return err
		}
		if err := backoff.Wait(ctx); err != nil {
			return err
		}
	}
}
