package store

import (
	"bytes"
	"cmp"
	"context"
	"database/sql"
	"encoding/binary"
	"errors"
	"time"
)

const (
	// wipePages is how many pages one commit cleans.
	wipePages = 128
	// smallFile is the number of pages in use up to which writing the file afresh is as quick as a slice.
	smallFile = 256
	// From hugeFile pages on, which is 256 GiB, a page's first byte no longer tells its kind.
	hugeFile = 1 << 25
	// readerPatience is how long the write-ahead log's last readers are waited for.
	readerPatience = 10 * time.Second
)

// scrub works in slices, since writing the file afresh would hold up every commit. With secure_delete, SQLite zeroes a deleted
// row and a freed page. That leaves the search index, the copies that rows leave behind when they move, and the write-ahead log.
func (e *sqlite) scrub(ctx context.Context, s *Store) error {
	// The first round may only finish a merge that had begun before the purge.
	for range 2 {
		if err := e.mergeIndex(ctx, s); err != nil {
			return err
		}
	}
	var pages, free int64
	err := s.pool.QueryRowContext(ctx, `SELECT * FROM pragma_page_count, pragma_freelist_count`).Scan(&pages, &free)
	if err == nil && (pages-free <= smallFile || pages > hugeFile/2) {
		err = s.alone(ctx, func(conn *sql.Conn) error { return vacuum(ctx, conn) })
	} else if err == nil {
		err = e.wipeGaps(ctx, s)
	}
	if err != nil {
		return err
	}
	return cmp.Or(e.emptyLog(ctx, s), e.purgeCopies(ctx, s.pool))
}

// vacuum writes the file afresh.
func vacuum(ctx context.Context, conn *sql.Conn) error {
	// The new file is put together in the temporary store, and may be larger than the memory.
	defer func() { _, _ = conn.ExecContext(context.WithoutCancel(ctx), `PRAGMA temp_store = MEMORY`) }()
	_, err := conn.ExecContext(ctx, `PRAGMA temp_store = FILE; VACUUM`)
	return err
}

// settle merges what is due, and copies the write-ahead log back beside the commits. What fails here falls to a later commit.
func (e *sqlite) settle(ctx context.Context, s *Store) {
	for e.owed.Load() >= mergePages {
		if s.Ping() != nil {
			return
		}
	}
	// A checkpoint takes two syncs, which is more than a slice.
	if e.settled.Add(1)%4 == 0 {
		_, _ = s.pool.ExecContext(ctx, `PRAGMA wal_checkpoint(PASSIVE)`)
	}
}

// alone lends a connection while nothing is committed.
func (s *Store) alone(ctx context.Context, use func(*sql.Conn) error) error {
	conn, err := s.pool.Conn(ctx)
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close() }()
	s.committing.Lock()
	defer s.committing.Unlock()
	return use(conn)
}

// wipeGaps zeroes the unused middle of each page of a table or an index.
func (e *sqlite) wipeGaps(ctx context.Context, s *Store) error {
	const readPage = `SELECT data FROM sqlite_dbpage WHERE pgno = ?`
	var dirty []int64
	// The first page holds only the schema.
	for number, more := int64(2), true; more; number++ {
		var page []byte
		err := s.db.QueryRowContext(ctx, readPage, number).Scan(&page)
		more = !errors.Is(err, sql.ErrNoRows)
		if more && err != nil {
			return err
		}
		if wipeGap(page) {
			dirty = append(dirty, number)
		}
		if len(dirty) < wipePages && more {
			continue
		}
		err = s.write(func(t *tx) error {
			for _, number := range dirty {
				// It is read again, since it may have changed.
				if err := t.scan(&page, readPage, number); err != nil {
					return err
				}
				wipeGap(page)
				if err := t.exec(`UPDATE sqlite_dbpage SET data = ? WHERE pgno = ?`, page, number); err != nil {
					return err
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
		dirty = nil
		e.settle(ctx, s)
	}
	return nil
}

// wipeGap zeroes what lies between a page's cell pointers and its cells, and reports whether there was anything.
// See "B-tree Pages" in SQLite's file format. Any other page begins with a page's number, whose first byte is 0 or 1 in a file
// of less than hugeFile pages.
func wipeGap(page []byte) bool {
	headers := map[byte]int{2: 12, 5: 12, 10: 8, 13: 8}
	if len(page) == 0 || headers[page[0]] == 0 {
		return false
	}
	from := headers[page[0]] + 2*int(binary.BigEndian.Uint16(page[3:]))
	to := int(binary.BigEndian.Uint16(page[5:]))
	if from >= to || to > len(page) || bytes.Count(page[from:to], []byte{0}) == to-from {
		return false
	}
	clear(page[from:to])
	return true
}

// emptyLog cuts the write-ahead log to nothing. That takes a moment in which nobody reads from it, and no commit waits for one.
func (e *sqlite) emptyLog(ctx context.Context, s *Store) error {
	for deadline := time.Now().Add(readerPatience); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		// Most of the copying needs no pause.
		_, _ = s.pool.ExecContext(ctx, `PRAGMA wal_checkpoint(PASSIVE)`)
		var busy bool
		err := s.alone(ctx, func(conn *sql.Conn) error {
			if _, err := conn.ExecContext(ctx, `PRAGMA busy_timeout = 20`); err != nil {
				return err
			}
			defer func() { _, _ = conn.ExecContext(context.WithoutCancel(ctx), `PRAGMA `+busyTimeout) }()
			return conn.QueryRowContext(ctx, `PRAGMA wal_checkpoint(TRUNCATE)`).Scan(&busy, new(int), new(int))
		})
		if err != nil || !busy {
			return err
		}
	}
	return errors.New("another program, such as a backup, is reading the database")
}
