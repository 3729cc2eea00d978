// Package durable writes files that survive a crash whole or not at all.
package durable

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"os"
	"path/filepath"
	"runtime"
)

// WriteFile replaces the file at path with one that only its owner can read. It is on disk on return.
func WriteFile(path string, data []byte) error { return CopyTo(path, bytes.NewReader(data)) }

// WriteFileIf is WriteFile, unless check fails. That runs once the new content is on disk, just before it takes the file's place.
func WriteFileIf(path string, data []byte, check func() error) error {
	fill := func(w io.Writer) (string, error) {
		_, err := w.Write(data)
		return filepath.Base(path), err
	}
	return writeIn(filepath.Dir(path), fill, check)
}

// CopyTo is WriteFile for all that a reader has.
func CopyTo(path string, content io.Reader) error {
	return WriteIn(filepath.Dir(path), func(w io.Writer) (string, error) {
		_, err := io.Copy(w, content)
		return filepath.Base(path), err
	})
}

// PartialPrefix begins the name of a file that is being written.
const PartialPrefix = ".partial-"

// WriteIn is WriteFile for all that fill writes, under the name in a folder that fill then returns.
func WriteIn(dir string, fill func(io.Writer) (name string, _ error)) error {
	return writeIn(dir, fill, func() error { return nil })
}

func writeIn(dir string, fill func(io.Writer) (name string, _ error), check func() error) error {
	temp, err := os.CreateTemp(dir, PartialPrefix+"*")
	if err != nil {
		return err
	}
	name, err := fill(&steady{file: temp})
	if err = cmp.Or(err, errors.Join(temp.Sync(), temp.Close())); err == nil {
		err = check()
	}
	if err == nil {
		err = os.Rename(temp.Name(), filepath.Join(dir, name))
	}
	if err != nil {
		_ = os.Remove(temp.Name())
		return err
	}
	return SyncDir(dir)
}

// steady syncs a long file as it grows. One sync of it all would hold up every other on the disk.
type steady struct {
	file     *os.File
	unsynced int
}

func (s *steady) Write(data []byte) (int, error) {
	const step = 4 << 20
	n, err := s.file.Write(data)
	s.unsynced += n
	if err != nil || s.unsynced < step {
		return n, err
	}
	s.unsynced = 0
	return n, s.file.Sync()
}

// SyncDir puts the names in a folder on disk. Windows has no such call.
func SyncDir(path string) error {
	if runtime.GOOS == "windows" {
		return nil
	}
	dir, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(dir.Sync(), dir.Close())
}
