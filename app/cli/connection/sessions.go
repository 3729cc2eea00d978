package connection

import (
	"cmp"
	"context"
	"slices"

	"switchboard/hub/client"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

// ListSessions pages through the sessions that match, newest first. A limit of 0 gets them all.
func (h *Hub) ListSessions(ctx context.Context, filter protocol.ListSessionsParams, limit int) ([]sessions.Session, error) {
	list := []sessions.Session{}
	filter.Limit = min(cmp.Or(limit, 100), 100)
	for {
		page, err := client.Call(ctx, h, protocol.SessionList, filter)
		if err != nil {
			return nil, err
		}
		list = append(list, page.Sessions...)
		filter.Cursor = page.NextCursor
		if limit > 0 && len(list) >= limit {
			return list[:limit], nil
		}
		if page.NextCursor == "" {
			return list, nil
		}
	}
}

// LiveSessions lists the sessions that are recent, are at work or need a person.
func (h *Hub) LiveSessions(ctx context.Context) ([]sessions.Session, error) {
	var all []sessions.Session
	for part, err := range h.Watch(ctx) {
		if err != nil {
			return all, err
		}
		all = append(all, part.Sessions...)
		if !part.More {
			break
		}
	}
	return all, nil
}

// GetSession returns the session with a whole id.
func (h *Hub) GetSession(ctx context.Context, id string) (sessions.Session, error) {
	result, err := client.Call(ctx, h, protocol.SessionGet, protocol.SessionParams{SessionID: id})
	return result.Session, err
}

// Transcript returns the last entries of a session's active branch, with all of its pending requests.
func (h *Hub) Transcript(ctx context.Context, sessionID string, entries int) (sessions.Transcript, error) {
	params := protocol.TranscriptParams{SessionID: sessionID, Limit: entries}
	transcript, err := client.Call(ctx, h, protocol.SessionTranscript, params)
	if err != nil || transcript.MoreInteractions == 0 {
		return transcript, err
	}
	all, err := h.Pending(ctx, sessionID)
	if err != nil {
		return transcript, err
	}
	// One that is newer than the transcript comes with the events after it.
	transcript.Interactions = slices.DeleteFunc(all, func(i sessions.Interaction) bool {
		return i.CreatedAt.After(transcript.Session.UpdatedAt)
	})
	return transcript, nil
}

// Nodes pages through a session's tree.
func (h *Hub) Nodes(ctx context.Context, sessionID string) ([]sessions.Node, error) {
	nodes := []sessions.Node{}
	params := protocol.TreeParams{SessionID: sessionID}
	for {
		page, err := client.Call(ctx, h, protocol.SessionTree, params)
		if err != nil {
			return nil, err
		}
		nodes = append(nodes, page.Nodes...)
		if page.NextCursor == "" {
			return nodes, nil
		}
		params.Cursor = page.NextCursor
	}
}

// Turns lists all of a session's turns.
func (h *Hub) Turns(ctx context.Context, sessionID string) (all []sessions.Turn, err error) {
	params := protocol.ListTurnsParams{SessionID: sessionID}
	err = EachPage(ctx, h, protocol.TurnList, &params, &params.Cursor, func(page protocol.ListTurnsResult) {
		all = append(all, page.Turns...)
	})
	return all, err
}

// WithHeldPrompts returns the ids of the sessions that have a prompt which waits to be released.
func (h *Hub) WithHeldPrompts(ctx context.Context) (map[string]bool, error) {
	held := map[string]bool{}
	params := protocol.ListTurnsParams{Active: true}
	err := EachPage(ctx, h, protocol.TurnList, &params, &params.Cursor, func(page protocol.ListTurnsResult) {
		for _, turn := range page.Turns {
			held[turn.SessionID] = held[turn.SessionID] || turn.Held
		}
	})
	return held, err
}
