package store

import (
	"bufio"
	"cmp"
	"crypto/rand"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"time"

	"switchboard/internal/durable"
)

// filePart is the most of a file in one row. Each is a commit of its own, so that no other waits long behind one.
const filePart = 256 << 10

// within is the condition for a file, or all in a folder. A zero is the byte after a slash.
const within = `(name = ?1 OR name > ?1 || '/' AND name < ?1 || '0')`

// Files returns the files of a store in PostgreSQL, which every hub on it shares.
func (s *Store) Files() durable.Files { return files{s} }

type files struct{ s *Store }

func (f files) Place(name string) string { return "the database's table files, under " + name }

func (f files) Write(name string, data []byte) error {
	if len(data) <= filePart {
		return f.s.write(func(t *tx) error { return t.writeFile(name, data, time.Now()) })
	}
	return f.WriteIn(path.Dir(name), func(w io.Writer) (string, error) {
		_, err := w.Write(data)
		return path.Base(name), err
	})
}

func (f files) WriteIn(folder string, fill func(io.Writer) (string, error)) error {
	draft := &draftFile{files: f, name: path.Join(folder, durable.PartialPrefix+rand.Text())}
	buffered := bufio.NewWriterSize(draft, filePart)
	name, err := fill(buffered)
	if err == nil {
		err = buffered.Flush()
	}
	if err == nil {
		err = f.s.write(func(t *tx) error { return draft.finish(t, path.Join(folder, name)) })
	}
	if err != nil {
		// What this leaves is swept like a partial file on a disk.
		_ = f.Remove(draft.name)
	}
	return err
}

// draftFile is a file that is being written, under a name that nobody reads.
type draftFile struct {
	files
	name  string
	parts int
}

func (d *draftFile) Write(data []byte) (written int, _ error) {
	for part := range slices.Chunk(data, filePart) {
		if err := d.s.exec(`INSERT INTO files VALUES (?, ?, ?, ?)`, d.name, d.parts, time.Now().UnixMicro(), part); err != nil {
			return written, err
		}
		d.parts++
		written += len(part)
	}
	return written, nil
}

func (d *draftFile) finish(t *tx, name string) error {
	if d.parts == 0 {
		return t.writeFile(name, nil, time.Now())
	}
	var parts int
	if err := t.scan(&parts, `SELECT count(*) FROM files WHERE name = ?`, d.name); err != nil || parts != d.parts {
		return cmp.Or(err, fmt.Errorf("its folder was removed meanwhile: %w", fs.ErrNotExist))
	}
	return cmp.Or(t.exec(`DELETE FROM files WHERE name = ?`, name), t.exec(`UPDATE files SET name = ? WHERE name = ?`, name, d.name))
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
	sizes, err := list(f.s.writable, f.s.db, scanValue[int64], `SELECT length(data) FROM files WHERE name = ? ORDER BY part`, name)
	if err != nil || len(sizes) == 0 {
		return nil, cmp.Or(err, fs.ErrNotExist)
	}
	file := &storedFile{files: f, name: name, starts: []int64{0}, loaded: -1}
	for i, size := range sizes {
		file.starts = append(file.starts, file.starts[i]+size)
	}
	file.SectionReader = io.NewSectionReader(readerAt(file.readAt), 0, file.starts[len(sizes)])
	return file, nil
}

// storedFile reads a part at a time.
type storedFile struct {
	*io.SectionReader
	files files
	name  string
	// starts has where each part begins, and then the end. content is that of the part with the number loaded.
	starts  []int64
	loaded  int
	content []byte
}

type readerAt func([]byte, int64) (int, error)

func (r readerAt) ReadAt(into []byte, offset int64) (int, error) { return r(into, offset) }

func (*storedFile) Close() error { return nil }

func (f *storedFile) readAt(into []byte, offset int64) (read int, _ error) {
	for read < len(into) {
		after, _ := slices.BinarySearch(f.starts, offset+1)
		if part := after - 1; part != f.loaded {
			s := f.files.s
			err := s.db.QueryRowContext(s.writable, `SELECT data FROM files WHERE name = ? AND part = ?`, f.name, part).Scan(&f.content)
			if err != nil || int64(len(f.content)) != f.starts[after]-f.starts[part] {
				return read, cmp.Or(err, errors.New("the file has been replaced"))
			}
			f.loaded = part
		}
		n := copy(into[read:], f.content[offset-f.starts[f.loaded]:])
		read += n
		offset += int64(n)
	}
	return read, nil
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
