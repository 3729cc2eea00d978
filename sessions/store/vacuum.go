package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"

	"github.com/jackc/pgx/v5/pgconn"
)

const (
	// rewriteLimit is the size up to which a table in PostgreSQL is written afresh, which locks out its readers too.
	rewriteLimit     = 64 << 20
	lockNotAvailable = "55P03"
)

func (*postgres) settle(context.Context, *Store) {}

// scrub vacuums the tables that hold text. A small one is written afresh. In a large one, or one that is being
// dumped, the space is only freed for later rows.
func (*postgres) scrub(ctx context.Context, s *Store) error {
	conn, err := s.pool.Conn(ctx)
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close() }()
	// While it waits for a table, so does everybody after it.
	if _, err := conn.ExecContext(ctx, `SET lock_timeout = '1s'`); err != nil {
		return err
	}
	defer func() { _, _ = conn.ExecContext(context.WithoutCancel(ctx), `RESET lock_timeout`) }()
	for _, table := range []string{"events", "deltas", "entries", "sessions", "interactions", "search", "files"} {
		if err := vacuumTable(ctx, conn, table); err != nil {
			return fmt.Errorf("vacuuming the table %s: %w", table, err)
		}
	}
	return nil
}

func vacuumTable(ctx context.Context, conn *sql.Conn, table string) error {
	var size int64
	if err := conn.QueryRowContext(ctx, `SELECT pg_total_relation_size($1::text::regclass)`, table).Scan(&size); err != nil {
		return err
	}
	if size <= rewriteLimit {
		// The planner's statistics hold samples of the rows.
		_, err := conn.ExecContext(ctx, `VACUUM (FULL, ANALYZE) `+table)
		if refusal, ok := errors.AsType[*pgconn.PgError](err); !ok || refusal.Code != lockNotAvailable {
			return err
		}
	}
	_, err := conn.ExecContext(ctx, `VACUUM (SKIP_LOCKED) `+table)
	return err
}
