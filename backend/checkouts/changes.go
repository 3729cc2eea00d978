package checkouts

import (
	"bytes"
	"context"
	"path/filepath"
	"strings"

	"switchboard/backend/authorship"
	"switchboard/backend/git"
	"switchboard/backend/snapshots"
	"switchboard/backend/workspace"
	"switchboard/internal/fault"
	"switchboard/internal/paging"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

const (
	// filesPage keeps a list of files within the size of a message.
	filesPage = 20_000
	// mostLeftOut is how many of the files that snapshots leave out a list names.
	mostLeftOut = 100
)

// view says which of a session's changes are meant. With nothing set, it is all its work.
type view struct {
	turnID, inner string
	scope         protocol.ChangeScope
}

func (v view) key() string { return strings.Join([]string{v.turnID, v.inner, string(v.scope)}, "\x00") }

func (v view) check() error {
	switch {
	case v.scope != "" && v.scope != protocol.ScopeCommit && v.scope != protocol.ScopeOthers:
		return fault.Invalid.Errorf("there is no scope %.64q: the scopes are commit and others", v.scope)
	case v.inner != "" && v.turnID != "":
		return fault.Invalid.Errorf("turns are not recorded in an inner worktree: name a turn or a worktree, not both")
	case v.scope != "" && v.inner+v.turnID != "":
		return fault.Invalid.Errorf("a scope is of all that is uncommitted: name no turn or worktree with it")
	}
	return nil
}

// viewed is what a view shows now.
type viewed struct {
	authorship.Half
	base    string
	leftOut []string
}

func (c *Checkouts) look(ctx context.Context, t tracked, v view) (viewed, error) {
	if err := v.check(); err != nil {
		return viewed{}, err
	}
	if v.scope != "" {
		split, _, err := t.split(ctx)
		if v.scope == protocol.ScopeOthers {
			return viewed{Half: split.Others}, err
		}
		return viewed{Half: split.Own}, err
	}
	found, err := c.spanOf(ctx, t, v)
	if err != nil {
		return found, err
	}
	found.Changes, err = t.Changes(ctx, found.Span)
	return found, err
}

func (c *Checkouts) spanOf(ctx context.Context, t tracked, v view) (found viewed, err error) {
	if v.inner != "" {
		found.Span, err = c.ofInner(ctx, t, v.inner)
		return found, err
	}
	if v.turnID != "" {
		found.Span, err = ofTurn(ctx, t, v.turnID)
		return found, err
	}
	now, err := t.Now(ctx)
	if err != nil {
		return found, err
	}
	found.leftOut = now.Snapshot.Notes.Skipped()
	found.Span, found.base, err = t.work(ctx, now)
	return found, err
}

// Changes lists what a session has changed, however that was done.
func (c *Checkouts) Changes(ctx context.Context, actor sessions.Actor, p protocol.ChangesParams) (protocol.ChangesResult, error) {
	t, err := c.trackID(ctx, actor, p.SessionID)
	if err != nil {
		return protocol.ChangesResult{}, err
	}
	defer t.Close()
	v := view{turnID: p.TurnID, inner: p.Inner, scope: p.Scope}
	found, err := c.look(ctx, t, v)
	if err != nil {
		return protocol.ChangesResult{}, err
	}
	t.Show(p.SessionID, v.key(), found.Span)
	result, err := c.listChanges(ctx, t, folderOf(t.Root, p.Inner), p.Cursor, found.Changes)
	if err != nil {
		return result, err
	}
	result.Base = found.base
	result.LeftOut = git.ShownAll(found.leftOut[:min(len(found.leftOut), mostLeftOut)])
	result.Worktrees, err = c.innerWorktrees(ctx, t)
	return result, err
}

func (c *Checkouts) listChanges(ctx context.Context, t tracked, root, cursor string, all []snapshots.Change) (protocol.ChangesResult, error) {
	changes, page, err := paging.Of(all, cursor, filesPage)
	if err != nil {
		return protocol.ChangesResult{}, err
	}
	result := protocol.ChangesResult{Root: root, Files: []protocol.ChangedFile{}, Page: page, AlsoEditedBy: map[string][]string{}}
	for _, change := range changes {
		result.Files = append(result.Files, change.File)
		if others := c.edits.others(t.SessionID, filepath.Join(root, change.Path)); others != nil {
			result.AlsoEditedBy[change.File.Path] = others
		}
	}
	_, unrewound := beforeRewind(t, 0)
	result.Rewound = unrewound == nil
	result.SharedWith, err = c.sharers(ctx, root, t.SessionID)
	return result, err
}

// listed finds a file of the last list, if the actor may read it. It is not found if it did not change.
func (c *Checkouts) listed(
	ctx context.Context, actor sessions.Actor, t tracked, p protocol.DiffParams,
) (_ snapshots.Span, _ snapshots.Change, found bool, _ error) {
	v := view{turnID: p.TurnID, inner: p.Inner, scope: p.Scope}
	span, shown := t.Shown(p.SessionID, v.key())
	if !shown {
		fresh, err := c.look(ctx, t, v)
		if err != nil {
			return span, snapshots.Change{}, false, err
		}
		span = fresh.Span
		t.Show(p.SessionID, v.key(), span)
	}
	change, found, err := t.Change(ctx, span, p.Path, p.OldPath)
	if (change.Private || p.Scope == protocol.ScopeOthers) && !actor.Role.Includes(sessions.Operator) {
		err = fault.Forbidden.Errorf("only an operator can read a file that git ignores, or that is not the session's")
	}
	return span, change, found, err
}

// Diff returns one file's changes, as of the last time that they were listed.
func (c *Checkouts) Diff(ctx context.Context, actor sessions.Actor, p protocol.DiffParams) (protocol.FilePatch, error) {
	t, err := c.trackID(ctx, actor, p.SessionID)
	if err != nil {
		return protocol.FilePatch{}, err
	}
	defer t.Close()
	span, change, found, err := c.listed(ctx, actor, t, p)
	if err != nil || !found {
		return protocol.FilePatch{}, err
	}
	return t.Diff(ctx, span, change)
}

// File returns all of a changed file, before or after the change.
func (c *Checkouts) File(ctx context.Context, actor sessions.Actor, p protocol.SideParams) (protocol.FileContent, error) {
	t, err := c.trackID(ctx, actor, p.SessionID)
	if err != nil {
		return protocol.FileContent{}, err
	}
	defer t.Close()
	_, change, _, err := c.listed(ctx, actor, t, p.DiffParams)
	if err != nil {
		return protocol.FileContent{}, err
	}
	blob, path := change.New, change.Path
	if p.Old {
		blob, path = change.Old, change.Paths()[0]
	}
	if blob.Absent() {
		return protocol.FileContent{}, fault.NotFound.Errorf("%.200q is not among the changes, or not on that side of them", p.Path)
	}
	content, err := t.Content(ctx, blob)
	if err != nil {
		return protocol.FileContent{}, err
	}
	if size, isPointer := git.PointerSize(content); isPointer && size > workspace.LargestImage {
		return protocol.FileContent{Bytes: size}, nil
	}
	var expanded bytes.Buffer
	if err := t.Expand(ctx, path, content, &expanded); err != nil {
		return protocol.FileContent{}, err
	}
	return workspace.Describe(&expanded, int64(expanded.Len()))
}
