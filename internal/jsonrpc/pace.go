package jsonrpc

import (
	"context"
	"sync"
	"time"
)

const (
	leastWindow = 12 << 10
	mostWindow  = 8 << 20
	// queueTime is how long bulk may keep an urgent message waiting on the way, on top of the round trip.
	queueTime = 80 * time.Millisecond
	// deafTime is how long bulk waits for a pong while nothing reads, as when a handler holds the reader up.
	deafTime = 250 * time.Millisecond
)

// pacer bounds the bulk that has been written and has not arrived. Whatever lies in the buffers on the way goes before an
// urgent message, so no order of writing would do without it. A pong shows that all before its ping has arrived, and every
// WebSocket client sends one. It is safe for concurrent use.
type pacer struct {
	mu sync.Mutex
	// window is what the link carries in a round trip and queueTime.
	window int
	// unconfirmed counts what was let through, and unasked the part of that which has been written since the last ping.
	unconfirmed, unasked int
	// roundTrip is the shortest that was measured, or zero.
	roundTrip time.Duration
	room      chan struct{}
}

func newPacer() *pacer {
	return &pacer{window: leastWindow, room: make(chan struct{}, 1)}
}

// await returns how much to send next, once there is room. One goroutine calls it at a time.
func (p *pacer) await(ctx context.Context, ended <-chan struct{}, isDeaf func() bool) (size int, _ error) {
	for {
		p.mu.Lock()
		window, isFull := p.window, p.unconfirmed >= p.window
		p.mu.Unlock()
		size = min(window/2, 128<<10)
		if !isFull || isDeaf() {
			return size, nil
		}
		select {
		case <-p.room:
		case <-time.After(deafTime):
		case <-ended:
			// Sending then fails, with the cause.
			return size, nil
		case <-ctx.Done():
			return 0, ctx.Err()
		}
	}
}

func (p *pacer) currentWindow() int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.window
}

func (p *pacer) take(size int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.unconfirmed += size
}

// probe is a ping, and what it asks about.
type probe struct{ confirms, behind int }

// wrote returns the ping that is due, if one is.
func (p *pacer) wrote(size int) (_ probe, isDue bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.unasked += size
	if p.unasked < p.window/2 {
		return probe{}, false
	}
	due := probe{confirms: p.unasked, behind: p.unconfirmed}
	p.unasked = 0
	return due, true
}

// confirm sizes the window by how long the bytes ahead of a ping took.
func (p *pacer) confirm(answered probe, took time.Duration) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.unconfirmed -= answered.confirms
	fitting := float64(answered.behind) * float64(p.roundTrip+queueTime) / float64(max(took, 1))
	p.window = int(max(leastWindow, min(fitting, 2*float64(p.window), mostWindow)))
	select {
	case p.room <- struct{}{}:
	default:
	}
}

// noteRoundTrip takes that of a heartbeat.
func (p *pacer) noteRoundTrip(took time.Duration) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.roundTrip == 0 || took < p.roundTrip {
		p.roundTrip = took
	}
}
