package database

import (
	"database/sql"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"testing/fstest"
)

func TestAnUpgradeBacksUpFirstOrChangesNothing(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a.db")
	migrations := fstest.MapFS{"migrations/00001_a.sql": {Data: []byte("-- +goose Up\nCREATE TABLE t (v TEXT);\nINSERT INTO t VALUES ('old');")}}
	migrate := func() (backup string, err error) {
		err = Read(URI(path, "_pragma=journal_mode(WAL)"), func(db *sql.DB) (err error) {
			backup, err = Migrate(t.Context(), db, path, migrations)
			return err
		})
		return backup, err
	}
	holds := func(path, want string) {
		t.Helper()
		var got []string
		err := Read(URI(path, ""), func(db *sql.DB) (err error) {
			got, err = Column(t.Context(), db, `SELECT v FROM t`)
			return err
		})
		if err != nil || !slices.Equal(got, []string{want}) {
			t.Fatalf("%s holds %q (%v), want %q", path, got, err, want)
		}
	}
	for range 2 {
		if backup, err := migrate(); backup != "" || err != nil {
			t.Fatalf("with nothing to upgrade: %q, %v", backup, err)
		}
	}

	migrations["migrations/00002_b.sql"] = &fstest.MapFile{Data: []byte("-- +goose Up\nUPDATE t SET v = 'new';")}
	if err := os.MkdirAll(filepath.Join(path+".format-1", "in the way"), 0o700); err != nil {
		t.Fatal(err)
	}
	if _, err := migrate(); err == nil {
		t.Fatal("it was upgraded with no backup")
	}
	holds(path, "old")

	if err := os.RemoveAll(path + ".format-1"); err != nil {
		t.Fatal(err)
	}
	backup, err := migrate()
	if err != nil {
		t.Fatal(err)
	}
	holds(backup, "old")
	holds(path, "new")
}
