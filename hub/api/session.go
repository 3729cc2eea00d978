package api

import (
	"context"
	"encoding/json"
	"slices"

	"switchboard/backend/workspace"
	"switchboard/internal/fault"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
	"switchboard/sessions/store"
)

func (s Services) listSessions(
	ctx context.Context, _ sessions.Actor, p protocol.ListSessionsParams,
) (result protocol.SessionsResult, _ error) {
	limit, err := pageSize(p.Limit, 20, 1000)
	if err != nil {
		return result, err
	}
	if !slices.Contains([]sessions.Status{"", sessions.Idle, sessions.Working, sessions.Waiting, sessions.Closed}, p.Status) {
		return result, fault.Invalid.Errorf("there is no status %.40q: use idle, working, waiting or closed", p.Status)
	}
	filter := store.Filter{Workspace: p.Workspace, Status: p.Status, Trashed: p.Trashed, Archived: p.Archived}
	machine, err := s.Hub.Machine(ctx, p.Machine)
	if err != nil {
		return result, err
	}
	if p.Machine != "" {
		filter.MachineID = machine.ID
	}
	// A folder that is gone can still be matched as it was written.
	if resolved, err := workspace.Resolve(p.Workspace); err == nil && machine.Local {
		filter.Workspace = resolved
	}
	result.Total, err = s.Hub.Store.CountSessions(ctx, filter)
	if err != nil {
		return result, err
	}
	result.Sessions, result.NextCursor, err = s.Hub.Store.Sessions(ctx, filter, p.Cursor, limit)
	return result, err
}

func (s Services) events(ctx context.Context, _ sessions.Actor, p protocol.EventsParams) (protocol.EventsResult, error) {
	limit, err := pageSize(p.Limit, 1000, 10_000)
	if err != nil {
		return protocol.EventsResult{}, err
	}
	if p.AfterSeq < 0 {
		return protocol.EventsResult{}, fault.Invalid.Errorf("afterSeq cannot be negative")
	}
	records, more, err := s.Hub.Store.Events(ctx, p.SessionID, p.AfterSeq, p.TurnID, limit)
	result := protocol.EventsResult{Events: make([]json.RawMessage, len(records)), HasMore: more}
	for i, record := range records {
		result.Events[i] = record.Data
	}
	return result, err
}

func (s Services) getSession(ctx context.Context, _ sessions.Actor, p protocol.SessionParams) (protocol.SessionResult, error) {
	head, err := s.Hub.Store.Head(ctx, p.SessionID)
	return protocol.SessionResult{Session: head.Session}, err
}

func (s Services) transcript(ctx context.Context, _ sessions.Actor, p protocol.TranscriptParams) (sessions.Transcript, error) {
	limit, err := pageSize(p.Limit, 200, 5000)
	if err != nil {
		return sessions.Transcript{}, err
	}
	return s.Hub.Store.Branch(ctx, p.SessionID, p.LeafID, p.Before, limit)
}
