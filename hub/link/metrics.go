package link

import (
	"context"

	"switchboard/internal/metrics"
)

// Measure adds how far behind each joined hub is.
func (u *Uplinks) Measure(ctx context.Context, page *metrics.Page) error {
	online := page.Gauge("link_online", "Whether this machine is connected to a hub that it has joined.")
	lag := page.Gauge("link_lag_events", "How many events that hub has yet to acknowledge. Absent until it has been reached.")
	links := u.current()
	if len(links) == 0 {
		return nil
	}
	stamps, err := u.hub.Store.Stamps(ctx, u.hub.MachineID, 0)
	for _, l := range links {
		online.AddBool(l.describe().Online, "hub", l.Remote.Hub)
		select {
		case <-l.opened:
		default:
			continue
		}
		var behind int64
		for _, stamp := range stamps.Changed {
			if l.sees(stamp.Workspace) {
				reached, _ := l.acknowledged.Load(stamp.SessionID)
				seq, _ := reached.(int64)
				behind += max(0, stamp.Seq-seq)
			}
		}
		lag.Add(float64(behind), "hub", l.Remote.Hub)
	}
	return err
}
