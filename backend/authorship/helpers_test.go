//go:build unix

package authorship

import (
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"switchboard/backend/git/gittest"
	"switchboard/backend/snapshots"
	"switchboard/sessions/protocol"
)

func TestMain(m *testing.M) {
	gittest.Main(m, map[string]string{
		"GIT_AUTHOR_NAME": "Tester", "GIT_AUTHOR_EMAIL": "tester@example.com",
		"GIT_COMMITTER_NAME": "Tester", "GIT_COMMITTER_EMAIL": "tester@example.com",
	})
}

// fixture is a session in a folder, with a store of its own.
type fixture struct {
	t          *testing.T
	root, home string
	stores     *snapshots.Stores
}

// plain makes a folder with an awkward name, and runs a script in it.
func plain(t *testing.T, script string) fixture {
	t.Parallel()
	base, err := filepath.EvalSymlinks(t.TempDir())
	check(t, err)
	f := fixture{t: t, root: filepath.Join(base, "-my répo"), home: filepath.Join(base, "home")}
	check(t, os.Mkdir(f.root, 0o755))
	f.stores = snapshots.New(f.home, slog.Default())
	t.Cleanup(f.stores.Close)
	f.sh(script)
	return f
}

// committed makes a repository whose one commit has a.txt, a .gitignore and all that the script adds.
func committed(t *testing.T, script string) fixture {
	return plain(t, "git init -q -b main; echo one > a.txt; printf '.env\\n*.log\\nbuild/\\n' > .gitignore\n"+
		script+"\ngit add -A; git commit -qm first")
}

func (f fixture) sh(script string) string {
	f.t.Helper()
	return gittest.Shell(f.t, f.root, script)
}

// with runs a step on the session's files, opened anew as for every command.
func (f fixture) with(step func(Tracker, State)) {
	f.t.Helper()
	folder, err := f.stores.Open(f.t.Context(), f.root)
	check(f.t, err)
	defer folder.Close()
	tracker := Tracker{Folder: folder, SessionID: "s"}
	now, err := tracker.Now(f.t.Context())
	check(f.t, err)
	step(tracker, now)
}

func (f fixture) mark(working bool) (point snapshots.Point) {
	f.t.Helper()
	f.with(func(t Tracker, now State) {
		point = now.Point
		check(f.t, t.Save(point, "point", working))
	})
	return point
}

// turn runs a script as the session, and returns the points around it.
func (f fixture) turn(script string) (before, after snapshots.Point) {
	f.t.Helper()
	before = f.mark(true)
	f.sh(script)
	return before, f.mark(false)
}

func (f fixture) rewind(to snapshots.Point, wantLeft ...string) {
	f.t.Helper()
	f.with(func(t Tracker, now State) {
		move, err := t.PlanRewind(f.t.Context(), now, to)
		check(f.t, err)
		check(f.t, t.Make(f.t.Context(), move, "rewind"))
		equal(f.t, move.Left(), wantLeft)
	})
}

func describe(changes []snapshots.Change) string {
	var all []string
	for _, c := range changes {
		name := string(c.File.Status[0]) + ":" + c.File.Path
		for mark, is := range map[string]bool{"!": c.File.Ignored, "~": c.File.Mixed, "#": c.File.Entangled} {
			if is {
				name += mark
			}
		}
		all = append(all, name)
	}
	return strings.Join(all, " ")
}

// changes lists the session's work.
func (f fixture) changes() (listed string) {
	f.t.Helper()
	f.with(func(t Tracker, now State) {
		span, err := t.Visible(f.t.Context(), Work(now.Point))
		check(f.t, err)
		changes, err := t.Changes(f.t.Context(), span)
		check(f.t, err)
		listed = describe(changes)
	})
	return listed
}

// halves lists what a commit would take, and after a bar what it would leave.
func (f fixture) halves() (listed string) {
	f.t.Helper()
	f.with(func(t Tracker, now State) {
		split, err := t.Split(f.t.Context(), now, nil)
		check(f.t, err)
		listed = strings.TrimSpace(describe(split.Own.Changes) + " | " + describe(split.Others.Changes))
	})
	return listed
}

func (f fixture) commit(choice protocol.CommitChoice) (refusal error) {
	f.t.Helper()
	ctx := f.t.Context()
	f.with(func(t Tracker, now State) {
		split, err := t.Split(ctx, now, nil)
		check(f.t, err)
		chosen, err := split.Choose(choice)
		if refusal = err; err != nil {
			return
		}
		selection, err := chosen.Selection(ctx)
		check(f.t, err)
		check(f.t, t.Save(now.Point, "commit", true))
		_, err = t.Repo.Commit(ctx, "work", selection)
		check(f.t, err)
		check(f.t, t.MarkCommitted(ctx, selection.Parts))
	})
	return refusal
}

// stored returns how many bytes the store takes.
func (f fixture) stored() (total int64) {
	_ = filepath.WalkDir(f.home, func(_ string, d fs.DirEntry, err error) error {
		if err != nil || d.IsDir() {
			return nil
		}
		if info, err := d.Info(); err == nil {
			total += info.Size()
		}
		return nil
	})
	return total
}

func (f fixture) disk() map[string]string { return gittest.Disk(f.t, f.root) }

// repository returns a checksum of all that git keeps.
func (f fixture) repository() string { return f.sh("find .git -type f | sort | xargs cksum") }

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("got  %#v\nwant %#v", got, want)
	}
}
