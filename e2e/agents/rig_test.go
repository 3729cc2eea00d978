//go:build agents

package agents

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"switchboard/e2e/harness"
	"switchboard/internal/proc"
	"switchboard/sessions"
)

// rig is a scratch user who has one real agent installed, and a scripted model.
type rig struct {
	*harness.Machine
	vendor
	t     *testing.T
	model *model
	// s is the session, once it is open.
	s *harness.Session
}

// each runs a test for every agent but those named. No process may outlast its daemon.
func each(t *testing.T, test func(t *testing.T, r *rig), except ...string) {
	among(t, slices.DeleteFunc(vendors(), func(v vendor) bool { return slices.Contains(except, v.name) }), test)
}

func among(t *testing.T, all []vendor, test func(t *testing.T, r *rig)) {
	t.Parallel()
	for _, v := range all {
		t.Run(v.name, func(t *testing.T) {
			t.Parallel()
			r := &rig{vendor: v, t: t, model: newModel(t), Machine: harness.NewMachine(t, "")}
			if v.name != sessions.BuiltinAgent {
				harness.Must(t, os.Symlink(installed(t, v.name), filepath.Join(string(r.Home), "agents")))
			}
			r.Env = slices.Concat(r.Env, v.env, []string{
				"HTTPS_PROXY=" + r.model.url, "HTTP_PROXY=" + r.model.url, "NO_PROXY=127.0.0.1", "TMPDIR=" + t.TempDir(),
			})
			defer r.end()
			test(t, r)
		})
	}
}

// only runs a test for the agents that are named.
func only(t *testing.T, test func(t *testing.T, r *rig), names ...string) {
	var others []string
	for _, v := range vendors() {
		if !slices.Contains(names, v.name) {
			others = append(others, v.name)
		}
	}
	each(t, test, others...)
}

func (r *rig) end() {
	if r.t.Failed() && r.s != nil {
		for _, entry := range r.s.Transcript().Entries {
			r.t.Logf("%s: %.600s %.900s", entry.Kind, entry.Text, encode(entry.Tool))
		}
	}
	r.Stop()
	if left := r.processes(); len(left) > 0 {
		r.t.Errorf("left running after the daemon stopped: %q", left)
	}
}

// open logs the agent in, starts the daemon and creates the session.
func (r *rig) open(more ...harness.Params) *harness.Session {
	r.t.Helper()
	r.logIn(r, nil)
	return r.create(more...)
}

func (r *rig) create(more ...harness.Params) *harness.Session {
	r.t.Helper()
	r.s = r.Start().Connect().Create(r.name, more...)
	return r.s
}

// put writes a file under the user's home.
func (r *rig) put(name, content string) {
	r.t.Helper()
	path := filepath.Join(r.UserHome, name)
	harness.Must(r.t, os.MkdirAll(filepath.Dir(path), 0o700))
	harness.Must(r.t, os.WriteFile(path, []byte(content), 0o600))
}

// path is where a file of the workspace is.
func (r *rig) path(name string) string { return filepath.Join(r.Workspace, name) }

// send scripts the model and sends a prompt. It returns the turn's id.
func (r *rig) send(prompt string, replies ...reply) string {
	r.t.Helper()
	r.model.script(replies...)
	return r.s.Send(prompt).TurnID
}

// asked waits for a request of the running turn.
func (r *rig) asked(kind sessions.InteractionKind) sessions.Interaction {
	r.t.Helper()
	var now sessions.Transcript
	harness.Eventually(r.t, "a request", func() bool {
		now = harness.Get[sessions.Transcript](r.s.Operator, "session/transcript", r.s.With(harness.Params{"limit": 1}))
		return len(now.Interactions) > 0 || len(now.Turns) == 0
	})
	if len(now.Interactions) == 0 || now.Interactions[0].Kind != kind {
		r.t.Fatalf("want to be asked for one %s, got %s", kind, encode(now.Interactions))
	}
	return now.Interactions[0]
}

// answer waits for a request of the running turn, and answers it.
func (r *rig) answer(kind sessions.InteractionKind, decision string, more ...harness.Params) sessions.Interaction {
	r.t.Helper()
	i := r.asked(kind)
	harness.Get[struct{}](r.s.Operator, "interaction/resolve", r.s.Answering(i, decision, more...))
	return i
}

func (r *rig) wantFile(name string, want bool) {
	r.t.Helper()
	if r.Exists(name) != want {
		r.t.Fatalf("%s exists: %t, want %t", name, !want, want)
	}
}

func (r *rig) wantText(what, got string, want ...string) {
	r.t.Helper()
	for _, text := range want {
		if !strings.Contains(got, text) {
			r.t.Errorf("%s is %q, want %q in it", what, got, text)
		}
	}
}

// processes lists the command lines of this user's agent and all that it started. It finds none without /proc.
func (r *rig) processes() (lines []string) {
	dirs, _ := filepath.Glob("/proc/[0-9]*")
	for _, dir := range dirs {
		env, _ := os.ReadFile(dir + "/environ")
		if bytes.Contains(env, []byte("HOME="+r.UserHome+"\x00")) && bytes.Contains(env, []byte(proc.MarkerVariable+"=")) {
			line, _ := os.ReadFile(dir + "/cmdline")
			lines = append(lines, strings.ReplaceAll(string(line), "\x00", " "))
		}
	}
	return lines
}
