package checkouts

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"time"

	"switchboard/backend/authorship"
	"switchboard/backend/git"
	"switchboard/internal/fault"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

// Make moves a new session to a worktree of its own, and returns the command that sets that up, if any.
// Files, unless they are the zero value, give it its first commit and its contents. The topic stands in for a name that it lacks.
func (c *Checkouts) Make(
	ctx context.Context, actor sessions.Actor, s *sessions.Session, base, topic string, files Files,
) (setup string, _ error) {
	c.changing.Lock()
	defer c.changing.Unlock()
	if s.Worktree != nil {
		base = cmp.Or(base, s.Worktree.Base)
	}
	origin := s.Origin()
	source, err := c.Of(ctx, actor, sessions.Session{Workspace: origin})
	if fault.KindOf(err) == fault.NotFound {
		err = fault.Invalid.Errorf("no worktree can be made: %v", err)
	}
	if err != nil {
		return "", err
	}
	config, err := git.ReadWorktreeConfig(origin)
	if err != nil {
		return "", err
	}
	w := made{Source: source.Root, Subfolder: source.Subfolder, Given: authorship.Given{}, CreatedAt: time.Now().UTC().Truncate(time.Second)}
	w.Foreign, w.Trusted = c.trustIn(base, files)
	if w.Foreign {
		// The copies are often secrets, and the command was approved for the repository's own scripts.
		config = git.WorktreeConfig{}
	}
	path, branch, err := c.placeFor(ctx, source, s.ID, cmp.Or(s.Name, topic))
	if err != nil {
		return "", err
	}
	if err := os.MkdirAll(c.dir, 0o700); err != nil {
		return "", err
	}
	// A repeat, after the session's first events could not be written, finds what was made.
	if known, found := c.holding(path); found && c.unused(ctx, path) && known.Source == source.Root {
		// So does the id of a purged session, whose worktree stayed because it holds work.
		if state, err := source.WorktreeState(ctx, known.Worktree); err != nil || len(state.Losses()) > 0 {
			return "", cmp.Or(err, fault.Invalid.Errorf("the worktree %s, which was made for this id, holds work: choose another id, or start a session in that folder", path))
		}
		if err := checkHead(ctx, known.Path, files.Commit); err != nil {
			return "", err
		}
		w = known
	} else if w.Worktree, err = source.AddWorktree(ctx, path, branch, base, files.Commit); err != nil {
		return "", err
	}
	s.Workspace = filepath.Join(w.Path, source.Subfolder)
	s.Worktree = w.forSession(s.Workspace)
	s.Worktree.Provisional = s.Name == "" && topic != ""
	if err := c.fill(ctx, source, &w, *s, config.Copy, files); err != nil {
		// Nobody has worked in it yet.
		_, undone := source.RemoveWorktree(context.WithoutCancel(ctx), w.Worktree, git.Removal{Force: true})
		return "", errors.Join(err, undone)
	}
	return config.Setup, nil
}

// placeFor returns the folder and the branch of a session's worktree. They are named after its id, unless a worktree that
// is not known here has taken either, as one has that was made after the backup from which this home was restored.
func (c *Checkouts) placeFor(ctx context.Context, source git.Repo, id, name string) (path, branch string, _ error) {
	path = filepath.Join(c.dir, filepath.Base(source.Root)+"-"+tagOf(id))
	branch, err := branchFor(ctx, source, id, name)
	if _, isKnown := c.holding(path); err != nil || isKnown {
		return path, branch, err
	}
	branches, err := source.Branches(ctx)
	// Usually there is no such folder.
	inside, _ := os.ReadDir(path)
	if err != nil || len(inside) == 0 && !slices.Contains(branches, branch) {
		return path, branch, err
	}
	return c.placeFor(ctx, source, sessions.NewID(), name)
}

// checkHead refuses a worktree that is not on a commit, unless that is empty.
func checkHead(ctx context.Context, path, commit string) error {
	if commit == "" {
		return nil
	}
	repo, err := git.Open(ctx, path)
	if err != nil {
		return err
	}
	head, err := repo.Head(ctx)
	if err != nil {
		return err
	}
	if head.Commit != commit {
		return fault.Invalid.Errorf("the worktree %s, which was made for this id, is on another commit: choose another id", path)
	}
	return nil
}

func (c *Checkouts) fill(ctx context.Context, source git.Repo, w *made, s sessions.Session, globs []string, files Files) error {
	hooks, err := source.IgnoredHooks(ctx)
	if err != nil {
		return err
	}
	if hooks != "" {
		globs = append(slices.Clip(globs), hooks)
	}
	copied, err := source.CopyFiles(ctx, w.Path, globs)
	w.Copied = append(w.Copied, copied...)
	if err != nil {
		return err
	}
	if err := c.bring(ctx, w, s, files); err != nil {
		return err
	}
	// The base may not have the folder that was chosen.
	if err := os.MkdirAll(s.Workspace, 0o777); err != nil {
		return err
	}
	if real, err := filepath.EvalSymlinks(s.Workspace); err != nil || real != s.Workspace {
		return cmp.Or(err, fault.Invalid.Errorf("in that base, %s is a link: choose the repository's top folder", source.Subfolder))
	}
	return c.change(func(k *kept) {
		k.Worktrees = append(slices.DeleteFunc(k.Worktrees, func(other made) bool { return other.Path == w.Path }), *w)
	})
}

