package jsonrpc

import (
	"context"
	"errors"
)

const (
	// urgentBytes is the size up to which a call or an answer goes ahead of bulk.
	urgentBytes = 12 << 10
	// longAtOnce bounds the messages that are on their way in pieces, which the other side has to hold.
	longAtOnce = 4
)

var errTooLong = errors.New("a message in pieces is past the limit")

// frame is what the writer is handed. One with no data only waits for those before it.
type frame struct {
	data []byte
	// bulk is set if the pacer counts it.
	bulk bool
}

// sendBySize sends a short message as an urgent one.
func (p *Peer) sendBySize(ctx context.Context, data []byte) error {
	if len(data) <= urgentBytes {
		return p.Send(ctx, data)
	}
	return p.SendBulk(ctx, data)
}

// SendBulk is Send for what may wait. It goes no faster than the other side takes it, so that it holds up no urgent
// message. Its callers take turns, and a long message goes in pieces if the other side takes those.
// What one goroutine sends stays in order. Options.Handle must not call it.
func (p *Peer) SendBulk(ctx context.Context, data []byte) error {
	if p.socket == nil {
		return p.Send(ctx, data)
	}
	var number uint32
	if p.socket.sendsPieces.Load() && len(data) > urgentBytes {
		if err := p.hold(ctx, p.long); err != nil {
			return err
		}
		defer func() { <-p.long }()
		number = p.lastPieces.Add(1)
	}
	for rest := data; len(rest) > 0; {
		sent, err := p.takeTurn(ctx, number, rest, len(rest) < len(data))
		if err != nil && len(rest) < len(data) {
			_ = p.put(p.ctx, frame{data: newPiece(noMorePieces, number, nil)})
		}
		if err != nil {
			return err
		}
		rest = rest[sent:]
	}
	return nil
}

// takeTurn sends the next piece of a message, or all of one that has no number.
func (p *Peer) takeTurn(ctx context.Context, number uint32, rest []byte, isBegun bool) (sent int, _ error) {
	if err := p.hold(ctx, p.turn); err != nil {
		return 0, err
	}
	defer func() { <-p.turn }()
	size, err := p.socket.pacer.await(ctx, p.ctx.Done(), p.socket.isDeaf)
	if err != nil {
		return 0, err
	}
	data := rest
	switch {
	case number != 0 && len(rest) > size:
		rest = rest[:size]
		data = newPiece(morePieces, number, rest)
	case isBegun:
		data = newPiece(lastPiece, number, rest)
	}
	p.socket.pacer.take(len(data))
	if err := p.put(ctx, frame{data: data, bulk: true}); err != nil {
		p.socket.pacer.take(-len(data))
		return 0, err
	}
	return len(rest), nil
}

// hold takes a place in a channel, in the order of asking.
func (p *Peer) hold(ctx context.Context, places chan struct{}) error {
	select {
	case places <- struct{}{}:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	case <-p.ctx.Done():
		return &Disconnected{Cause: context.Cause(p.ctx)}
	}
}
