// Package harness runs real daemons for tests, each with a cleared environment and a scratch home.
package harness

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"go.uber.org/goleak"

	"switchboard/internal/proc"
)

// Patience bounds every wait. It is generous, since only a failing test uses it up.
const Patience = 2 * time.Minute

// tools are the only programs on a test's PATH, so that no real agent is found there.
const tools = "sh bash env cat echo sleep ls mkdir rm touch printf head tail grep sed tr uname dirname setsid chmod seq " +
	"git git-lfs git-crypt node npm tar gzip bwrap mv ln curl"

// Version is what Program is stamped with.
const Version = "5.0.0+20260101000000.gharness"

// bin is set by Main.
var bin string

// Main builds the programs, runs a package's tests and returns their exit code. Call it from TestMain.
func Main(m interface{ Run() int }) int {
	dir, err := os.MkdirTemp("", "switchboard-bin-")
	if err == nil {
		defer func() { _ = os.RemoveAll(dir) }()
		err = build(dir)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	bin = dir
	// The tests act as a person, even where an agent runs them.
	_ = os.Unsetenv(proc.MarkerVariable)
	return m.Run()
}

// MainHere is Main for tests that run daemons in their own process. It clears that process's
// environment, gives it a scratch home, and fails if a goroutine is left over.
func MainHere(m *testing.M) int { return Main(isolated{m}) }

type isolated struct{ m *testing.M }

func (i isolated) Run() int {
	os.Clearenv()
	home := filepath.Join(bin, "home")
	err := errors.Join(os.Setenv("PATH", bin), os.Setenv("HOME", home), os.Mkdir(home, 0o700))
	if err == nil {
		if code := i.m.Run(); code != 0 {
			return code
		}
		err = goleak.Find()
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	return 0
}

func build(dir string) error {
	for name, pkg := range map[string]string{"switchboard": "switchboard", "scripted-agent": "switchboard/e2e/doubles/scripted/cmd"} {
		flags := "-ldflags=-s -w -X switchboard/internal/version.Current=" + Version + " -X switchboard/internal/clock.aheadVariable=" + clockVariable
		if out, err := exec.Command("go", "build", flags, "-o", filepath.Join(dir, name), pkg).CombinedOutput(); err != nil {
			return fmt.Errorf("building %s: %w\n%s", pkg, err, out)
		}
	}
	for name := range strings.FieldsSeq(tools) {
		if path, err := exec.LookPath(name); err == nil {
			if err := os.Symlink(path, filepath.Join(dir, name)); err != nil {
				return err
			}
		}
	}
	return nil
}

// Program is the path of the headless switchboard program.
func Program() string { return filepath.Join(bin, "switchboard") }

// ScriptedAgent is the path of the scripted agent.
func ScriptedAgent() string { return filepath.Join(bin, "scripted-agent") }

// Path is the PATH that tests run with.
func Path() string { return bin }

// Eventually waits until done reports true.
func Eventually(t testing.TB, what string, done func() bool) {
	t.Helper()
	for began := time.Now(); !done(); {
		waited := time.Since(began)
		if waited > Patience {
			t.Fatalf("gave up waiting for %s", what)
		}
		// Asking costs the time of whatever is awaited, so a long wait asks less often.
		time.Sleep(min(5*time.Millisecond+waited/4, 100*time.Millisecond))
	}
}

// Must ends the test on an error.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
