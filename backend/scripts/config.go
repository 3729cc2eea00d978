package scripts

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"switchboard/backend/git"
	"switchboard/internal/fault"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

// originOf returns the folder whose file counts for a workspace, and the repository that it is in.
func (sc *Scripts) originOf(ctx context.Context, actor sessions.Actor, workspace string) (string, git.Repo, error) {
	origin, worktree, err := sc.options.Checkouts.Locate(actor, workspace)
	if err != nil {
		return "", git.Repo{}, err
	}
	if worktree != nil {
		origin = worktree.Origin
	}
	repo, err := sc.options.Checkouts.Of(ctx, actor, sessions.Session{Workspace: origin})
	return origin, repo, err
}

// Config describes a folder's worktree.yaml.
func (sc *Scripts) Config(ctx context.Context, actor sessions.Actor, p protocol.WorkspaceParams) (none protocol.WorktreeConfig, _ error) {
	origin, repo, err := sc.originOf(ctx, actor, p.Workspace)
	if err != nil {
		return none, err
	}
	config, err := git.ReadWorktreeConfig(origin)
	if err != nil {
		return none, err
	}
	described := protocol.WorktreeConfig{
		Path: filepath.Join(origin, git.WorktreeConfigName), Copy: []string{},
		Setup: config.Setup, Run: append([]protocol.ConfiguredCommand{}, config.Run...), Teardown: config.Teardown,
	}
	if _, missing := os.Lstat(described.Path); missing != nil {
		described.Suggestion = suggest(ctx, repo, origin)
		return described, nil //nolint:nilerr // Most folders have none.
	}
	described.Exists = true
	copied, err := repo.FilesToCopy(ctx, config.Copy)
	described.Copy = append(described.Copy, copied...)
	return described, err
}

// Init writes a folder's worktree.yaml.
func (sc *Scripts) Init(ctx context.Context, actor sessions.Actor, p protocol.InitWorktreeParams) (none protocol.WorktreeConfig, _ error) {
	origin, _, err := sc.originOf(ctx, actor, p.Workspace)
	if err != nil {
		return none, err
	}
	if err := git.CheckWorktreeConfig(p.Text); err != nil {
		return none, err
	}
	root, err := os.OpenRoot(origin)
	if err != nil {
		return none, err
	}
	defer root.Close()
	// If this fails, so does the next step.
	_ = root.Mkdir(filepath.Dir(git.WorktreeConfigName), 0o777)
	err = git.CreateFile(root, git.WorktreeConfigName, strings.NewReader(p.Text), 0o644)
	if errors.Is(err, fs.ErrExist) {
		return none, fault.Invalid.Errorf("%s has a %s already: edit that", origin, git.WorktreeConfigName)
	}
	if err != nil {
		return none, fault.Invalid.Errorf("the file was not written in %s: %v", origin, err)
	}
	return sc.Config(ctx, actor, protocol.WorkspaceParams{Workspace: origin})
}
