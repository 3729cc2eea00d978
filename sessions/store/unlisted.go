package store

import (
	"cmp"
	"context"
	"fmt"
)

// A log that is too long for one commit is written, and removed, in slices. Meanwhile its session has no row, and every read
// passes over what has none. A setting names its key, so that what a crash leaves is found.
const (
	unlistedPrefix = "unlisted "
	listed         = `EXISTS (SELECT 1 FROM sessions WHERE key = t.session)`
	unlistedKeys   = `SELECT CAST(substr(key, 10) AS BIGINT) FROM meta WHERE key LIKE '` + unlistedPrefix + `%'`
	// sliceRows is how many rows one commit removes.
	sliceRows = 400
)

func unlistedSetting(key int64) string { return fmt.Sprint(unlistedPrefix, key) }

// unlist takes a session's row away, and leaves its log.
func (t *tx) unlist(key int64) error {
	if err := t.exec(`INSERT INTO meta VALUES (?, '') ON CONFLICT DO NOTHING`, unlistedSetting(key)); err != nil {
		return err
	}
	return t.exec(`DELETE FROM sessions WHERE key = ?`, key)
}

// Stage writes the next slice of a new log, which nobody sees until Append is called, and waits for it.
// If that is not going to happen, the caller must call Abandon.
func (w *Writer) Stage(records []Record) error {
	w.staged = true
	w.enqueue(false, func(t *tx) error {
		state := t.stateOf(w)
		isFirst := state.key == 0
		state.unlisted = true
		if err := t.append(w, records); err != nil || !isFirst {
			return err
		}
		return t.unlist(state.key)
	})
	if err := w.Sync(); err != nil {
		return err
	}
	w.store.engine.settle(w.store.writable, w.store)
	return nil
}

// Unlisted reports whether it has staged a log that nobody sees yet. It may not be called between an Append and a Sync.
func (w *Writer) Unlisted() bool { return w.written.unlisted }

// list gives a staged log its session.
func (t *tx) list(w *Writer) error {
	state := t.stateOf(w)
	state.unlisted = false
	s := state.head.Session
	t.store.listedAt.Store(s.ID, t.pos+1)
	err := t.exec(`INSERT INTO sessions (key, id, machine_id, workspace, created, status, changed, seq, head)
		VALUES (?, ?, ?, ?, ?, '', 0, 0, ?)`,
		state.key, s.ID, s.MachineID, s.Origin(), s.CreatedAt.Add(w.Skew).UnixMicro(), []byte(`{}`))
	return cmp.Or(err, t.exec(`DELETE FROM meta WHERE key = ?`, unlistedSetting(state.key)))
}

// ListedAt returns the position of the event with which a staged log came to be seen, if that was since the store was opened.
// Listeners have heard of no earlier one, and EventsAfter leaves those out. For any other session it is 0.
func (s *Store) ListedAt(sessionID string) int64 {
	value, _ := s.listedAt.Load(sessionID)
	pos, _ := value.(int64)
	return pos
}

// Abandon waits for its writes, and removes what was staged and never listed. What it cannot remove goes at the next start.
func (w *Writer) Abandon() {
	_ = w.Sync()
	if w.written.unlisted && w.store.drain(w.store.writable, w.written.key, true) == nil {
		w.store.scrubSoon()
	}
}

// sliced names each table that can have many rows of one session, and the column that orders them.
var sliced = [][2]string{
	{"interactions", "id"}, {"turns", "id"}, {"entries", "id"}, {"deltas", "seq"}, {"events", "seq"},
	{"blob_refs", "blob"}, {"agent_refs", "ref"},
}

// drain removes an unlisted log, and asks for a scrub if that had a word in it.
func (s *Store) drain(ctx context.Context, key int64, hadText bool) error {
	if err := s.markBlobsLoose(key); err != nil {
		return err
	}
	places, err := placesOf(ctx, s.db, `SELECT pos, pos FROM entries WHERE session = ?`, key)
	if err == nil {
		places, err = s.engine.thin(ctx, s, places)
	}
	if err == nil {
		err = s.deleteTerms(ctx, places)
	}
	if err != nil {
		return err
	}
	for _, table := range sliced {
		for more := true; more; {
			err := s.write(func(t *tx) (err error) {
				more, err = t.removeSlice(table[0], table[1], key)
				return err
			})
			if err != nil {
				return err
			}
			if more {
				s.engine.settle(ctx, s)
			}
		}
	}
	return s.write(func(t *tx) (err error) {
		for _, table := range []string{"epochs", "latest", "rule_uses", "spending"} {
			err = cmp.Or(err, t.exec(`DELETE FROM `+table+` WHERE session = ?`, key))
		}
		if hadText {
			err = cmp.Or(err, t.markUnscrubbed())
		}
		return cmp.Or(err, t.exec(`DELETE FROM meta WHERE key = ?`, unlistedSetting(key)))
	})
}

func (t *tx) removeSlice(table, column string, key int64) (more bool, _ error) {
	first := fmt.Sprintf(`FROM %s WHERE session = ?1 ORDER BY %s LIMIT %d`, table, column, sliceRows)
	// An event can take megabytes.
	if table == "events" {
		first = fmt.Sprintf(`FROM (SELECT seq, pos, sum(size) OVER (ORDER BY seq) - size AS before_it
			FROM (SELECT seq, pos, length(data) AS size %s) slice) sized WHERE before_it < %d`, first, 1<<20)
	}
	err := t.exec(fmt.Sprintf(`DELETE FROM %s WHERE session = ?1 AND %[2]s IN (SELECT %[2]s %s)`, table, column, first), key)
	if err == nil {
		err = t.scan(&more, `SELECT EXISTS (SELECT 1 FROM `+table+` WHERE session = ?)`, key)
	}
	return more, err
}