func (c *Checkouts) unused(ctx context.Context, path string) bool {
	users, err := c.store.InWorktree(ctx, c.machineID, path)
	return err == nil && len(users) == 0
}

// List describes the worktrees that are open to an actor, oldest first.
func (c *Commands) List(ctx context.Context, actor sessions.Actor) ([]protocol.ListedWorktree, error) {
	all := []protocol.ListedWorktree{}
	for _, w := range c.current().Worktrees {
		if !actor.Sees(w.Source) {
			continue
		}
		listed := protocol.ListedWorktree{Path: w.Path, Branch: w.Branch, Base: w.Base, Source: w.Source, CreatedAt: w.CreatedAt, SessionIDs: []string{}}
		users, err := c.store.InWorktree(ctx, c.machineID, w.Path)
		if err != nil {
			return nil, err
		}
		for _, s := range users {
			listed.SessionIDs = append(listed.SessionIDs, s.ID)
		}
		state, err := stateOf(ctx, w)
		if listed.State = &state; err != nil {
			listed.State, listed.Problem = nil, fault.Text(err)
		}
		listed.Scheduled = c.IsScheduled(w.Path)
		listed.Finished = err == nil && c.isFinished(w, state, users)
		all = append(all, listed)
	}
	return all, nil
}

func stateOf(ctx context.Context, w made) (protocol.WorktreeState, error) {
	source, err := git.Open(ctx, w.Source)
	if err != nil {
		return protocol.WorktreeState{}, err
	}
	return source.WorktreeState(ctx, w.Worktree)
}

// find returns the worktree whose top folder is a path, if that is open to an actor.
func (c *Checkouts) find(actor sessions.Actor, path string) (made, error) {
	w, found := c.holding(path)
	if !found || w.Path != path || !actor.Sees(w.Source) {
		return w, fault.NotFound.Errorf("Switchboard has made no worktree %.200q", path)
	}
	return w, nil
}

// remove removes a worktree, and reports whether its branch went too. Without force it refuses to lose anything.
// users are the sessions in it that the caller has dealt with.
func (c *Checkouts) remove(
	ctx context.Context, actor sessions.Actor, path string, force bool, users []sessions.Session,
) (branchDeleted bool, _ error) {
	c.changing.Lock()
	defer c.changing.Unlock()
	c.removing.Store(path, true)
	defer c.removing.Delete(path)
	if err := c.checkNoNewUser(ctx, path, users); err != nil {
		return false, err
	}
	w, err := c.find(actor, path)
	if err != nil {
		return false, err
	}
	if !force && c.IsScheduled(w.Path) {
		return false, errScheduled
	}
	source, err := git.Open(ctx, w.Source)
	if _, gone := os.Stat(w.Source); gone != nil && force {
		err = os.RemoveAll(w.Path)
	} else if gone != nil {
		err = fault.Forbidden.Errorf("its repository, %s, is gone, so the worktree may hold the only copy of its files: force the removal to erase them", w.Source)
	} else if err == nil {
		isBase := slices.ContainsFunc(c.current().Worktrees, func(other made) bool { return other.Base == w.Branch })
		branchDeleted, err = source.RemoveWorktree(ctx, w.Worktree, git.Removal{Force: force, KeepBranch: isBase})
	}
	if err != nil {
		return false, err
	}
	return branchDeleted, c.change(func(k *kept) {
		k.Worktrees = slices.DeleteFunc(k.Worktrees, func(other made) bool { return other.Path == path })
		if w.Foreign && !branchDeleted {
			k.ForeignBranches[w.Branch] = w.Trusted
		}
	})
}

// Forget drops the snapshots of a session that was purged, and its worktree if that loses nothing and no other has it.
func (c *Checkouts) Forget(ctx context.Context, s sessions.Session) {
	c.edits.drop(s.ID)
	c.pauses.Delete(s.ID)
	c.snapshots.Abandon(s.ID)
	err := c.snapshots.Purge(ctx, s.ID)
	if !c.snapshots.Migrated() {
		if repo, unopened := git.Open(ctx, s.Origin()); unopened == nil {
			err = errors.Join(err, repo.DropOldSnapshots(ctx, s.ID))
		}
	}
	if err != nil {
		c.log.Warn("the snapshots of a purged session stay", "session", s.ID, "error", err)
	}
	if s.Worktree == nil {
		return
	}
	// One that holds work stays in the list. So does one with a teardown command, which only a person runs.
	if t, err := c.TeardownOf(ctx, s.Worktree.Path); err == nil && len(t.Users) == 0 && t.Command == "" {
		_, _ = c.remove(ctx, sessions.System(), s.Worktree.Path, false, nil)
	}
}
