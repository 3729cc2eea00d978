package snapshots

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"switchboard/backend/git"
	"switchboard/internal/fault"
)

// Target is a state that the files are to be put in.
type Target struct {
	ID string
	// Notes say what was left out of that state, and which permissions its files had.
	Notes Notes
	// Permissions names the files that get those which Then has. Any other that is there now keeps its own.
	Permissions []string
	Then        Notes
}

// Restoration is the way from the present files to a target. It touches neither the index nor the head.
//
// It never erases or overwrites what the present snapshot does not hold, nor erases an ignored file.
type Restoration struct {
	folder *Folder
	now    Notes
	target Target
	files  map[string]stat
	root   *os.Root

	kept         map[string]bool
	erase, chmod []string
	write        []git.Row
}

// PlanRestore works out what to do, and changes nothing.
func (f *Folder) PlanRestore(ctx context.Context, now *Snapshot, target Target) (*Restoration, error) {
	rows, err := f.Rows(ctx, now.ID, target.ID)
	if err != nil {
		return nil, err
	}
	s := &Restoration{folder: f, now: now.Notes, target: target, files: map[string]stat{}, kept: map[string]bool{}}
	for _, one := range now.files {
		if one.err == nil && one.stat.isFile() && !now.Notes.skipped[one.Path] {
			s.files[one.Path] = one.stat
		}
	}
	differs := map[string]bool{}
	for _, row := range rows {
		differs[row.Path] = true
		s.plan(row)
	}
	// The target does not say which files a submodule held.
	for _, row := range rows {
		if row.New.Mode == git.ModeSubmodule {
			s.erase = slices.DeleteFunc(s.erase, func(name string) bool { return strings.HasPrefix(name, row.Path+"/") })
		}
	}
	for _, name := range target.Permissions {
		is, present := s.files[name]
		if present && is.mode.IsRegular() && !differs[name] && is.mode.Perm() != s.permissions(name, modeOf(is.mode)) {
			s.chmod = append(s.chmod, name)
		}
	}
	return s, nil
}

func (s *Restoration) plan(row git.Row) {
	_, recorded := s.files[row.Path]
	switch {
	case row.New.Absent() && s.now.Ignores(row.Path):
	case row.Old.Mode == git.ModeSubmodule, row.New.Mode == git.ModeSubmodule:
		s.kept[row.Path] = true
	case row.New.Absent() && s.target.Notes.LeftOut(row.Path) != "":
		s.kept[row.Path] = true
	case row.New.Absent():
		s.erase = append(s.erase, row.Path)
	case !recorded && s.folder.onlyLeft(s.now, row.Path):
		s.kept[row.Path] = true
	default:
		s.write = append(s.write, row)
	}
}

// permissions returns those that a file is to have.
func (s *Restoration) permissions(name, mode string) fs.FileMode {
	if slices.Contains(s.target.Permissions, name) {
		return s.target.Then.permissions(name, mode)
	}
	if is, present := s.files[name]; present && is.mode.IsRegular() && modeOf(is.mode) == mode {
		return is.mode.Perm()
	}
	return s.target.Notes.permissions(name, mode)
}

// Empty reports whether no file would change.
func (s *Restoration) Empty() bool { return len(s.erase)+len(s.write)+len(s.chmod) == 0 }

// Touched returns the files that would be written or erased.
func (s *Restoration) Touched() []string { return slices.Concat(s.erase, git.PathsOf(s.write)) }

// Kept returns the paths that stay as they are, though they differ from the target. Run may add to them.
func (s *Restoration) Kept() []string { return slices.Sorted(maps.Keys(s.kept)) }

// Run changes the files. If it fails part way, each file is whole.
func (s *Restoration) Run(ctx context.Context) error {
	root, err := os.OpenRoot(s.folder.Root)
	if err != nil {
		return err
	}
	defer root.Close()
	s.root = root
	// Nothing is erased until all that is to be written is at hand.
	fetched, err := s.folder.store.scratch()
	if err != nil {
		return err
	}
	defer os.RemoveAll(fetched)
	if err := s.fetch(ctx, fetched); err != nil {
		return fault.NotFound.Errorf("no file was changed, because not all could be read back: %v", err)
	}
	if err := s.apply(ctx, fetched); err != nil {
		return fmt.Errorf("the files are only partly put back: %w; put that right, and undo this before you try it again", err)
	}
	s.removeEmptied()
	return nil
}

// fetch puts each file that is to be written in a folder, named by its number.
func (s *Restoration) fetch(ctx context.Context, folder string) error {
	ids := make([]string, len(s.write))
	for i, row := range s.write {
		ids[i] = row.New.ID
	}
	return s.folder.Read(ctx, ids, func(i int, content []byte) error {
		to, err := os.OpenFile(filepath.Join(folder, strconv.Itoa(i)), os.O_WRONLY|os.O_CREATE, 0o600)
		if err != nil {
			return err
		}
		return errors.Join(s.folder.Expand(ctx, s.write[i].Path, content, to), to.Close())
	})
}

