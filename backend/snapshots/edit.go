package snapshots

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"switchboard/backend/git"
	"switchboard/internal/fault"
)

// Set returns a snapshot with other blobs at some paths. One that is absent removes its file.
func (f *Folder) Set(ctx context.Context, id string, blobs map[string]git.Blob) (string, error) {
	changes := map[string]change{}
	for path, blob := range blobs {
		changes[path] = change{blob: blob}
	}
	return f.edit(ctx, id, changes)
}

// SetContent returns a snapshot with other content in one file.
func (f *Folder) SetContent(ctx context.Context, id, path, mode string, content []byte) (string, error) {
	return f.edit(ctx, id, map[string]change{path: withContent(mode, content)})
}

func (f *Folder) edit(ctx context.Context, id string, changes map[string]change) (string, error) {
	var removals []string
	for path, c := range changes {
		if c.load == nil && c.blob.Absent() {
			removals = append(removals, path)
		}
	}
	// Removing a path would also remove a folder of that name.
	files, err := f.At(ctx, id, removals)
	if err != nil {
		return "", err
	}
	for _, path := range removals {
		if files[path].Absent() {
			delete(changes, path)
		}
	}
	if len(changes) == 0 {
		return id, nil
	}
	tree, notes, err := f.readSnapshot(ctx, id)
	if err != nil {
		return "", err
	}
	return f.write(ctx, tree, changes, notes, true)
}

// AddNotes returns a snapshot that also knows which files other notes call ignored, and their permissions.
func (f *Folder) AddNotes(ctx context.Context, id string, more Notes) (string, error) {
	tree, notes, err := f.readSnapshot(ctx, id)
	if err != nil {
		return "", err
	}
	joined := notes.With(more)
	if joined.text() == notes.text() {
		return id, nil
	}
	return f.write(ctx, tree, nil, joined, true)
}

// AsInCommit returns a snapshot in which some paths are as a checkout of one of the user's commits would have them.
// An empty commit has no files.
func (f *Folder) AsInCommit(ctx context.Context, id, commit string, paths []string) (string, error) {
	found, err := f.Repo.Objects().At(ctx, commit, paths)
	if err != nil {
		return "", err
	}
	stored := map[string]git.Blob{}
	for _, path := range paths {
		stored[path] = found[path]
	}
	return f.AsStored(ctx, id, stored)
}

// AsStored is AsInCommit for blobs of the user's repository.
func (f *Folder) AsStored(ctx context.Context, id string, stored map[string]git.Blob) (string, error) {
	var ids []string
	for _, blob := range stored {
		if !blob.Absent() && blob.Mode != git.ModeSubmodule {
			ids = append(ids, blob.ID)
		}
	}
	sizes, err := f.Repo.Objects().Sizes(ctx, ids)
	if err != nil {
		return "", err
	}
	changes := map[string]change{}
	wanted := map[string]git.Blob{}
	for path, blob := range stored {
		size, present := sizes[blob.ID]
		switch {
		case blob.Absent():
			changes[path] = change{}
		case blob.Mode == git.ModeSubmodule:
			changes[path] = change{blob: submodule(blob.ID)}
		case !present || size > maxFile:
			changes[path] = change{blob: placeholder(blob.ID)}
		default:
			wanted[path] = blob
		}
	}
	if len(wanted) == 0 {
		return f.edit(ctx, id, changes)
	}
	scratch, err := f.store.scratch()
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(scratch)
	exported := filepath.Join(scratch, "files")
	if err := f.Repo.Export(ctx, wanted, exported); err != nil {
		return "", fmt.Errorf("the committed files could not be read: %w", err)
	}
	for path, blob := range wanted {
		changes[path] = change{load: func() (string, []byte, git.Blob) { return readExported(exported, path, blob) }}
	}
	return f.edit(ctx, id, changes)
}

func readExported(folder, path string, blob git.Blob) (mode string, content []byte, instead git.Blob) {
	found, err := lstat(folder, path)
	if err == nil {
		content, err = readFile(folder, path, found)
	}
	if err != nil {
		return "", nil, placeholder(blob.ID)
	}
	return blob.Mode, content, git.Blob{}
}

// Content returns what a blob of the store holds.
func (f *Folder) Content(ctx context.Context, blob git.Blob) (content []byte, _ error) {
	if blob.Mode == git.ModeSubmodule {
		return nil, fault.NotFound.Errorf("its content was not recorded, because it is a submodule, too large or unreadable")
	}
	if blob.Absent() {
		return nil, nil
	}
	err := f.Read(ctx, []string{blob.ID}, func(_ int, read []byte) error {
		content = read
		return nil
	})
	return content, err
}

// Carry makes the changes of some rows in another snapshot. Where a file differs from a row's old side, the two are
// merged by lines. It returns the paths where both changed the same lines, for which one side is preferred.
func (f *Folder) Carry(ctx context.Context, onto string, rows []git.Row, prefer Side) (id string, conflicts []string, _ error) {
	ours, err := f.At(ctx, onto, git.PathsOf(rows))
	if err != nil {
		return "", nil, err
	}
	changes := map[string]change{}
	conflicted := map[string]bool{}
	for _, row := range rows {
		switch own := ours[row.Path]; own {
		case row.New:
		case row.Old:
			changes[row.Path] = change{blob: row.New}
		default:
			merged, clean, err := f.merge(ctx, row, own, prefer)
			if err != nil {
				return "", nil, err
			}
			changes[row.Path] = merged
			if !clean {
				conflicted[row.Path] = true
			}
		}
	}
	id, err = f.edit(ctx, onto, changes)
	return id, slices.Sorted(maps.Keys(conflicted)), err
}
