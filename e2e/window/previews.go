//go:build window || agents

package window

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"switchboard/e2e/doubles/porttest"
	"switchboard/e2e/harness"
)

// Laptop is the window of a machine that operates a worker through a hub.
type Laptop struct {
	*window
	// opened is the file in which a stand-in for the browser notes each link.
	opened string
}

// OpenLaptop joins a running worker to a new hub, and opens a window on a third machine that has saved that hub.
func OpenLaptop(t *testing.T, worker *harness.Machine) *Laptop {
	hub := harness.NewMachine(t, "").Start("--name", "hub", "--listen", porttest.FreeAddress())
	run(t, worker, "join", run(t, hub, "invite", "--role", "machine"))
	laptop := harness.NewMachine(t, "no_such_key: so no daemon can start\n")
	run(t, laptop, "connect", run(t, hub, "invite", "--role", "operator", "--name", "laptop"))

	bin := t.TempDir()
	opener := "#!/bin/sh\necho \"$1\" > \"$0.link\"\n"
	harness.Must(t, os.WriteFile(filepath.Join(bin, "xdg-open"), []byte(opener), 0o700))
	env := slices.Concat(laptop.Env, []string{"PATH=" + bin + ":" + harness.Path()})
	return &Laptop{window: newScreen(t, env).open(desktopProgram(t)), opened: filepath.Join(bin, "xdg-open.link")}
}

// Prompt opens a session and sends a prompt.
func (l *Laptop) Prompt(session, text string) {
	l.show(session)
	l.click(composer, "")
	l.typeText(text)
	l.xdotool("key Return")
	l.see(transcript, text)
}

func (l *Laptop) show(session string) {
	l.click(sidebar, session)
	l.see("h1", session)
}

// Preview clicks a session's preview, and returns where the browser is led by the link that it is given, which works once.
func (l *Laptop) Preview(session string) string {
	var link string
	l.show(session)
	l.click(`button[aria-label^="Preview"]`, "")
	eventually(l.t, func() error {
		line, err := os.ReadFile(l.opened)
		if err == nil && len(line) == 0 {
			err = errors.New("the link is not written yet")
		}
		link = strings.TrimSpace(string(line))
		return err
	})
	harness.Must(l.t, os.Remove(l.opened))
	first, err := harness.Browser.Get(link)
	harness.Must(l.t, err)
	defer first.Body.Close()
	harness.Contains(l.t, harness.Page(l.t, link), "404 Not Found")
	return first.Request.URL.String()
}

// StageAcrossAClosing begins git add -p in a session's terminal, closes the window, and says yes in a new one.
func (l *Laptop) StageAcrossAClosing(session string) {
	l.show(session)
	l.click(`button[aria-label="Terminal"]`, "")
	l.enter("git add -p")
	l.see(terminalRows, "Stage this hunk")
	l.close()

	l.window = l.open(desktopProgram(l.t))
	l.show(session)
	l.see(terminalRows, "Stage this hunk")
	l.screenshot("window-previews.png")
	l.click(terminalRows, "")
	l.enter("y")
	l.enter("echo staged-$?")
	l.see(terminalRows, "staged-0")
}

// Drop drags a file into a session's composer.
func (l *Laptop) Drop(session, path string) {
	l.show(session)
	l.drag(buildDragSource(l.t), path, composer)
	l.see("main", filepath.Base(path))
}
