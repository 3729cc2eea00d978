// Package processes lists what each session has running, stops it, and connects to its ports.
package processes

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"time"

	"switchboard/backend/terminals"
	"switchboard/internal/fault"
	"switchboard/internal/proc"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
	"switchboard/sessions/store"
)

const (
	commandLimit = 1000
	// stopTime is how long a process has to end once it is asked to.
	stopTime = 3 * time.Second
)

// Processes keeps nothing: each answer is read from the system. It is safe for concurrent use.
type Processes struct {
	MachineID string
	Store     *store.Store
	Terminals *terminals.Terminals
	// MayDrive refuses an actor whose profile is stricter than a session's.
	MayDrive func(ctx context.Context, actor sessions.Actor, sessionID string) error
}

// process is a job, and the open terminal that it came from, if any.
type process struct {
	proc.Job
	terminal terminals.Source
}

func (p process) sessionID() string { return proc.Owner(p.Marker) }

func (p process) id() string {
	start := sha256.Sum256([]byte(p.Started))
	return fmt.Sprintf("%d-%x", p.PID, start[:4])
}

func (p process) source() protocol.ProcessSource {
	switch {
	case p.IsTagged:
		return protocol.FromTerminal
	case p.terminal.Script != "":
		return protocol.FromScript
	case p.IsWhole:
		return protocol.FromTurn
	}
	return protocol.FromAgent
}

func (p process) describe() protocol.Process {
	usage := p.Usage()
	ports := []int{}
	for _, listener := range usage.Listeners {
		ports = append(ports, int(listener.Address.Port()))
	}
	slices.Sort(ports)
	return protocol.Process{
		ID: p.id(), SessionID: p.sessionID(), PID: p.PID, Source: p.source(), StartedAt: p.StartedAt.UTC().Round(time.Second),
		Command: sessions.Cut(strings.ToValidUTF8(p.Command, "\uFFFD"), commandLimit),
		Script:  p.terminal.Script, TerminalID: p.terminal.ID, Ports: slices.Compact(ports), Memory: usage.Memory, HasLog: p.hasLog(),
	}
}

func (ps *Processes) all() ([]process, error) {
	sources := ps.Terminals.Sources()
	shells := map[int]string{}
	for _, source := range sources {
		shells[source.PID] = source.Tag
	}
	jobs, err := proc.Jobs(shells)
	var all []process
	for _, job := range jobs {
		p := process{Job: job}
		for _, source := range sources {
			if source.Tag == job.Marker || source.PID == job.PID {
				p.terminal = source
			}
		}
		all = append(all, p)
	}
	return all, err
}

// isOpenTo keeps what a person runs in a shell from an actor that can have none.
func (ps *Processes) isOpenTo(actor sessions.Actor, s sessions.Session, p process) bool {
	return p.sessionID() == s.ID && (!p.IsTagged || ps.Terminals.Check(actor, s) == nil)
}

// of returns those of a session that are open to an actor.
func (ps *Processes) of(ctx context.Context, actor sessions.Actor, sessionID string) ([]process, error) {
	head, err := ps.Store.Head(ctx, sessionID)
	if err != nil {
		return nil, err
	}
	all, err := ps.all()
	return slices.DeleteFunc(all, func(p process) bool { return !ps.isOpenTo(actor, head.Session, p) }), err
}

func (ps *Processes) find(ctx context.Context, actor sessions.Actor, params protocol.ProcessParams) (process, error) {
	own, err := ps.of(ctx, actor, params.SessionID)
	if err != nil {
		return process{}, err
	}
	for _, p := range own {
		if p.id() == params.ProcessID {
			return p, nil
		}
	}
	return process{}, fault.NotFound.Errorf("this session has no process %.64q: it may have ended", params.ProcessID)
}

func resultOf(all []process) protocol.ProcessesResult {
	result := protocol.ProcessesResult{Processes: []protocol.Process{}}
	for _, p := range all {
		result.Processes = append(result.Processes, p.describe())
	}
	return result
}

// List describes a session's processes.
func (ps *Processes) List(ctx context.Context, actor sessions.Actor, p protocol.SessionParams) (protocol.ProcessesResult, error) {
	own, err := ps.of(ctx, actor, p.SessionID)
	return resultOf(own), err
}

// ListAll describes those of every session that an actor may drive.
func (ps *Processes) ListAll(ctx context.Context, actor sessions.Actor, _ protocol.MachineParams) (protocol.ProcessesResult, error) {
	all, err := ps.all()
	open := slices.DeleteFunc(all, func(p process) bool {
		// The processes of another daemon's sessions are not found.
		head, err := ps.Store.Head(ctx, p.sessionID())
		s := head.Session
		return err != nil || s.MachineID != ps.MachineID || !actor.Sees(s.Origin()) ||
			ps.MayDrive(ctx, actor, s.ID) != nil || !ps.isOpenTo(actor, s, p)
	})
	return resultOf(open), err
}

// Stop returns once the process has ended.
func (ps *Processes) Stop(ctx context.Context, actor sessions.Actor, params protocol.ProcessParams) (none protocol.None, _ error) {
	p, err := ps.find(ctx, actor, params)
	if err != nil {
		return none, err
	}
	if p.terminal.Script != "" {
		ps.Terminals.StopScripts(params.SessionID, p.terminal.Script)
	} else {
		p.Stop(stopTime)
	}
	return none, nil
}
