//go:build faults && linux

// Package faults does harm to real daemons, and checks that they keep their promises.
package faults

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"switchboard/e2e/harness"
)

type params = harness.Params

var equal, contains, refused, settled, must = harness.Equal, harness.Contains, harness.Refused, harness.Settled, harness.Must

const insideVariable = "FAULTS_NAMESPACE"

// TestMain runs the tests again in namespaces of their own, where any user may mount small disks that nobody else sees.
func TestMain(m *testing.M) {
	if os.Getenv(insideVariable) != "" {
		os.Exit(harness.Main(m))
	}
	var err error
	// The second is for root, where user namespaces are not allowed.
	for _, namespaces := range []*syscall.SysProcAttr{{
		Cloneflags:  syscall.CLONE_NEWUSER | syscall.CLONE_NEWNS,
		UidMappings: []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}},
	}, {Unshareflags: syscall.CLONE_NEWNS}} {
		cmd := exec.Command("/proc/self/exe", os.Args[1:]...)
		cmd.Env, cmd.Stdout, cmd.Stderr, cmd.SysProcAttr = append(os.Environ(), insideVariable+"=1"), os.Stdout, os.Stderr, namespaces
		if err = cmd.Start(); err == nil {
			_ = cmd.Wait()
			os.Exit(cmd.ProcessState.ExitCode())
		}
	}
	fmt.Fprintln(os.Stderr, "the fault tests need user namespaces: allow those, or run as root:", err)
	os.Exit(1)
}

// begin starts a daemon and makes a session with the scripted agent.
func begin(t *testing.T) (*harness.Machine, *harness.Session) {
	t.Parallel()
	m := harness.NewMachine(t, "").Start()
	return m, m.Connect().Create("scripted")
}

func daemonPID(m *harness.Machine) int {
	address, err := m.Home.Address()
	must(m.T, err)
	return address.PID
}

// offspring lists the living processes that have a machine's home, apart from its daemon.
func offspring(m *harness.Machine) (pids []int) {
	daemon, _ := m.Home.Address()
	files, _ := filepath.Glob("/proc/[0-9]*/environ")
	for _, file := range files {
		environment, _ := os.ReadFile(file)
		if pid, _ := strconv.Atoi(strings.Split(file, "/")[2]); pid != daemon.PID && bytes.Contains(environment, []byte("HOME="+m.UserHome+"\x00")) {
			pids = append(pids, pid)
		}
	}
	return pids
}

func awaitNoOffspring(m *harness.Machine) {
	m.T.Helper()
	harness.Eventually(m.T, "every agent, and all that it started, to end", func() bool { return offspring(m) == nil })
}

// cli returns all that a command prints, which must exit with this code.
func cli(m *harness.Machine, code int, args ...string) string {
	m.T.Helper()
	cmd := m.Command(args...)
	out, _ := cmd.CombinedOutput()
	if cmd.ProcessState.ExitCode() != code {
		m.T.Fatalf("%s: %s, want %d:\n%s", args, cmd.ProcessState, code, out)
	}
	return string(out)
}
