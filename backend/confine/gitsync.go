package confine

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"time"
)

// stateFiles are those of a checkout that git changes as it works, and that can make it run nothing.
var stateFiles = strings.Fields("index HEAD ORIG_HEAD MERGE_HEAD MERGE_MODE MERGE_MSG SQUASH_MSG CHERRY_PICK_HEAD REVERT_HEAD")

// With any other head, git outside would pass the repository over, and might take the workspace's own files for one.
var soundHead = regexp.MustCompile(`^(ref: refs/[^\x00-\x20]+|[\da-f]{40}|[\da-f]{64})\n?$`)

var errUnsound = errors.New("HEAD names no branch or commit")

const stateLimit = 1 << 30

// stamp tells versions of a file apart. It is the zero value for one that is absent.
type stamp struct{ modified, size int64 }

func stampOf(root *os.Root, name string) stamp {
	info, err := root.Lstat(name)
	if err != nil || !info.Mode().IsRegular() {
		return stamp{}
	}
	return stamp{modified: info.ModTime().UnixNano(), size: info.Size()}
}

// sync copies each state file from the side that has changed it. If both have, the sandbox's holds: outside, a mere
// git status writes the index.
func (g *gitDir) sync() error {
	g.mu.Lock()
	defer g.mu.Unlock()
	inside, err := os.OpenRoot(g.private)
	if err != nil {
		return err
	}
	defer inside.Close()
	outside, err := os.OpenRoot(g.Common)
	if err != nil {
		return err
	}
	defer outside.Close()
	// A split index keeps most of itself in these.
	shared, _ := fs.Glob(outside.FS(), filepath.ToSlash(g.own)+"/sharedindex.*")
	for _, name := range stateFiles {
		shared = append(shared, filepath.Join(g.own, name))
	}
	for _, name := range shared {
		err = errors.Join(err, g.syncFile(inside, outside, name))
	}
	return errors.Join(err, g.copyPackedRefs(outside), g.removeLinks(outside))
}

func (g *gitDir) syncFile(inside, outside *os.Root, name string) error {
	ours, theirs := stampOf(inside, name), stampOf(outside, name)
	last, known := g.seen[name]
	from, to := outside, inside
	// What a crash has left inside counts only if it is newer.
	isLeft := !known && theirs != stamp{} && ours.modified > theirs.modified
	isEssential := slices.Contains([]string{"HEAD", "index"}, filepath.Base(name))
	if isLeft || known && ours != last && (ours != stamp{} || !isEssential) {
		from, to = inside, outside
	}
	var err error
	if ours != theirs {
		err = copyState(from, to, name)
	}
	if errors.Is(err, errUnsound) && from == inside {
		to = inside
		err = copyState(outside, inside, name)
	}
	if err != nil {
		return err
	}
	g.seen[name] = stampOf(to, name)
	return nil
}

// copyState replaces a file as git does, through its lock. It keeps the time, by which git knows what to look at again.
func copyState(from, to *os.Root, name string) error {
	version := stampOf(from, name)
	if version == (stamp{}) {
		return to.RemoveAll(name)
	}
	source, err := from.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return err
	}
	defer source.Close()
	if info, err := source.Stat(); err != nil || !info.Mode().IsRegular() || info.Size() > stateLimit {
		return errors.Join(err, errors.New(name+" is no file of git's"))
	}
	content, err := io.ReadAll(io.LimitReader(source, stateLimit))
	if err != nil {
		return err
	}
	if filepath.Base(name) == "HEAD" && !soundHead.Match(content) {
		return errUnsound
	}
	lock, err := to.OpenFile(name+".lock", os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	_, err = lock.Write(content)
	modified := time.Unix(0, version.modified)
	err = errors.Join(err, lock.Close(), to.Chtimes(name+".lock", modified, modified))
	if err == nil {
		err = to.Rename(name+".lock", name)
	}
	if err != nil {
		_ = to.Remove(name + ".lock")
	}
	return err
}

// copyPackedRefs writes in place, since a mount does not follow a file that is replaced.
func (g *gitDir) copyPackedRefs(outside *os.Root) error {
	packed, err := outside.ReadFile("packed-refs")
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if present, err := os.ReadFile(g.packed); err == nil && bytes.Equal(present, packed) {
		return nil
	}
	return os.WriteFile(g.packed, packed, 0o600)
}

// removeLinks takes links out of the real folders that a sandbox writes. Git outside would append to a log through one.
func (g *gitDir) removeLinks(outside *os.Root) (failure error) {
	for _, folder := range slices.Compact([]string{".", g.own}) {
		for _, name := range writableInGit {
			top := filepath.ToSlash(filepath.Join(folder, name))
			_ = fs.WalkDir(outside.FS(), top, func(path string, entry fs.DirEntry, err error) error {
				switch {
				case err != nil || path == top:
				case entry.Type()&fs.ModeSymlink != 0:
					failure = errors.Join(failure, outside.Remove(path))
				case entry.IsDir() && (name == "objects" || name == "lfs"):
					return fs.SkipDir
				}
				return nil
			})
		}
	}
	return failure
}
