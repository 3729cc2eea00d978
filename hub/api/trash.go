package api

import (
	"context"
	"slices"

	"switchboard/backend"
	"switchboard/hub"
	"switchboard/internal/fault"
	"switchboard/sessions"
	"switchboard/sessions/store"
)

// EmptyTrashParams says what to purge.
type EmptyTrashParams struct {
	// Only these. The window names the ones that it showed.
	SessionIDs []string `json:"sessionIds,omitzero"`
}

// EmptyTrashResult says how it went.
type EmptyTrashResult struct {
	Count int `json:"count"`
	// Why some sessions stay, such as that their machine is offline.
	Problems []string `json:"problems"`
}

func (s Services) trashMethods() []hub.Method {
	return []hub.Method{
		hub.Define("session/delete", sessions.Operator, hub.AtHome, "Closes a session and puts it in the trash, for `trash_time`. A team run's members go, come back and are purged with it.", s.Backend.Delete),
		hub.Define("session/restore", sessions.Operator, hub.AtHome, "Takes it out again.", s.Backend.Restore),
		hub.Define("session/purge", sessions.Operator, hub.AtHome, "Removes a session in the trash for good, on its home and every mirror.", s.Backend.Purge),
		hub.Define("trash/empty", sessions.Operator, hub.Here, "Purges every session in the trash whose machine can be reached.", s.emptyTrash),
	}
}

func (s Services) emptyTrash(ctx context.Context, actor sessions.Actor, p EmptyTrashParams) (result EmptyTrashResult, _ error) {
	const all = 1 << 30
	trashed, _, err := s.Hub.Store.Sessions(ctx, store.Filter{Trashed: true}, "", all)
	result.Problems = []string{}
	for _, session := range trashed {
		if p.SessionIDs != nil && !slices.Contains(p.SessionIDs, session.ID) {
			continue
		}
		purged, err := hub.Call[backend.CountResult](ctx, s.Hub, actor, "session/purge", backend.SessionParams{SessionID: session.ID})
		if err == nil {
			result.Count += purged.Count
		} else if fault.KindOf(err) != fault.NotFound && !slices.Contains(result.Problems, err.Error()) {
			result.Problems = append(result.Problems, err.Error())
		}
	}
	return result, err
}
