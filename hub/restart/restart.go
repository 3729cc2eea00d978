// Package restart decides when a daemon gives way to another program, which is how it is upgraded.
package restart

import (
	"cmp"
	"context"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"switchboard/internal/fault"
	"switchboard/internal/version"
	"switchboard/sessions/protocol"
)

const (
	lookEvery    = 500 * time.Millisecond
	versionLimit = 20 * time.Second
)

// Work is what a restart waits for.
type Work interface {
	AtWork() (count int, background []string)
	StopIfIdle() bool
}

// NoWork is what the restart of a hub without agents waits for.
type NoWork struct{}

func (NoWork) AtWork() (int, []string) { return 0, nil }
func (NoWork) StopIfIdle() bool        { return true }

// Program is what a daemon knows of the program that it runs.
type Program struct {
	version, path string
	// file is as it was when the process began. An upgrade puts another at its path.
	file os.FileInfo
	// Failure says why the last restart came back to this program, if it did.
	Failure string
}

// Running describes the program of this process, which has only just begun.
func Running() Program {
	path, _ := os.Executable()
	file, _ := os.Stat(path)
	return Program{version: version.Current, path: path, file: file}
}

// Scheduler is safe for concurrent use.
type Scheduler struct {
	own  Program
	work Work
	log  *slog.Logger
	// checkConfig says why a new daemon would refuse to start, if it would.
	checkConfig func() error
	// giveWay is called at most once.
	giveWay func(program string)
	asked   chan struct{}
	closed  chan struct{}
	running sync.WaitGroup

	mu   sync.Mutex
	next *protocol.RestartParams
}

// Start returns the scheduler of a daemon that runs a program. The caller must call Close.
func Start(own Program, work Work, log *slog.Logger, checkConfig func() error, giveWay func(program string)) *Scheduler {
	s := &Scheduler{own: own, work: work, log: log, checkConfig: checkConfig, giveWay: giveWay}
	s.asked, s.closed = make(chan struct{}, 1), make(chan struct{})
	s.running.Go(s.run)
	return s
}

// Close drops a restart that is still waiting.
func (s *Scheduler) Close() {
	close(s.closed)
	s.running.Wait()
}

func (s *Scheduler) run() {
	var again <-chan time.Time
	for {
		select {
		case <-s.closed:
			return
		case <-s.asked:
			// Even an idle daemon first has time to send its answer.
			again = time.After(lookEvery)
		case <-again:
			again = nil
			if s.pending() == nil {
				continue
			}
			if program := s.due(); program != "" {
				s.giveWay(program)
				return
			}
			again = time.After(lookEvery)
		}
	}
}

// due holds the lock, so that a restart which was called off does not happen.
func (s *Scheduler) due() (program string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.next == nil {
		return ""
	}
	if atWork, _ := s.work.AtWork(); atWork > 0 && !s.next.Now {
		return ""
	}
	// The wait may have been long.
	if err := s.startable(s.next.Program); err != nil {
		s.log.Warn("the restart was called off", "error", err)
		s.next = nil
		return ""
	}
	if s.next.Now || s.work.StopIfIdle() {
		return s.next.Program
	}
	return ""
}

// startable keeps a working daemon from giving way to one that would not start.
func (s *Scheduler) startable(program string) error {
	if _, err := exec.LookPath(program); err != nil {
		return fault.Invalid.Errorf("%v: install Switchboard again, and use `switchboard restart`", err)
	}
	if err := s.checkConfig(); err != nil {
		return fault.Invalid.Errorf("the daemon would not start again until this is corrected: %v", err)
	}
	return nil
}

func (s *Scheduler) pending() *protocol.RestartParams {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.next
}

// Check changes nothing.
func (s *Scheduler) Check(ctx context.Context, program string) (protocol.RestartState, error) {
	next, err := s.versionOf(ctx, cmp.Or(program, s.own.path))
	atWork, background := s.work.AtWork()
	return protocol.RestartState{
		Version: next, Newer: version.Older(s.own.version, next), Pending: s.pending() != nil,
		AtWork: atWork, Background: background, Failure: s.own.Failure,
	}, err
}

// Ask takes the place of an earlier request. It refuses a program that is older than the daemon, or would not start.
func (s *Scheduler) Ask(ctx context.Context, p protocol.RestartParams) (protocol.RestartState, error) {
	p.Program = cmp.Or(p.Program, s.own.path)
	state, err := s.Check(ctx, p.Program)
	if err != nil {
		return protocol.RestartState{}, err
	}
	if version.Older(state.Version, s.own.version) {
		return protocol.RestartState{}, fault.Invalid.Errorf("%s is version %s, which is older than the daemon's %s "+
			"and may not read its data: upgrade that program", p.Program, state.Version, s.own.version)
	}
	if err := s.startable(p.Program); err != nil {
		return protocol.RestartState{}, err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.next, state.Pending = &p, true
	select {
	case s.asked <- struct{}{}:
	default:
	}
	return state, nil
}

// Cancel calls off a restart that is still waiting, if there is one.
func (s *Scheduler) Cancel() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.next = nil
}

// versionOf also shows that the program runs, before a working daemon is given up for it.
func (s *Scheduler) versionOf(ctx context.Context, program string) (string, error) {
	if !filepath.IsAbs(program) {
		return "", fault.Invalid.Errorf("program must be an absolute path")
	}
	if now, err := os.Stat(program); err == nil && os.SameFile(now, s.own.file) && now.ModTime().Equal(s.own.file.ModTime()) {
		return s.own.version, nil
	}
	ctx, cancel := context.WithTimeout(ctx, versionLimit)
	defer cancel()
	cmd := exec.CommandContext(ctx, program, "--version")
	cmd.WaitDelay = time.Second
	said, err := cmd.Output()
	if err != nil {
		return "", fault.Invalid.Errorf("%.300s does not run (%.300v): install Switchboard again, and use `switchboard restart`", program, err)
	}
	words := strings.Fields(string(said))
	if len(said) > 200 || len(words) < 2 || words[0] != "switchboard" {
		return "", fault.Invalid.Errorf("%.300s is not Switchboard: name that program", program)
	}
	return words[len(words)-1], nil
}
