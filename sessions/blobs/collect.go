package blobs

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"switchboard/internal/durable"
)

// briefDir has a folder for each session of which copies have been made to hand out.
const briefDir = "brief"

// Claim reports whether a blob is here. Either way, Remove leaves it alone until it is released.
func (s *Store) Claim(id string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.claimed[id] = true
	return valid(id) && os.Chtimes(filepath.Join(s.dir, id), time.Time{}, time.Now()) == nil
}

// Release says that what was to refer to these blobs has been committed.
func (s *Store) Release(ids ...string) {
	if len(ids) == 0 {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, id := range ids {
		delete(s.claimed, id)
	}
}

// Remove deletes a blob, unless it is claimed or needed says so. No claim is made or released meanwhile.
func (s *Store) Remove(id string, needed func() (bool, error)) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.claimed[id] || !valid(id) || s.Lacks(id) {
		return nil
	}
	if keep, err := needed(); keep || err != nil {
		return err
	}
	return os.Remove(filepath.Join(s.dir, id))
}

// Older releases and returns the blobs that were last stored or claimed before a time. It deletes the files of
// that age that a crash left half written.
func (s *Store) Older(than time.Time) (ids []string, _ error) {
	files, err := os.ReadDir(s.dir)
	for _, file := range files {
		s.mu.Lock()
		if info, err := file.Info(); err == nil && valid(file.Name()) && info.ModTime().Before(than) {
			ids = append(ids, file.Name())
			delete(s.claimed, file.Name())
		} else if err == nil && strings.HasPrefix(file.Name(), ".partial-") && info.ModTime().Before(than) {
			_ = os.Remove(filepath.Join(s.dir, file.Name()))
		}
		s.mu.Unlock()
	}
	return ids, err
}

// PutBrief stores a copy of a session, such as an export, to which no event will refer.
func (s *Store) PutBrief(sessionID string, data []byte) (string, error) {
	dir, id := filepath.Join(s.dir, briefDir, sessionID), ID(data)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", err
	}
	return id, durable.WriteFile(filepath.Join(dir, id), data)
}

// RemoveBrief deletes the copies of a session.
func (s *Store) RemoveBrief(sessionID string) error {
	return os.RemoveAll(filepath.Join(s.dir, briefDir, sessionID))
}

// ExpireBrief deletes the copies of each session of which the last was made before a time.
func (s *Store) ExpireBrief(before time.Time) error {
	dirs, err := os.ReadDir(filepath.Join(s.dir, briefDir))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for _, dir := range dirs {
		if info, gone := dir.Info(); gone == nil && info.ModTime().Before(before) {
			err = errors.Join(err, s.RemoveBrief(dir.Name()))
		}
	}
	return err
}
