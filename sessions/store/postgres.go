package store

import (
	"context"
	"database/sql"
	"errors"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"

	"switchboard/sessions/search"
)

// batchLength is how many statements are sent at a time.
const batchLength = 500

// postgres sends a commit's statements together, so that it costs about one round trip.
type postgres struct {
	// only is a pool of just the connection that holds the lock, and conn is that one.
	only  *sql.DB
	conn  *sql.Conn
	batch pgx.Batch
	// lose ends the store's writing, and watching is done once that has happened.
	lose     context.CancelCauseFunc
	watching sync.WaitGroup

	translations sync.Map
}

var (
	parameter = regexp.MustCompile(`\?\d*`)
	hints     = strings.NewReplacer("CROSS JOIN", "JOIN", " OR FAIL", "", " INDEXED BY open_interactions", "", "BEGIN IMMEDIATE", "BEGIN")
)

func (e *postgres) translate(query string, args []any) (string, []any) {
	for i, arg := range args {
		// PostgreSQL takes no such text. The events, which are bytes, keep theirs.
		if text, ok := arg.(string); ok {
			args[i] = strings.ToValidUTF8(strings.ReplaceAll(text, "\x00", "\uFFFD"), "\uFFFD")
		}
	}
	if known, ok := e.translations.Load(query); ok {
		return known.(string), args
	}
	highest := 0
	translation := parameter.ReplaceAllStringFunc(hints.Replace(query), func(mark string) string {
		number, bare := strconv.Atoi(mark[1:])
		if bare != nil {
			number = highest + 1
		}
		highest = max(highest, number)
		return "$" + strconv.Itoa(number)
	})
	e.translations.Store(query, translation)
	return translation, args
}

func (*postgres) match(phrases []search.Phrase) (string, []any) {
	var beginnings, texts []string
	for _, p := range phrases {
		text := " " + strings.Join(p.Terms, " ")
		for i, term := range p.Terms {
			letters := []rune(term)
			length := min(len(letters), 8)
			// Of a word that goes on, the index has only the first 2, 4 and 8 letters.
			for p.Open && i == len(p.Terms)-1 && length&(length-1) != 0 {
				length--
			}
			beginnings = append(beginnings, string(letters[:length]))
		}
		if !p.Open {
			text += " "
		}
		texts = append(texts, "%"+text+"%")
	}
	// A term holds nothing but letters and digits. Whether to start from the index or from the latest entries
	// depends on the words, and in this mode each query is planned afresh.
	return `terms LIKE ALL (?) AND beginnings(terms) @> ?`, []any{pgx.QueryExecModeCacheDescribe, texts, beginnings}
}

// with lends the connection. A store whose connection has ended never gets another, since the lock has gone with it.
func (e *postgres) with(use func(*pgx.Conn) error) error {
	return e.conn.Raw(func(driver any) error {
		conn := driver.(*stdlib.Conn).Conn()
		err := use(conn)
		if conn.IsClosed() {
			e.lose(lost(err))
		}
		return err
	})
}

func (e *postgres) exec(ctx context.Context, query string, args []any) error {
	query, args = e.translate(query, args)
	if e.batch.Queue(query, args...); e.batch.Len() < batchLength {
		return nil
	}
	return e.send(ctx)
}

func (e *postgres) send(ctx context.Context) error {
	batch := e.batch
	e.batch = pgx.Batch{}
	return e.with(func(conn *pgx.Conn) error { return conn.SendBatch(ctx, &batch).Close() })
}

func (e *postgres) scan(ctx context.Context, query string, args []any, into ...any) error {
	var scanned error
	query, args = e.translate(query, args)
	e.batch.Queue(query, args...).QueryRow(func(row pgx.Row) error {
		if scanned = row.Scan(into...); errors.Is(scanned, sql.ErrNoRows) {
			return nil
		}
		return scanned
	})
	if err := e.send(ctx); err != nil {
		return err
	}
	return scanned
}

func (e *postgres) commit(ctx context.Context) error {
	e.batch.Queue("COMMIT")
	return e.send(ctx)
}

func (e *postgres) rollback(ctx context.Context) {
	e.batch = pgx.Batch{}
	_ = e.with(func(conn *pgx.Conn) (err error) {
		if conn.PgConn().TxStatus() != 'I' {
			// A transaction that stayed open would be committed with the next.
			if _, err = conn.Exec(ctx, "ROLLBACK"); err != nil {
				_ = conn.Close(ctx)
			}
		}
		return err
	})
}

func (e *postgres) close() error {
	e.lose(errClosed)
	e.watching.Wait()
	// Of a connection that is lost already, there is nothing to report.
	_, _ = e.conn.Close(), e.only.Close()
	return nil
}
