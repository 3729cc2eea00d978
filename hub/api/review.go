package api

import (
	"cmp"
	"context"
	"fmt"

	"switchboard/hub"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

func (s Services) listReviews(ctx context.Context, _ sessions.Actor, p protocol.ListReviewsParams) (protocol.ReviewsResult, error) {
	limit, err := pageSize(p.Limit, 200, 1000)
	if err != nil {
		return protocol.ReviewsResult{}, err
	}
	unread, err := s.Hub.Store.Unread(ctx, p.Cursor, limit)
	return protocol.ReviewsResult{Reviews: unread.Reviews, Sessions: unread.Sessions, Page: unread.Page}, err
}

func (s Services) continueAll(ctx context.Context, actor sessions.Actor, p protocol.ContinueAllParams) (protocol.ContinueAllResult, error) {
	result := protocol.ContinueAllResult{Problems: []string{}}
	for _, turn := range p.Turns {
		if _, err := hub.Call(ctx, s.Hub, actor, protocol.TurnContinue, turn); err != nil {
			head, _ := s.Hub.Store.Head(ctx, turn.SessionID)
			result.Problems = append(result.Problems, fmt.Sprintf("%s: %v", cmp.Or(head.Session.Name, "A session"), err))
		} else {
			result.Count++
		}
	}
	return result, nil
}

func (s Services) markRead(ctx context.Context, _ sessions.Actor, p protocol.ReadParams) (protocol.None, error) {
	defer s.Hub.Changed()
	if err := s.Hub.Store.MarkRead(p.Marks); err != nil {
		return protocol.None{}, err
	}
	s.Fleet.TellSeen(ctx, p.Marks)
	return protocol.None{}, nil
}
