package durable

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

// Files keeps files under names with slashes, in a folder or in a database. It is safe for concurrent use.
// The error for one that is absent is fs.ErrNotExist.
type Files interface {
	// Write replaces a file, which is on disk on return.
	Write(name string, data []byte) error
	// WriteIn stores in a folder all that fill writes, under the name that fill then returns.
	WriteIn(folder string, fill func(io.Writer) (name string, _ error)) error
	Open(name string) (io.ReadSeekCloser, error)
	Stat(name string) (modified time.Time, _ error)
	// Touch sets a file's time to now. The file is on disk on return, whoever wrote it.
	Touch(name string) error
	// List returns the names of the files and folders in a folder, which need not exist.
	List(folder string) ([]string, error)
	// Remove deletes a file, or a folder with all in it, if it exists.
	Remove(name string) error
	// Place says where a person finds a file or folder.
	Place(name string) string
}

// ReadFile returns the content of one of some files.
func ReadFile(files Files, name string) ([]byte, error) {
	file, err := files.Open(name)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	return io.ReadAll(file)
}

// Folder is the Files in the folder at this path.
type Folder string

func (f Folder) Place(name string) string { return filepath.Join(string(f), filepath.FromSlash(name)) }

func (f Folder) Write(name string, data []byte) error {
	path := f.Place(name)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	if err := WriteFile(path, data); err != nil {
		return err
	}
	return f.syncAbove(filepath.Dir(path))
}

func (f Folder) WriteIn(folder string, fill func(io.Writer) (string, error)) error {
	dir := f.Place(folder)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	if err := WriteIn(dir, fill); err != nil {
		return err
	}
	return f.syncAbove(dir)
}

// syncAbove puts on disk the names that lead to a path, any of which another writer may have just made.
func (f Folder) syncAbove(path string) (err error) {
	for err == nil && len(path) > len(f.Place("")) {
		path = filepath.Dir(path)
		err = SyncDir(path)
	}
	return err
}

func (f Folder) Open(name string) (io.ReadSeekCloser, error) { return os.Open(f.Place(name)) }

func (f Folder) Stat(name string) (time.Time, error) {
	info, err := os.Stat(f.Place(name))
	if err != nil {
		return time.Time{}, err
	}
	return info.ModTime(), nil
}

func (f Folder) Touch(name string) error {
	if err := os.Chtimes(f.Place(name), time.Time{}, time.Now()); err != nil {
		return err
	}
	return f.syncAbove(f.Place(name))
}

func (f Folder) List(folder string) (names []string, _ error) {
	entries, err := os.ReadDir(f.Place(folder))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names, err
}

func (f Folder) Remove(name string) error { return os.RemoveAll(f.Place(name)) }
