//go:build cluster

package store

import (
	"context"
	"errors"
	"fmt"
	"path"
	"strings"
	"testing"
	"time"

	"switchboard/e2e/doubles/clustertest"
	"switchboard/e2e/doubles/loggen"
	"switchboard/internal/durable"
	"switchboard/internal/fault"
	"switchboard/sessions"
	"switchboard/sessions/blobs"
	"switchboard/sessions/protocol"
	"switchboard/sessions/search"
)

func startPostgres(t *testing.T) *clustertest.Postgres {
	server := must(clustertest.StartPostgres())
	t.Cleanup(server.Remove)
	return server
}

func giveUp(why error) error { return why }

func openAt(t *testing.T, url string, waiting func(error) error) *Store {
	s := must(must(NewPostgres(url)).Open(t.Context(), waiting))
	t.Cleanup(func() { check(t, s.Close()) })
	return s
}

func TestPostgresConforms(t *testing.T) {
	server := startPostgres(t)
	conform(t, func(t *testing.T) *Store {
		s := openAt(t, must(server.NewDatabase()), giveUp)
		check(t, s.NameMachine("m1", "laptop"))
		return s
	})
}

func live(t *testing.T, s *Store, from, to uint64) {
	check(t, errors.Join(s.NameMachine("m1", "laptop"), s.SetSetting("rules", "old"), s.SetSetting("rules", "kept")))
	for seed := from; seed < to; seed++ {
		id := fmt.Sprint("s", seed)
		check(t, appendAll(must(s.Writer(t.Context(), id)), loggen.Log(seed, id, 100+int(seed)*9)))
	}
	check(t, s.MarkRead([]protocol.ReadMark{{SessionID: "s1", Seq: 1000}, {SessionID: "s2", Seq: 1000}}))
	check(t, s.Erase(t.Context(), blobs.New(durable.Folder(t.TempDir())), Removals(byAnn, fmt.Sprint("s", to-1))))
}

// answers calls every method that reads.
func answers(t *testing.T, s *Store) map[string]any {
	all, ctx := map[string]any{}, t.Context()
	note := func(name string) func(...any) {
		return func(results ...any) {
			if err, failed := results[len(results)-1].(error); failed {
				t.Fatalf("%s: %v", name, err)
			}
			all[name] = results
		}
	}
	overview := must(s.Overview(ctx))
	note("Overview")(overview)
	note("ChangesAfter")(s.ChangesAfter(ctx, 500))
	note("Sessions")(s.Sessions(ctx, Filter{MachineID: "m1"}, "s3", 4))
	note("EventsAfter")(s.EventsAfter(ctx, 700, 30))
	note("Stamps")(s.Stamps(ctx, "m1", 100))
	note("Counts")(s.Counts(ctx))
	note("Costs")(s.Costs(ctx, time.Time{}))
	note("Costs elsewhere")(s.Costs(ctx, time.Time{}, "another machine"))
	note("Uses")(s.Uses(ctx))
	note("Unread")(s.Unread(ctx, "", 3))
	note("Unread, later")(s.Unread(ctx, must(s.Unread(ctx, "", 3)).NextCursor, 30))
	note("CountSessions")(s.CountSessions(ctx, Filter{MachineID: "m1"}))
	note("TurnPage")(s.TurnPage(ctx, "", false, "200", 5))
	note("Machines")(s.Machines(ctx))
	note("Setting")(s.Setting(ctx, "rules"))
	note("Inbox")(s.Inbox(ctx, false))
	note("Inbox with completed")(s.Inbox(ctx, true))
	note("Pending")(s.Pending(ctx, "", "", 1000))
	note("Turns")(s.Turns(ctx, "", false))
	note("Last")(s.Last(ctx, "m1", overview.Sessions[0].Workspace, func(sessions.Session) bool { return true }))
	note("sets")(len(must(s.Cursors(ctx, "m1"))), len(must(s.Unsettled(ctx, "m1"))), len(must(s.Unclosed(ctx, "m1"))), len(must(s.Held(ctx, "m1"))),
		len(must(s.Empty(ctx, "m1"))), len(must(s.InterruptedRuns(ctx, "m1"))), len(must(s.InWorktree(ctx, "m1", "/"))), len(must(s.Blobs(ctx, "m1"))),
		len(must(s.TrashedBefore(ctx, "m1", time.Now()))), len(must(s.Owners(ctx, "none"))))
	_, next, err := s.Audit(ctx, AuditFilter{}, "", 5)
	check(t, err)
	note("Audit")(s.Audit(ctx, AuditFilter{MachineID: "m1", Since: time.Unix(1, 0)}, next, 20))
	note("Audit by")(s.Audit(ctx, AuditFilter{Decider: "Person"}, "", 20))
	note("Deciders")(s.Deciders(ctx))
	for _, session := range overview.Sessions {
		id := session.ID
		note("Archive " + id)(s.Archive(ctx, id))
		note("ModelOf " + id)(s.ModelOf(ctx, sessions.Session{ID: id, Agent: sessions.BuiltinAgent}))
		note("WasRead " + id)(s.WasRead(ctx, "m1", id, 5))
		note("Nodes " + id)(s.Nodes(ctx, id))
		note("State " + id)(s.State(ctx, id))
		note("Tip " + id)(s.Tip(ctx, id))
		note("Continues " + id)(s.Continues(ctx, protocol.Cursor{SessionID: id, Seq: 5, Epoch: "epoch"}))
		for _, entry := range must(s.Transcript(ctx, id, "", 3)).Entries {
			note("Search " + entry.Text)(s.Search(ctx, search.Parse(entry.Text), "", 7))
			note("CountHits " + entry.Text)(s.CountHits(ctx, search.Parse(entry.Text), ""))
		}
	}
	return all
}

