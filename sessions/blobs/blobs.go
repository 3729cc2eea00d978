// Package blobs keeps images and large outputs as files named by their SHA-256.
package blobs

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"strings"
	"sync"

	"switchboard/internal/durable"
	"switchboard/internal/fault"
)

// Folder is where the blobs are among a daemon's files.
const Folder = "blobs"

// Store is safe for concurrent use.
type Store struct {
	files durable.Files

	// mu makes looking at a blob and removing it one step.
	mu sync.Mutex
	// claimed holds the blobs that an event may be about to refer to.
	claimed map[string]bool
}

// New returns the blobs among a daemon's files.
func New(files durable.Files) *Store { return &Store{files: files, claimed: map[string]bool{}} }

// ID returns the id that data has as a blob.
func ID(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

// Put stores data and returns its id. It is on disk on return.
func (s *Store) Put(data []byte) (string, error) {
	id := ID(data)
	if !s.Claim(id) {
		if err := s.files.Write(path.Join(Folder, id), data); err != nil {
			return "", fmt.Errorf("storing a blob: %w", err)
		}
	}
	return id, nil
}

// PutFrom is Put for all that a reader has. check sees the id and the size before anything is kept, and may refuse.
func (s *Store) PutFrom(from io.Reader, check func(id string, size int64) error) (id string, _ error) {
	err := s.files.WriteIn(Folder, func(w io.Writer) (string, error) {
		sum := sha256.New()
		size, err := io.Copy(io.MultiWriter(w, sum), from)
		if err != nil {
			return "", err
		}
		id = hex.EncodeToString(sum.Sum(nil))
		if err := check(id, size); err != nil {
			return "", err
		}
		s.Claim(id)
		return id, nil
	})
	return id, err
}

// Valid reports whether a text has the form of a blob's id.
func Valid(id string) bool {
	return len(id) == 2*sha256.Size && strings.Trim(id, "0123456789abcdef") == ""
}

// Lacks reports whether id is a blob's id, and that blob is not here.
func (s *Store) Lacks(id string) bool {
	if !Valid(id) {
		return false
	}
	_, err := s.files.Stat(path.Join(Folder, id))
	return err != nil
}

// File opens a blob.
func (s *Store) File(id string) (io.ReadSeekCloser, error) {
	if Valid(id) {
		if file, err := s.files.Open(path.Join(Folder, id)); !errors.Is(err, fs.ErrNotExist) {
			return file, err
		}
		copied, err := s.files.List(briefFolder)
		if err != nil {
			return nil, err
		}
		for _, session := range copied {
			if file, err := s.files.Open(path.Join(briefFolder, session, id)); !errors.Is(err, fs.ErrNotExist) {
				return file, err
			}
		}
	}
	return nil, fault.NotFound.Errorf("the image, file or output %.12q is not stored here: it may have been erased with its session", id)
}

// Get reads a blob.
func (s *Store) Get(id string) ([]byte, error) {
	file, err := s.File(id)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	return io.ReadAll(file)
}
