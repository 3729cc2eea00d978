package api

import (
	"context"
	"maps"
	"slices"

	"switchboard/hub"
	"switchboard/internal/fault"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

// heldLimit bounds what is put together in memory for a file.
const heldLimit = 256 << 20

// addMembers adds to a team run's archive what its members said, changed and cost.
func (s Services) addMembers(ctx context.Context, actor sessions.Actor, run *sessions.Archive) error {
	run.Cost = map[string]float64{}
	for _, worker := range slices.Sorted(maps.Keys(run.Team.Members)) {
		archive, err := s.Hub.Store.Archive(ctx, run.Team.Members[worker])
		// It may be gone or never have been made, and an imported run may name any session.
		if fault.KindOf(err) == fault.NotFound || err == nil && archive.Session.ParentID != run.Session.ID {
			continue
		}
		if err != nil {
			return err
		}
		member := archive.AsMember(worker)
		// The changes of an imported run are in its transcript.
		if !run.Team.Imported {
			err = s.addChanges(ctx, actor, &member)
		}
		if fault.KindOf(err) == fault.TooLarge || ctx.Err() != nil {
			return err
		}
		if err != nil {
			member.ChangesProblem = err.Error()
		}
		if member.Usage.Cost > 0 {
			run.Cost[member.Usage.Currency] += member.Usage.Cost
		}
		run.Members = append(run.Members, member)
	}
	return nil
}

func (s Services) addChanges(ctx context.Context, actor sessions.Actor, member *sessions.MemberArchive) error {
	size := 0
	which := protocol.ChangesParams{SessionID: member.Session.ID}
	for {
		page, err := hub.Call(ctx, s.Hub, actor, protocol.ChangesList, which)
		if err != nil {
			return err
		}
		for _, file := range page.Files {
			// An export is passed on, and such a file often holds a secret.
			if file.Ignored {
				continue
			}
			named := protocol.DiffParams{SessionID: member.Session.ID, Path: file.Path, OldPath: file.OldPath}
			patch, err := hub.Call(ctx, s.Hub, actor, protocol.ChangesDiff, named)
			if err != nil {
				return err
			}
			size += len(patch.Text)
			if size > heldLimit {
				return fault.TooLarge.Errorf("a member's changes are past the limit of 256 MiB")
			}
			member.Changes = append(member.Changes, sessions.ArchivedChange{Path: file.Path, Diff: patch.Text, Truncated: patch.Truncated})
		}
		which.Cursor = page.NextCursor
		if which.Cursor == "" {
			return nil
		}
	}
}
