package store

import (
	"context"
	"database/sql"
	"errors"
	"hash/crc32"
	"time"

	"switchboard/sessions"
	"switchboard/sessions/blobs"
	"switchboard/sessions/protocol"
)

const addAmount = ` ON CONFLICT (session, quarter, currency, notional) DO UPDATE SET amount = spending.amount + excluded.amount`

func quarterOf(t time.Time) int64 { return t.Unix() / (15 * 60) }

// spend notes by how much an event has raised its session's cost.
func (t *tx) spend(key int64, e sessions.Event, amount float64) error {
	if amount <= 0 {
		return nil
	}
	return t.exec(`INSERT INTO spending VALUES (?, ?, ?, ?, ?)`+addAmount,
		key, quarterOf(e.Time), short(e.Payload.Usage.Currency), e.Payload.Usage.Notional, min(amount, 1e15))
}

// Erase is Purge for sessions whose logs will not come again.
func (s *Store) Erase(ctx context.Context, files *blobs.Store, removals []protocol.Removal) error {
	if err := s.KeepSpending(ctx, removals); err != nil {
		return err
	}
	return s.Purge(ctx, files, removals)
}

// purgedKey is where a machine's purged sessions have their spending.
// No session has such a key, nor 0, which has that of any machine.
func purgedKey(machineID string) int64 { return -1 - int64(crc32.ChecksumIEEE([]byte(machineID))) }

// KeepSpending keeps what sessions have cost in their machines' sums.
func (s *Store) KeepSpending(ctx context.Context, removals []protocol.Removal) error {
	keys := map[string]int64{}
	for _, r := range removals {
		head, err := s.Head(context.WithoutCancel(ctx), r.SessionID)
		// A session that is gone has no spending left. One that is damaged must still be purged, and goes under 0.
		if err == nil {
			keys[r.SessionID] = purgedKey(head.Session.MachineID)
		}
	}
	const keep = `INSERT INTO spending SELECT CAST(? AS BIGINT), quarter, currency, notional, amount FROM spending t WHERE ` +
		inSession + addAmount
	return s.write(func(t *tx) (err error) {
		for _, r := range removals {
			id := r.SessionID
			err = errors.Join(err, t.exec(keep, keys[id], id), t.exec(`DELETE FROM spending AS t WHERE `+inSession, id))
		}
		return err
	})
}

// Costs adds up what sessions have cost since the quarter of an hour that a time falls in, except on some machines.
func (s *Store) Costs(ctx context.Context, since time.Time, except ...string) ([]protocol.Cost, error) {
	query := `SELECT sum(amount), currency, notional FROM spending WHERE quarter >= ?`
	args := []any{quarterOf(since)}
	for _, machineID := range except {
		query += ` AND session != ? AND session NOT IN (SELECT key FROM sessions WHERE machine_id = ?)`
		args = append(args, purgedKey(machineID), machineID)
	}
	return list(ctx, s.db, func(rows *sql.Rows) (c protocol.Cost, err error) {
		err = rows.Scan(&c.Amount, &c.Currency, &c.Notional)
		return c, err
	}, query+` GROUP BY notional, currency ORDER BY notional, currency`, args...)
}
