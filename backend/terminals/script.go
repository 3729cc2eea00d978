package terminals

import (
	"cmp"
	"fmt"
	"os/exec"
	"slices"
	"time"

	"github.com/charmbracelet/x/xpty"

	"switchboard/backend/live"
	"switchboard/backend/sandbox"
	"switchboard/internal/fault"
	"switchboard/internal/proc"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

// stopTime is how long a script has to end once it is asked to.
const stopTime = 3 * time.Second

// firstSize holds until somebody looks.
var firstSize = protocol.TerminalSize{Columns: 100, Rows: 24}

// Script is a run command that has been approved. Unlike a shell, it is no person's, and so carries a marker.
type Script struct {
	protocol.ConfiguredCommand
	// Room is closed once none of its processes is left, or if it does not start.
	Room      sandbox.Room
	Sandboxed bool
}

// StartScript runs one in a terminal of its own. It does so on the session's goroutine, so that a deletion finds it.
func (ts *Terminals) StartScript(sessionID string, script Script) error {
	isStarted := false
	err := ts.options.Sessions.Change(sessionID, func(s *live.Session) error {
		err := ts.addScript(s.State().Session, script)
		isStarted = err == nil
		return err
	})
	if !isStarted {
		script.Room.Close()
	}
	return err
}

func (ts *Terminals) addScript(s sessions.Session, script Script) error {
	ts.mu.Lock()
	defer ts.mu.Unlock()
	if err := ts.checkRoom(s); err != nil {
		return err
	}
	cmd := exec.Command("bash", "-c", script.Command)
	cmd.Dir = s.Workspace
	cmd.Env = ts.options.Env()
	var process *proc.Process
	t, err := startWith(cmd, firstSize, ts.options.Log, func(shell xpty.Pty, cmd *exec.Cmd) error {
		return handOver(shell, cmd, func() (err error) {
			process, err = proc.Start(cmd, script.Room.Ledger)
			return err
		})
	})
	if err != nil {
		return err
	}
	t.session = s
	t.script = &script
	t.info.ID = sessions.NewID()
	ts.open = append(ts.open, t)
	ts.running.Go(func() {
		defer close(t.ended)
		defer ts.drop(t)
		t.runScript(process)
	})
	return nil
}

// runScript lasts until the terminal is closed, so that the last words of a script that has failed can be read.
func (t *terminal) runScript(process *proc.Process) {
	defer t.screen.close()
	defer t.shell.Close()
	go t.answerQueries()
	drained := make(chan struct{})
	go func() {
		defer close(drained)
		t.readOutput()
	}()
	isClosed := false
	grace := stopTime
	var outcome string
	select {
	case <-t.hangUp:
		isClosed = true
	case <-t.script.Room.Life.Done():
		grace = 0
		outcome = "a file that a rule denies came into its sandbox's view, so start it again"
	case <-process.Exited():
	}
	process.Stop(grace)
	t.script.Room.Close()
	if isClosed {
		return
	}
	waitAtMost(drained, lastWordsTime)
	outcome = cmp.Or(outcome, t.cmd.ProcessState.String())
	fault.Guard(t.log, func() { t.show(fmt.Appendf(nil, "\r\n[%s has ended: %s]\r\n", t.script.Name, outcome)) })()
	t.outcome.Store(&outcome)
	<-t.hangUp
}

// Scripts describes those of a session that have a terminal.
func (ts *Terminals) Scripts(sessionID string) (all []protocol.Script) {
	for _, t := range ts.of(sessionID) {
		if t.script == nil {
			continue
		}
		script := protocol.Script{ConfiguredCommand: t.script.ConfiguredCommand, Sandboxed: t.script.Sandboxed, TerminalID: t.info.ID}
		if outcome := t.outcome.Load(); outcome != nil {
			script.Outcome = *outcome
		} else {
			script.Running = true
		}
		all = append(all, script)
	}
	return all
}

// StopScripts ends those of a session that have these names, or else all, and waits for that.
func (ts *Terminals) StopScripts(sessionID string, names ...string) {
	chosen := slices.DeleteFunc(ts.of(sessionID), func(t *terminal) bool {
		return t.script == nil || names != nil && !slices.Contains(names, t.script.Name)
	})
	for _, t := range chosen {
		t.close(sessions.Decider{})
	}
	for _, t := range chosen {
		<-t.ended
	}
}
