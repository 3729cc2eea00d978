package confine

import (
	"bytes"
	"context"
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

// staging knows which protected files the operator's git has put into a checkout's index, as a pull or git add does.
// Being tracked proves nothing, since an agent can commit. But a sandbox reaches the real index only through carry, so
// every other change to that is the operator's. The sandboxes of a checkout share one, so that none vouches for another.
type staging struct {
	repo git.Repo
	// index is the path of the real one.
	index string
	// users is guarded by the mutex of stagings.
	users int

	mu sync.Mutex
	// files has the protected files of the index by their real paths, as they were at version.
	files   map[string]staged
	version fs.FileInfo
	// isSettled is false while the index may have something from a sandbox that is not yet in files.
	isSettled bool
}

type staged struct {
	git.Blob
	byOperator bool
}

// stagings has one for each checkout that has a sandbox. Its zero value is ready.
type stagings struct {
	mu  sync.Mutex
	all map[string]*staging
}

// hold returns a checkout's. The caller must call release.
func (all *stagings) hold(repo git.Repo, layout git.Layout) *staging {
	all.mu.Lock()
	if all.all == nil {
		all.all = map[string]*staging{}
	}
	if all.all[repo.Root] == nil {
		all.all[repo.Root] = &staging{repo: repo, index: filepath.Join(layout.Own, "index")}
	}
	s := all.all[repo.Root]
	s.users++
	all.mu.Unlock()

	s.mu.Lock()
	defer s.mu.Unlock()
	s.read()
	return s
}

func (all *stagings) release(s *staging) {
	all.mu.Lock()
	defer all.mu.Unlock()
	s.users--
	if s.users == 0 {
		delete(all.all, s.repo.Root)
	}
}

// carry is called before a sandbox's changes are written to the real index, and done after that.
func (s *staging) carry() (done func()) {
	s.mu.Lock()
	s.read()
	s.isSettled = false
	return func() {
		defer s.mu.Unlock()
		s.read()
	}
}

// read takes in what has changed. If git fails, it tries again at the next call.
func (s *staging) read() {
	version, _ := os.Lstat(s.index)
	if s.isSettled && isSameVersion(version, s.version) {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	entries, err := s.repo.Entries(ctx)
	if err != nil {
		return
	}
	names := policy.ProtectedNames()
	files := map[string]staged{}
	for _, entry := range entries {
		if !hasPart(entry.Path, names) {
			continue
		}
		path := filepath.Join(s.repo.Root, entry.Path)
		files[path] = s.files[path]
		if files[path].Blob != entry.Blob {
			files[path] = staged{Blob: entry.Blob, byOperator: s.isSettled}
		}
	}
	s.files = files
	s.version = version
	s.isSettled = true
}

func hasPart(path string, names []string) bool {
	for part := range strings.SplitSeq(path, "/") {
		if slices.Contains(names, part) {
			return true
		}
	}
	return false
}

// isOperators reports whether all that is at a path is as the operator has staged it. For a link, so must be all that it
// leads to.
func (s *staging) isOperators(path string) bool {
	s.awaitGit()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.read()
	if target, err := os.Readlink(path); err == nil && !s.has(path, []byte(target), true) {
		return false
	}
	real, err := filepath.EvalSymlinks(path)
	if err != nil {
		return false
	}
	var isStaged bool
	err = filepath.WalkDir(real, func(file string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content := readSmall(file)
		isStaged = content != nil && s.has(file, content, false)
		if !isStaged {
			return fs.SkipAll
		}
		return nil
	})
	return err == nil && isStaged
}

// awaitGit gives a checkout that is under way some time to end, since git writes the files first and the index last.
func (s *staging) awaitGit() {
	const patience = 5 * time.Second
	for began := time.Now(); time.Since(began) < patience; time.Sleep(10 * time.Millisecond) {
		lock, err := os.Lstat(s.index + ".lock")
		// An old lock was left by a crash, or belongs to a commit whose editor is open.
		if err != nil || time.Since(lock.ModTime()) > time.Minute {
			return
		}
	}
}

func (s *staging) has(path string, content []byte, isLink bool) bool {
	// Git is not asked to convert the content, because an agent can write the attributes that it would go by.
	withBareNewlines := bytes.ReplaceAll(content, []byte("\r\n"), []byte("\n"))
	file := s.files[path]
	isSameKind := (file.Mode == git.ModeSymlink) == isLink
	return file.byOperator && isSameKind && (file.Holds(content) || file.Holds(withBareNewlines))
}
