package api

import (
	"context"
	"path/filepath"

	"switchboard/backend/checkouts"
	"switchboard/backend/workspace"
	"switchboard/internal/paging"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

const filesPage = 50

func browse(_ context.Context, actor sessions.Actor, p protocol.BrowseParams) (protocol.Listing, error) {
	return workspace.Browse(actor, p.Path, p.Cursor)
}

func (m Machine) workspaceState(ctx context.Context, actor sessions.Actor, p protocol.WorkspaceParams) (protocol.WorkspaceState, error) {
	dir, worktree, err := m.Checkouts.Locate(actor, p.Workspace)
	if err != nil {
		return protocol.WorkspaceState{}, err
	}
	state := protocol.WorkspaceState{
		Path: dir, Name: filepath.Base(dir), Branch: workspace.Branch(ctx, dir), Branches: checkouts.Branches(ctx, dir),
		DefaultMode: m.Config.Get().DefaultMode, DefaultModel: m.Agents.Builtin.DefaultModel(),
	}
	if worktree != nil {
		state.Origin = worktree.Origin
	}
	return state, nil
}

func (m Machine) findFiles(ctx context.Context, _ sessions.Actor, p protocol.FilesParams) (protocol.FilesResult, error) {
	head, err := m.Hub.Store.Head(ctx, p.SessionID)
	if err != nil {
		return protocol.FilesResult{}, err
	}
	files, page, err := paging.Of(workspace.Files(ctx, head.Session.Workspace, p.Query), p.Cursor, filesPage)
	return protocol.FilesResult{Files: files, Page: page}, err
}

func (m Machine) listWorktrees(ctx context.Context, actor sessions.Actor, _ protocol.MachineParams) (protocol.WorktreesResult, error) {
	all, err := m.Checkouts.List(ctx, actor)
	for i, listed := range all {
		// A file that cannot be read is named when the worktree is to be removed.
		if teardown, _ := m.Checkouts.TeardownOf(ctx, listed.Path); teardown.Command != "" {
			all[i].Teardown = new(m.Scripts.DescribeTeardown(teardown))
		}
	}
	return protocol.WorktreesResult{Worktrees: all}, err
}
