package store

import (
	"context"
	"database/sql"
	"errors"

	"switchboard/internal/proc"
)

// Setting returns a value that the daemon keeps between runs, or "" if there is none.
func (s *Store) Setting(ctx context.Context, key string) (value string, err error) {
	err = s.db.QueryRowContext(ctx, `SELECT value FROM meta WHERE key = ?`, key).Scan(&value)
	if errors.Is(err, sql.ErrNoRows) {
		return "", nil
	}
	return value, err
}

// SetSetting keeps a value. Keeping the same one again writes nothing, so it works on a full disk.
func (s *Store) SetSetting(key, value string) error {
	return s.exec(`INSERT INTO meta VALUES (?1, ?2) ON CONFLICT (key) DO UPDATE SET value = ?2 WHERE meta.value != ?2`, key, value)
}

// RecordProcess notes a process, so that it can be ended after a crash.
func (s *Store) RecordProcess(id proc.Identity) error {
	return s.exec(`INSERT INTO processes VALUES (?1, ?2, ?3) ON CONFLICT (marker) DO UPDATE SET pid = ?2, started = ?3`,
		id.Marker, id.PID, id.Started)
}

// ForgetProcess drops the note of a process that has ended.
func (s *Store) ForgetProcess(marker string) error {
	return s.exec(`DELETE FROM processes WHERE marker = ?`, marker)
}

// Processes returns the processes that were noted and not forgotten.
func (s *Store) Processes(ctx context.Context) ([]proc.Identity, error) {
	return list(ctx, s.db, func(rows *sql.Rows) (id proc.Identity, err error) {
		err = rows.Scan(&id.Marker, &id.PID, &id.Started)
		return id, err
	}, `SELECT marker, pid, started FROM processes`)
}
