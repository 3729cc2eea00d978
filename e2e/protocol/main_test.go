// Package protocol tests the daemon as a client sees it: the real store, sockets and agent processes.
package protocol

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"testing"

	"switchboard/e2e/harness"
)

type params = harness.Params

func TestMain(m *testing.M) { os.Exit(harness.MainHere(m)) }

// begin starts a daemon and makes a session with the scripted agent.
func begin(t *testing.T, settings ...params) (*harness.Machine, *harness.Session) {
	t.Helper()
	t.Parallel()
	m := harness.NewMachine(t, "").StartHere("laptop")
	return m, m.Connect().Create("scripted", settings...)
}

var equal, contains, refused, settled, must = harness.Equal, harness.Contains, harness.Refused, harness.Settled, harness.Must

// awaitText waits until the agent has said something in a turn.
func awaitText(s *harness.Session, turnID, text string) {
	s.T.Helper()
	harness.Eventually(s.T, "the text "+text, func() bool { return strings.Contains(s.Said(turnID), text) })
}

// pidIn finds the agent's pid in its answer to the step "settings".
func pidIn(said string) int {
	_, after, _ := strings.Cut(said, "pid=")
	pid, _ := strconv.Atoi(strings.Fields(after)[0])
	return pid
}

func alive(pid int) bool {
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	return err == nil && !strings.Contains(string(stat), ") Z ")
}

func words(count int) string {
	var text strings.Builder
	for i := range count {
		fmt.Fprintf(&text, "w%d ", i)
	}
	return text.String()
}
