package snapshots

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"switchboard/backend/git"
	"switchboard/internal/fault"
)

// mostUntracked is the number of files, beside those that git tracks, past which no snapshot is taken.
const mostUntracked = 100_000

// class says which limits a file is under.
type class int

const (
	tracked class = iota
	untracked
	ignored
)

// file is one that a snapshot may hold.
type file struct {
	git.Entry
	class class
	stat  stat
	// err says why it could not be looked at.
	err error
}

// survey finds the files that are on the disk, and notes what is left out whole.
func (f *Folder) survey(ctx context.Context) ([]file, Notes, error) {
	// Walking the folders takes about as long as looking at the tracked files.
	var (
		listing git.Listing
		listErr error
		walker  sync.WaitGroup
	)
	walker.Go(func() { listing, listErr = f.list(ctx) })
	files, err := f.trackedFiles(ctx)
	walker.Wait()
	if err := cmp.Or(err, listErr); err != nil {
		return nil, Notes{}, err
	}
	if len(listing.Untracked) > mostUntracked {
		return nil, Notes{}, errTooMany(f.Root)
	}
	notes := newNotes()
	for _, name := range slices.Concat(listing.Ignored, listing.IgnoredFolders) {
		notes.ignored[name] = true
	}
	for _, name := range listing.Nested {
		notes.nested[name] = true
	}
	for _, name := range listing.Dependencies {
		notes.skipped[name] = true
	}
	firstOther := len(files)
	for _, name := range listing.Untracked {
		files = append(files, file{Entry: git.Entry{Path: name}, class: untracked})
	}
	for _, name := range listing.Ignored {
		files = append(files, file{Entry: git.Entry{Path: name}, class: ignored})
	}
	f.statAll(files[firstOther:])
	if home := f.home(); home != "" {
		files = slices.DeleteFunc(files, func(one file) bool { return strings.HasPrefix(one.Path, home+"/") })
		notes.ignored[home] = true
	}
	return slices.DeleteFunc(files, isMissing), notes, ctx.Err()
}

func (f *Folder) trackedFiles(ctx context.Context) ([]file, error) {
	if f.Repo == nil {
		return nil, nil
	}
	entries, err := f.Repo.Tracked(ctx)
	const roomForOthers = 100
	files := make([]file, len(entries), len(entries)+roomForOthers)
	for i, entry := range entries {
		files[i].Entry = entry
	}
	f.statAll(files)
	return files, err
}

func (f *Folder) list(ctx context.Context) (git.Listing, error) {
	if f.Repo != nil {
		return f.Repo.Untracked(ctx)
	}
	return listPlain(ctx, f.Root, f.home())
}

func errTooMany(root string) error {
	return fault.TooLarge.Errorf("%s has more than 100,000 files that git does not track: "+
		"add some to .gitignore, or work in a smaller folder", root)
}

// home returns the path of Switchboard's home, if that lies in the folder.
func (f *Folder) home() string {
	inside, err := filepath.Rel(f.Root, f.stores.home)
	if err != nil || !filepath.IsLocal(inside) {
		return ""
	}
	return filepath.ToSlash(inside)
}

func isMissing(one file) bool {
	if one.err != nil {
		return errors.Is(one.err, fs.ErrNotExist)
	}
	return !one.stat.isFile() && !one.isSubmodule()
}

func (one file) isSubmodule() bool { return one.Mode == git.ModeSubmodule && one.stat.mode.IsDir() }

// statAll looks at files on all cores. Those of one folder mostly follow each other.
func (f *Folder) statAll(files []file) {
	const leastShare = 500
	var workers sync.WaitGroup
	for share := range slices.Chunk(files, max(leastShare, len(files)/runtime.GOMAXPROCS(0)+1)) {
		workers.Go(func() {
			looker := looker{root: f.Root, real: map[string]bool{".": true}}
			defer looker.close()
			for i := range share {
				share[i].stat, share[i].err = looker.lstat(share[i].Path)
			}
		})
	}
	workers.Wait()
}

// looker looks at files below a root, and keeps the last one's folder open.
type looker struct {
	root string
	// real has the folders that are known to be no links.
	real map[string]bool

	name   string
	folder *os.File
}

// lstat takes a file behind a link to a folder for missing, as git does.
func (l *looker) lstat(name string) (stat, error) {
	parent, base := path.Split(name)
	if l.folder == nil || parent != l.name {
		l.close()
		if err := l.checkFolder(path.Clean(parent)); err != nil {
			return stat{}, err
		}
		folder, err := os.OpenFile(filepath.Join(l.root, parent), readFlags, 0)
		if err != nil {
			return stat{}, err
		}
		l.name, l.folder = parent, folder
	}
	return lstatIn(l.folder, base)
}

func (l *looker) checkFolder(name string) error {
	if l.real[name] {
		return nil
	}
	if err := l.checkFolder(path.Dir(name)); err != nil {
		return err
	}
	info, err := os.Lstat(filepath.Join(l.root, name))
	if err != nil {
		return err
	}
	if !info.IsDir() {
		return fs.ErrNotExist
	}
	l.real[name] = true
	return nil
}

func (l *looker) close() {
	if l.folder != nil {
		l.folder.Close()
		l.folder = nil
	}
}

// lstat looks at one file below a root.
func lstat(root, name string) (stat, error) {
	l := looker{root: root, real: map[string]bool{".": true}}
	defer l.close()
	return l.lstat(name)
}
