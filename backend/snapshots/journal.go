package snapshots

import (
	"bytes"
	"encoding/hex"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

const (
	journalFolder = "sessions"
	// keptSuffix ends the name of the file that lists what is kept beside a journal.
	keptSuffix = ".kept"
)

// Point is one line of a session's journal.
type Point struct {
	// Name says what was about to happen, or had happened.
	Name string `json:"name"`
	// Alias is the id that format 1 had for these files.
	Alias string `json:"alias,omitempty"`
	// Checkout tells the checkouts of a store apart.
	Checkout string `json:"checkout"`
	// Files is the snapshot, and Head the commit that was checked out, if any.
	Files string `json:"files"`
	Head  string `json:"head,omitempty"`
	// Without is the files as they would be without the session's work.
	Without string `json:"without"`
	// Committed is the files as they would be without the part of that work which is not committed.
	Committed string `json:"committed"`
	// Working is set if what changes between this point and the next is the session's doing.
	Working bool `json:"working,omitempty"`
	// Displaced is from the latest point whose work has since been taken off the disk, as by a stash or a switch of branch.
	Displaced States `json:"displaced,omitzero"`
}

// States are the three of an earlier point.
type States struct {
	Files     string `json:"files"`
	Without   string `json:"without"`
	Committed string `json:"committed"`
}

func (st *store) journal(sessionID string) string {
	return filepath.Join(st.dir, journalFolder, filepath.Base(sessionID))
}

// Owns reports whether a point was taken in this checkout.
func (f *Folder) Owns(p Point) bool { return p.Checkout == f.key }

// Append adds points of this checkout to a session's journal.
func (f *Folder) Append(sessionID string, points ...Point) error {
	var lines []byte
	for _, p := range points {
		p.Checkout = f.key
		line, _ := json.Marshal(p)
		// The line break comes first, so that a line which a crash cut short spoils no other.
		lines = append(append(lines, '\n'), line...)
	}
	path := f.store.journal(sessionID)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	// Nobody may find a Working point at the end of a journal before it is known to hold.
	isWorking := len(points) > 0 && points[len(points)-1].Working
	if isWorking {
		f.stores.working.begin(sessionID, path)
	}
	_, err = file.Write(lines)
	if !isWorking || err != nil {
		f.stores.Abandon(sessionID)
	}
	return errors.Join(err, file.Close())
}

// Keep holds a snapshot for as long as a session, without making it a point of its journal.
func (f *Folder) Keep(sessionID, id string) error {
	return f.Append(sessionID+keptSuffix, Point{Name: "kept", Files: id})
}

// IsID reports whether a text has the form of a snapshot's id.
func IsID(text string) bool {
	_, err := hex.DecodeString(text)
	return err == nil && len(text) == 40
}

// Points returns a session's journal, the oldest point first.
func (f *Folder) Points(sessionID string) ([]Point, error) {
	return readJournal(f.store.journal(sessionID), 0)
}

// Last returns a session's latest point, if it has any.
func (f *Folder) Last(sessionID string) (Point, bool, error) {
	const tail = 4 << 10
	points, err := readJournal(f.store.journal(sessionID), tail)
	if len(points) == 0 {
		return Point{}, false, err
	}
	return points[len(points)-1], true, nil
}

// readJournal reads the last bytes of a journal, or with 0 all of it. One that does not exist is empty.
func readJournal(path string, tail int64) ([]Point, error) {
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if tail > 0 {
		// This fails for a shorter file, which is then read from its start.
		_, _ = file.Seek(-tail, io.SeekEnd)
	}
	data, err := io.ReadAll(file)
	return parseJournal(data), err
}

func parseJournal(data []byte) (points []Point) {
	for line := range bytes.Lines(data) {
		var p Point
		if json.Unmarshal(line, &p) == nil && p.Files != "" {
			points = append(points, p)
		}
	}
	return points
}