func TestPostgresAnswersAsSQLiteDoesAndSoDoesACopy(t *testing.T) {
	server, original := startPostgres(t), open(t)
	written, copied := openAt(t, must(server.NewDatabase()), giveUp), openAt(t, must(server.NewDatabase()), giveUp)
	live(t, original, 0, 8)
	live(t, written, 0, 8)
	home := durable.Folder(t.TempDir())
	check(t, errors.Join(home.Write("a/b/c", []byte("deep")), home.Write("secret", nil)))
	cargo := Cargo{Settings: []string{"rules"}, From: home, Paths: []string{"a", "absent"}}
	stopped, stop := context.WithCancel(t.Context())
	stop()
	same(t, "a copy that is cut short", copied.CopyFrom(stopped, original, cargo) != nil, true)
	check(t, copied.CopyFrom(t.Context(), original, cargo))
	same(t, "a second copy", fault.KindOf(copied.CopyFrom(t.Context(), original, cargo)), fault.Invalid)
	same(t, "the file", must(durable.ReadFile(copied.Files(), "a/b/c")), []byte("deep"))
	same(t, "the files", must(list(t.Context(), copied.db, scanValue[string], `SELECT name FROM files`)), []string{"a/b/c"})
	for _, s := range []*Store{original, written, copied} {
		live(t, s, 8, 12)
	}
	for what, s := range map[string]*Store{"written": written, "copied": copied} {
		got := answers(t, s)
		for name, want := range answers(t, original) {
			same(t, what+": "+name, got[name], want)
		}
	}
	same(t, "the columns",
		must(list(t.Context(), written.db, scanValue[string], `SELECT (table_name || '.' || column_name) COLLATE "C" FROM information_schema.columns
			WHERE table_schema = 'public' AND table_name NOT IN ('files', 'log', 'search', 'switchboard_version') ORDER BY table_name, ordinal_position`)),
		must(list(t.Context(), original.db, scanValue[string], `SELECT t.name || '.' || c.name FROM pragma_table_list t, pragma_table_info(t.name) c
			WHERE t.type = 'table' AND t.name NOT GLOB 'sqlite_*' AND t.name != 'goose_db_version' ORDER BY t.name, c.cid`)))
}

