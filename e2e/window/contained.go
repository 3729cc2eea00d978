//go:build window || agents

package window

import (
	"testing"

	"switchboard/e2e/harness"
)

// WorkBesideASandbox plays the operator of a session called "Cart", whose agent will ask for a host and then to push, and
// leave a change to notes.txt. That is staged in a terminal, across a closing of the window.
func WorkBesideASandbox(t *testing.T, machine *harness.Machine) {
	screen, program := newScreen(t, machine.Env), desktopProgram(t)
	w := screen.open(program)
	w.click(sidebar, "Cart")
	w.click(composer, "")
	w.typeText("Do the work.")
	w.xdotool("key Return")
	w.see("article", "new.test")
	w.see(approve, "Reject")
	w.screenshot("window-host.png")
	w.click(approve, "Reject")
	w.see("article button", "Back")
	w.click(approve, "Reject")
	w.see("article", "git push")
	w.click(approve, "Approve")
	w.see(transcript, "Done.")

	w.click(`button[aria-label="Terminal"]`, "")
	w.enter("git add -p")
	w.see(terminalRows, "Stage this hunk")
	w.close()

	w = screen.open(program)
	w.click(sidebar, "Cart")
	w.see(terminalRows, "Stage this hunk")
	w.screenshot("window-terminal.png")
	w.click(terminalRows, "")
	w.enter("y")
	w.typeText("echo staged-$? mistake")
	w.xdotool("key ctrl+w")
	w.enter("rightly")
	w.see(terminalRows, "staged-0 rightly")
	w.click(composer, "")
	w.closeWith("ctrl+w")
}
