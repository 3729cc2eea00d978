package hub

import (
	"cmp"
	"context"
	"io"
	"net/http"

	"switchboard/internal/metrics"
	"switchboard/sessions"
)

func (s *Server) serveMetrics(w http.ResponseWriter, r *http.Request) {
	var page metrics.Page
	_, err := s.authorize(w, r, sessions.Viewer)
	if err == nil {
		err = cmp.Or(s.measure(r.Context(), &page), s.Store.Measure(r.Context(), &page))
	}
	if err == nil && s.Measure != nil {
		err = s.Measure(r.Context(), &page)
	}
	if err != nil {
		writeError(w, err)
		return
	}
	w.Header().Set("Content-Type", metrics.ContentType)
	w.Header().Set("Cache-Control", "no-store")
	_, _ = io.WriteString(w, page.String())
}

func (s *Server) measure(ctx context.Context, page *metrics.Page) error {
	s.mu.Lock()
	page.Gauge("connections", "Initialized connections, of clients and of joined machines.").Add(float64(len(s.devices)))
	s.mu.Unlock()
	s.feed.measure(page)
	joined, err := s.fleet.Machines(ctx)
	online := page.Gauge("machine_online", "Whether a machine that has joined this hub is connected.")
	roundTrip := page.Gauge("machine_round_trip_seconds", "The time of its last heartbeat.")
	for _, m := range joined {
		online.AddBool(m.Online, "machine", m.Name)
		if m.Online {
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
			count++
			lag = max(lag, q.bytes)
			if q.behind {
				behind++
			}
		}
	}
	page.Gauge("subscribers", "Subscriptions to events.").Add(float64(count))
	page.Gauge("subscribers_behind", "Those that have outrun their queue, and will be served from the log.").Add(float64(behind))
	page.Gauge("subscriber_lag_bytes", "What was committed since the slowest of them last took from its queue.").Add(float64(lag))
}