func TestPostgresTakesNoWriteFromADeposedStore(t *testing.T) {
	url := must(startPostgres(t).NewDatabase())
	first := openAt(t, url, giveUp)
	_, err := must(NewPostgres(url)).Open(t.Context(), giveUp)
	same(t, "a second store", errors.Is(err, ErrActive), true)

	// It falls silent in the middle of a transaction, and goes on once the other has taken over.
	begun, thaw, result := make(chan struct{}), make(chan struct{}), make(chan error)
	go func() {
		result <- first.write(func(t *tx) error {
			err := t.scan(new(string), `INSERT INTO meta VALUES ('writer', 'first') RETURNING key`)
			close(begun)
			<-thaw
			return err
		})
	}()
	<-begun
	second := openAt(t, url, func(error) error { return nil })
	close(thaw)
	if <-result == nil || first.SetSetting("writer", "first again") == nil {
		t.Error("a deposed store wrote")
	}
	<-first.Writable().Done()
	same(t, "what it left", must(second.Setting(t.Context(), "writer")), "")
	check(t, second.SetSetting("writer", "second"))
}

func TestPostgresWithNoConnectionToSpareDeposesNobody(t *testing.T) {
	server := startPostgres(t)
	// One writes and one reads, which leaves none to watch the lock.
	check(t, server.Exec("postgres", `ALTER USER hub CONNECTION LIMIT 2`))
	s := openAt(t, must(server.NewDatabase()), giveUp)
	select {
	case <-s.Writable().Done():
		t.Error(context.Cause(s.Writable()))
	case <-time.After(2 * beat):
	}
}

func TestPostgresThatCannotServeIsRefused(t *testing.T) {
	server := startPostgres(t)
	database := func(statement string) string {
		url := must(server.NewDatabase())
		if strings.Contains(statement, "switchboard_version") {
			check(t, must(must(NewPostgres(url)).Open(t.Context(), giveUp)).Close())
		}
		check(t, server.Exec(path.Base(strings.Split(url, "?")[0]), statement))
		return url
	}
	check(t, server.Exec("postgres", `CREATE DATABASE ascii OWNER hub ENCODING SQL_ASCII LOCALE 'C' TEMPLATE template0`))
	for want, url := range map[string]string{
		"a newer Switchboard":      database(`INSERT INTO switchboard_version (version_id, is_applied) VALUES (9999, true)`),
		"another program's tables": database(`CREATE TABLE sessions (id int)`),
		"encoding is SQL_ASCII":    "postgres://hub:" + clustertest.Password + "@" + server.Address + "/ascii",
		"does not exist":           "postgres://hub:" + clustertest.Password + "@" + server.Address + "/absent",
		"password authentication":  "postgres://hub:wrong@" + server.Address + "/postgres",
	} {
		_, err := must(NewPostgres(url)).Open(t.Context(), func(error) error { return nil })
		if fault.KindOf(err) != fault.Invalid || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), clustertest.Password) {
			t.Errorf("got %v, want %q", err, want)
		}
	}

	var level string
	s := openAt(t, database(`ALTER USER hub SET synchronous_commit = off`), giveUp)
	check(t, s.write(func(t *tx) error { return t.scan(&level, `SHOW synchronous_commit`) }))
	same(t, "synchronous_commit", level, "on")
}

func TestPostgresKeepsNoPurgedTextInItsTables(t *testing.T) {
	server := startPostgres(t)
	s := openAt(t, must(server.NewDatabase()), giveUp)
	storePassword(t, s)
	check(t, server.Exec("postgres", `CHECKPOINT`))
	same(t, "it is there at first", len(filesWithPassword(t, server.TablesFolder())) > 0, true)
	purgePassword(t, s)
	check(t, server.Exec("postgres", `CHECKPOINT`))
	same(t, "the files that have it", filesWithPassword(t, server.TablesFolder()), []string{})
}
