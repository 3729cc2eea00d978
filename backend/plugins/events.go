package plugins

import (
	"encoding/json"
	"slices"
	"time"

	"switchboard/sessions"
)

const (
	// What may wait for one plugin.
	inboxEvents = 1000
	inboxBytes  = 2 * sessions.EventLimit
	// batchPause keeps a stream of events from becoming a stream of processes.
	batchPause = 250 * time.Millisecond
)

// An inbox holds the events that wait for a plugin. Host.mu guards it.
type inbox struct {
	owner      *plugin
	events     []json.RawMessage
	bytes      int
	delivering bool
}

func (in *inbox) take() []json.RawMessage {
	events := in.events
	in.events, in.bytes = nil, 0
	return events
}

// Observe queues an encoded event for the plugins that want its type, and keeps the bytes.
// It never waits for a plugin: one that is too far behind misses the event, and List says so.
func (h *Host) Observe(event json.RawMessage, kind sessions.EventType) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, p := range h.plugins {
		switch in := p.inbox; {
		case !slices.Contains(p.Events, kind) || h.life.Err() != nil:
		case len(in.events) == inboxEvents || in.bytes+len(event) > inboxBytes:
			p.DroppedEvents++
			h.fail(p, "fell behind and missed events: make it faster, or have it observe fewer types")
		default:
			in.events, in.bytes = append(in.events, event), in.bytes+len(event)
			if !in.delivering {
				in.delivering = true
				h.work.Go(func() { h.deliver(in) })
			}
		}
	}
}

// deliver hands over all that waits, one call at a time, until nothing does. A batch that fails is not repeated.
func (h *Host) deliver(in *inbox) {
	for {
		h.mu.Lock()
		p, events := in.owner, in.take()
		in.delivering = len(events) > 0
		h.mu.Unlock()
		if len(events) == 0 {
			return
		}
		if _, failure, _ := h.call(h.life, p, request{Hook: eventsHook, Events: events}); failure != nil {
			h.mu.Lock()
			p.DroppedEvents += len(events)
			h.mu.Unlock()
		}
		select {
		case <-time.After(batchPause):
		case <-h.life.Done():
			return
		}
	}
}
