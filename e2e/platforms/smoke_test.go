//go:build platforms

// Package platforms takes the headless program through one turn with an approval: on this system, and as it is built
// for two others, under their emulators. It uses only the command line, and so needs nothing of Unix.
package platforms

import (
	"bytes"
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"switchboard/backend/builtin/model"
	"switchboard/e2e/doubles/modeltest"
	"switchboard/e2e/harness"
	"switchboard/sessions/protocol"
)

var must, contains, equal = harness.Must, harness.Contains, harness.Equal

// system is a scratch user, who has the program as it is built for some platform.
type system struct {
	t *testing.T
	// root holds the program, the home and the workspace.
	root string
	// program is the words that run it.
	program []string
	env     []string
}

// newSystem builds the program as `make dist` does.
func newSystem(t *testing.T, goos, goarch string, emulator ...string) *system {
	s := &system{t: t, root: t.TempDir()}
	path := filepath.Join(s.root, "switchboard")
	if goos == "windows" {
		path += ".exe"
	}
	build := exec.Command("sh", "../../build/compile.sh", "program", "-ldflags", "-s -w", "-o", path)
	build.Env = append(os.Environ(), "CGO_ENABLED=0", "GO_TAGS=", "GOOS="+goos, "GOARCH="+goarch)
	s.output(build)
	s.program = slices.Concat(emulator, []string{path})
	must(t, os.Mkdir(s.workspace(), 0o700))
	// The home is given from the workspace, which is the same path to an emulated program.
	s.env = []string{"HOME=" + s.root, "SWITCHBOARD_HOME=../home", "LANG=C.UTF-8"}
	return s
}

func (s *system) workspace() string { return filepath.Join(s.root, "project") }

// output returns the stdout of a command that must succeed.
func (s *system) output(cmd *exec.Cmd) string {
	s.t.Helper()
	// What Wine starts in the background would hold a pipe open, so these are files.
	var streams [2]*os.File
	for i := range streams {
		file, err := os.CreateTemp(s.root, "output-")
		must(s.t, err)
		defer file.Close()
		streams[i] = file
	}
	cmd.Stdout, cmd.Stderr = streams[0], streams[1]
	err := cmd.Run()
	stdout, _ := os.ReadFile(streams[0].Name())
	if err != nil {
		stderr, _ := os.ReadFile(streams[1].Name())
		s.t.Fatalf("%q: %v\n%s%s", cmd.Args, err, stdout, stderr)
	}
	return string(stdout)
}

func (s *system) command(words ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Minute)
	s.t.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, words[0], words[1:]...)
	cmd.Dir, cmd.Env = s.workspace(), s.env
	return cmd
}

// run returns the stdout of a command of Switchboard's that must succeed.
func (s *system) run(args ...string) string {
	s.t.Helper()
	return s.output(s.command(slices.Concat(s.program, args)...))
}

// serve starts a daemon whose model makes one call, and waits until it is ready.
func (s *system) serve(call model.Call) {
	t := s.t
	server := modeltest.New(t, func(r modeltest.Request) modeltest.Reply {
		if len(r.Messages) == 1 {
			return modeltest.Reply{Calls: []model.Call{call}}
		}
		return modeltest.Reply{Text: "The note is written."}
	})
	home := filepath.Join(s.root, "home")
	must(t, os.MkdirAll(home, 0o700))
	config := "default_agent: builtin\ndefault_mode: ask\nauto_titles: false\nproviders:\n" + server.Config("test", model.Chat)
	must(t, os.WriteFile(filepath.Join(home, "config.yaml"), []byte(config), 0o600))
	log, err := os.Create(filepath.Join(s.root, "serve.log"))
	must(t, err)
	defer log.Close()
	daemon := s.command(slices.Concat(s.program, []string{"serve"})...)
	daemon.Stdout, daemon.Stderr = log, log
	must(t, daemon.Start())
	t.Cleanup(func() {
		_ = daemon.Process.Kill()
		_ = daemon.Wait()
		if said, _ := os.ReadFile(log.Name()); t.Failed() {
			t.Logf("the daemon's log:\n%s", said)
		}
	})
	harness.Eventually(t, "the daemon to be ready", func() bool {
		said, _ := os.ReadFile(log.Name())
		return bytes.Contains(said, []byte("msg=ready"))
	})
}

// smoke has the built-in agent make a call that writes note.txt once it is approved, and finds the turn after a stop.
func (s *system) smoke(call model.Call) {
	t := s.t
	s.serve(call)
	id := strings.TrimSpace(s.run("run", "--detach", "Write a note."))
	var inbox protocol.InteractionsResult
	harness.Eventually(t, "the request", func() bool {
		must(t, json.Unmarshal([]byte(s.run("inbox", "--json")), &inbox))
		return len(inbox.Interactions) == 1
	})
	note := filepath.Join(s.workspace(), "note.txt")
	_, err := os.Stat(note)
	equal(t, "whether it was written unasked", err == nil, false)
	s.run("approve", inbox.Interactions[0].ID)
	harness.Eventually(t, "the turn to complete", func() bool {
		return strings.Contains(s.run("call", "turn/list"), `"completed"`)
	})
	written, err := os.ReadFile(note)
	must(t, err)
	equal(t, "the note", string(written), "hello\n")
	s.run("stop")

	s.serve(call)
	contains(t, s.run("call", "session/transcript", `{"sessionId": "`+id+`"}`), "The note is written.")
	s.run("stop")
}

var (
	writeByTool = model.Call{Name: "write", Arguments: []byte(`{"path": "note.txt", "content": "hello\n"}`)}
	writeByBash = model.Call{Name: "bash", Arguments: []byte(`{"command": "echo hello > note.txt"}`)}
)

func TestOnThisSystem(t *testing.T) {
	s := newSystem(t, runtime.GOOS, runtime.GOARCH)
	s.env = append(s.env, "USERPROFILE="+s.root)
	for _, name := range []string{"PATH", "PATHEXT", "SystemRoot", "TEMP", "TMP"} {
		s.env = append(s.env, name+"="+os.Getenv(name))
	}
	s.smoke(writeByBash)
	t.Run("hook", s.hook)
}
