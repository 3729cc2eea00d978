package cli

import (
	"bytes"
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"switchboard/app/homedir"
	"switchboard/app/launch"
	"switchboard/e2e/harness"
	"switchboard/internal/database"
	"switchboard/sessions/protocol"
	"switchboard/sessions/store"
)

// brokenRelease puts at a path a program that tells a newer version, and otherwise runs a script.
func (u *user) brokenRelease(path, script string) {
	u.write(path+".new", "#!/bin/sh\n[ \"$1\" != --version ] || exec echo switchboard version 9.0.0\n"+script+"\n")
	harness.Must(u.t, os.Rename(path+".new", path))
}

// restartInVain asks for a restart as a program, and returns why the daemon has come back.
func (u *user) restartInVain(program string) string {
	u.t.Helper()
	before := u.status()
	published, err := os.Stat(u.Home.AddressFile())
	harness.Must(u.t, err)
	u.ok("call", "hub/restart", fmt.Sprintf(`{"program": %q}`, program))
	harness.Eventually(u.t, "the daemon to come back", func() bool {
		info, err := os.Stat(u.Home.AddressFile())
		return err == nil && !info.ModTime().Equal(published.ModTime())
	})
	after := u.status()
	harness.Equal(u.t, "its pid and version", []any{after.PID, after.Version}, []any{before.PID, before.Version})
	return decode[protocol.RestartState](u.t, u.ok("call", "hub/checkRestart")).Failure
}

// futureDatabase writes a database in a format that no version reads.
func futureDatabase(t *testing.T) string {
	path := filepath.Join(t.TempDir(), "future.db")
	harness.Must(t, database.Read(database.URI(path, ""), func(db *sql.DB) error {
		_, err := db.Exec(`CREATE TABLE goose_db_version (version_id); INSERT INTO goose_db_version VALUES (999)`)
		return err
	}))
	return path
}

func TestARestartGoesBackFromAProgramThatMigratesAndThenFails(t *testing.T) {
	u := newUser(t)
	installed := u.release("bin/switchboard", "5")
	installed.start(false, "serve", "--listen", "127.0.0.1:0").expect("msg=ready")
	u.ok("run", "say before")
	id := u.sessions()[0].ID
	u.ok("call", "memory/configure", `{"enabled": true}`)
	u.ok("call", "memory/add", `{"text": "Write British English.", "layer": "core"}`)
	logs := u.Home.Path("switchboard.db")
	kept := store.CopyBeforeUpgrade(logs)

	t.Log("The new program has taken the old one's file, and crashes with both databases in a new format.")
	u.brokenRelease(installed.path, fmt.Sprintf(`cat %[1]q > %[2]q; cat %[3]q > %[1]q; echo torn > %[1]q-wal; cat %[3]q > %[4]q
printf 'panic: no such column\n\ngoroutine 1\n' >&2; kill -9 $$`, logs, kept, futureDatabase(t), u.Home.Path("memory.db")))
	failure := u.restartInVain(installed.path)
	wantContains(t, failure, installed.path, "panic: no such column")
	wantLacks(t, failure, "goroutine")
	wantContains(t, u.ok("call", "memory/list"), "Write British English.")
	u.ok("send", "--wait", id, "say after")
	harness.Equal(t, "whether it kept its flags", u.status().Network.URL != "", true)

	t.Log("A copy that an earlier upgrade has left is not put back.")
	u.write(kept, "")
	u.brokenRelease(installed.path, "exit 0")
	wantContains(t, u.restartInVain(installed.path), "without starting a daemon")
	harness.Equal(t, "the turns", u.turnStatuses(), []string{"completed", "completed"})

	t.Log("A program that works still takes over.")
	mended := u.release("bin/switchboard", "6")
	wantContains(t, mended.says(0, "ls"), "still version "+installed.version, "without starting a daemon")
	wantContains(t, mended.says(0, "restart"), "has restarted as version "+mended.version)
}

func TestAServiceKeepsItsProgramWhenARestartGoesBack(t *testing.T) {
	u := newUser(t).withSystemd()
	u.ok("service", "install")
	pid := u.awaitServiceDaemon()
	broken := filepath.Join(u.bin, "broken")
	u.brokenRelease(broken, "echo 'switchboard: a library is missing' >&2; exit 1")
	wantContains(t, u.restartInVain(broken), "did not start: a library is missing")
	harness.Equal(t, "the service's daemon", u.awaitServiceDaemon(), pid)
	u.ok("stop")
	u.ok("ls")
	u.awaitServiceDaemon()
}

func TestTheCommandThatAskedForARestartSaysThatItWentBack(t *testing.T) {
	u := newUser(t)
	u.detach("run touch first.txt")
	u.awaitRequests(1)
	// This copy runs every command, but never says that it would start.
	data, err := os.ReadFile(harness.Program())
	harness.Must(t, err)
	data = bytes.ReplaceAll(data, []byte(launch.TrialPassed), bytes.ToUpper([]byte(launch.TrialPassed)))
	broken := u.releaseOf(data, "broken", "6")
	wantContains(t, broken.says(1, "restart", "--now"), "goes on as version "+harness.Version, "without starting a daemon")
	harness.Equal(t, "the turns", u.turnStatuses(), []string{"interrupted"})
}

func TestAHomeThatIsMovedWithoutItsWorktreesCarriesOn(t *testing.T) {
	u := newUser(t)
	u.InitRepository()
	u.ok("run", "--mode", "yolo", "--worktree", "write first.txt one")
	id := u.sessions()[0].ID
	u.ok("stop")
	old, moved := u.Home, homedir.Home(filepath.Join(u.UserHome, "local"))
	harness.Must(t, os.Rename(string(old), string(moved)))
	harness.Must(t, os.Mkdir(string(old), 0o700))
	harness.Must(t, os.Rename(moved.Path("worktrees"), old.Path("worktrees")))
	u.Home = moved
	u.Env = append(u.Env, "SWITCHBOARD_HOME="+string(moved))
	u.ok("send", "--wait", id, "write second.txt two")
	wantContains(t, u.ok("changes", id), "first.txt", "second.txt")
}
