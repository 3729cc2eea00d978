package store

import (
	"encoding/json"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"go.uber.org/goleak"

	"switchboard/e2e/doubles/loggen"
	"switchboard/sessions"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

var byAnn = sessions.Decider{Kind: sessions.ByPerson, Name: "ann", DeviceID: "d1"}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func open(t *testing.T) *Store {
	// The folder's name must not be read as part of a URL.
	dir := filepath.Join(t.TempDir(), oddName())
	check(t, os.Mkdir(dir, 0o700))
	s := must(Open(t.Context(), filepath.Join(dir, "test.db")))
	t.Cleanup(func() { check(t, s.Close()) })
	check(t, s.NameMachine("m1", "laptop"))
	return s
}

func appendAll(w *Writer, events []sessions.Event) error {
	for _, e := range events {
		w.Append(must(Encode(e, "epoch")))
	}
	return w.Sync()
}

func same(t *testing.T, what string, got, want any) {
	t.Helper()
	if g, w := string(must(json.Marshal(got))), string(must(json.Marshal(want))); g != w {
		t.Errorf("%s:\n got %s\nwant %s", what, g, w)
	}
}

func readLog(t *testing.T, s *Store, id string) (log []sessions.Event) {
	for after, more := int64(0), true; more; {
		var records []Record
		var err error
		records, more, err = s.Events(t.Context(), id, after, "", 17)
		check(t, err)
		for _, r := range records {
			var e sessions.Event
			check(t, json.Unmarshal(r.Data, &e))
			log, after = append(log, e), e.Seq
		}
	}
	return log
}

// whileHeld queues writes while the commit goroutine is kept busy, so that they meet in one batch.
func whileHeld(s *Store, queue func()) {
	held, release := make(chan struct{}), make(chan struct{})
	s.enqueue(job{work: func(*tx) error { close(held); <-release; return nil }, done: func(error) {}})
	<-held
	queue()
	close(release)
}

func TestAWriterStopsAtAFullDisk(t *testing.T) {
	s, log := open(t), loggen.Log(3, "s", 40)
	w := must(s.Writer(t.Context(), "s"))
	check(t, appendAll(w, log[:20]))
	check(t, s.exec(`PRAGMA max_page_count = 1`))
	big := log[20]
	big.TurnID = strings.Repeat("x", 1<<20)
	if err := appendAll(w, append([]sessions.Event{big}, log[21:]...)); err == nil || !strings.Contains(err.Error(), "disk is full") {
		t.Fatalf("got %v, want the reason", err)
	}
	same(t, "after the failure", must(s.Transcript(t.Context(), "s", "", 100)), sessions.Fold(log[:20]))

	check(t, s.exec(`PRAGMA max_page_count = 100000`))
	if appendAll(w, log[21:]) == nil {
		t.Error("a failed writer left a hole in its log")
	}
	check(t, appendAll(must(s.Writer(t.Context(), "s")), log[20:]))
	same(t, "with space again", must(s.Transcript(t.Context(), "s", "", 100)), sessions.Fold(log))
}

func TestANewerDatabaseIsRefused(t *testing.T) {
	path := filepath.Join(t.TempDir(), "test.db")
	s := must(Open(t.Context(), path))
	check(t, s.exec(`INSERT INTO goose_db_version (version_id, is_applied) VALUES (9999, true)`))
	check(t, s.Close())
	if _, err := Open(t.Context(), path); err == nil || !strings.Contains(err.Error(), "a newer Switchboard") {
		t.Fatalf("got %v", err)
	}
}

func TestCommitsAreSynced(t *testing.T) {
	s := open(t)
	var level int
	check(t, s.write(func(t *tx) error { return t.scan(&level, `PRAGMA synchronous`) }))
	if level != 2 {
		t.Errorf("synchronous is %d, want 2 (FULL)", level)
	}
}

// oddName has the characters that mean something in a URI, as far as the system lets a file have them.
func oddName() string {
	if runtime.GOOS == "windows" {
		return "a bc#d%41"
	}
	return "a b?c#d%41"
}
