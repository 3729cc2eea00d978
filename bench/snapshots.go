package main

import (
	"crypto/rand"
	"database/sql"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

// checkout is a repository, and a session of the scripted agent in it.
type checkout struct {
	m              *machine
	dir, sessionID string
}

func newCheckout(m *machine, name string, tracked, untracked func(dir string)) checkout {
	c := checkout{m: m, dir: m.folder(name)}
	c.git("init", "-q")
	check(os.WriteFile(filepath.Join(c.dir, "a.txt"), []byte("one\n"), 0o644))
	tracked(c.dir)
	c.git("add", "-A")
	c.git("-c", "user.name=Bench", "-c", "user.email=bench@localhost", "-c", "gc.auto=0", "commit", "-qm", "First")
	untracked(c.dir)
	// Git reads again whatever changed in the second in which its index was written.
	time.Sleep(time.Second)
	c.git("status")
	created := call[protocol.SessionResult](m, "session/create", params{"agent": "scripted", "workspace": c.dir, "mode": "yolo"})
	c.sessionID = created.Session.ID
	return c
}

func (c checkout) git(args ...string) {
	cmd := exec.Command("git", args...)
	cmd.Dir, cmd.Env = c.dir, []string{"HOME=" + c.m.dir, "PATH=/usr/bin:/bin"}
	check(cmd.Run())
}

func (c checkout) await(turnID string) {
	eventually(func() bool {
		return call[protocol.TurnResult](c.m, "turn/get", params{"sessionId": c.sessionID, "turnId": turnID}).Turn.Finished()
	})
}

// turn writes one small file.
func (c checkout) turn() { c.await(c.m.send(c.sessionID, "write note.txt "+newID())) }

// settled returns the size of all snapshots, once their packing has ended.
func settled(m *machine) (total float64) {
	store := m.home.Path("snapshots")
	eventually(func() bool { return len(must(filepath.Glob(filepath.Join(store, "*", "scratch", "*")))) == 0 })
	time.Sleep(100 * time.Millisecond)
	// A pack may go between being listed and being looked at.
	_ = filepath.WalkDir(store, func(_ string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return nil
		}
		if info, err := entry.Info(); err == nil {
			total += float64(info.Size())
		}
		return nil
	})
	return total
}

func none(string) {}

func smallFiles(below string, count int) func(string) {
	return func(dir string) {
		for i := range count {
			folder := filepath.Join(dir, below, fmt.Sprint("package", i/50))
			check(os.MkdirAll(folder, 0o755))
			check(os.WriteFile(filepath.Join(folder, fmt.Sprint(i, ".js")), []byte(strings.Repeat(fmt.Sprintln("line of", i), 30)), 0o644))
		}
	}
}

func randomFiles(count, size int) func(string) {
	return func(dir string) {
		content := make([]byte, size)
		for i := range count {
			must(rand.Read(content))
			file := must(os.Create(filepath.Join(dir, fmt.Sprint("data", i))))
			must(file.Write(content))
			check(file.Sync())
			check(file.Close())
		}
	}
}

func (b bench) snapshots() (figures []figure) {
	m := b.newMachine().start("bench")
	defer m.remove()
	tiny := newCheckout(m, "tiny", none, none)
	tiny.turn()
	for _, c := range []struct {
		work               string
		tracked, untracked func(string)
	}{
		{"two untracked files of 50 MB", none, randomFiles(2, 50e6)},
		{"a node_modules of 30,000 files that is not ignored", none, smallFiles("node_modules", 30_000)},
		{"50,000 tracked files", smallFiles("src", 50_000), none},
	} {
		large := newCheckout(m, newID(), c.tracked, c.untracked)
		first := timed(large.turn)
		status := func() { large.git("status") }
		times := interleaved(3*b.runs, []func(){tiny.turn, large.turn, status}, timed)
		f := figure{
			Work: "A turn with " + c.work, Unit: "ms",
			Names: []string{"the first", "tiny repository", "this one", "git status"}, Values: append([]float64{first}, times...),
		}
		figures = append(figures, f.against("at most 3 × git status + 100 ms more", times[1]-times[0] <= 3*times[2]+100))
		check(os.RemoveAll(large.dir))
	}
	return append(append(figures, b.growingDatabase()), b.muchUntracked()...)
}

func (b bench) growingDatabase() figure {
	m := b.newMachine().start("bench")
	defer m.remove()
	c := newCheckout(m, "database", none, none)
	path := filepath.Join(c.dir, "app.db")
	db := must(sql.Open("sqlite", path))
	defer func() { check(db.Close()) }()
	must(db.Exec(`CREATE TABLE rows (data BLOB)`))
	must(db.Exec(`WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 4000)
		INSERT INTO rows SELECT randomblob(480) FROM n`))
	for range 200 {
		must(db.Exec(`INSERT INTO rows VALUES (randomblob(480))`))
		c.turn()
	}
	ratio := settled(m) / float64(must(os.Stat(path)).Size())
	return single("Kept of a 2 MB database that gains a row in each of 200 turns", "× the file", ratio).against("at most 10", ratio <= 10)
}

func (b bench) muchUntracked() []figure {
	m := b.newMachine().start("bench")
	defer m.remove()
	c := newCheckout(m, "data", none, randomFiles(19, 50e6))
	stopped := m.send(c.sessionID, "say hello")
	eventually(func() bool { return len(must(filepath.Glob(m.home.Path("snapshots/*/scratch/*/pack/*")))) > 0 })
	call[struct{}](m, "turn/cancel", params{"sessionId": c.sessionID})
	c.await(stopped)
	afterStop := settled(m) / 1e6

	var turnID string
	wait := timed(func() {
		turnID = m.send(c.sessionID, "say hello")
		eventually(func() bool {
			entries := call[sessions.Transcript](m, "session/transcript", params{"sessionId": c.sessionID, "limit": 1}).Entries
			return entries[0].Kind == sessions.AssistantEntry
		})
	})
	c.await(turnID)
	before := settled(m)
	for range b.runs {
		c.turn()
	}
	growth := (settled(m) - before) / float64(b.runs) / 1e6
	return []figure{
		single("The first word with 950 MB untracked", "ms", wait).against("at most 2,000", wait <= 2000),
		single("Left by a Stop in that first snapshot", "MB", afterStop).against("nothing", afterStop < 0.01),
		single("Added by each later turn", "MB", growth).against("nothing", growth < 0.01),
	}
}
