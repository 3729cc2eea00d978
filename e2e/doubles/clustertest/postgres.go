//go:build unix

// Package clustertest runs what a team hub stands on, for tests and the benchmark: PostgreSQL and HAProxy,
// each on loopback and in a scratch folder.
package clustertest

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/jackc/pgx/v5"

	"switchboard/e2e/doubles/porttest"
)

// Password is that of the user that hubs connect as, who is no superuser.
const Password = "hub-secret"

// nobody is who the server runs as for root, whom it refuses.
const nobody = 65534

// Postgres is a server with its default settings. One goroutine starts and stops it.
type Postgres struct {
	Address   string
	dir       string
	server    *exec.Cmd
	databases atomic.Int32
}

// find looks for a program where Debian puts it, and then on the PATH.
func find(name, debian string) string {
	if found, _ := filepath.Glob(filepath.Join(debian, name)); found != nil {
		return found[len(found)-1]
	}
	return name
}

func (p *Postgres) command(name string, args ...string) *exec.Cmd {
	cmd := exec.Command(find(name, "/usr/lib/postgresql/*/bin"), args...)
	cmd.Dir, cmd.Env, cmd.SysProcAttr = p.dir, []string{"PATH=/usr/bin:/bin"}, &syscall.SysProcAttr{}
	if os.Geteuid() == 0 {
		cmd.SysProcAttr.Credential = &syscall.Credential{Uid: nobody, Gid: nobody}
	}
	return cmd
}

// StartPostgres makes a server and starts it. The caller must call Remove.
func StartPostgres() (_ *Postgres, err error) {
	p := &Postgres{Address: porttest.FreeAddress()}
	if p.dir, err = os.MkdirTemp("/tmp", "switchboard-postgres-"); err != nil {
		return nil, err
	}
	if os.Geteuid() == 0 {
		err = os.Chown(p.dir, nobody, nobody)
	}
	if out, failed := p.command("initdb", "-D", "data", "-U", "admin", "-E", "UTF8", "--locale", "C.UTF-8", "--auth-local", "trust", "--auth-host", "scram-sha-256", "--no-sync").CombinedOutput(); failed != nil {
		err = fmt.Errorf("initdb, which `make test-cluster` installs: %w: %s", failed, out)
	}
	if err == nil {
		err = errors.Join(p.Start(), p.Exec("postgres", `CREATE USER hub PASSWORD '`+Password+`'`))
	}
	if err != nil {
		p.Remove()
		return nil, err
	}
	return p, nil
}

// Start waits until the server takes connections.
func (p *Postgres) Start() error {
	log, err := os.OpenFile(filepath.Join(p.dir, "log"), os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	defer func() { _ = log.Close() }()
	host, port, _ := net.SplitHostPort(p.Address)
	server := p.command("postgres", "-D", "data", "-h", host, "-p", port, "-k", p.dir)
	server.Stderr = log
	if err := server.Start(); err != nil {
		return err
	}
	p.server = server
	for deadline := time.Now().Add(time.Minute); p.Exec("postgres", `SELECT`) != nil; time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			said, _ := os.ReadFile(log.Name())
			return fmt.Errorf("PostgreSQL did not start: %s", said)
		}
	}
	return nil
}

// Stop ends the server: with SIGINT cleanly, and with SIGQUIT as a crash would.
func (p *Postgres) Stop(signal syscall.Signal) {
	if p.server != nil {
		_, _ = p.server.Process.Signal(signal), p.server.Wait()
		p.server = nil
	}
}

// PID is that of the server, whose children do its work.
func (p *Postgres) PID() int { return p.server.Process.Pid }

// TablesFolder returns the folder that holds the files of every table and index.
func (p *Postgres) TablesFolder() string { return filepath.Join(p.dir, "data", "base") }

// Remove ends the server and deletes its data.
func (p *Postgres) Remove() {
	p.Stop(syscall.SIGQUIT)
	_ = os.RemoveAll(p.dir)
}

// Exec runs a statement as the superuser.
func (p *Postgres) Exec(database, statement string) error {
	ctx := context.Background()
	_, port, _ := net.SplitHostPort(p.Address)
	conn, err := pgx.Connect(ctx, fmt.Sprintf("host=%s port=%s user=admin dbname=%s", p.dir, port, database))
	if err != nil {
		return err
	}
	_, err = conn.Exec(ctx, statement)
	return errors.Join(err, conn.Close(ctx))
}

// NewDatabase returns the URL of an empty database.
func (p *Postgres) NewDatabase() (string, error) {
	name := fmt.Sprint("hub", p.databases.Add(1))
	return "postgres://hub:" + Password + "@" + p.Address + "/" + name + "?sslmode=disable", p.Exec("postgres", `CREATE DATABASE `+name+` OWNER hub`)
}

// NameIn returns the name of the database in a URL that NewDatabase gave.
func NameIn(url string) string {
	name, _, _ := strings.Cut(path.Base(url), "?")
	return name
}

// Dump returns the statements with which Exec makes a database's tables again.
func (p *Postgres) Dump(database string) ([]byte, error) {
	_, port, _ := net.SplitHostPort(p.Address)
	dump, err := p.command("pg_dump", "--inserts", "-h", p.dir, "-p", port, "-U", "admin", database).Output()
	// These lines are commands of psql's own.
	return regexp.MustCompile(`(?m)^\\(un)?restrict .*$`).ReplaceAll(dump, nil), err
}
