//go:build unix

package proc

import (
	"bytes"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"time"
)

// Detach makes cmd outlive this process and its terminal.
func Detach(cmd *exec.Cmd) { cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} }

// A running is one row of the system's process table.
type running struct {
	pid, parent, group int
	started            string
	startTime          time.Time
}

// group is the process group of a program that this process started. Unlike the marker, it is known of a process
// whose environment cannot be read, as that of Apple's own programs on macOS.
type group struct {
	id int
	// emptied is set once it was seen to have no process, after which a stranger may be given its id.
	emptied *atomic.Bool
}

// startGroup also takes the terminal away, so that the program cannot type into it or stop on reading it.
// A command that has been given a session of its own keeps that, with its terminal.
func startGroup(cmd *exec.Cmd) (group, error) {
	if cmd.SysProcAttr == nil || !cmd.SysProcAttr.Setsid {
		Detach(cmd)
	}
	if err := cmd.Start(); err != nil {
		return group{}, err
	}
	return group{id: cmd.Process.Pid, emptied: new(atomic.Bool)}, nil
}

// exists reports whether the group still has a process. No other is given its id until it has none.
func (g group) exists() bool {
	if errors.Is(syscall.Kill(-g.id, 0), syscall.ESRCH) {
		g.emptied.Store(true)
	}
	return !g.emptied.Load()
}

// noteExit is called once the program itself has ended, which is when most groups do.
func (g group) noteExit() { g.exists() }

// members is those of an identity, with all that is in the group though its leader has gone.
func (g group) members(id Identity) []running {
	leader, isRunning := lookUp(g.id)
	isStrangers := isRunning && leader.started != id.Started
	return id.members(g.exists() && !isStrangers)
}

func (g group) terminate(id Identity) { terminate(g.members(id)) }

func terminate(members []running) {
	for _, r := range members {
		// Bubblewrap ends with its program, and would kill that at once if it ended first.
		if words := arguments(r.pid); len(words) == 0 || filepath.Base(words[0]) != "bwrap" {
			_ = syscall.Kill(r.pid, syscall.SIGTERM)
		}
	}
}

func (g group) lives(id Identity) bool { return len(g.members(id)) > 0 }

func (g group) kill(id Identity) {
	killAll(func() []running { return g.members(id) })
}

// laterThan returns the members that began after t, and those among them whose parent did not.
func (g group) laterThan(id Identity, t time.Time) (all, tops []running) {
	all = id.laterAmong(g.members(id), t)
	return all, topsOf(all)
}

func (id Identity) laterAmong(members []running, t time.Time) []running {
	later := slices.DeleteFunc(members, func(r running) bool { return r.pid == id.PID || !r.startTime.After(t) })
	slices.SortFunc(later, func(a, b running) int { return a.pid - b.pid })
	return later
}

// topsOf returns those whose parent is not among them.
func topsOf(all []running) (tops []running) {
	for _, r := range all {
		if !slices.ContainsFunc(all, func(other running) bool { return other.pid == r.parent }) {
			tops = append(tops, r)
		}
	}
	return tops
}

func (g group) startedSince(id Identity, t time.Time, wrappers []string) []string {
	all, tops := g.laterThan(id, t)
	var lines []string
	for _, r := range tops {
		lines = append(lines, commandsIn(r, all, slices.Concat(usualWrappers, wrappers))...)
	}
	return lines
}

func (g group) killStartedSince(id Identity, first, t time.Time) {
	// A shell may start its next command while it is being killed.
	for deadline := time.Now().Add(2 * time.Second); time.Now().Before(deadline); time.Sleep(5 * time.Millisecond) {
		all, tops := g.laterThan(id, first)
		tops = slices.DeleteFunc(tops, func(r running) bool { return !r.startTime.After(t) })
		if len(tops) == 0 {
			return
		}
		for _, r := range tops {
			killTree(r, all)
		}
	}
}

// killTree begins with the parent, which would otherwise go on to its next command.
func killTree(r running, all []running) {
	_ = syscall.Kill(r.pid, syscall.SIGKILL)
	for _, child := range all {
		if child.parent == r.pid {
			killTree(child, all)
		}
	}
}

// usualWrappers are the shells and sandboxes through which a command is run.
var usualWrappers = []string{"sh", "bash", "dash", "zsh", "fish", "bwrap", "sandbox-exec"}

// commandsIn returns a process's command line or, if it only wraps others, theirs.
func commandsIn(r running, all []running, wrappers []string) []string {
	words := arguments(r.pid)
	if len(words) == 0 {
		return nil
	}
	words[0] = filepath.Base(words[0])
	own := []string{strings.Join(words, " ")}
	if !slices.Contains(wrappers, words[0]) {
		return own
	}
	var inner []string
	for _, child := range all {
		if child.parent == r.pid {
			inner = append(inner, commandsIn(child, all, wrappers)...)
		}
	}
	if len(inner) == 0 {
		return own
	}
	return inner
}

// Kill ends a process and its descendants, and waits a moment for them to be gone.
func Kill(id Identity) {
	killAll(func() []running { return id.members(false) })
}

func killAll(list func() []running) {
	for deadline := time.Now().Add(2 * time.Second); time.Now().Before(deadline); time.Sleep(5 * time.Millisecond) {
		members := list()
		if len(members) == 0 {
			return
		}
		for _, r := range members {
			_ = syscall.Kill(r.pid, syscall.SIGKILL)
		}
	}
}

// members lists the process itself, all that carries its marker, and their children and groups,
// which covers a child that cleared its environment. If the group with its pid is known to be its own, that counts too.
func (id Identity) members(ownsGroup bool) []running {
	marker := []byte(MarkerVariable + "=" + id.Marker + "\x00")
	others := slices.DeleteFunc(table(), func(r running) bool { return r.pid == os.Getpid() })
	ours := map[int]bool{}
	var members []running
	take := func(belongs func(running) bool) bool {
		before := len(members)
		others = slices.DeleteFunc(others, func(r running) bool {
			if !belongs(r) {
				return false
			}
			ours[r.pid], members = true, append(members, r)
			return true
		})
		return len(members) > before
	}
	more := take(func(r running) bool {
		isLeader := r.pid == id.PID && r.started == id.Started
		return isLeader || ownsGroup && r.group == id.PID || bytes.Contains(environment(r.pid), marker)
	})
	// With its leader gone, the group is still ours if a marked process is in it.
	if id.PID != 0 && slices.ContainsFunc(members, func(r running) bool { return r.group == id.PID }) {
		ours[id.PID] = true
	}
	for more {
		more = take(func(r running) bool { return ours[r.parent] || ours[r.group] })
	}
	return members
}

func startOf(pid int) string {
	r, _ := lookUp(pid)
	return r.started
}
