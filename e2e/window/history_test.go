//go:build window

package window

import (
	"os"
	"path/filepath"
	"testing"

	"switchboard/e2e/harness"
)

func TestTheWindowSavesAnExportAndImportsIt(t *testing.T) {
	machine := harness.NewMachine(t, "").Start()
	session := machine.Connect().Create("scripted", harness.Params{"name": "Cart layout"})
	session.Run("say Worth keeping")
	w := newScreen(t, machine.Env).open(desktopProgram(t))
	w.click(sidebar, "Cart layout")
	w.see(transcript+" .prose", "Worth keeping")
	w.click(`button[aria-label="Session actions"]`, "")
	// A menu is placed only after it is drawn, and may be too long for the window.
	w.await(`(e => {
		if (!e) return false;
		e.scrollIntoView({block: "nearest"});
		const box = e.getBoundingClientRect();
		return e.contains(document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2));
	})(` + find(`[role="menuitem"]`, "Export") + `)`)
	w.click(`[role="menuitem"]`, "Export")
	w.click(`[role="dialog"] label`, "JSON")
	w.click(`[role="dialog"] button`, "Save")
	path := filepath.Join(t.TempDir(), "saved.json")
	w.xdotool("windowactivate --sync %s key ctrl+a", w.findWindow("^Save$"))
	w.typeText(path)
	w.xdotool("key Return")
	w.see("body", "Saved as "+path)
	saved, err := os.ReadFile(path)
	harness.Must(t, err)
	harness.Contains(t, string(saved), "Worth keeping")

	w.click(`button[aria-label="New session"]`, "")
	w.click(`[role="dialog"] button`, "Import")
	w.click(`input[type="file"][class]`, "")
	w.pickFile("Select File", path)
	w.click(`[role="dialog"] button:enabled`, "Import")
	w.await(`document.querySelectorAll('nav section a').length == 2`)
	w.click(`button[aria-label="Tree"]`, "")
	w.see(`[role="listbox"]`, "Worth keeping")
	w.xdotool("key ctrl+f")
	w.see("search", "")
	w.typeText("orth")
	w.see("search", "2 of 2")
	w.screenshot("window-history.png")
	w.close()
}
