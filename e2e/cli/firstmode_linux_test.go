package cli

import (
	"fmt"
	"os"
	"testing"

	"switchboard/e2e/harness"
)

func TestTheFirstRunOnATerminalAsksForAModeOnce(t *testing.T) {
	u := newUser(t)
	config := fmt.Sprintf("# Mine.\r\ndefault_agent: scripted\r\nagents: {scripted: {command: [%q]}}\r\n", harness.ScriptedAgent())
	u.write(u.Home.ConfigFile(), config)
	u.ok("run", "say A script is not asked.")
	harness.Equal(t, "the mode until then", u.ok("default-mode"), "ask\n")

	run := u.onTerminal("run", "run echo $SWITCHBOARD_SANDBOX > inside.txt\nrun switchboard outside true")
	run.expect("Enter for sandbox")
	run.typeKeys("\r")
	run.expect("Approve?")
	run.typeKeys("y\r")
	run.exits(0)
	harness.Equal(t, "where it ran", u.read("inside.txt"), "1\n")
	saved, err := os.ReadFile(u.Home.ConfigFile())
	harness.Must(t, err)
	harness.Equal(t, "config.yaml", string(saved), config+"default_mode: sandbox\r\n")

	u.onTerminal("run", "say Again.").exits(0)
	harness.Equal(t, "another default", u.ok("default-mode", "auto"), "auto\n")
}
