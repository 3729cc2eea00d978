package store

import (
	"context"
	"database/sql"
	"errors"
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
	if err := s.KeepSpending(removals); err != nil {
		return err
	}
	return s.Purge(ctx, files, removals)
}

// KeepSpending keeps what sessions have cost in the sums, under the key 0, which no session has.
func (s *Store) KeepSpending(removals []protocol.Removal) error {
	return s.write(func(t *tx) (err error) {
		for _, r := range removals {
			id := r.SessionID
			err = errors.Join(err, t.exec(`INSERT INTO spending SELECT 0, quarter, currency, notional, amount FROM spending t WHERE `+inSession+addAmount, id),
				t.exec(`DELETE FROM spending AS t WHERE `+inSession, id))
		}
		return err
	})
}

// Costs adds up what all sessions have cost since the quarter of an hour that a time falls in.
func (s *Store) Costs(ctx context.Context, since time.Time) ([]protocol.Cost, error) {
	return list(ctx, s.db, func(rows *sql.Rows) (c protocol.Cost, err error) {
		err = rows.Scan(&c.Amount, &c.Currency, &c.Notional)
		return c, err
	}, `SELECT sum(amount), currency, notional FROM spending WHERE quarter >= ? GROUP BY notional, currency ORDER BY notional, currency`, quarterOf(since))
}
