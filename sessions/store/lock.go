package store

import (
	"context"
	"database/sql"
	"embed"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"

	"switchboard/internal/fault"
)

//go:embed postgres/*.sql
var postgresMigrations embed.FS

const (
	// lockKey names the advisory lock, which is "swbd" in ASCII. Each database has its own.
	lockKey = 0x73776264
	// The holder of the lock says a word at each beat. After silence, a standby ends its connection, and it gives up by itself.
	beat    = time.Second
	silence = 5 * time.Second
	// retry is how often a standby asks for the lock.
	retry           = 200 * time.Millisecond
	postgresReaders = 16

	tooManyConnections = "53300"

	holders = `FROM pg_locks JOIN pg_stat_activity USING (pid) WHERE locktype = 'advisory' AND granted
		AND (classid, objid, objsubid) = (0, $1, 1) AND datname = current_database()`
)

var urlForm = regexp.MustCompile(`^postgres(ql)?://([^@/]*@)?[^@?]*(\?.*)?$`)

// ErrActive means that another hub holds the database's lock.
var ErrActive = errors.New("another hub is active on the database")

// Postgres is a database that several hubs share. The one that holds its lock is active.
type Postgres struct{ config *pgx.ConnConfig }

// NewPostgres reads a URL. What it leaves out comes from the environment and ~/.pgpass, as for psql.
func NewPostgres(url string) (*Postgres, error) {
	config, err := pgx.ParseConfig(url)
	// The error may quote the password, and the rest of one with a bare @ or / would be logged as a host or a database.
	if err != nil || !urlForm.MatchString(url) {
		return nil, fault.Invalid.Errorf("the store is not a URL of PostgreSQL, or names a file that cannot be read: write postgres://USER@HOST:PORT/DATABASE, with any odd character in a password as %%XX")
	}
	config.ConnectTimeout = silence
	// A replica grants advisory locks too.
	config.ValidateConnect = pgconn.ValidateConnectTargetSessionAttrsReadWrite
	for name, value := range map[string]string{
		"application_name": "switchboard", "client_encoding": "UTF8",
		// Every query is meant for an index, and a plan that was made while a table was small is kept.
		"enable_seqscan": "off", "jit": "off",
		// Else a frozen hub's reader would hold up its successor's migration.
		"idle_in_transaction_session_timeout": "60s",
	} {
		config.RuntimeParams[name] = value
	}
	return &Postgres{config}, nil
}

// String names the database, without its password.
func (p *Postgres) String() string {
	return net.JoinHostPort(p.config.Host, strconv.Itoa(int(p.config.Port))) + "/" + p.config.Database
}

func lost(cause error) error {
	return fault.MachineOffline.Errorf("the hub's database is down or out of reach (%s). Agents carry on, and the hub catches up when it is back",
		strings.Join(strings.Fields(fmt.Sprint(cause)), " "))
}

// Down reports whether the server says that it takes no connections, so that no other hub can be active. One that
// does not answer may only be cut off from here.
func (p *Postgres) Down(ctx context.Context) bool {
	conn, err := pgx.ConnectConfig(ctx, p.config)
	if err == nil {
		_ = conn.Close(ctx)
		return false
	}
	if refusal, answered := errors.AsType[*pgconn.PgError](err); answered {
		return strings.HasPrefix(refusal.Code, "57")
	}
	// A server that is stopping drops the connections that it had not yet taken.
	return slices.ContainsFunc([]error{syscall.ECONNREFUSED, fs.ErrNotExist, syscall.ECONNRESET, syscall.EPIPE, io.EOF, io.ErrUnexpectedEOF}, func(e error) bool { return errors.Is(err, e) })
}

// Open waits for the lock, and returns a store that writes through the connection which holds it. Each time that it has to
// wait it calls waiting with the reason, and gives up if that returns an error. A reason of the kind Invalid will not pass by itself.
func (p *Postgres) Open(ctx context.Context, waiting func(why error) error) (*Store, error) {
	for {
		s, err := p.open(ctx, waiting)
		if fault.KindOf(err) != fault.MachineOffline || ctx.Err() != nil {
			return s, err
		}
		if err := pause(ctx, waiting(err)); err != nil {
			return nil, err
		}
	}
}

func pause(ctx context.Context, err error) error {
	if err != nil {
		return err
	}
	select {
	case <-time.After(retry):
	case <-ctx.Done():
	}
	return ctx.Err()
}

// explain tells what the operator has to correct from what may pass.
func (p *Postgres) explain(err error) error {
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok && !slices.Contains([]string{"08", "40", "53", "57"}, refusal.Code[:2]) {
		return fault.Invalid.Errorf("the database %s cannot be used: %s", p, refusal.Message)
	}
	if fault.KindOf(err) == fault.Internal {
		return lost(err)
	}
	return err
}

