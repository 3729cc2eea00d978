package terminals

import (
	"context"
	"time"

	"switchboard/internal/fault"
	"switchboard/sessions"
)

// Renew returns an actor with the rights that it has now. If it has none, the error is Unauthorized.
type Renew = func(context.Context, sessions.Actor) (sessions.Actor, error)

// CloseRevoked closes each shell once the device that opened it has been revoked, until ctx ends.
// It looks every second, since a revocation may come from any hub, or with a link that comes back.
func (ts *Terminals) CloseRevoked(ctx context.Context, renew Renew) {
	ticker := time.NewTicker(time.Second)
	defer ticker.Stop()
	for {
		select {
		case <-ticker.C:
		case <-ctx.Done():
			return
		}
		for _, t := range ts.all() {
			if t.script != nil {
				continue
			}
			if _, err := renew(ctx, t.opener); fault.KindOf(err) == fault.Unauthorized {
				t.close(sessions.SystemDecider(err.Error()))
			}
		}
	}
}