// Expand writes a blob's content as the disk had it. Of a file that Git LFS kept, the store has only the pointer.
func (f *Folder) Expand(ctx context.Context, path string, content []byte, to io.Writer) error {
	if f.Repo != nil && git.IsPointer(content) {
		return f.Repo.Expand(ctx, path, content, to)
	}
	_, err := to.Write(content)
	return err
}

func (s *Restoration) apply(ctx context.Context, fetched string) error {
	for _, name := range s.erase {
		if err := ctx.Err(); err != nil {
			return err
		}
		if !s.recorded(name) {
			s.kept[name] = true
		} else if err := s.root.Remove(name); err != nil {
			return err
		}
	}
	for i, row := range s.write {
		if err := ctx.Err(); err != nil {
			return err
		}
		free, err := s.makeWay(row.Path)
		if err != nil {
			return err
		}
		if !free {
			s.kept[row.Path] = true
		} else if err := s.put(row, filepath.Join(fetched, strconv.Itoa(i))); err != nil {
			return err
		}
	}
	for _, name := range s.chmod {
		if !s.recorded(name) {
			s.kept[name] = true
		} else if err := s.root.Chmod(name, s.permissions(name, modeOf(s.files[name].mode))); err != nil {
			return err
		}
	}
	return nil
}

// removeEmptied goes last, so that a folder which is filled again keeps its permissions.
// The workspace stays even when it is empty, because an agent runs in it.
func (s *Restoration) removeEmptied() {
	workspace := "."
	if s.folder.Repo != nil {
		workspace = filepath.ToSlash(s.folder.Repo.Subfolder)
	}
	for _, name := range s.erase {
		for dir := path.Dir(name); dir != "." && dir != workspace && s.target.Notes.LeftOut(dir) == ""; dir = path.Dir(dir) {
			if info, err := s.root.Lstat(dir); err != nil || !info.IsDir() || s.root.Remove(dir) != nil {
				break
			}
		}
	}
}

// recorded reports whether a file is still as the present snapshot has it.
func (s *Restoration) recorded(name string) bool {
	was, known := s.files[name]
	is, err := lstat(s.folder.Root, name)
	return known && err == nil && is.mode == was.mode && is.size == was.size && is.modified == was.modified
}

// makeWay creates the folders of a file, and reports whether writing it would lose nothing.
func (s *Restoration) makeWay(name string) (bool, error) {
	dir := ""
	for part := range strings.SplitSeq(path.Dir(name), "/") {
		dir = path.Join(dir, part)
		info, err := s.root.Lstat(dir)
		if errors.Is(err, fs.ErrNotExist) {
			err = s.root.Mkdir(dir, 0o777)
		} else if err == nil && !info.IsDir() {
			return false, nil
		}
		if err != nil {
			return false, err
		}
	}
	info, err := s.root.Lstat(name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return true, nil
	case err != nil:
		return false, err
	case info.IsDir():
		return s.removeIfHollow(name), nil
	}
	return s.recorded(name), nil
}

// removeIfHollow removes a folder that holds nothing but folders.
func (s *Restoration) removeIfHollow(name string) bool {
	var folders []string
	err := fs.WalkDir(s.root.FS(), name, func(inner string, d fs.DirEntry, err error) error {
		if err == nil && !d.IsDir() {
			return fs.ErrExist
		}
		folders = append(folders, inner)
		return err
	})
	for i := len(folders) - 1; i >= 0 && err == nil; i-- {
		err = s.root.Remove(folders[i])
	}
	return err == nil
}

// put replaces a file by a rename, so it never writes through a link or leaves half a file.
func (s *Restoration) put(row git.Row, fetched string) error {
	draft := path.Join(path.Dir(row.Path), ".switchboard-"+rand.Text())
	err := s.writeDraft(row, fetched, draft)
	if err == nil {
		err = s.root.Rename(draft, row.Path)
	}
	if err != nil {
		_ = s.root.Remove(draft)
		return fmt.Errorf("writing %s: %w", git.Shown(row.Path), err)
	}
	return nil
}

func (s *Restoration) writeDraft(row git.Row, fetched, draft string) error {
	if row.New.Mode == git.ModeSymlink {
		target, err := os.ReadFile(fetched)
		if err != nil {
			return err
		}
		return s.root.Symlink(string(target), draft)
	}
	content, err := os.Open(fetched)
	if err != nil {
		return err
	}
	defer content.Close()
	return git.CreateFile(s.root, draft, content, s.permissions(row.Path, row.New.Mode))
}
