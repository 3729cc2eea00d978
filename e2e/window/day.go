//go:build window || agents

package window

import (
	"fmt"
	"testing"

	"switchboard/e2e/harness"
)

// Keyboard is a window that is worked with keys.
type Keyboard struct{ *window }

// OpenKeyboard opens a machine's window.
func OpenKeyboard(t *testing.T, machine *harness.Machine) Keyboard {
	w := newScreen(t, machine.Env).open(desktopProgram(t))
	w.xdotool("windowsize --sync %s 1440 900 windowmove %[1]s 0 0 windowactivate --sync %[1]s mousemove 1599 999", w.id)
	return Keyboard{w}
}

// Press presses keys, by xdotool's names for them.
func (k Keyboard) Press(keys string) { k.xdotool("key %s", keys) }

// See waits for a text in an element.
func (k Keyboard) See(selector, text string) {
	k.t.Helper()
	k.see(selector, text)
}

// Count waits until so many elements match.
func (k Keyboard) Count(selector string, count int) {
	k.t.Helper()
	k.await(fmt.Sprintf("document.querySelectorAll(%q).length == %d", selector, count))
}

// Enter types a line once a field has the focus.
func (k Keyboard) Enter(field, line string) {
	k.t.Helper()
	k.await(fmt.Sprintf("document.activeElement.matches(%q)", field))
	k.typeText(line)
	k.Press("Return")
}

// Fill clicks a label, and types a line into its field.
func (k Keyboard) Fill(label, line string) {
	k.t.Helper()
	k.click("label", label)
	k.Enter("input", line)
}

// Type types a text once a field has the focus, and sends it with Ctrl+Enter.
func (k Keyboard) Type(field, text string) {
	k.t.Helper()
	k.await(fmt.Sprintf("document.activeElement.matches(%q)", field))
	k.typeText(text)
	k.Press("ctrl+Return")
}

// Do runs an action of the palette.
func (k Keyboard) Do(action string) {
	k.t.Helper()
	k.Press("ctrl+k")
	k.await(`document.activeElement.matches("[cmdk-input]")`)
	k.typeText(action)
	k.see(`[cmdk-item][aria-selected="true"]`, action)
	k.Press("Return")
	k.Count("[cmdk-input]", 0)
}

// Approve answers the request that the inbox shows first.
func (k Keyboard) Approve(text string) {
	k.t.Helper()
	k.Press("ctrl+1")
	k.see("article", text)
	k.see(approve, "Approve")
	k.Press("Escape a")
}

// Choose answers the question that the inbox shows with the option of this number, once the button that sends it is ready.
func (k Keyboard) Choose(number, button string) {
	k.t.Helper()
	k.see(approve, "")
	k.Press("Escape " + number)
	k.Count("article input:checked", 1)
	k.see(approve, button)
	k.Press("Escape a")
}

// Close closes the window, which would otherwise start a daemon that is stopped.
func (k Keyboard) Close() {
	k.t.Helper()
	k.close()
}

// Picture saves the window alone under build/cache.
func (k Keyboard) Picture(name string) {
	// Nothing tells when the page has been painted.
	k.xdotool("sleep 1")
	k.capture(k.id, name)
}
