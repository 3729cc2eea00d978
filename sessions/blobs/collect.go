package blobs

import (
	"bufio"
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"io/fs"
	"path"
	"strings"
	"time"

	"switchboard/internal/durable"
	"switchboard/internal/fault"
)

// briefFolder has a folder for each session of which copies have been made to hand out.
const briefFolder = Folder + "/brief"

// Claim reports whether a blob is here. Either way, Remove leaves it alone until it is released.
func (s *Store) Claim(id string) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.claimed[id] = true
	return Valid(id) && s.files.Touch(path.Join(Folder, id)) == nil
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
	if s.claimed[id] || !Valid(id) || s.Lacks(id) {
		return nil
	}
	if keep, err := needed(); keep || err != nil {
		return err
	}
	return s.files.Remove(path.Join(Folder, id))
}

// Older releases and returns the blobs that were last stored or claimed before a time. It deletes the files of
// that age that a crash left half written.
func (s *Store) Older(than time.Time) (ids []string, _ error) {
	names, err := s.files.List(Folder)
	for _, name := range names {
		s.mu.Lock()
		switch file := path.Join(Folder, name); {
		case !s.older(file, than):
		case Valid(name):
			ids = append(ids, name)
			delete(s.claimed, name)
		case strings.HasPrefix(name, durable.PartialPrefix):
			err = errors.Join(err, s.files.Remove(file))
		}
		s.mu.Unlock()
	}
	return ids, err
}

func (s *Store) older(file string, than time.Time) bool {
	modified, err := s.files.Stat(file)
	return err == nil && modified.Before(than)
}

// ErrPurged is the error for a copy of a session that a purge has taken away before it could be used.
var ErrPurged = fault.NotFound.Errorf("a session was purged while it was being copied, so no copy was made")

// PutBrief stores a copy of a session, such as an export, to which no event will refer.
func (s *Store) PutBrief(sessionID string, write func(io.Writer) error) (id string, _ error) {
	err := s.files.WriteIn(path.Join(briefFolder, sessionID), func(w io.Writer) (string, error) {
		sum := sha256.New()
		buffered := bufio.NewWriterSize(io.MultiWriter(w, sum), 64<<10)
		err := cmp.Or(write(buffered), buffered.Flush())
		id = hex.EncodeToString(sum.Sum(nil))
		return id, err
	})
	if errors.Is(err, fs.ErrNotExist) {
		return "", ErrPurged
	}
	return id, err
}

// RemoveBrief deletes the copies of a session.
func (s *Store) RemoveBrief(sessionID string) error {
	return s.files.Remove(path.Join(briefFolder, sessionID))
}

// ExpireBrief deletes the copies of each session of which the last was made before a time.
func (s *Store) ExpireBrief(before time.Time) error {
	copied, err := s.files.List(briefFolder)
	for _, session := range copied {
		if s.older(path.Join(briefFolder, session), before) {
			err = errors.Join(err, s.RemoveBrief(session))
		}
	}
	return err
}
