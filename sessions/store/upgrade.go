package store

import (
	"context"
	"database/sql"
	"fmt"
	"io/fs"

	"github.com/jackc/pgx/v5"

	"switchboard/internal/database"
	"switchboard/internal/fault"
)

// CopyBeforeUpgrade returns where a later version copies the SQLite database at path before it migrates that from this one's format.
func CopyBeforeUpgrade(path string) string {
	return database.CopyPath(path, int64(sqliteFormat()))
}

func sqliteFormat() int {
	// The folder is embedded.
	known, _ := fs.ReadDir(migrations, "migrations")
	return len(known)
}

// upgradeAtRest migrates a SQLite database that nobody has open. One that is up to date is only read.
func upgradeAtRest(ctx context.Context, path string) error {
	var format int
	err := database.Read(database.ReadOnly(path, true), func(db *sql.DB) error {
		if err := database.CheckFormat(ctx, db, migrations); err != nil {
			return err
		}
		return db.QueryRowContext(ctx, `SELECT max(version_id) FROM goose_db_version`).Scan(&format)
	})
	if err != nil || format == sqliteFormat() {
		return err
	}
	return database.Read(database.URI(path, "_pragma=secure_delete(ON)&_pragma=synchronous(FULL)"), func(db *sql.DB) error {
		return migrate(ctx, db, path)
	})
}

// TryUpgrade runs the migrations that the database lacks, and takes them back. It tries nothing while another hub is
// active, whose writes it would hold up, or while the database is out of reach, which a hub waits out.
func (p *Postgres) TryUpgrade(ctx context.Context) error {
	err := p.tryUpgrade(ctx)
	if err == nil {
		return nil
	}
	if err = p.explain(err); fault.KindOf(err) == fault.MachineOffline {
		return nil
	}
	return err
}

func (p *Postgres) tryUpgrade(ctx context.Context) error {
	conn, err := pgx.ConnectConfig(ctx, p.config)
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close(ctx) }()
	t, err := conn.Begin(ctx)
	if err != nil {
		return err
	}
	defer func() { _ = t.Rollback(ctx) }()
	var isAlone bool
	var format int
	err = t.QueryRow(ctx, `SELECT pg_try_advisory_xact_lock($1), max(version_id) FROM switchboard_version`, lockKey).Scan(&isAlone, &format)
	if err != nil {
		return err
	}
	// The folder is embedded.
	known, _ := fs.Glob(postgresMigrations, "postgres/*.sql")
	if format > len(known) {
		return errNewerFormat(int64(format), int64(len(known)))
	}
	if !isAlone {
		return nil
	}
	for _, name := range known[format:] {
		statements, _ := postgresMigrations.ReadFile(name)
		if _, err := t.Exec(ctx, string(statements)); err != nil {
			return fmt.Errorf("trying %s: %w", name, err)
		}
	}
	return nil
}

func errNewerFormat(format, latest int64) error {
	return fault.Invalid.Errorf("a newer Switchboard wrote the database (format %d; this one reads up to %d), "+
		"and nothing was changed: upgrade this one", format, latest)
}
