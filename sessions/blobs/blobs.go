// Package blobs keeps images and large outputs as files named by their SHA-256.
package blobs

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"sync"

	"switchboard/internal/durable"
	"switchboard/internal/fault"
)

// Store is a folder of blobs. It is safe for concurrent use.
type Store struct {
	dir string

	// mu makes looking at a blob and removing it one step.
	mu sync.Mutex
	// claimed holds the blobs that an event may be about to refer to.
	claimed map[string]bool
}

// Open returns the store in dir, which it creates if need be.
func Open(dir string) (*Store, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	return &Store{dir: dir, claimed: map[string]bool{}}, durable.SyncDir(filepath.Dir(dir))
}

// ID returns the id that data has as a blob.
func ID(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

// Put stores data and returns its id. It is on disk on return.
func (s *Store) Put(data []byte) (string, error) {
	id := ID(data)
	var err error
	if s.Claim(id) {
		// Whoever else stored it may not have synced its name yet.
		err = durable.SyncDir(s.dir)
	} else {
		err = durable.WriteFile(filepath.Join(s.dir, id), data)
	}
	if err != nil {
		return "", fmt.Errorf("storing a blob: %w", err)
	}
	return id, nil
}

func valid(id string) bool {
	return len(id) == 2*sha256.Size && strings.Trim(id, "0123456789abcdef") == ""
}

// Lacks reports whether id is a blob's id, and that blob is not here.
func (s *Store) Lacks(id string) bool {
	if !valid(id) {
		return false
	}
	_, err := os.Stat(filepath.Join(s.dir, id))
	return err != nil
}

// File opens a blob.
func (s *Store) File(id string) (*os.File, error) {
	if valid(id) {
		if file, err := os.Open(filepath.Join(s.dir, id)); !errors.Is(err, fs.ErrNotExist) {
			return file, err
		}
		if found, _ := fs.Glob(os.DirFS(s.dir), path.Join(briefDir, "*", id)); found != nil {
			return os.Open(filepath.Join(s.dir, found[0]))
		}
	}
	return nil, fault.NotFound.Errorf("there is no blob %.64q", id)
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
