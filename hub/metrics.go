package hub

import (
	"cmp"
	"context"
	"io"
	"net/http"

	"switchboard/internal/metrics"
	"switchboard/sessions"
)

func (h *Hub) serveMetrics(w http.ResponseWriter, r *http.Request) {
	var page metrics.Page
	_, err := h.authorize(w, r, sessions.Viewer)
	if err == nil {
		err = cmp.Or(h.measure(r.Context(), &page), h.Store.Measure(r.Context(), &page))
	}
	if err == nil && h.Measure != nil {
		err = h.Measure(r.Context(), &page)
	}
	if err != nil {
		writeError(w, err)
		return
	}
	w.Header().Set("Content-Type", metrics.ContentType)
	w.Header().Set("Cache-Control", "no-store")
	_, _ = io.WriteString(w, page.String())
}

func (h *Hub) measure(ctx context.Context, page *metrics.Page) error {
	h.mu.Lock()
	page.Gauge("connections", "Initialized connections, of clients and of joined machines.").Add(float64(len(h.devices)))
	h.mu.Unlock()
	h.feed.measure(page)
	joined, err := h.Fleet.Machines(ctx)
	online := page.Gauge("machine_online", "Whether a machine that has joined this hub is connected.")
	roundTrip := page.Gauge("machine_round_trip_seconds", "The time of its last heartbeat.")
	for _, m := range joined {
		if online.AddBool(m.Online, "machine", m.Name); m.Online {
			roundTrip.Add(m.RoundTripMs/1000, "machine", m.Name)
		}
	}
	return err
}

func (f *feed) measure(page *metrics.Page) {
	f.mu.Lock()
	defer f.mu.Unlock()
	var count, behind, lag int
	for _, queues := range f.queues {
		for q := range queues {
			if count, lag = count+1, max(lag, q.bytes); q.behind {
				behind++
			}
		}
	}
	page.Gauge("subscribers", "Subscriptions to events.").Add(float64(count))
	page.Gauge("subscribers_behind", "Those that have outrun their queue, and will be served from the log.").Add(float64(behind))
	page.Gauge("subscriber_lag_bytes", "What was committed since the slowest of them last took from its queue.").Add(float64(lag))
}
