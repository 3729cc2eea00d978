package store

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"switchboard/sessions"
)

// stateOf returns what a writer will have written once this commits.
func (t *tx) stateOf(w *Writer) *written {
	if w.pendingIn != t {
		w.pendingIn = t
		w.next = w.written
		t.writers = append(t.writers, w)
	}
	return &w.next
}

// append adds records to a log and updates the read tables to match.
func (t *tx) append(w *Writer, records []Record) error {
	state := t.stateOf(w)
	for _, r := range records {
		e := r.Event
		first := state.key == 0
		if e.SessionID != w.id || e.Seq <= state.head.Session.Seq || first != (e.Type == sessions.SessionCreated) ||
			first && e.Payload.Session == nil || e.Payload.Session != nil && e.Payload.Session.ID != w.id {
			return fmt.Errorf("event %d (%s) does not continue the log of session %s", e.Seq, e.Type, w.id)
		}
		t.pos++
		r.Pos = t.pos
		if e.Type == sessions.EntryDelta && e.Blobs == nil {
			state.head.Apply(e)
			if err := t.insert(state, &r, w.Skew); err != nil {
				return err
			}
			continue
		}
		before := state.head
		state.head.Apply(e)
		state.changed = t.pos
		if err := t.insert(state, &r, w.Skew); err != nil {
			return err
		}
		if err := cmp.Or(t.index(state.key, r, w.Skew), t.spend(state.key, e, state.head.Spent-before.Spent)); err != nil {
			return err
		}
		// Reviews are read without their session's row, so a staged log must have none.
		if state.unlisted {
			continue
		}
		if err := t.review(state.key, r, before); err != nil {
			return err
		}
	}
	return nil
}

func (t *tx) insert(state *written, r *Record, skew time.Duration) error {
	e := &r.Event
	if state.key == 0 {
		s := state.head.Session
		if err := t.scan(&state.key, `INSERT INTO sessions (id, machine_id, workspace, created, status, changed, seq, head)
			VALUES (?, ?, ?, ?, '', 0, 0, ?) RETURNING key`, s.ID, s.MachineID, s.Origin(), s.CreatedAt.Add(skew).UnixMicro(), []byte(`{}`)); err != nil {
			return err
		}
	}
	if !state.unlisted {
		t.records = append(t.records, *r)
	}
	if r.Epoch != state.epoch {
		state.epoch = r.Epoch
		if err := t.exec(`INSERT INTO epochs VALUES (?, ?, ?) ON CONFLICT DO NOTHING`, state.key, r.Epoch, e.Seq); err != nil {
			return err
		}
	}
	if e.Type != sessions.EntryDelta {
		return t.exec(`INSERT INTO events VALUES (?, ?, ?, ?, ?)`, r.Pos, state.key, e.Seq, nullable(e.TurnID), []byte(r.Data))
	}
	t.unwritten = append(t.unwritten, r.Pos, state.key, e.Seq, nullable(e.TurnID), []byte(r.Data), e.Payload.EntryID)
	if len(t.unwritten) == deltaColumns*deltaInserts[0].rows {
		return t.flush()
	}
	return nil
}

const deltaColumns = 6

type deltaInsert struct {
	rows      int
	statement string
}

// A failure rolls back the whole commit, and OR FAIL spares SQLite a journal with which to undo just the statement.
func insertOfDeltas(rows int) deltaInsert {
	return deltaInsert{rows, `INSERT OR FAIL INTO deltas VALUES (?, ?, ?, ?, ?, ?)` + strings.Repeat(`, (?, ?, ?, ?, ?, ?)`, rows-1)}
}

var deltaInserts = [...]deltaInsert{insertOfDeltas(32), insertOfDeltas(4), insertOfDeltas(1)}

// flush inserts the deltas that have been gathered, many with each statement.
func (t *tx) flush() error {
	values := t.unwritten
	t.unwritten = t.unwritten[:0]
	for _, insert := range deltaInserts {
		for size := insert.rows * deltaColumns; len(values) >= size; values = values[size:] {
			// An engine may keep the arguments until the commit.
			if err := t.store.engine.exec(t.ctx, insert.statement, slices.Clone(values[:size])); err != nil {
				return err
			}
		}
	}
	return nil
}

func (t *tx) index(key int64, r Record, skew time.Duration) error {
	e, p := r.Event, r.Event.Payload
	for _, blob := range e.Blobs {
		if err := t.exec(`INSERT INTO blob_refs VALUES (?, ?) ON CONFLICT DO NOTHING`, blob, key); err != nil {
			return err
		}
	}
	switch {
	case p.Turn != nil:
		return t.exec(`INSERT INTO turns VALUES (?, ?, ?, ?, ?) ON CONFLICT (session, id) DO UPDATE SET pos = excluded.pos, open = excluded.open`,
			key, p.Turn.ID, r.Pos, r.Pos, !p.Turn.Finished())
	case p.Interaction != nil:
		return t.indexInteraction(key, r, skew)
	case p.Entry != nil:
		return t.indexEntry(key, r)
	case p.Label != nil:
		return t.exec(`UPDATE entries SET label = ? WHERE session = ? AND id = ?`, []byte(p.Label.Text), key, p.Label.EntryID)
	case p.Agent != nil && p.Agent.Ref != "":
		if err := t.exec(`INSERT INTO agent_refs VALUES (?, ?) ON CONFLICT DO NOTHING`, key, short(p.Agent.Ref)); err != nil {
			return err
		}
		fallthrough
	case p.Todos != nil, p.Usage != nil, p.Agent != nil, p.Team != nil:
		return t.exec(`INSERT INTO latest VALUES (?, ?, ?) ON CONFLICT (session, type) DO UPDATE SET pos = excluded.pos`,
			key, string(e.Type), r.Pos)
	}
	return nil
}

func (t *tx) indexEntry(key int64, r Record) error {
	entry, open := r.Event.Payload.Entry, r.Event.Type != sessions.EntryCompleted
	err := t.exec(`INSERT INTO entries VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (session, id)
		DO UPDATE SET pos = excluded.pos, open = excluded.open, gist = excluded.gist`,
		key, entry.ID, entry.ParentID, r.Event.Seq, r.Pos, open, string(entry.Kind), []byte(entry.Gist()), []byte(entry.Label))
	if err != nil || open {
		return err
	}
	if err := t.indexTerms(r.Pos, entry); err != nil {
		return err
	}
	return t.exec(`DELETE FROM deltas WHERE session = ? AND entry_id = ?`, key, entry.ID)
}

// saveHead leaves alone the indexed columns that are as they were, since setting one rewrites its indexes.
func (t *tx) saveHead(state, was *written) error {
	if state.changed == was.changed || state.unlisted {
		return nil
	}
	head, err := json.Marshal(state.head)
	if err != nil {
		return err
	}
	s := &state.head.Session
	if !was.unlisted && s.Status == was.head.Session.Status && s.TrashedAt.Equal(was.head.Session.TrashedAt) {
		return t.exec(`UPDATE sessions SET changed = ?, seq = ?, head = ? WHERE key = ?`, state.changed, s.Seq, head, state.key)
	}
	return t.exec(`UPDATE sessions SET status = ?, trashed = ?, changed = ?, seq = ?, head = ? WHERE key = ?`,
		string(s.Status), max(0, s.TrashedAt.Unix()), state.changed, s.Seq, head, state.key)
}

// short cuts an agent's text to what PostgreSQL can put in an index.
func short(text string) string { return sessions.Cut(text, 1000) }

func nullable(text string) any {
	if text == "" {
		return nil
	}
	return text
}
