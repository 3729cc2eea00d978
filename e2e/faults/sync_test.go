//go:build faults && linux

package faults

import (
	"bufio"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"switchboard/e2e/harness"
	"switchboard/sessions"
)

// call is a system call that succeeded, and the lines of the trace at which it began and ended.
type call struct {
	text         string
	began, ended int
}

type trace []call

// record returns what the daemon does during work. Each sync is held up, so that whatever does not wait for it overtakes it.
func record(m *harness.Machine, work func()) (calls trace) {
	t, file := m.T, filepath.Join(m.UserHome, "trace")
	cmd := exec.Command("strace", "-f", "-y", "-s", "200000", "-o", file, "-p", strconv.Itoa(daemonPID(m)),
		"-e", "trace=/^(p?write|send|rename|f(data)?sync)", "-e", "inject=fsync,fdatasync:delay_enter=30ms")
	stderr, err := cmd.StderrPipe()
	must(t, err)
	must(t, cmd.Start())
	func() {
		defer func() { _, _ = cmd.Process.Signal(os.Interrupt), cmd.Wait() }()
		line, _ := bufio.NewReader(stderr).ReadString('\n')
		contains(t, line, "attached")
		work()
	}()
	data, err := os.ReadFile(file)
	must(t, err)
	unfinished, failed := map[string]call{}, regexp.MustCompile(`\) += -1 \w+ \([^"]*$`)
	for n, line := range strings.Split(string(data), "\n") {
		thread, text, _ := strings.Cut(line, " ")
		c := call{strings.TrimSpace(text), n, n}
		if strings.HasPrefix(c.text, "<...") {
			c.text, c.began = unfinished[thread].text+c.text, unfinished[thread].began
		}
		if strings.HasSuffix(c.text, "<unfinished ...>") {
			unfinished[thread] = c
		} else if !failed.MatchString(c.text) {
			calls = append(calls, c)
		}
	}
	slices.SortFunc(calls, func(a, b call) int { return a.began - b.began })
	return calls
}

// inOrder checks that calls like these follow one another, and that none like the last begins before those have ended.
func (calls trace) inOrder(t *testing.T, what string, patterns ...string) {
	t.Helper()
	after := -1
	for n, pattern := range patterns {
		like, last := regexp.MustCompile("^"+pattern), n == len(patterns)-1
		i := slices.IndexFunc(calls, func(c call) bool { return (last || c.began > after) && like.MatchString(c.text) })
		if i < 0 || calls[i].began <= after {
			t.Errorf("%s: there is no %s, or it does not wait for %s", what, pattern, patterns[:n])
			return
		}
		after = calls[i].ended
	}
}

func TestTheSyncComesBeforeAnyoneIsTold(t *testing.T) {
	m, s := begin(t)
	s.Run("say started")
	must(t, s.Try("session/subscribe", nil, nil))
	var created, turn, uploaded, output string
	calls := record(m, func() {
		created = s.Create("scripted").ID
		turn = s.Send("stream 3\nrun true\noutput 30000").TurnID
		s.Answer("approve")
		s.Finish(turn, sessions.Completed)
		output = s.Entries(sessions.ToolEntry)[1].Tool.Truncated["output"]
		var err error
		uploaded, err = s.Upload(t.Context(), "", strings.NewReader("an upload"))
		must(t, err)
		// The calls before this one have returned, and so are whole in the trace.
		s.Run("say done")
	})

	const (
		logged, synced  = `pwrite64\(\d+<[^>]*db-wal>.*`, `f(data)?sync\(\d+<[^>]*db-wal>`
		client, agent   = `(write|send)\w*\(\d+<socket:.*`, `write\w*\(\d+<pipe:.*`
		written, stored = `write\(\d+<[^>]*/blobs/.partial-\d+>, "`, `fsync\(\d+<[^>]*/blobs/.partial-\d+>`
		named, listed   = `rename.*/blobs/`, `fsync\(\d+<[^>]*/blobs>`
	)
	for what, text := range map[string]string{
		"a session": created, "a turn": turn, "streamed text": `\\"w0 `, "a request": `interaction\.requested`,
		"an answer": `\\"approved\\"`, "a tool's output": output,
	} {
		calls.inOrder(t, what, logged+text, synced, client+text)
	}
	calls.inOrder(t, "the prompt to the agent", logged+turn, synced, agent+"stream 3")
	calls.inOrder(t, "the approval to the agent", logged+`\\"approved\\"`, synced, agent+`optionId\\":\\"yes`)
	calls.inOrder(t, "an upload", written+"an upload", stored, named+uploaded, listed, client+uploaded)
	calls.inOrder(t, "a tool's output", written+"ooo", stored, named+output, listed, logged+output)
}
