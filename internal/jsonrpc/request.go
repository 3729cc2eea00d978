package jsonrpc

import (
	"context"
	"encoding/json"

	"switchboard/internal/fault"
)

// Request is a call or a notification from the other side.
type Request struct {
	Method string
	Params json.RawMessage
	// ID is nil for a notification.
	ID   json.RawMessage
	peer *Peer
	// apart is set once it is answered by a goroutine other than the reader, which may then wait.
	apart bool
}

// Reply answers a call with result, or with err if that is set. For a notification it does nothing.
func (r *Request) Reply(result any, err error) {
	if r.ID == nil {
		return
	}
	m := message{Version: "2.0", ID: r.ID}
	var data []byte
	if err == nil {
		data, err = Marshal(struct {
			message
			Result any `json:"result"`
		}{m, result})
	}
	if err != nil {
		m.Error = ErrorOf(err)
		data, _ = Marshal(m)
	}
	// The only failure is the end of the connection, which Run reports.
	if r.apart {
		_ = r.peer.sendBySize(r.peer.ctx, data)
	} else {
		_ = r.peer.Send(r.peer.ctx, data)
	}
}

// Go runs work in a goroutine of its own, with a context that ends when the connection does.
// If it panics, the call is answered with an error. Only Options.Handle may call it.
func (r *Request) Go(work func(ctx context.Context)) {
	p := r.peer
	r.apart = true
	weight := int64(min(1+len(r.Params)>>16, p.options.InFlight))
	if p.slots.Acquire(p.ctx, weight) != nil {
		return
	}
	p.workers.Go(func() {
		defer p.slots.Release(weight)
		err := fault.Catch(p.options.Log, func() error {
			work(p.ctx)
			return nil
		})
		if err != nil {
			r.Reply(nil, err)
		}
	})
}
