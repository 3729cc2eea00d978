//go:build linux

package sandbox

import (
	"testing"
	"time"

	"switchboard/e2e/harness"
	"switchboard/sessions"
)

func TestAnAgentWhoseCommandWaitsForAHostKeepsNobodyWaiting(t *testing.T) {
	r := start(t, "max_agents: 1")
	s := r.o.Create("scripted")
	turn := s.Send("run curl -s http://one.test/").TurnID
	s.Pending(1)
	harness.Equal(t, "another's answer", r.o.Create("scripted").Run("say hello"), "hello")
	s.Answer("approve")
	harness.Equal(t, "its command's output", finish(s, turn), "reached one.test:80")
}

func TestAnAgentWhoseCommandWaitsForAHostMakesRoom(t *testing.T) {
	r := prepare(t, "max_open_agents: 1")
	clock := r.FakeClock(time.Now().UTC())
	o := r.Start().Connect()
	s, other := o.Create("scripted"), o.Create("scripted")
	turn := s.Send("run curl -s http://one.test/").TurnID
	s.Pending(1)
	waiting := other.Send("say hello").TurnID
	// Output that comes late counts as work, and begins the wait again.
	harness.Eventually(t, "the turn to be stopped", func() bool {
		clock.Advance(16 * time.Minute)
		return s.Turn(turn).Finished()
	})
	other.Finish(waiting, sessions.Completed)
	harness.Contains(t, s.Halted(sessions.RoomHalt).Title, "Connect to one.test:80")
}

func TestAnAgentThatGoesOnWithoutAHostStillCountsAsWorking(t *testing.T) {
	r := start(t, "max_agents: 1")
	s, other := r.o.Create("scripted"), r.o.Create("scripted")
	turn := s.Send("run curl -s -m 0.5 http://one.test/\nrun sleep 1; touch begun\nwait").TurnID
	harness.Eventually(t, "it to go on", func() bool { return r.Exists("begun") })
	s.Pending(1)
	waiting := other.Send("say hello").TurnID
	harness.Eventually(t, "the other to be in line", func() bool { return !other.Info().InLineSince.IsZero() })
	s.Do("turn/cancel")
	s.Finish(turn, sessions.Canceled)
	other.Finish(waiting, sessions.Completed)
}
