// Package proc starts programs so that they, and all that they start, can be ended: at any time, and
// after a crash of the program that started them.
package proc

import (
	"fmt"
	"os/exec"
	"sync/atomic"
	"time"
)

// MarkerVariable is the environment variable that tells whose process this is. Children inherit it.
const MarkerVariable = "SWITCHBOARD_AGENT_MARKER"

// Identity is enough to find a process and its descendants, and no stranger that was given its pid.
type Identity struct {
	Marker string
	// PID is zero until the process has started.
	PID int
	// Started is the system's own record of when.
	Started string
}

// Ledger remembers processes across a crash.
type Ledger interface {
	// RecordProcess is durable on return, and replaces an earlier record with the same marker.
	RecordProcess(Identity) error
	ForgetProcess(marker string) error
}

// NoLedger remembers nothing.
type NoLedger struct{}

func (NoLedger) RecordProcess(Identity) error { return nil }
func (NoLedger) ForgetProcess(string) error   { return nil }

// Process is a running program, alone in its process group. It is safe for concurrent use.
type Process struct {
	id     Identity
	group  group
	ledger Ledger
	exited chan struct{}
	err    error
	// release may be called more than once.
	release func()
	helping atomic.Pointer[Helping]
}

// Start records a marker and then starts cmd with it. The caller must call Stop.
func Start(cmd *exec.Cmd, ledger Ledger) (*Process, error) { return start(cmd, ledger, nil) }

// StartHelper is Start for a program that is no command itself, and so is not among the Jobs.
func StartHelper(cmd *exec.Cmd, ledger Ledger) (*Process, error) {
	return start(cmd, ledger, &Helping{})
}

func start(cmd *exec.Cmd, ledger Ledger, helping *Helping) (*Process, error) {
	p := &Process{id: Identity{Marker: newMarker(ledger)}, ledger: ledger, exited: make(chan struct{})}
	p.helping.Store(helping)
	if err := ledger.RecordProcess(p.id); err != nil {
		return nil, err
	}
	name := cmd.Args[0]
	// A child that keeps an output pipe open must not hide its parent's exit.
	if cmd.WaitDelay == 0 {
		cmd.WaitDelay = 500 * time.Millisecond
	}
	var err error
	if p.group, p.release, err = startEnclosed(cmd, ledger, p.id.Marker); err != nil {
		_ = ledger.ForgetProcess(p.id.Marker)
		return nil, fmt.Errorf("starting %s: %w", name, err)
	}
	p.id.PID, p.id.Started = cmd.Process.Pid, startOf(cmd.Process.Pid)
	started.Store(p.id.Marker, p)
	go func() {
		p.err = cmd.Wait()
		p.group.noteExit()
		close(p.exited)
	}()
	if err := ledger.RecordProcess(p.id); err != nil {
		p.Stop(0)
		return nil, err
	}
	return p, nil
}

// Exited is closed when the program itself has ended.
func (p *Process) Exited() <-chan struct{} { return p.exited }

// Wait waits for the program itself to end, and says how it did.
func (p *Process) Wait() error {
	<-p.exited
	return p.err
}

// Stop asks the program and its descendants to end, and gives them grace to do so. Then it kills those that are left.
func (p *Process) Stop(grace time.Duration) {
	if grace > 0 {
		p.group.terminate(p.id)
		// An adapter may end before its child has saved its work.
		for deadline := time.Now().Add(grace); p.group.lives(p.id) && time.Now().Before(deadline); {
			time.Sleep(10 * time.Millisecond)
		}
	}
	p.group.kill(p.id)
	<-p.exited
	started.Delete(p.id.Marker)
	p.release()
	// A record that stays behind costs one needless search at the next start.
	_ = p.ledger.ForgetProcess(p.id.Marker)
}

// KillStartedSince ends, with all that they have started, those of the things that StartedSince(first) names which began after t.
func (p *Process) KillStartedSince(first, t time.Time) { p.group.killStartedSince(p.id, first, t) }

// StartedSince returns the command line of each thing that the program started after t, and that is still running.
// It leaves out what those have started, and names a shell or a sandbox by what runs in it.
// The programs that are named as wrappers count as shells.
func (p *Process) StartedSince(t time.Time, wrappers ...string) []string {
	return p.group.startedSince(p.id, t, wrappers)
}
