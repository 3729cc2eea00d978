package confine

import (
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"switchboard/backend/git"
	"switchboard/backend/policy"
)

// merges remembers the operator's merges that changed a protected file. Being tracked proves nothing about a file,
// since an agent can commit. So only the very content that such a merge wrote counts as the operator's.
type merges struct {
	mu  sync.Mutex
	all []*merge
}

type merge struct {
	// files has what it puts at each real path that it changes.
	files map[string]git.Blob
	// ended is zero while it is under way.
	ended time.Time
}

// ExpectMerge is a git.MergeWatcher for the operator's merges. The sandboxes in that checkout then leave its files alone.
func (c *Confine) ExpectMerge(checkout string, changes []git.Row) (done func(merged bool)) {
	if !slices.ContainsFunc(git.PathsOf(changes), hasProtectedName) {
		return func(bool) {}
	}
	expected := &merge{files: map[string]git.Blob{}}
	for _, change := range changes {
		expected.files[filepath.Join(checkout, change.Path)] = change.New
	}
	return c.merges.begin(expected)
}

func hasProtectedName(path string) bool {
	return slices.ContainsFunc(policy.ProtectedNames(), func(name string) bool {
		return strings.Contains("/"+path+"/", "/"+name+"/")
	})
}

func (m *merges) begin(expected *merge) (done func(merged bool)) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.all = append(m.all, expected)
	return func(merged bool) {
		m.mu.Lock()
		defer m.mu.Unlock()
		expected.ended = time.Now()
		if !merged {
			m.all = slices.DeleteFunc(m.all, func(other *merge) bool { return other == expected })
		}
	}
}

// brought reports whether all that is at a path came by merges since a time. For a link, so must all that it leads to.
func (m *merges) brought(path string, since time.Time) bool {
	if target, err := os.Readlink(path); err == nil && !m.wrote(path, []byte(target), true, since) {
		return false
	}
	real, err := filepath.EvalSymlinks(path)
	if err != nil {
		return false
	}
	var isMerged bool
	err = filepath.WalkDir(real, func(file string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content := readSmall(file)
		isMerged = content != nil && m.wrote(file, content, false, since)
		if !isMerged {
			return fs.SkipAll
		}
		return nil
	})
	return err == nil && isMerged
}

// wrote reports whether the last merge to change a path since a time gave it some content.
func (m *merges) wrote(path string, content []byte, isLink bool, since time.Time) bool {
	// Git is not asked to convert the content, because an agent can write the attributes that it would go by.
	withBareNewlines := bytes.ReplaceAll(content, []byte("\r\n"), []byte("\n"))
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, one := range slices.Backward(m.all) {
		blob, isChanged := one.files[path]
		hasEnded := !one.ended.IsZero()
		if !isChanged || hasEnded && one.ended.Before(since) {
			continue
		}
		isSameKind := (blob.Mode == git.ModeSymlink) == isLink
		if isSameKind && (blob.Holds(content) || blob.Holds(withBareNewlines)) {
			return true
		}
		// While a merge is under way, the file may still be that of the one before.
		if hasEnded {
			return false
		}
	}
	return false
}
