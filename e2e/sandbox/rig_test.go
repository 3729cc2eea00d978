//go:build linux

// Package sandbox tests the mode of that name with the scripted agent, on scratch files and servers of its own.
package sandbox

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"switchboard/e2e/harness"
	"switchboard/sessions"
)

func TestMain(m *testing.M) { harness.Main(m) }

type params = harness.Params

// rig is a machine whose proxy answers for every host, so that nothing leaves the loopback.
type rig struct {
	*harness.Machine
	t      *testing.T
	o      *harness.Operator
	remote string
}

func start(t *testing.T, config string) *rig {
	r := prepare(t, config)
	r.o = r.Start().Connect()
	return r
}

// prepare leaves the daemon to be started.
func prepare(t *testing.T, config string) *rig {
	t.Parallel()
	r := &rig{Machine: harness.NewMachine(t, "default_mode: sandbox\n"+config), t: t}
	proxy := httptest.NewServer(http.HandlerFunc(answerTunnel))
	t.Cleanup(proxy.Close)
	r.Env = append(r.Env, "HTTPS_PROXY="+proxy.URL, "CLOUD_SECRET=hunter2", "SHARED=seen")
	r.remote = r.InitRepository()
	return r
}

func (r *rig) Shell(dir, script string) string {
	return strings.TrimSpace(r.Machine.Shell(dir, script))
}

func answerTunnel(w http.ResponseWriter, r *http.Request) {
	client, buffered, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	defer client.Close()
	fmt.Fprint(client, "HTTP/1.1 200 OK\r\n\r\n")
	if _, err := http.ReadRequest(buffered.Reader); err == nil {
		fmt.Fprint(client, "HTTP/1.1 200 OK\r\nConnection: close\r\n\r\nreached "+r.Host)
	}
}

// local starts a server on the machine's loopback, and returns its address.
func local(t *testing.T) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "reached local") }))
	t.Cleanup(server.Close)
	return server.Listener.Addr().(*net.TCPAddr).String()
}

// finish waits for a turn, and returns the output of its last command.
func finish(s *harness.Session, turnID string) (output string) {
	s.T.Helper()
	s.Finish(turnID, sessions.Completed)
	for _, entry := range s.Entries(sessions.ToolEntry) {
		if entry.TurnID == turnID && entry.Tool.Command != "" && entry.Tool.Name != sessions.OutsideTool {
			output = entry.Tool.Output
		}
	}
	return strings.TrimSpace(output)
}

// run has the agent run a line that must need nobody's leave.
func run(s *harness.Session, line string) string {
	s.T.Helper()
	id := s.Send("run " + line).TurnID
	harness.Eventually(s.T, "the turn's end", func() bool {
		if asked := s.Transcript().Interactions; len(asked) > 0 {
			s.T.Fatalf("%s was asked about: %+v", line, asked[0])
		}
		return s.Turn(id).Finished()
	})
	return finish(s, id)
}

// succeeding returns those of some commands that work in a session.
func succeeding(s *harness.Session, commands ...string) string {
	s.T.Helper()
	var line []string
	for i, command := range commands {
		line = append(line, fmt.Sprintf("if (%s) >/dev/null 2>&1; then echo %d; fi", command, i))
	}
	var worked []string
	for number := range strings.FieldsSeq(run(s, strings.Join(line, "; "))) {
		var i int
		_, err := fmt.Sscan(number, &i)
		harness.Must(s.T, err)
		worked = append(worked, commands[i])
	}
	return strings.Join(worked, " | ")
}

func read(path ...string) string {
	content, _ := os.ReadFile(filepath.Join(path...))
	return string(content)
}
