//go:build faults && linux

package faults

import (
	"fmt"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"switchboard/e2e/harness"
	"switchboard/sessions"
)

// unharmed checks that another session works.
func unharmed(s *harness.Session) {
	s.T.Helper()
	other := s.Create("scripted")
	equal(s.T, "another session's turn", other.Run("say fine"), "fine")
	other.Do("session/close")
}

func TestAnAgentThatFloodsIsStoppedAndFillsNoLog(t *testing.T) {
	m, s := begin(t)
	id := s.Send("noise 5000\nstream 100000000").TurnID
	harness.Eventually(t, "the flood", func() bool { return s.Said(id) != "" })
	unharmed(s)
	s.Do("turn/cancel")
	s.Finish(id, sessions.Canceled)
	settled(t, s)
	log, err := os.Stat(m.Home.LogFile())
	must(t, err)
	equal(t, "the log is small", log.Size() < 100_000, true)
}

func TestAnAgentThatFloodsWithRequestsIsStopped(t *testing.T) {
	m, s := begin(t)
	id := s.Send("parallel 1100").TurnID
	s.Pending(200)
	unharmed(s)
	s.Do("turn/cancel")
	s.Finish(id, sessions.Canceled)
	equal(t, "what is pending, and what ran", []any{len(s.Pending(0)), m.Exists("parallel-0.txt")}, []any{0, false})
	settled(t, s)
}

func TestAnAgentThatStopsReadingIsKilledFiveSecondsAfterStop(t *testing.T) {
	m, s := begin(t)
	s.Run("say started")
	pid := offspring(m)[0]
	must(t, syscall.Kill(pid, syscall.SIGSTOP))
	input, err := os.Open(fmt.Sprintf("/proc/%d/fd/0", pid))
	must(t, err)
	// A pipe holds less than this.
	id := s.Send("say " + strings.Repeat("x", 100_000)).TurnID
	harness.Eventually(t, "the prompt to be stuck", func() bool {
		unread, _ := unix.IoctlGetInt(int(input.Fd()), unix.TIOCINQ)
		return unread > 1000
	})
	must(t, input.Close())
	unharmed(s)
	asked := time.Now()
	s.Do("turn/cancel")
	s.Finish(id, sessions.Canceled)
	equal(t, "it had its 5 seconds", time.Since(asked) >= 5*time.Second, true)
	awaitNoOffspring(m)
	equal(t, "the next turn", s.Run("say back"), "back")
	settled(t, s)
}

func TestAnAgentThatDiesMidLineFailsItsTurn(t *testing.T) {
	_, s := begin(t)
	id := s.Send("say so far\ntear").TurnID
	contains(t, s.Finish(id, sessions.Failed).Error, "exit status 4")
	equal(t, "what it said", []string{s.Said(id), s.Run("say back")}, []string{"so far", "back"})
	settled(t, s)
}

func TestAnAgentThatNeverAnswersAndIgnoresSignalsEndsWithItsTurnOrItsDaemon(t *testing.T) {
	t.Parallel()
	m := harness.NewMachine(t, `  mute: {command: [sh, -c, "trap '' TERM INT HUP PIPE; setsid sleep 600 & sleep 600; :"]}`+"\n").Start()
	s := m.Connect().Create("mute")
	start := func() string {
		id := s.Send("hello").TurnID
		harness.Eventually(t, "the agent and its children", func() bool { return len(offspring(m)) == 3 })
		return id
	}
	id := start()
	s.Do("turn/cancel")
	s.Finish(id, sessions.Canceled)
	awaitNoOffspring(m)

	id = start()
	m.Stop()
	awaitNoOffspring(m)
	s.Operator = m.Start().Connect()
	s.Finish(id, sessions.Interrupted)
	settled(t, s)
}
