package confine

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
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
	// index is the path of the real one, and file that of what is known of it.
	index, file string
	// users is guarded by the mutex of stagings.
	users int

	mu sync.Mutex
	carried
	// files has the protected files of the index by their real paths, as they were at version.
	files   map[string]git.Blob
	version fs.FileInfo
}

// carried outlasts the sandboxes and the daemon, as the index does.
type carried struct {
	// BySandbox has those of the index's protected files that a sandbox has put there.
	BySandbox map[string]git.Blob
	// IsUnread is set while the index may have more of those.
	IsUnread bool
}

// stagings has one for each checkout that has a sandbox.
type stagings struct {
	folder string

	mu  sync.Mutex
	all map[string]*staging
}

// hold returns that of a checkout, given its part of the repository's folder. The caller must call release.
func (all *stagings) hold(repo git.Repo, own string) *staging {
	all.mu.Lock()
	defer all.mu.Unlock()
	if all.all == nil {
		all.all = map[string]*staging{}
	}
	s := all.all[repo.Root]
	if s == nil {
		name := fmt.Sprintf("%x", sha256.Sum256([]byte(repo.Root)))
		s = &staging{repo: repo, index: filepath.Join(own, "index"), file: filepath.Join(all.folder, name)}
		s.load()
		all.all[repo.Root] = s
	}
	s.users++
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

func (s *staging) load() {
	text, err := os.ReadFile(s.file)
	if !errors.Is(err, fs.ErrNotExist) && json.Unmarshal(text, &s.carried) != nil {
		s.IsUnread = true
	}
}

func (s *staging) save() error {
	if !s.IsUnread && len(s.BySandbox) == 0 {
		return os.RemoveAll(s.file)
	}
	text, _ := json.Marshal(s.carried)
	return errors.Join(os.MkdirAll(filepath.Dir(s.file), 0o700), os.WriteFile(s.file, text, 0o600))
}

// carry has a sandbox's changes written to the real index.
func (s *staging) carry(write func() error) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.read()
	wasUnread := s.IsUnread
	s.IsUnread = true
	if err := s.save(); err != nil {
		return err
	}
	err := write()
	// Git outside was at work, and nothing was written.
	if errors.Is(err, errOvertaken) || errors.Is(err, fs.ErrExist) {
		s.IsUnread = wasUnread
		s.version = nil
	}
	s.read()
	return err
}

// read takes in what has changed. If git fails, it tries again at the next call.
func (s *staging) read() {
	version, _ := os.Lstat(s.index)
	if !s.IsUnread && s.files != nil && isSameVersion(version, s.version) {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	entries, err := s.repo.Entries(ctx)
	if err != nil {
		return
	}
	files, bySandbox := map[string]git.Blob{}, map[string]git.Blob{}
	for _, entry := range entries {
		if !policy.IsProtected(entry.Path) {
			continue
		}
		path := filepath.Join(s.repo.Root, entry.Path)
		files[path] = entry.Blob
		if s.BySandbox[path] == entry.Blob || s.IsUnread && s.files[path] != entry.Blob {
			bySandbox[path] = entry.Blob
		}
	}
	s.files = files
	s.version = version
	s.carried = carried{BySandbox: bySandbox}
	// What stays on disk if this fails trusts no more than this does.
	_ = s.save()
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
	isOperators := file != s.BySandbox[path]
	return isOperators && isSameKind && (file.Holds(content) || file.Holds(withBareNewlines))
}
