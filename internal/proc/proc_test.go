//go:build unix

package proc

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"testing"
	"time"
)

type ledger map[string]Identity

func (l ledger) RecordProcess(id Identity) error { l[id.Marker] = id; return nil }
func (l ledger) ForgetProcess(marker string) error {
	delete(l, marker)
	return nil
}

// family starts a shell with children that hide from it in every way that is covered, and returns all their pids.
func family(t *testing.T, l ledger) (*Process, []int) {
	cmd := exec.Command("sh", "-c", `trap "" TERM; echo $$; sleep 600 & echo $!; env -i sleep 600 & echo $!; (setsid sleep 600 & echo $!); wait`)
	out, _ := cmd.StdoutPipe()
	p, err := Start(cmd, l)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { p.Stop(0) })
	var pids []int
	for lines := bufio.NewScanner(out); len(pids) < 4 && lines.Scan(); {
		pid, _ := strconv.Atoi(lines.Text())
		pids = append(pids, pid)
	}
	return p, pids
}

func alive(pids []int) (count int) {
	for _, pid := range pids {
		if _, ok := lookUp(pid); ok {
			count++
		}
	}
	return count
}

func TestStopEndsAllDescendantsAndNoStranger(t *testing.T) {
	l := ledger{}
	p, ours := family(t, l)
	_, strangers := family(t, ledger{})
	p.Stop(10 * time.Millisecond)
	if alive(ours) != 0 || alive(strangers) != 4 || len(l) != 0 {
		t.Errorf("%d of ours and %d of 4 strangers are alive, with %d on record", alive(ours), alive(strangers), len(l))
	}
}

func TestKillGoesByMarkerOrStartTime(t *testing.T) {
	p, pids := family(t, ledger{})
	Kill(Identity{Marker: "another", PID: p.id.PID, Started: "earlier"})
	if alive(pids) != 4 {
		t.Fatal("a process was killed for its pid alone")
	}
	Kill(Identity{Marker: p.id.Marker})
	if alive(pids) != 0 {
		t.Errorf("%d are alive", alive(pids))
	}
}

func TestStartedSince(t *testing.T) {
	before := time.Now().Add(-time.Second)
	p, _ := family(t, ledger{})
	want := []string{"sleep 600", "sleep 600", "sleep 600"}
	// A child has its parent's command line until it has started its own program.
	for deadline := time.Now().Add(10 * time.Second); !slices.Equal(p.StartedSince(before), want); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("got %q, want %q", p.StartedSince(before), want)
		}
	}
	if later := p.StartedSince(time.Now().Add(time.Second)); later != nil {
		t.Errorf("started in the future: %q", later)
	}
}

func TestStopLetsAChildFinishAfterItsParentHasGone(t *testing.T) {
	saved := filepath.Join(t.TempDir(), "saved")
	cmd := exec.Command("sh", "-c", `(trap 'sleep 0.2; touch "$0"; exit' TERM; echo ready; while :; do sleep 0.05; done) & wait`, saved)
	out, _ := cmd.StdoutPipe()
	p, err := Start(cmd, ledger{})
	if err != nil {
		t.Fatal(err)
	}
	bufio.NewScanner(out).Scan()
	p.Stop(time.Minute)
	if _, err := os.Stat(saved); err != nil {
		t.Error(err)
	}
}

// withoutMarker starts a script whose processes show no marker, as Apple's programs do not on macOS. The script prints a pid.
func withoutMarker(t *testing.T, script string) (*Process, []int) {
	cmd := exec.Command("env", "-i", "PATH="+os.Getenv("PATH"), "sh", "-c", script)
	out, in, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer out.Close()
	cmd.Stdout = in
	p, err := Start(cmd, ledger{})
	in.Close()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { p.Stop(0) })
	var pid int
	if _, err := fmt.Fscan(out, &pid); err != nil {
		t.Fatal(err)
	}
	return p, []int{pid}
}

func TestStopEndsAnOrphanThatShowsNoMarker(t *testing.T) {
	for _, grace := range []time.Duration{0, 10 * time.Millisecond} {
		p, orphan := withoutMarker(t, `trap "" TERM; sleep 600 & echo $!`)
		<-p.Exited()
		if alive(orphan) != 1 {
			t.Fatal("it did not outlive its parent")
		}
		p.Stop(grace)
		if alive(orphan) != 0 {
			t.Errorf("it survived a stop with a grace of %v", grace)
		}
	}
}

func TestAProgramThatShowsNoMarkerIsAJob(t *testing.T) {
	p, child := withoutMarker(t, `sleep 600 & echo $!; wait`)
	jobs, err := Jobs(nil)
	if err != nil {
		t.Fatal(err)
	}
	if !slices.ContainsFunc(jobs, func(j Job) bool { return j.Marker == p.id.Marker && slices.Contains(j.pids, child[0]) }) {
		t.Errorf("it is not among %+v", jobs)
	}
}
