package store

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"switchboard/internal/fault"
	"switchboard/sessions"
)

// pageBytes bounds a page of events or entries, apart from its first item, which always fits.
const pageBytes = 4 << 20

// querier is the database, or one consistent view of it.
type querier interface {
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
	QueryRowContext(ctx context.Context, query string, args ...any) *sql.Row
}

// translator is a querier that takes this package's SQL.
type translator struct {
	to     querier
	engine engine
}

func (t translator) QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error) {
	query, args = t.engine.translate(query, args)
	return t.to.QueryContext(ctx, query, args...)
}

func (t translator) QueryRowContext(ctx context.Context, query string, args ...any) *sql.Row {
	query, args = t.engine.translate(query, args)
	return t.to.QueryRowContext(ctx, query, args...)
}

// view runs read on one consistent view of the database.
func view[T any](ctx context.Context, s *Store, read func(querier) (T, error)) (T, error) {
	t, err := s.pool.BeginTx(ctx, &sql.TxOptions{ReadOnly: true, Isolation: sql.LevelRepeatableRead})
	if err != nil {
		return *new(T), err
	}
	defer func() { _ = t.Rollback() }()
	return read(translator{t, s.engine})
}

// errPageFull is returned by a scan function to end a list early, without its item.
var errPageFull = errors.New("the page is full")

// list scans every row of a query. The result is never nil.
func list[T any](ctx context.Context, q querier, scan func(*sql.Rows) (T, error), query string, args ...any) ([]T, error) {
	rows, err := q.QueryContext(ctx, query, args...)
	if err != nil {
		return nil, err
	}
	defer func() { _ = rows.Close() }()
	items := []T{}
	for rows.Next() {
		item, err := scan(rows)
		if errors.Is(err, errPageFull) {
			break
		}
		if err != nil {
			return nil, err
		}
		items = append(items, item)
	}
	return items, rows.Err()
}

// page counts what has been put in a page.
type page struct {
	limit, count, bytes int
	unbounded, more     bool
}

// add returns errPageFull if an item of this size does not fit.
func (p *page) add(size int) error {
	p.count++
	p.bytes += size
	if p.more = !p.unbounded && (p.count > p.limit || p.count > 1 && p.bytes > pageBytes); p.more {
		return errPageFull
	}
	return nil
}

// formatCursor returns the cursor of a list that two numbers put in order.
func formatCursor(first, second int64) string { return fmt.Sprintf("%d/%d", first, second) }

func parseCursor(cursor string) (first, second int64, _ error) {
	if _, err := fmt.Sscanf(cursor, "%d/%d", &first, &second); err != nil {
		return 0, 0, fault.Invalid.Errorf("the cursor is not one that this list gave: list from the start")
	}
	return first, second, nil
}

// condition is a WHERE clause with its arguments. The zero value matches all.
type condition struct {
	clauses []string
	args    []any
}

func (c *condition) and(clause string, args ...any) {
	c.clauses = append(c.clauses, clause)
	c.args = append(c.args, args...)
}

func (c *condition) text() string { return cmp.Or(strings.Join(c.clauses, ` AND `), `true`) }

func count(ctx context.Context, q querier, from string, where condition) (total int, err error) {
	err = q.QueryRowContext(ctx, `SELECT count(*) FROM `+from+` WHERE `+where.text(), where.args...).Scan(&total)
	return total, err
}

func scanValue[T any](rows *sql.Rows) (value T, err error) {
	err = rows.Scan(&value)
	return value, err
}

func scanEvent(rows *sql.Rows) (e sessions.Event, err error) {
	var data sql.RawBytes
	if err = rows.Scan(&data); err == nil {
		err = json.Unmarshal(data, &e)
	}
	return e, err
}

func position(ctx context.Context, q querier) (pos int64, err error) {
	err = q.QueryRowContext(ctx, `SELECT coalesce(max(pos), 0) FROM (SELECT max(pos) AS pos FROM tombstones
		UNION ALL SELECT max(pos) FROM deltas UNION ALL SELECT max(pos) FROM events
		UNION ALL SELECT max(changed) FROM sessions UNION ALL SELECT max(changed) FROM reviews) ends`).Scan(&pos)
	return pos, err
}
