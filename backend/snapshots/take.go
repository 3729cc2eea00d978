package snapshots

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"switchboard/backend/git"
)

// maxFile is the size past which no file is read.
const maxFile = 64 << 20

// limits has, for each class, the largest file and how much one snapshot reads in all. The smallest files go first.
var limits = [...]struct{ file, all int64 }{
	tracked:   {maxFile, 2 << 30},
	untracked: {maxFile, 128 << 20},
	ignored:   {256 << 10, 8 << 20},
}

// Snapshot is the files as they are now.
type Snapshot struct {
	ID    string
	Notes Notes
	// files has each file as it was just before it was read.
	files []file
}

// Take records the files. It reads only those that have changed since the last time, and starts no program for a plain
// folder in which none has. It writes nothing to the user's repository.
//
// The snapshot stays in the store only if a journal comes to name it.
func (f *Folder) Take(ctx context.Context) (*Snapshot, error) {
	unlock, err := f.Lock(ctx, f.key)
	if err != nil {
		return nil, err
	}
	defer unlock()
	loaded := make(chan cache, 1)
	go func() { loaded <- f.loadCache() }()
	began := time.Now()
	files, notes, err := f.survey(ctx)
	last := <-loaded
	if err != nil {
		return nil, err
	}
	t := taking{folder: f, last: last, notes: notes, began: began, changes: map[string]change{}}
	if err := t.compare(ctx, files); err != nil {
		return nil, err
	}
	id, err := t.write(ctx, files)
	if err != nil {
		return nil, err
	}
	return &Snapshot{ID: id, Notes: t.notes, files: files}, nil
}

// taking is a snapshot as it is made.
type taking struct {
	folder *Folder
	last   cache
	notes  Notes
	began  time.Time
	// changes leads from the last snapshot to this one.
	changes map[string]change
	// untrackedBytes is how much is to be read of files that are often large and seldom text.
	untrackedBytes int64
}

func (t *taking) compare(ctx context.Context, files []file) error {
	lastNotes := parseNotes(t.last.Notes)
	var unknown []*file
	stayed := make([]bool, len(t.last.Paths))
	likely := 0
	for i := range files {
		one := &files[i]
		var signature uint64
		if place, known := t.last.find(one.Path, likely); known {
			signature = t.last.Signatures[place]
			stayed[place] = true
			likely = place + 1
		}
		switch {
		case one.isSubmodule():
			t.changes[one.Path] = change{blob: submodule(t.folder.Repo.SubmoduleCommit(ctx, one.Entry))}
		case signature == 0 || signature != one.stat.signature(t.began) || one.err != nil:
			unknown = append(unknown, one)
		case lastNotes.skipped[one.Path] && one.class != ignored:
			t.notes.skipped[one.Path] = true
		case lastNotes.skipped[one.Path]:
			unknown = append(unknown, one)
		}
	}
	for place, name := range t.last.Paths {
		if !stayed[place] {
			t.changes[name] = change{}
		}
	}
	return t.choose(ctx, unknown)
}

// choose decides which of the files that may have changed are read.
func (t *taking) choose(ctx context.Context, unknown []*file) error {
	pointers, err := t.pointers(ctx, unknown)
	if err != nil {
		return err
	}
	slices.SortStableFunc(unknown, func(a, b *file) int { return cmp.Compare(a.stat.size, b.stat.size) })
	var spent [len(limits)]int64
	for _, one := range unknown {
		limit := limits[one.class]
		switch pointer := pointers[one.Path]; {
		case pointer != nil:
			t.changes[one.Path] = withContent(modeOf(one.stat.mode), pointer)
		case one.err != nil || one.stat.size > limit.file || spent[one.class]+one.stat.size > limit.all:
			t.leaveOut(one)
		default:
			spent[one.class] += one.stat.size
			t.changes[one.Path] = change{load: func() (string, []byte, git.Blob) { return t.read(one) }}
		}
	}
	t.untrackedBytes = spent[untracked]
	return nil
}

func (t *taking) pointers(ctx context.Context, files []*file) (map[string][]byte, error) {
	var candidates []git.Entry
	for _, one := range files {
		if one.class == tracked && one.err == nil && one.stat.mode.IsRegular() {
			candidates = append(candidates, one.Entry)
		}
	}
	if len(candidates) == 0 {
		return nil, nil
	}
	return t.folder.Repo.Pointers(ctx, candidates)
}

// leaveOut puts a placeholder in a file's place. An ignored file gets none, since the notes name it.
func (t *taking) leaveOut(one *file) {
	if blob := t.standIn(one); !blob.Absent() {
		t.changes[one.Path] = change{blob: blob}
	} else if _, recorded := t.last.find(one.Path, 0); recorded {
		t.changes[one.Path] = change{}
	}
}

func (t *taking) standIn(one *file) git.Blob {
	if one.class == ignored || errors.Is(one.err, fs.ErrNotExist) {
		one.err = fs.ErrNotExist
		return git.Blob{}
	}
	t.notes.skipped[one.Path] = true
	return placeholder(fmt.Sprint(one.stat.size, one.stat.modified))
}

// read returns a file's mode and content, or else what stands in for it.
func (t *taking) read(one *file) (mode string, content []byte, instead git.Blob) {
	content, one.err = readFile(t.folder.Root, one.Path, one.stat)
	if one.err != nil {
		return "", nil, t.standIn(one)
	}
	return modeOf(one.stat.mode), content, git.Blob{}
}

func readFile(root, name string, known stat) ([]byte, error) {
	full := filepath.Join(root, name)
	if known.mode&fs.ModeSymlink != 0 {
		target, err := os.Readlink(full)
		return []byte(target), err
	}
	opened, err := os.OpenFile(full, readFlags, 0)
	if err != nil {
		return nil, err
	}
	defer opened.Close()
	content := bytes.NewBuffer(make([]byte, 0, known.size+bytes.MinRead))
	size, err := content.ReadFrom(io.LimitReader(opened, maxFile+1))
	if size > maxFile {
		return nil, errors.New("the file has grown too large")
	}
	return content.Bytes(), err
}

func (t *taking) write(ctx context.Context, files []file) (string, error) {
	t.notes.notePermissions(files)
	if t.last.snapshot != "" && len(t.changes) == 0 && t.notes.text() == t.last.Notes {
		return t.last.snapshot, nil
	}
	base, _, err := t.folder.readSnapshot(ctx, t.last.snapshot)
	if err != nil {
		_ = os.Remove(t.folder.cachePath())
		return "", err
	}
	// Compressing much would hold the turn up.
	const muchUntracked = 16 << 20
	id, err := t.folder.write(ctx, base, t.changes, t.notes, t.untrackedBytes < muchUntracked)
	if err != nil {
		return "", err
	}
	next := cache{snapshot: id, Notes: t.notes.text()}
	for _, one := range files {
		if !errors.Is(one.err, fs.ErrNotExist) {
			next.Paths = append(next.Paths, one.Path)
			next.Signatures = append(next.Signatures, one.stat.signature(t.began))
		}
	}
	return id, t.folder.saveCache(next)
}
