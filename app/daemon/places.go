package daemon

import (
	"cmp"
	"context"

	"switchboard/backend/attention"
)

// places tells the webhook where this machine's sessions are seen.
type places struct{ *front }

func (p places) Unread(ctx context.Context, items []attention.Item) []attention.Item {
	return p.uplinks.Unread(ctx, items)
}

// Origin prefers the address that a phone is likeliest to reach, and to have been let in at.
func (p places) Origin(ctx context.Context, sessionID string) string {
	return cmp.Or(p.phone.URL(), p.uplinks.Origin(ctx, sessionID), p.network.State().URL, "http://"+p.address())
}
