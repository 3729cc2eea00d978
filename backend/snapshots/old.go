package snapshots

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"switchboard/backend/git"
)

// Copied is a snapshot of format 1, which lies in the user's repository, and its copy in the store.
type Copied struct{ Old, New string }

// CopyOld copies a snapshot of format 1 into the store. It reads only what differs from another that has been copied,
// which may be the zero value.
func (f *Folder) CopyOld(ctx context.Context, old string, previous Copied) (Copied, error) {
	theirs := f.Repo.Objects()
	rows, err := theirs.Rows(ctx, previous.Old, old)
	if err != nil {
		return Copied{}, err
	}
	// It is a tag object, whose message has the notes.
	var notes Notes
	err = theirs.Read(ctx, []string{old}, func(_ int, tag []byte) error {
		_, message, _ := strings.Cut(string(tag), "\n\n")
		notes = parseNotes(message)
		return nil
	})
	if err != nil {
		return Copied{}, err
	}
	id := previous.New
	for {
		tree, _, err := f.readSnapshot(ctx, id)
		if err != nil {
			return Copied{}, err
		}
		var changes map[string]change
		changes, rows, err = readOld(ctx, theirs, rows)
		if err != nil {
			return Copied{}, err
		}
		id, err = f.write(ctx, tree, changes, notes, true)
		if err != nil || len(rows) == 0 {
			return Copied{Old: old, New: id}, err
		}
	}
}

// readOld reads all removals, and as many of the other rows as fit in memory. It returns the rest.
func readOld(ctx context.Context, theirs git.Objects, rows []git.Row) (changes map[string]change, rest []git.Row, _ error) {
	var ids []string
	for _, row := range rows {
		if !row.New.Absent() && row.New.Mode != git.ModeSubmodule {
			ids = append(ids, row.New.ID)
		}
	}
	sizes, err := theirs.Sizes(ctx, ids)
	if err != nil {
		return nil, nil, err
	}
	changes = map[string]change{}
	var (
		wanted []git.Row
		total  int64
	)
	ids = nil
	for _, row := range rows {
		size, present := sizes[row.New.ID]
		switch {
		case row.New.Absent():
			changes[row.Path] = change{}
		case row.New.Mode == git.ModeSubmodule:
			changes[row.Path] = change{blob: submodule(row.New.ID)}
		case !present || size > maxFile:
			changes[row.Path] = change{blob: placeholder(row.New.ID)}
		case total+size > maxFile:
			rest = append(rest, row)
		default:
			total += size
			wanted = append(wanted, row)
			ids = append(ids, row.New.ID)
		}
	}
	err = theirs.Read(ctx, ids, func(i int, content []byte) error {
		changes[wanted[i].Path] = withContent(wanted[i].New.Mode, content)
		return nil
	})
	return changes, rest, err
}

const migratedMark = "migrated"

// Migrated reports whether SetMigrated was ever called.
func (s *Stores) Migrated() bool { return exists(filepath.Join(s.dir, migratedMark)) }

// SetMigrated records that no snapshot of format 1 is left.
func (s *Stores) SetMigrated() error {
	if err := os.MkdirAll(s.dir, 0o700); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(s.dir, migratedMark), nil, 0o600)
}
