package store

import (
	"bytes"
	"database/sql"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"switchboard/e2e/doubles/loggen"
	"switchboard/internal/database"
	"switchboard/internal/durable"
	"switchboard/internal/fault"
	"switchboard/sessions"
	"switchboard/sessions/blobs"
	"switchboard/sessions/protocol"
)

// lived returns a store with much in it that no log tells.
func lived(t *testing.T) (*Store, string) {
	path := filepath.Join(t.TempDir(), oddName()+".db")
	s := must(Open(t.Context(), path))
	check(t, errors.Join(s.NameMachine("m1", "laptop"), s.SetSetting("rules", "kept"), s.AddInvite(Invite{Hash: "h", Expires: time.Now()})))
	for seed := range uint64(6) {
		id := fmt.Sprint("s", seed)
		w := must(s.Writer(t.Context(), id))
		w.Skew = time.Duration(seed) * time.Hour
		check(t, appendAll(w, loggen.Log(seed, id, 200)))
	}
	check(t, s.MarkRead([]protocol.ReadMark{{SessionID: "s1", Seq: 1000}, {SessionID: "s2", Seq: 1000}, {SessionID: "s3", Seq: 1000}}))
	check(t, s.Erase(t.Context(), blobs.New(durable.Folder(t.TempDir())), Removals(byAnn, "s0", "s5")))
	check(t, s.exec(`INSERT INTO spending VALUES (0, 1, 'EUR', false, 2), (-7, 1, 'EUR', false, 0.5)`))
	return s, path
}

func dump(t *testing.T, path string) map[string][]string {
	all := map[string][]string{}
	check(t, database.Read(database.ReadOnly(path, true), func(db *sql.DB) error {
		for _, table := range must(database.Column(t.Context(), db, `SELECT name FROM pragma_table_list WHERE type = 'table' AND name NOT GLOB '*_schema' AND name != 'goose_db_version'`)) {
			columns := must(database.Column(t.Context(), db, `SELECT 'quote(' || name || ')' FROM pragma_table_info('`+table+`')`))
			all[table] = must(database.Column(t.Context(), db, `SELECT `+strings.Join(columns, " || ")+` FROM `+table+` ORDER BY 1`))
		}
		return nil
	}))
	return all
}

func change(t *testing.T, path, statements string) {
	check(t, database.Read(database.URI(path, ""), func(db *sql.DB) error { _, err := db.Exec(statements); return err }))
}

// scribble overwrites the first page of a table or an index.
func scribble(t *testing.T, path, name string) {
	var offset int
	check(t, database.Read(database.ReadOnly(path, true), func(db *sql.DB) error {
		return db.QueryRow(`SELECT (rootpage - 1) * page_size FROM sqlite_schema, pragma_page_size WHERE name = ?`, name).Scan(&offset)
	}))
	data := must(os.ReadFile(path))
	copy(data[offset:], bytes.Repeat([]byte{0xee}, 512))
	check(t, os.WriteFile(path, data, 0o600))
}

func TestRebuildingRestoresTheReadTablesAndKeepsTheRest(t *testing.T) {
	s, path := lived(t)
	same(t, "stale while in use", must(Check(t.Context(), path, false)).Stale, nil)
	check(t, s.Close())
	want := dump(t, path)

	change(t, path, `DELETE FROM turns; UPDATE entries SET kind = 'wrong'; INSERT INTO search (search) VALUES ('delete-all')`)
	same(t, "stale", must(Check(t.Context(), path, true)).Stale, []string{"entries", "turns", "search"})
	scribble(t, path, "latest")
	scribble(t, path, "sessions_by_age")
	if _, err := Check(t.Context(), path, true); !errors.Is(err, database.ErrDamaged) {
		t.Fatalf("got %v, want damage", err)
	}
	check(t, Rebuild(t.Context(), path))
	same(t, "stale afterwards", must(Check(t.Context(), path, true)).Stale, nil)
	for table, rows := range dump(t, path) {
		same(t, table, rows, want[table])
	}
}

func TestABadDatabaseIsRefusedUntouched(t *testing.T) {
	s, sound := lived(t)
	check(t, s.Close())
	for name, c := range map[string]struct {
		spoil func(path string)
		want  string
	}{
		"text":       {func(path string) { check(t, os.WriteFile(path, bytes.Repeat([]byte("text"), 999), 0o600)) }, "damaged"},
		"cut short":  {func(path string) { check(t, os.Truncate(path, 8192)) }, "damaged"},
		"a bad page": {func(path string) { scribble(t, path, "events") }, "damaged"},
		"a bad page in a large one": {func(path string) {
			change(t, path, `INSERT INTO meta VALUES ('large', hex(zeroblob(3000000)))`)
			scribble(t, path, "events")
		}, "damaged"},
		"another's": {func(path string) { change(t, path, `DROP TABLE goose_db_version`) }, "another program"},
		"newer, and crashed": {func(path string) {
			other := path + ".other"
			check(t, os.Rename(path, other))
			s := must(Open(t.Context(), other))
			check(t, s.exec(`INSERT INTO goose_db_version (version_id, is_applied) VALUES (9999, true)`))
			for _, suffix := range []string{"", "-wal", "-shm"} {
				check(t, os.WriteFile(path+suffix, must(os.ReadFile(other+suffix)), 0o600))
			}
			check(t, s.Close())
		}, "a newer Switchboard"},
	} {
		dir := t.TempDir()
		path := filepath.Join(dir, "test.db")
		check(t, os.WriteFile(path, must(os.ReadFile(sound)), 0o600))
		c.spoil(path)
		files := func() (sums []string) {
			for _, file := range must(os.ReadDir(dir)) {
				sums = append(sums, file.Name(), blobs.ID(must(os.ReadFile(filepath.Join(dir, file.Name())))))
			}
			return sums
		}
		before := files()
		_, opening := Open(t.Context(), path)
		_, checking := Check(t.Context(), path, true)
		for _, err := range []error{opening, checking, Rebuild(t.Context(), path)} {
			if err == nil || !strings.Contains(err.Error(), c.want) {
				t.Errorf("%s: got %v, want %q", name, err, c.want)
			}
		}
		same(t, name+": the files", files(), before)
	}
}

func TestAnEventMayBeAsLargeAsItsLimit(t *testing.T) {
	e := sessions.Event{Type: sessions.EntryDelta, Payload: sessions.Payload{Text: "x"}}
	e.Payload.Text += strings.Repeat("x", 8<<20-len(must(Encode(e, "")).Data))
	same(t, "its size", len(must(Encode(e, "")).Data), 8<<20)
	e.Payload.Text += "x"
	_, err := Encode(e, "")
	same(t, "one byte more", fault.KindOf(err), fault.TooLarge)
}
