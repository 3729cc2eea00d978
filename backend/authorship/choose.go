package authorship

import (
	"context"
	"maps"
	"path"
	"slices"
	"strings"

	"switchboard/backend/git"
	"switchboard/backend/snapshots"
	"switchboard/internal/fault"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

// Chosen is what a commit is to take.
type Chosen struct {
	split Split
	// own and others are the changes that are taken of each half.
	own, others []snapshots.Change
}

// names is the paths that a caller gave, and whether each has matched a change.
type names map[string]bool

func namesOf(given []string) names {
	all := names{}
	for _, name := range given {
		all[path.Clean(git.Named(name))] = false
	}
	return all
}

// match reports whether a change is named or, with inFolders set, lies in a folder that is.
func (n names) match(c snapshots.Change, inFolders bool) (matched bool) {
	for _, name := range c.Paths() {
		name = path.Clean(name)
		for {
			if _, given := n[name]; given {
				n[name], matched = true, true
			}
			if !inFolders || name == "." {
				break
			}
			name = path.Dir(name)
		}
	}
	return matched
}

func (n names) check() error {
	for name, matched := range n {
		if !matched {
			return fault.NotFound.Errorf("%.200q has no uncommitted change, perhaps because it was just committed: "+
				"look at the changes again, which go by their paths from the checkout's top folder", git.Shown(name))
		}
	}
	return nil
}

// Choose applies a caller's choice, and refuses one that would take more or less than it seems to.
func (s Split) Choose(choice protocol.CommitChoice) (Chosen, error) {
	chosen := Chosen{split: s}
	if choice.All {
		chosen.own, chosen.others = s.Own.Changes, s.Others.Changes
		return chosen, nil
	}
	named, whole := namesOf(choice.Paths), namesOf(choice.Whole)
	var entangled, missing []string
	for _, c := range s.Own.Changes {
		isWhole := whole.match(c, true)
		isChosen := named.match(c, true) || choice.Paths == nil || isWhole
		switch {
		case !isChosen && c.File.Required:
			missing = append(missing, c.File.Path)
		case isChosen && c.File.Entangled && !isWhole:
			entangled = append(entangled, c.File.Path)
		case isChosen:
			chosen.own = append(chosen.own, c)
		}
	}
	for _, c := range s.Others.Changes {
		// A folder stands only for the session's files in it.
		isNamed := named.match(c, false) && !c.File.Mixed
		if whole.match(c, true) || isNamed {
			chosen.others = append(chosen.others, c)
		}
	}
	for _, given := range []names{named, whole} {
		if err := given.check(); err != nil {
			return chosen, err
		}
	}
	return chosen, chosen.check(entangled, missing)
}

func (c Chosen) check(entangled, missing []string) error {
	var left []string
	for _, change := range c.split.Others.Changes {
		left = append(left, change.File.Path)
	}
	switch {
	case len(entangled) > 0:
		return fault.Invalid.Errorf("nothing was committed, because in %s the session's changes cannot be told from others' "+
			"uncommitted ones: take each whole, or leave it out", sessions.Few(entangled))
	case len(missing) > 0:
		return fault.Invalid.Errorf("a merge is under way, so its files cannot be left out: %s", sessions.Few(missing))
	case len(c.own)+len(c.others) > 0 || c.split.tracker.Repo.Unfinished() == "merge":
		return nil
	case len(c.split.Own.Changes) > 0:
		return fault.Invalid.Errorf("there is nothing to commit: choose at least one file")
	case len(left) > 0:
		return fault.Invalid.Errorf("there is nothing to commit of this session's: to commit the checkout's other changes, "+
			"choose them (%s)", sessions.Few(left))
	}
	return fault.Invalid.Errorf("there is nothing to commit")
}

// CheckSeen refuses a choice that holds a change whose version is not among some.
func (c Chosen) CheckSeen(versions []string) error {
	seen := setOf(versions)
	var unseen []string
	for _, change := range slices.Concat(c.own, c.others) {
		if !seen[change.File.Version] {
			unseen = append(unseen, change.File.Path)
		}
	}
	if len(unseen) > 0 {
		return fault.Busy.Errorf("nothing was committed, because %s changed since you looked: review that, and commit again",
			sessions.Few(slices.Compact(unseen)))
	}
	return nil
}

// Span leads from the head to the commit that is to be.
func (c Chosen) Span(ctx context.Context) (snapshots.Span, error) {
	blobs := map[string]git.Blob{}
	for _, change := range slices.Concat(c.own, c.others) {
		if change.OldPath != "" {
			blobs[change.OldPath] = git.Blob{}
		}
		if !strings.HasSuffix(change.Path, "/") {
			blobs[change.Path] = change.New
		}
	}
	head := c.split.Own.Span.From
	next, err := c.split.tracker.Set(ctx, head, blobs)
	return snapshots.Span{From: head, To: next}, err
}

// Selection says the same to git.
func (c Chosen) Selection(ctx context.Context) (git.Selection, error) {
	selection := git.Selection{Staged: slices.Collect(maps.Keys(c.split.required()))}
	whole := Half{Changes: c.others}.paths()
	mixed := c.split.Others.paths()
	staged, err := c.stagedOtherwise(ctx)
	if err != nil {
		return selection, err
	}
	for _, change := range c.own {
		if change.OldPath != "" {
			whole[change.OldPath] = true
		}
		inPart := mixed[change.Path] || staged[change.Path]
		if whole[change.Path] || !inPart || change.New.Absent() {
			whole[change.Path] = true
			continue
		}
		part, err := c.part(ctx, change)
		if err != nil {
			return selection, err
		}
		if mixed[change.Path] || part.StaysStaged != nil {
			selection.Parts = append(selection.Parts, part)
		} else {
			whole[change.Path] = true
		}
	}
	for name := range whole {
		if c.split.untracked[name] {
			selection.Staged = append(selection.Staged, name)
		} else {
			selection.Whole = append(selection.Whole, name)
		}
	}
	return selection, nil
}

// stagedOtherwise returns the chosen text files of which the index has a version of its own, which may exist nowhere else.
func (c Chosen) stagedOtherwise(ctx context.Context) (paths, error) {
	rows, _ := Half{Changes: c.own}.paths().split(c.split.staged)
	_, rows = c.split.required().split(rows)
	staged, err := c.split.tracker.exported(ctx, results(rows))
	found := paths{}
	for _, change := range c.own {
		blob, isStaged := staged[change.Path]
		found[change.Path] = isStaged && blob != change.New && !change.File.Binary
	}
	return found, err
}

// part returns the session's part of a mixed file. What others had staged of that file stays staged.
func (c Chosen) part(ctx context.Context, change snapshots.Change) (git.Part, error) {
	t := c.split.tracker
	content, err := t.Content(ctx, change.New)
	part := git.Part{Path: change.Path, Mode: change.New.Mode, Content: content}
	i := slices.IndexFunc(c.split.staged, func(row git.Row) bool { return row.Path == change.Path })
	if err != nil || i < 0 {
		return part, err
	}
	staged, err := t.AsStored(ctx, "", results(c.split.staged[i:i+1]))
	if err != nil {
		return part, err
	}
	work, err := t.Rows(ctx, c.split.now.Committed, c.split.now.Files)
	if err != nil {
		return part, err
	}
	work, _ = paths{change.Path: true}.split(work)
	staged, conflicts, err := t.Carry(ctx, staged, work, snapshots.Theirs)
	if err != nil || len(conflicts) > 0 {
		return part, err
	}
	blobs, err := t.At(ctx, staged, []string{change.Path})
	if err != nil {
		return part, err
	}
	part.StaysStaged, err = t.Content(ctx, blobs[change.Path])
	return part, err
}

// MarkCommitted saves the present after a commit. What is left uncommitted in the files that it took in part is
// others' work, which the commit's own diff cannot always tell.
func (t Tracker) MarkCommitted(ctx context.Context, parts []git.Part) error {
	now, err := t.Now(ctx)
	if err != nil {
		return err
	}
	var names []string
	for _, part := range parts {
		names = append(names, part.Path)
	}
	present, err := t.At(ctx, now.Files, names)
	if err != nil {
		return err
	}
	now.Committed, err = t.Set(ctx, now.Committed, present)
	if err != nil {
		return err
	}
	return t.Save(now.Point, "commit/done", false)
}
