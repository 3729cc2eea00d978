package store

import (
	"context"
	"database/sql"
	"sync"
	"time"

	"switchboard/internal/metrics"
)

// meter counts commits. It is safe for concurrent use.
type meter struct {
	mu               sync.Mutex
	events, failures int
	seconds          metrics.Histogram
}

func (m *meter) note(began time.Time, events int, err error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if err != nil {
		m.failures++
		return
	}
	m.events += events
	m.seconds.Observe(time.Since(began))
}

// Measure adds the commits since the store was opened, the sessions, and the pending interactions.
func (s *Store) Measure(ctx context.Context, page *metrics.Page) error {
	s.meter.mu.Lock()
	page.Counter("events_total", "Events committed, own and mirrored.").Add(float64(s.meter.events))
	page.Counter("commit_failures_total", "Commits that were rolled back, as on a full disk or for a refused invite.").Add(float64(s.meter.failures))
	page.Histogram("commit_seconds", "The time of a commit, with its sync.", s.meter.seconds)
	s.meter.mu.Unlock()

	counts, err := s.Counts(ctx)
	if err != nil {
		return err
	}
	byStatus := page.Gauge("sessions", "Sessions outside the trash.")
	for status, count := range counts {
		byStatus.Add(float64(count), "status", string(status))
	}
	pending := page.Gauge("pending_interactions", "Interactions that wait for a person.")
	age := page.Gauge("pending_interaction_age_seconds", "How long the oldest of them has waited, or 0.")
	_, err = list(ctx, s.db, func(rows *sql.Rows) (machine string, err error) {
		var count, waited int64
		if err = rows.Scan(&machine, &count, &waited); err == nil {
			pending.Add(float64(count), "machine", machine)
			age.Add(float64(max(0, waited))/1e6, "machine", machine)
		}
		return machine, err
	}, `SELECT m.name, coalesce(p.count, 0), coalesce(? - p.oldest, 0) FROM machines m LEFT JOIN (
		SELECT s.machine_id, count(*) AS count, min(t.created) AS oldest FROM interactions t INDEXED BY open_interactions
		CROSS JOIN sessions s ON s.key = t.session WHERE t.open GROUP BY s.machine_id) p ON p.machine_id = m.id`, time.Now().UnixMicro())
	return err
}
