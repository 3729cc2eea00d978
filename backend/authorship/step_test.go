//go:build unix

package authorship

import (
	"log/slog"
	"testing"
	"time"

	"switchboard/backend/snapshots"
)

func TestWhatChangesAfterACrashIsNotTheSessions(t *testing.T) {
	f := committed(t, "echo gone > gone.txt; mkdir d; echo d > d/d; echo e > d/e")
	before := f.mark(true)
	f.sh("echo fix > fix.txt; rm d/d")
	f.stores.StillWorking("s")
	f.stores.Close()
	f.stores = snapshots.New(f.home, slog.Default())
	t.Cleanup(f.stores.Close)
	// A file's time may lag behind the clock by a tick.
	time.Sleep(30 * time.Millisecond)
	f.sh("echo key > .env.local; echo half >> a.txt; rm gone.txt; echo mate > mate.txt; git add mate.txt; git commit -qm mate")

	equal(t, f.changes(), "d:d/d a:fix.txt")
	equal(t, f.halves(), "d:d/d a:fix.txt | a:.env.local m:a.txt d:gone.txt")
	f.rewind(before)
	equal(t, f.sh("git status --porcelain; ls mate.txt"), "M a.txt\n D gone.txt\n?? .env.local\nmate.txt")
}

func TestARewindKeepsAnEditOfARenamedFile(t *testing.T) {
	for name, c := range map[string]struct{ turn, after, file string }{
		"by the session": {"git mv long.txt moved.txt; sed -i s/9/fix/ moved.txt", "sed -i s/1/half/ moved.txt", "long.txt"},
		"by the person":  {"sed -i s/9/fix/ long.txt", "git mv long.txt moved.txt; sed -i s/1/half/ moved.txt", "moved.txt"},
	} {
		t.Run(name, func(t *testing.T) {
			f := committed(t, "seq 9 > long.txt")
			before, _ := f.turn(c.turn)
			f.sh(c.after)
			f.rewind(before)
			equal(t, f.sh("ls *.txt | xargs; xargs < "+c.file), "a.txt "+c.file+"\nhalf 2 3 4 5 6 7 8 9")
		})
	}
}

func TestWorkThatIsStashedComesBackAsTheSessions(t *testing.T) {
	f := committed(t, "seq 9 > long.txt")
	f.sh("echo key > .env.local; sed -i s/1/half/ long.txt")
	f.turn("echo fix > fix.txt; sed -i s/9/fix/ long.txt")
	halves := f.halves()
	f.sh("git stash -qu")
	f.turn("")
	equal(t, f.changes(), "")
	f.sh("git stash pop -q")
	equal(t, f.changes(), "a:fix.txt m:long.txt")
	equal(t, f.halves(), halves)
}

func TestWorkOnABranchComesBackWithItsMerge(t *testing.T) {
	f := committed(t, "")
	f.turn("git switch -qc feature; echo fix > fix.txt; git add -A; git commit -qm fix")
	f.turn("git switch -q main")
	equal(t, f.changes(), "")
	f.turn("git merge -q feature")
	equal(t, f.changes(), "a:fix.txt")
	equal(t, f.halves(), "|")
}

func TestTheAgentsCommitOfOthersWorkIsNamed(t *testing.T) {
	f := committed(t, "echo b > b.txt")
	f.sh("echo key > .env.local; echo half >> a.txt")
	f.mark(true)
	f.sh("echo fix > fix.txt; echo fix >> b.txt; git add -A; git commit -qm all")
	f.with(func(tracker Tracker, now State) {
		swept, err := tracker.Swept(t.Context(), now)
		check(t, err)
		equal(t, swept, []string{".env.local", "a.txt"})
	})
}
