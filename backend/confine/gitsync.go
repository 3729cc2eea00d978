package confine

import (
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"time"
)

// stateFiles are those of a checkout that git changes as it works, and that can make it run nothing.
var stateFiles = strings.Fields("index HEAD ORIG_HEAD MERGE_HEAD MERGE_MODE MERGE_MSG SQUASH_MSG CHERRY_PICK_HEAD REVERT_HEAD FETCH_HEAD")

// operations are the folders of a rebase or its like. They list commands to run, so they stay inside.
var operations = strings.Fields("rebase-merge rebase-apply sequencer")

// With any other head, git outside would pass the repository over, and might take the workspace's own files for one.
var soundHead = regexp.MustCompile(`^(ref: refs/[^\x00-\x20]+|[\da-f]{40}|[\da-f]{64})\n?$`)

var (
	errUnsound   = errors.New("it is no file of git's")
	errOvertaken = errors.New("it has changed meanwhile")
)

const stateLimit = 1 << 30

// versions is a file on both sides. One that is absent is nil.
type versions struct{ inside, outside fs.FileInfo }

func versionOf(root *os.Root, name string) fs.FileInfo {
	info, err := root.Lstat(name)
	if err != nil || !info.Mode().IsRegular() {
		return nil
	}
	return info
}

func isSameVersion(a, b fs.FileInfo) bool {
	return isSameFile(a, b) && (a == nil || a.ModTime().Equal(b.ModTime()) && a.Size() == b.Size())
}

// sync copies each state file from the side that has changed it. It is called as soon as either has, since a git that
// works from a stale index or stale refs would undo the other side's commits.
func (g *gitDir) sync() error {
	g.mu.Lock()
	defer g.mu.Unlock()
	// Packing deletes the loose refs next, so this is the most urgent.
	err := g.copyPackedRefs()
	// A split index keeps most of itself in these.
	names, _ := fs.Glob(g.outside.FS(), path.Join(filepath.ToSlash(g.own), "sharedindex.*"))
	for _, name := range stateFiles {
		names = append(names, filepath.Join(g.own, name))
	}
	for _, name := range names {
		// The change that overtook it leads here again.
		if failure := g.syncFile(name); !errors.Is(failure, errOvertaken) {
			err = errors.Join(err, failure)
		}
	}
	return err
}

func (g *gitDir) syncFile(name string) error {
	now := versions{inside: versionOf(g.inside, name), outside: versionOf(g.outside, name)}
	last, known := g.seen[name]
	isEssential := slices.Contains([]string{"HEAD", "index"}, filepath.Base(name))
	changedInside := known && !isSameVersion(now.inside, last.inside)
	changedOutside := known && !isSameVersion(now.outside, last.outside)
	if changedInside && changedOutside && filepath.Base(name) == "index" && now.inside != nil {
		if err := g.staging.carry(func() error { return g.mergeIndex(name) }); err != nil {
			return err
		}
		now = versions{inside: g.seen[name].inside, outside: versionOf(g.outside, name)}
	} else if changedInside && (now.inside != nil || !isEssential) {
		if err := g.copyOut(name, now.outside); !errors.Is(err, errUnsound) {
			return err
		}
	}
	if known && !changedInside && !changedOutside {
		return nil
	}
	if filepath.Base(name) == "HEAD" {
		if err := g.dropStaleOperation(name); err != nil {
			return err
		}
	}
	source, copied, err := g.copyState(g.outside, g.inside, name, now.inside)
	if err == nil {
		g.seen[name] = versions{inside: copied, outside: source}
	}
	return err
}

func (g *gitDir) copyOut(name string, replaced fs.FileInfo) error {
	write := func() error {
		source, copied, err := g.copyState(g.inside, g.outside, name, replaced)
		if err == nil {
			g.seen[name] = versions{inside: source, outside: copied}
		}
		return err
	}
	if filepath.Base(name) == "index" {
		return g.staging.carry(write)
	}
	return write()
}

// mergeIndex makes the sandbox's changes in the real index, when that has changed too. Git holds its lock for as long as a
// commit's editor is open, and a copy would undo that commit with the sandbox's next.
func (g *gitDir) mergeIndex(name string) error {
	ours, version, err := readState(g.inside, name)
	if err != nil {
		return err
	}
	before, after := g.private+".before", g.private+".after"
	defer func() { _, _ = os.Remove(before), os.Remove(after) }()
	err = os.WriteFile(after, ours, 0o600)
	// To git, a missing index is an empty one.
	if g.commonIndex != nil {
		err = errors.Join(err, os.WriteFile(before, g.commonIndex, 0o600))
	}
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	if err := g.repo.CarryIndex(ctx, before, after); err != nil {
		return err
	}
	g.commonIndex = ours
	g.seen[name] = versions{inside: version}
	return nil
}

