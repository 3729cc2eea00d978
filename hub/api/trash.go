package api

import (
	"context"
	"slices"

	"switchboard/hub"
	"switchboard/internal/fault"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
	"switchboard/sessions/store"
)

func (s Services) emptyTrash(
	ctx context.Context, actor sessions.Actor, p protocol.EmptyTrashParams,
) (result protocol.EmptyTrashResult, _ error) {
	trashed, err := s.chosenInTrash(ctx, p.SessionIDs)
	if err != nil {
		return result, err
	}
	last := map[string]string{}
	for _, session := range trashed {
		last[session.MachineID] = session.ID
	}
	result.Problems = []string{}
	note := func(err error) {
		if err != nil && fault.KindOf(err) != fault.NotFound && !slices.Contains(result.Problems, fault.Text(err)) {
			result.Problems = append(result.Problems, fault.Text(err))
		}
	}
	for _, session := range trashed {
		params := protocol.PurgeParams{SessionID: session.ID, More: last[session.MachineID] != session.ID}
		purged, err := hub.Call(ctx, s.Hub, actor, protocol.SessionPurge, params)
		result.Count += purged.Count
		note(err)
	}
	// This is for the mirrors.
	note(s.Hub.Store.Scrub(context.WithoutCancel(ctx)))
	return result, nil
}

// chosenInTrash returns the sessions in the trash that have one of some ids, or all if that is nil. They come newest
// first, and so a run's members before the run, which would take them along.
func (s Services) chosenInTrash(ctx context.Context, ids []string) (chosen []sessions.Session, _ error) {
	for cursor := ""; ; {
		page, next, err := s.Hub.Store.Sessions(ctx, store.Filter{Trashed: true}, cursor, 1000)
		if err != nil {
			return nil, err
		}
		for _, session := range page {
			if ids == nil || slices.Contains(ids, session.ID) {
				chosen = append(chosen, session)
			}
		}
		if next == "" {
			return chosen, nil
		}
		cursor = next
	}
}
