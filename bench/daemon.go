package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	"switchboard/app/homedir"
	"switchboard/hub/client"
	"switchboard/sessions/protocol"
)

type params = map[string]any

// machine is the real program, with a cleared environment and a scratch home.
type machine struct {
	*client.Client
	program, dir string
	home         homedir.Home
	cmd          *exec.Cmd
}

func (b bench) newMachine() *machine {
	dir := must(os.MkdirTemp("", "switchboard-bench-"))
	m := &machine{program: must(filepath.Abs(b.program)), dir: dir, home: homedir.Home(filepath.Join(dir, ".switchboard"))}
	check(os.Mkdir(string(m.home), 0o700))
	check(os.WriteFile(m.home.ConfigFile(), fmt.Appendf(nil, "agents: {scripted: {command: [%q]}}\nauto_titles: false\nmax_agents: 1000\nloop_limit: 0\n", must(filepath.Abs(b.agent))), 0o600))
	return m
}

// folder returns one in the machine's scratch home, which it makes.
func (m *machine) folder(name string) string {
	path := filepath.Join(m.dir, name)
	check(os.MkdirAll(path, 0o700))
	return path
}

// launch starts the daemon, and waits until it is ready or a standby.
func (m *machine) launch(name string, args ...string) {
	m.cmd = exec.Command(m.program, append([]string{"serve", "--name", name}, args...)...)
	m.cmd.Env = []string{"HOME=" + m.dir, "PATH=/usr/bin:/bin"}
	check(m.cmd.Start())
	eventually(func() bool {
		address, _ := m.home.Address()
		return address.PID == m.cmd.Process.Pid
	})
}

func (m *machine) start(name string) *machine {
	m.launch(name)
	m.Client = must(client.Dial(context.Background(), m.locate))
	return m
}

func (m *machine) locate(context.Context) (client.Endpoint, error) {
	address, err := m.home.Address()
	return client.Endpoint{URL: address.URL, Token: address.Token}, err
}

func (m *machine) stop() {
	if m.cmd != nil {
		if m.Client != nil {
			m.Close()
		}
		_ = m.cmd.Process.Signal(syscall.SIGTERM)
		_, m.cmd = m.cmd.Wait(), nil
	}
}

func (m *machine) remove() {
	m.stop()
	check(os.RemoveAll(m.dir))
}

func eventually(done func() bool) {
	for deadline := time.Now().Add(patience); !done(); time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			check(errors.New("gave up waiting"))
		}
	}
}

func call[R any](m *machine, method string, p any) (result R) {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	check(m.Call(ctx, method, p, &result))
	return result
}

// begin makes sessions on a machine through this one, and starts their agents.
func (m *machine) begin(count int, on *machine) (ids []string) {
	for range count {
		id := call[protocol.SessionResult](m, "session/create", params{"agent": "scripted", "workspace": on.folder("project"), "machine": on.Hello().Machine}).Session.ID
		call[struct{}](m, "session/wake", params{"sessionId": id})
		ids = append(ids, id)
	}
	return ids
}

func (m *machine) send(sessionID, text string) string {
	return call[protocol.StartTurnResult](m, "turn/start", params{"sessionId": sessionID, "text": text}).TurnID
}

// expect ends the benchmark unless the daemon has these metrics, since a load that has fallen away would pass for a light one.
func (m *machine) expect(samples ...string) {
	page := must(must(m.locate(context.Background())).Request(context.Background(), "GET", "/metrics", "", nil))
	for _, sample := range samples {
		if !bytes.Contains(page, []byte("\nswitchboard_"+sample+"\n")) {
			check(fmt.Errorf("the daemon does not have %s:\n%s", sample, page))
		}
	}
}

// resident returns the daemon's memory in MB, without its agents'. It needs Linux.
func (m *machine) resident() float64 {
	_, rest, _ := bytes.Cut(must(os.ReadFile(fmt.Sprintf("/proc/%d/status", m.cmd.Process.Pid))), []byte("VmRSS:"))
	return must(strconv.ParseFloat(strings.Fields(string(rest))[0], 64)) * 1024 / 1e6
}

// busy returns the CPU time that a process and its live children have used.
func busy(pid int) (total time.Duration) {
	for _, task := range must(filepath.Glob(fmt.Sprintf("/proc/%d/task/*", pid))) {
		var used time.Duration
		stat, _ := os.ReadFile(task + "/schedstat")
		_, _ = fmt.Sscan(string(stat), &used)
		total += used
	}
	for _, file := range must(filepath.Glob("/proc/[0-9]*/status")) {
		if status, _ := os.ReadFile(file); bytes.Contains(status, fmt.Appendf(nil, "\nPPid:\t%d\n", pid)) {
			total += busy(must(strconv.Atoi(filepath.Base(filepath.Dir(file)))))
		}
	}
	return total
}

// wakes counts how often the daemon's threads have gone to sleep.
func (m *machine) wakes() (total float64) {
	for _, file := range must(filepath.Glob(fmt.Sprintf("/proc/%d/task/*/status", m.cmd.Process.Pid))) {
		_, rest, _ := bytes.Cut(must(os.ReadFile(file)), []byte("\nvoluntary_ctxt_switches:"))
		total += must(strconv.ParseFloat(strings.Fields(string(rest))[0], 64))
	}
	return total
}