// dropStaleOperation forgets a rebase inside once the head has been moved outside. Aborting it would undo what came since.
func (g *gitDir) dropStaleOperation(head string) (failure error) {
	ours, _, _ := readState(g.inside, head)
	theirs, _, err := readState(g.outside, head)
	if err != nil || bytes.Equal(ours, theirs) {
		return err
	}
	for _, name := range operations {
		failure = errors.Join(failure, g.inside.RemoveAll(filepath.Join(g.own, name)))
	}
	return failure
}

// readState reads a file that may be swapped for a pipe at any moment. One that is absent has no version.
func readState(root *os.Root, name string) (content []byte, version fs.FileInfo, _ error) {
	if versionOf(root, name) == nil {
		return nil, nil, nil
	}
	file, err := root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, nil, err
	}
	defer file.Close()
	version, err = file.Stat()
	if err != nil || !version.Mode().IsRegular() || version.Size() > stateLimit {
		return nil, nil, errors.Join(err, errUnsound)
	}
	content, err = io.ReadAll(io.LimitReader(file, stateLimit))
	return content, version, err
}

// copyState replaces one version of a file as git does, through its lock, and returns the version that it read and the one that
// it wrote. It keeps the time, by which git knows what to look at again.
func (g *gitDir) copyState(from, to *os.Root, name string, replaced fs.FileInfo) (source, copied fs.FileInfo, _ error) {
	content, source, err := readState(from, name)
	switch {
	case err != nil:
		return nil, nil, err
	case source == nil:
		return nil, nil, to.RemoveAll(name)
	case filepath.Base(name) == "HEAD" && !soundHead.Match(content):
		return nil, nil, errUnsound
	case filepath.Base(name) == "index":
		content, err = g.indexFor(to, content, source.ModTime())
	}
	if err != nil {
		return nil, nil, err
	}
	lock := name + ".lock"
	file, err := to.OpenFile(lock, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return nil, nil, err
	}
	_, err = file.Write(content)
	err = errors.Join(err, file.Close(), to.Chtimes(lock, source.ModTime(), source.ModTime()))
	copied = versionOf(to, lock)
	if err == nil && !isSameVersion(versionOf(to, name), replaced) {
		err = errOvertaken
	}
	if err == nil {
		err = to.Rename(lock, name)
	}
	if err != nil {
		_ = to.Remove(lock)
	} else if filepath.Base(name) == "index" {
		g.commonIndex = content
	}
	return source, copied, err
}

// showOtherCheckouts copies their heads in, so that git refuses a branch that one of them has.
func (g *gitDir) showOtherCheckouts() (failure error) {
	names, _ := fs.Glob(g.outside.FS(), "worktrees/*/HEAD")
	for _, name := range append(names, "HEAD") {
		folder := path.Dir(name)
		if folder == filepath.ToSlash(g.own) {
			continue
		}
		failure = errors.Join(failure, g.inside.MkdirAll(folder, 0o700))
		for _, file := range []string{"HEAD", "gitdir", "commondir"} {
			file = path.Join(folder, file)
			if version := versionOf(g.outside, file); !isSameVersion(version, g.shown[file]) {
				_, _, err := g.copyState(g.outside, g.inside, file, versionOf(g.inside, file))
				failure = errors.Join(failure, err)
				g.shown[file] = version
			}
		}
	}
	return failure
}

// copyPackedRefs writes in place, since a mount does not follow a file that is replaced.
func (g *gitDir) copyPackedRefs() error {
	const name = "packed-refs"
	last, known := g.shown[name]
	if known && isSameVersion(versionOf(g.outside, name), last) {
		return nil
	}
	packed, version, err := readState(g.outside, name)
	if err != nil {
		return err
	}
	// A file that was cut to nothing first would, for a moment, have no branches.
	file, err := os.OpenFile(g.packed, os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(packed)
	err = errors.Join(err, file.Truncate(int64(len(packed))), file.Close())
	if err == nil {
		g.shown[name] = version
	}
	return err
}

// removeLinks takes links out of the real folders that a sandbox writes. Git outside would append to a log through one.
func (g *gitDir) removeLinks() (failure error) {
	for _, folder := range slices.Compact([]string{".", g.own}) {
		for _, name := range writableInGit {
			top := filepath.ToSlash(filepath.Join(folder, name))
			_ = fs.WalkDir(g.outside.FS(), top, func(found string, entry fs.DirEntry, err error) error {
				switch {
				case err != nil || found == top:
				case entry.Type()&fs.ModeSymlink != 0:
					failure = errors.Join(failure, g.outside.Remove(found))
				case entry.IsDir() && (name == "objects" || name == "lfs"):
					return fs.SkipDir
				}
				return nil
			})
		}
	}
	return failure
}
