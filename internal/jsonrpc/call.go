package jsonrpc

import (
	"context"
	"encoding/json"
	"fmt"
	"strconv"
)

// Disconnected is the error of a call whose connection ended.
type Disconnected struct {
	// Sent is false only when the other side cannot have received the call.
	Sent  bool
	Cause error
}

func (d *Disconnected) Error() string { return "the connection ended: " + d.Cause.Error() }
func (d *Disconnected) Unwrap() error { return d.Cause }

// Call sends a request and decodes its answer into result, unless that is nil.
func (p *Peer) Call(ctx context.Context, method string, params, result any) error {
	return p.Begin(ctx, method, params, result)()
}

// Begin is Call in two steps. It returns once the request is ahead of any later one, and wait gives the outcome.
func (p *Peer) Begin(ctx context.Context, method string, params, result any) (wait func() error) {
	type answer struct {
		data json.RawMessage
		err  error
	}
	answers := make(chan answer, 1)
	id := p.Start(ctx, method, params, func(data json.RawMessage, err error) { answers <- answer{data, err} })
	return func() error {
		select {
		case <-ctx.Done():
			p.take(id)
			return ctx.Err()
		case a := <-answers:
			if a.err != nil || result == nil {
				return a.err
			}
			if err := json.Unmarshal(a.data, result); err != nil {
				return fmt.Errorf("reading the answer to %s: %w", method, err)
			}
			return nil
		}
	}
}

// Start sends a request, returns its id, and calls then exactly once with the outcome. An answer is
// delivered on the goroutine that reads, so in order with the notifications around it.
func (p *Peer) Start(ctx context.Context, method string, params any, then func(json.RawMessage, error)) int64 {
	p.mu.Lock()
	if p.calls == nil {
		p.mu.Unlock()
		then(nil, &Disconnected{Cause: context.Cause(p.ctx)})
		return 0
	}
	p.lastID++
	id := p.lastID
	p.calls[id] = then
	p.mu.Unlock()
	if err := p.request(ctx, strconv.AppendInt(nil, id, 10), method, params); err != nil && p.take(id) != nil {
		then(nil, err)
	}
	return id
}

// Notify sends a notification.
func (p *Peer) Notify(ctx context.Context, method string, params any) error {
	return p.request(ctx, nil, method, params)
}

func (p *Peer) request(ctx context.Context, id json.RawMessage, method string, params any) error {
	data, err := Marshal(struct {
		message
		Params any `json:"params,omitempty"`
	}{message{Version: "2.0", ID: id, Method: method}, params})
	if err != nil {
		return fmt.Errorf("encoding %s: %w", method, err)
	}
	return p.sendBySize(ctx, data)
}

func (p *Peer) take(id int64) func(json.RawMessage, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	then := p.calls[id]
	delete(p.calls, id)
	return then
}

func (p *Peer) answered(m message) {
	id, _ := strconv.ParseInt(string(m.ID), 10, 64)
	then := p.take(id)
	if then == nil {
		return
	}
	returned := false
	defer func() {
		// After a panic the connection ends, and fails the call like any other that is pending.
		if !returned {
			p.mu.Lock()
			defer p.mu.Unlock()
			p.calls[id] = then
		}
	}()
	if m.Error != nil {
		then(nil, m.Error)
	} else {
		then(m.Result, nil)
	}
	returned = true
}
