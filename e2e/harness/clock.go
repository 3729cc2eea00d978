package harness

import (
	"os"
	"path/filepath"
	"time"
)

// clockVariable names the file that says how far the clock of Program is ahead.
const clockVariable = "SWITCHBOARD_TEST_CLOCK"

// Clock is that of a machine's daemon. It runs as the real one does, and jumps when it is told to.
type Clock struct {
	machine *Machine
	file    string
	ahead   time.Duration
}

// FakeClock gives the daemons that Start runs from now on a clock that shows a time, in that time's zone.
func (m *Machine) FakeClock(now time.Time) *Clock {
	m.T.Helper()
	c := &Clock{machine: m, file: filepath.Join(m.UserHome, "clock")}
	m.Env = append(m.Env, clockVariable+"="+c.file, "TZ="+now.Location().String())
	c.Set(now)
	return c
}

// Now returns what it shows.
func (c *Clock) Now() time.Time { return time.Now().Add(c.ahead) }

// Set makes it jump to a time.
func (c *Clock) Set(now time.Time) {
	c.machine.T.Helper()
	c.ahead = time.Until(now)
	Must(c.machine.T, os.WriteFile(c.file+".next", []byte(c.ahead.String()), 0o600))
	Must(c.machine.T, os.Rename(c.file+".next", c.file))
}

// Advance makes it jump ahead.
func (c *Clock) Advance(by time.Duration) {
	c.machine.T.Helper()
	c.Set(c.Now().Add(by))
}
