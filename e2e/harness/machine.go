package harness

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"switchboard/app/daemon"
	"switchboard/app/homedir"
	"switchboard/hub/client"
)

// Machine is a scratch user with a Switchboard home and a workspace.
type Machine struct {
	T         testing.TB
	UserHome  string
	Home      homedir.Home
	Workspace string
	// Env is the whole environment of its processes.
	Env []string
	// Attributes, unless nil, are those with which Start runs the daemon.
	Attributes *syscall.SysProcAttr
	// PushTransport, unless nil, carries the pushes of a daemon that StartHere runs.
	PushTransport http.RoundTripper
	// Process is the daemon that Start ran last.
	Process *os.Process

	// halt ends the running daemon with a signal, and waits.
	halt func(syscall.Signal)
}

// NewMachine returns a machine whose config.yaml has the agents "scripted" and "bare", and then more.
// Whatever daemon runs on it when the test ends is stopped.
func NewMachine(t testing.TB, more string) *Machine {
	t.Helper()
	root, err := filepath.EvalSymlinks(t.TempDir())
	Must(t, err)
	m := &Machine{T: t, UserHome: root, Home: homedir.Home(filepath.Join(root, ".switchboard")), Workspace: filepath.Join(root, "project")}
	m.Env = []string{"HOME=" + root, "SWITCHBOARD_HOME=" + string(m.Home), "PATH=" + Path(), "LANG=C.UTF-8"}
	Must(t, os.Mkdir(m.Workspace, 0o700))
	Must(t, os.Mkdir(string(m.Home), 0o700))
	m.Configure(more)
	t.Cleanup(func() {
		m.Stop()
		if log, _ := os.ReadFile(m.Home.LogFile()); t.Failed() {
			t.Logf("the daemon's log:\n%s", log)
		}
	})
	return m
}

// Configure writes config.yaml again. Indented lines at the start of more add agents.
func (m *Machine) Configure(more string) {
	// Otherwise a terminal and the window would first ask for one.
	if !strings.Contains(more, "default_mode") {
		more += "\ndefault_mode: ask\n"
	}
	// A side question would take a reply that was scripted for a turn.
	if !strings.Contains(more, "auto_titles") {
		more += "\nauto_titles: false\n"
	}
	// The usual limit depends on the machine that runs the tests.
	if !strings.Contains(more, "max_agents") {
		more += "\nmax_agents: 1000\n"
	}
	config := fmt.Sprintf("agents:\n  scripted: {command: [%[1]q]}\n  bare: {command: [%[1]q], env: {SCRIPTED_BARE: \"1\"}}\n%s", ScriptedAgent(), more)
	Must(m.T, os.WriteFile(m.Home.ConfigFile(), []byte(config), 0o600))
}

// Command returns the switchboard program, to be run in the workspace.
func (m *Machine) Command(args ...string) *exec.Cmd {
	cmd := exec.Command(Program(), args...)
	cmd.Dir, cmd.Env = m.Workspace, m.Env
	return cmd
}

func (m *Machine) openLog() *os.File {
	log, err := os.OpenFile(m.Home.LogFile(), os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	Must(m.T, err)
	return log
}

// Start runs `switchboard serve` as a process, and waits until it is ready, or is a team hub that waits.
func (m *Machine) Start(args ...string) *Machine {
	m.T.Helper()
	log := m.openLog()
	defer func() { _ = log.Close() }()
	cmd := m.Command(append([]string{"serve"}, args...)...)
	cmd.Stdout, cmd.Stderr = log, log
	cmd.SysProcAttr = m.Attributes
	Must(m.T, cmd.Start())
	exited := make(chan struct{})
	go func() {
		_ = cmd.Wait()
		close(exited)
	}()
	m.Process = cmd.Process
	m.halt = func(signal syscall.Signal) {
		_ = cmd.Process.Signal(signal)
		defer time.AfterFunc(Patience, func() {
			m.T.Error("the daemon did not stop")
			_ = cmd.Process.Signal(syscall.SIGQUIT)
		}).Stop()
		<-exited
	}
	m.awaitReady(cmd.Process.Pid, exited)
	return m
}

// StartHere runs the daemon inside the test's process, where the race detector sees it. Its agents get
// that process's environment, so the package must use MainHere.
func (m *Machine) StartHere(name string) *Machine {
	m.T.Helper()
	if os.Getenv("PATH") != Path() {
		m.T.Fatal("StartHere needs harness.MainHere")
	}
	log := m.openLog()
	ctx, cancel := context.WithCancel(context.Background())
	exited := make(chan struct{})
	go func() {
		defer close(exited)
		defer func() { _ = log.Close() }()
		options := daemon.Options{Name: name, Log: slog.New(slog.NewTextHandler(log, nil)), PushTransport: m.PushTransport}
		if err := daemon.Serve(ctx, m.Home, options); err != nil {
			m.T.Error(err)
		}
	}()
	m.halt = func(syscall.Signal) {
		cancel()
		<-exited
	}
	m.awaitReady(os.Getpid(), exited)
	return m
}

func (m *Machine) awaitReady(pid int, exited <-chan struct{}) {
	m.T.Helper()
	Eventually(m.T, "the daemon to be ready", func() bool {
		select {
		case <-exited:
			m.T.Fatal("the daemon exited")
		default:
		}
		address, _ := m.Home.Address()
		return address.PID == pid
	})
}

// Stop ends the daemon cleanly, also one that a command started in the background.
func (m *Machine) Stop() {
	m.signal(syscall.SIGTERM)
	if m.Home.Running() {
		_ = m.Command("stop").Run()
	}
}

// Kill ends a daemon that Start ran, as a crash would.
func (m *Machine) Kill() { m.signal(syscall.SIGKILL) }

func (m *Machine) signal(signal syscall.Signal) {
	if m.halt != nil {
		m.halt(signal)
		m.halt = nil
	}
}

// Locate finds the daemon, for a client.
func (m *Machine) Locate(context.Context) (client.Endpoint, error) {
	address, err := m.Home.Address()
	return client.Endpoint{URL: address.URL, Token: address.Token}, err
}

// Origin returns where a browser on the machine finds the running daemon.
func (m *Machine) Origin() string {
	address, err := m.Home.Address()
	Must(m.T, err)
	return "http" + strings.TrimSuffix(strings.TrimPrefix(address.URL, "ws"), "/ws")
}

// Put writes a file, at a path from the user's home.
func (m *Machine) Put(path, content string) {
	m.T.Helper()
	path = filepath.Join(m.UserHome, path)
	Must(m.T, os.MkdirAll(filepath.Dir(path), 0o700))
	Must(m.T, os.WriteFile(path, []byte(content), 0o600))
}

// Exists reports whether a file is in the workspace.
func (m *Machine) Exists(name string) bool {
	_, err := os.Stat(filepath.Join(m.Workspace, name))
	return err == nil
}