func (p *Postgres) open(ctx context.Context, waiting func(why error) error) (_ *Store, err error) {
	var dialled atomic.Bool
	e := &postgres{only: stdlib.OpenDB(*p.config, stdlib.OptionBeforeConnect(func(context.Context, *pgx.ConnConfig) error {
		if dialled.Swap(true) {
			return errors.New("its connection has ended")
		}
		return nil
	}))}
	defer func() {
		if err != nil {
			_ = e.only.Close()
		}
	}()
	e.only.SetMaxOpenConns(1)
	var pid int
	for pid == 0 {
		if pid, err = tryLock(ctx, e.only); err != nil {
			return nil, p.explain(err)
		}
		if pid == 0 {
			if err := pause(ctx, waiting(ErrActive)); err != nil {
				return nil, err
			}
		}
	}
	if err = migratePostgres(ctx, e.only); err == nil {
		e.conn, err = e.only.Conn(ctx)
	}
	if err != nil {
		return nil, p.explain(err)
	}
	writable, lose := context.WithCancelCause(context.Background())
	e.lose = lose
	e.watching.Go(func() { lose(lost(p.watch(writable, pid))) })
	pool := stdlib.OpenDB(*p.config)
	pool.SetMaxOpenConns(postgresReaders)
	pool.SetMaxIdleConns(postgresReaders)
	s, err := start(writable, e, pool, pool, time.Tick(beat))
	return s, p.explain(err)
}

// tryLock returns the process of the connection if it has the lock now, and else 0. It ends the connection of a holder
// that has fallen silent: its system may answer for a process that is frozen, so TCP would never tell.
func tryLock(ctx context.Context, only *sql.DB) (pid int, _ error) {
	ctx, cancel := context.WithTimeout(ctx, silence)
	defer cancel()
	err := only.QueryRowContext(ctx, `SELECT CASE WHEN pg_try_advisory_lock($1) THEN pg_backend_pid() ELSE 0 END`, lockKey).Scan(&pid)
	if err == nil && pid == 0 {
		_, err = only.ExecContext(ctx, `SELECT pg_terminate_backend(pid) `+holders+` AND wait_event_type = 'Client' AND state_change < now() - $2::interval`, lockKey, silence)
	}
	return pid, err
}

// watch returns once a process may have lost the lock. It has a connection of its own, since a commit may be long, or hang.
func (p *Postgres) watch(ctx context.Context, pid int) error {
	db := stdlib.OpenDB(*p.config)
	defer func() { _ = db.Close() }()
	for beats := time.Tick(beat); ; {
		select {
		case <-beats:
		case <-ctx.Done():
			return ctx.Err()
		}
		var holds bool
		look, cancel := context.WithTimeout(ctx, silence)
		err := db.QueryRowContext(look, `SELECT EXISTS (SELECT `+holders+` AND pid = $2)`, lockKey, pid).Scan(&holds)
		cancel()
		// A server with no connection to spare says nothing of the lock, and has none for a successor either.
		if refusal, ok := errors.AsType[*pgconn.PgError](err); ok && refusal.Code == tooManyConnections {
			continue
		}
		if err != nil {
			return err
		} else if !holds {
			return errors.New("its lock is gone")
		}
	}
}

func migratePostgres(ctx context.Context, only *sql.DB) error {
	var (
		encoding string
		foreign  bool
	)
	// What was acknowledged is on disk, whatever the server's default.
	err := only.QueryRowContext(ctx, `SELECT current_setting('server_encoding'),
		EXISTS (SELECT FROM pg_tables WHERE schemaname = current_schema()) AND to_regclass('switchboard_version') IS NULL,
		set_config('synchronous_commit', replace(current_setting('synchronous_commit'), 'off', 'on'), false)`).Scan(&encoding, &foreign, new(string))
	switch {
	case err != nil:
		return err
	case encoding != "UTF8":
		return fault.Invalid.Errorf("the database's encoding is %s: make one with `createdb --encoding UTF8 --template template0`", encoding)
	case foreign:
		return fault.Invalid.Errorf("the database holds another program's tables, and nothing was changed: give the hub one of its own")
	}
	files, err := fs.Sub(postgresMigrations, "postgres")
	if err != nil {
		return err
	}
	provider, err := goose.NewProvider(goose.DialectPostgres, only, files, goose.WithDisableGlobalRegistry(true), goose.WithTableName("switchboard_version"))
	if err != nil {
		return err
	}
	format, latest, err := provider.GetVersions(ctx)
	if err == nil && format > latest {
		return errNewerFormat(format, latest)
	}
	if err == nil {
		_, err = provider.Up(ctx)
	}
	return err
}
