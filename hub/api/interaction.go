package api

import (
	"context"

	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

func (s Services) listInteractions(
	ctx context.Context, _ sessions.Actor, p protocol.ListInteractionsParams,
) (protocol.InteractionsResult, error) {
	limit, err := pageSize(p.Limit, 5000, 5000)
	if err != nil {
		return protocol.InteractionsResult{}, err
	}
	pending, page, err := s.Hub.Store.Pending(ctx, p.SessionID, p.Cursor, limit)
	return protocol.InteractionsResult{Interactions: pending, Page: page}, err
}
