package store

import (
	"bytes"
	"database/sql"
	"io"
	"io/fs"
	"slices"
	"time"

	"switchboard/internal/durable"
)

// filePart is the most of a file in one row. The connection must never be long without a finished statement, or it is taken for silent.
const filePart = 1 << 20

// within is the condition for a file, or all in a folder. A zero is the byte after a slash.
const within = `(name = ?1 OR name > ?1 || '/' AND name < ?1 || '0')`

// Files returns the files of a store in PostgreSQL, which every hub on it shares.
func (s *Store) Files() durable.Files { return files{s} }

type files struct{ s *Store }

type openFile struct{ *bytes.Reader }

func (openFile) Close() error { return nil }

func (f files) Place(name string) string { return "the database's table files, under " + name }

func (f files) Write(name string, data []byte) error {
	return f.s.write(func(t *tx) error { return t.writeFile(name, data, time.Now()) })
}

func (t *tx) writeFile(name string, data []byte, modified time.Time) error {
	err := t.exec(`DELETE FROM files WHERE name = ?`, name)
	for part := 0; err == nil && (part == 0 || part*filePart < len(data)); part++ {
		content := append([]byte{}, data[part*filePart:min(len(data), (part+1)*filePart)]...)
		err = t.scan(new(int), `INSERT INTO files VALUES (?, ?, ?, ?) RETURNING part`, name, part, modified.UnixMicro(), content)
	}
	return err
}

func (f files) Open(name string) (io.ReadSeekCloser, error) {
	parts, err := list(f.s.writable, f.s.db, scanValue[[]byte], `SELECT data FROM files WHERE name = ? ORDER BY part`, name)
	if err == nil && len(parts) == 0 {
		err = fs.ErrNotExist
	}
	return openFile{bytes.NewReader(slices.Concat(parts...))}, err
}

func (f files) Stat(name string) (time.Time, error) {
	var modified sql.NullInt64
	err := f.s.db.QueryRowContext(f.s.writable, `SELECT max(modified) FROM files WHERE `+within, name).Scan(&modified)
	if err == nil && !modified.Valid {
		err = fs.ErrNotExist
	}
	return time.UnixMicro(modified.Int64), err
}

func (f files) Touch(name string) error {
	if _, err := f.Stat(name); err != nil {
		return err
	}
	return f.s.exec(`UPDATE files SET modified = ? WHERE name = ? AND part = 0`, time.Now().UnixMicro(), name)
}

func (f files) List(folder string) ([]string, error) {
	return list(f.s.writable, f.s.db, scanValue[string], `SELECT DISTINCT split_part(substr(name, length(?1::text) + 2), '/', 1) FROM files WHERE name != ?1 AND `+within+` ORDER BY 1`, folder)
}

func (f files) Remove(name string) error {
	return f.s.exec(`DELETE FROM files WHERE `+within, name)
}
