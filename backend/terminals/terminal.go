package terminals

import (
	"context"
	"fmt"
	"log/slog"
	"os/exec"
	"sync"
	"sync/atomic"
	"time"

	"github.com/charmbracelet/x/xpty"

	"switchboard/internal/fault"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

const (
	// hangUpTime is how long a shell has to end once it is hung up on.
	hangUpTime = 2 * time.Second
	// lastWordsTime is how long output is read after the shell has ended, since a job may still hold the terminal.
	lastWordsTime = 200 * time.Millisecond
)

// terminal is one shell and its screen. It is safe for concurrent use.
type terminal struct {
	info    protocol.Terminal
	session sessions.Session
	shell   xpty.Pty
	cmd     *exec.Cmd
	log     *slog.Logger
	// opener is who opened a shell.
	opener sessions.Actor
	// script is set if it runs one, and not a person's shell.
	script *Script
	// outcome says how that has ended, once it has.
	outcome atomic.Pointer[string]
	// hangUp takes who closed it.
	hangUp chan sessions.Decider
	// ended is closed once there is no more output. closedBy is set before that.
	ended    chan struct{}
	closedBy sessions.Decider
	typists  typists

	mu      sync.Mutex
	screen  *screen
	viewers map[*viewer]bool
}

// start runs a command, which carries no agent's marker. The caller must call run.
func start(cmd *exec.Cmd, size protocol.TerminalSize, log *slog.Logger) (*terminal, error) {
	return startWith(cmd, size, log, startOn)
}

func startWith(cmd *exec.Cmd, size protocol.TerminalSize, log *slog.Logger, begin func(xpty.Pty, *exec.Cmd) error) (*terminal, error) {
	shell, err := xpty.NewPty(size.Columns, size.Rows)
	if err != nil {
		return nil, fmt.Errorf("making a terminal: %w", err)
	}
	cmd.Env = append(cmd.Env, "TERM=xterm-256color", "COLORTERM=truecolor", "PWD="+cmd.Dir)
	if err := begin(shell, cmd); err != nil {
		_ = shell.Close()
		return nil, fault.Invalid.Errorf("the terminal did not start in %s: %v", cmd.Dir, err)
	}
	return &terminal{
		shell: shell, cmd: cmd, log: log, screen: newScreen(size.Columns, size.Rows),
		hangUp: make(chan sessions.Decider, 1), ended: make(chan struct{}), viewers: map[*viewer]bool{},
	}, nil
}

// run lasts as long as the shell. It calls remove before any viewer learns of the end.
func (t *terminal) run(remove func()) {
	defer close(t.ended)
	defer remove()
	defer t.screen.close()
	go t.answerQueries()
	exited, drained := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(exited)
		_ = xpty.WaitProcess(context.Background(), t.cmd)
	}()
	go func() {
		defer close(drained)
		t.readOutput()
	}()
	t.closedBy = sessions.SystemDecider("its shell ended")
	select {
	case t.closedBy = <-t.hangUp:
	case <-exited:
		waitAtMost(drained, lastWordsTime)
	}
	_ = t.shell.Close()
	waitAtMost(exited, hangUpTime)
	_ = t.cmd.Process.Kill()
	<-exited
}

func waitAtMost(done <-chan struct{}, limit time.Duration) {
	select {
	case <-done:
	case <-time.After(limit):
	}
}

func (t *terminal) readOutput() {
	buffer := make([]byte, 4<<10)
	for {
		length, err := t.shell.Read(buffer)
		// Output that the emulator cannot cope with must not end the daemon.
		fault.Guard(t.log, func() { t.show(buffer[:length]) })()
		if err != nil {
			return
		}
	}
}

func (t *terminal) show(output []byte) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for v := range t.viewers {
		v.add(output)
	}
	t.screen.write(output)
}

// answerQueries tells a program where the cursor is, and the like, while no viewer's terminal would.
func (t *terminal) answerQueries() {
	answers := make(chan []byte, 16)
	defer close(answers)
	go func() {
		for answer := range answers {
			_, _ = t.shell.Write(answer)
		}
	}()
	for {
		answer := make([]byte, 256)
		length, err := t.screen.answers().Read(answer)
		if err != nil {
			return
		}
		// A program that asks and never reads must not stop the screen.
		if t.typists.isEmpty() && len(answers) < cap(answers) {
			answers <- answer[:length]
		}
	}
}

func (t *terminal) resize(size protocol.TerminalSize) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.screen.resize(size.Columns, size.Rows)
	return t.shell.Resize(size.Columns, size.Rows)
}

// close does not wait.
func (t *terminal) close(by sessions.Decider) {
	select {
	case t.hangUp <- by:
	default:
	}
}

func (t *terminal) describe() protocol.Terminal {
	info := t.info
	info.Busy = isBusy(t.shell, t.cmd.Process.Pid)
	return info
}

// text returns the scrollback and the screen, with their escapes.
func (t *terminal) text() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.screen.text()
}
