//go:build window

package window

import (
	"fmt"
	"image/color"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"switchboard/e2e/doubles/porttest"
	"switchboard/e2e/harness"
	"switchboard/sessions"
)

func TestMain(m *testing.M) { os.Exit(harness.Main(m)) }

func TestTheWindowTakesImagesAndAnApprovalAndItsSessionOutlivesIt(t *testing.T) {
	program, dragSource := desktopProgram(t), buildDragSource(t)
	machine := harness.NewMachine(t, "")
	// The profile also replaces the PATH that /etc/profile set, on which there might be a real agent.
	profile := fmt.Sprintf("echo Welcome\nexport PATH='%s' FROM_PROFILE=set-at-login\n", harness.Path())
	harness.Must(t, os.WriteFile(filepath.Join(machine.UserHome, ".profile"), []byte(profile), 0o600))
	screen := newScreen(t, append([]string{"SHELL=/bin/sh"}, machine.Env...))

	t.Log("The window starts the daemon.")
	w := screen.open(program)
	awaitDaemon(t, machine, 0)
	session := machine.Connect().Create("scripted", harness.Params{"name": "Look at the screenshots"})
	w.click(sidebar, "Look at the screenshots")

	t.Log("A file that is no image is dragged in as a file, and a folder is refused; one image is dragged in, one pasted and one picked.")
	notes := filepath.Join(machine.UserHome, "notes.png")
	harness.Must(t, os.WriteFile(notes, []byte("only text"), 0o600))
	w.drag(dragSource, notes, composer)
	w.see(`[aria-label="Attachments"]`, "9 bytes")
	w.drag(dragSource, machine.Workspace, composer)
	w.see("body", "is a folder")
	w.drag(dragSource, writeImage(t, "dragged shot.png", 320, 200, color.RGBA{R: 220, A: 255}), composer)
	w.awaitImages(thumbnails, 1)
	screen.copyImage(writeImage(t, "pasted.png", 150, 100, color.RGBA{G: 160, A: 255}))
	w.click(composer, "")
	w.xdotool("key ctrl+v")
	w.awaitImages(thumbnails, 2)
	w.click(`button[aria-label="Attach files"]`, "")
	w.pickFile("Attach files", writeImage(t, "picked.png", 90, 60, color.RGBA{B: 200, A: 255}))
	w.awaitImages(thumbnails, 3)

	t.Log("The agent gets them all, and asks.")
	w.click(composer, "")
	w.typeText("run echo $FROM_PROFILE > approved.txt")
	w.xdotool("key shift+Return")
	w.typeText("wait")
	w.xdotool("key Return")
	w.see(transcript, "image/png 320x200")
	w.see(transcript, "image/png 150x100")
	w.see(transcript, "image/png 90x60")
	placed, err := os.ReadFile(session.Entries(sessions.UserEntry)[0].Attachments[0].Path)
	harness.Must(t, err)
	harness.Equal(t, "the agent's copy of the file", string(placed), "only text")
	w.awaitImages(transcript+" img", 3)
	w.see(approve, "Approve")
	screen.screenshot("window-asking.png")
	if machine.Exists("approved.txt") {
		t.Fatal("the command ran before it was approved")
	}
	w.click(approve, "Approve")
	harness.Eventually(t, "the approved command to run with the login shell's environment", func() bool {
		text, _ := os.ReadFile(filepath.Join(machine.Workspace, "approved.txt"))
		return string(text) == "set-at-login\n"
	})

	t.Log("Closing the window stops nothing, and it opens again where it was, and as large.")
	w.xdotool("windowsize --sync %s 1100 700", w.id)
	w.await("innerWidth == 1100")
	w.close()
	if status := session.Transcript().Session.Status; status != sessions.Working {
		t.Fatalf("with the window closed the session is %s", status)
	}
	w = screen.open(program)
	w.see(transcript, "image/png 320x200")
	w.see("nav", "1 working")
	width, height := w.size()
	harness.Equal(t, "the window's size", []int{width, height}, []int{1100, 700})
	session.Send("say Still going.", harness.Params{"behavior": sessions.Steer})
	w.see(transcript, "Still going.")
	harness.Eventually(t, "the turn to end", func() bool { return session.Transcript().Session.Status == sessions.Idle })
	screen.screenshot("window-reopened.png")

	t.Log("Each place in the Go menu opens, and so does a dialog by its key.")
	for i, title := range []string{"Inbox", "Rules", "History", "Notifications", "Library", "General", "Machines", "Agents", "Models", "Worktrees", "Trash"} {
		w.xdotool("key F10 Right %sReturn", strings.Repeat("Down ", i+2))
		w.see("h1", title)
	}
	w.xdotool("key ctrl+n")
	w.see(`[role="dialog"]`, "New session")
	w.xdotool("key Escape")

	t.Log("The window leaves a stopped daemon alone until it is asked, and starts one that has crashed by itself.")
	run(t, machine, "stop")
	w.see("body", "The daemon has been stopped")
	screen.screenshot("window-stopped.png")
	harness.Equal(t, "a daemon after the stop", machine.Home.Running(), false)
	w.click("button", "Start it")
	started := awaitDaemon(t, machine, 0)
	w.await(`!document.body.innerText.includes("may be out of date")`)
	harness.Must(t, syscall.Kill(started, syscall.SIGKILL))
	awaitDaemon(t, machine, started)
	w.close()
}

// awaitDaemon returns the pid of a daemon that is not the one before.
func awaitDaemon(t *testing.T, machine *harness.Machine, before int) (pid int) {
	harness.Eventually(t, "a daemon", func() bool {
		address, err := machine.Home.Address()
		pid = address.PID
		return err == nil && pid != before
	})
	return pid
}

func TestTheWindowSupervisesAMachineThatJoinedARemoteHub(t *testing.T) {
	session, picture := ApproveOnJoinedMachine(t, harness.NewMachine(t, ""), "scripted", "run touch approved.txt")
	harness.Contains(t, session.Said(session.Entries(sessions.UserEntry)[0].TurnID), "image/png 320x200")
	arrived, err := session.Download(t.Context(), session.Entries(sessions.UserEntry)[0].Attachments[0].BlobID)
	harness.Must(t, err)
	harness.Equal(t, "the image on the machine", arrived, picture)
}

func TestOneLinkInTheWindowConnectsAndJoins(t *testing.T) {
	const dialog = `:is(dialog, [role="dialog"])`
	hub := harness.NewMachine(t, "").Start("--name", "hub", "--listen", porttest.FreeAddress())
	hub.Connect().Create("scripted", harness.Params{"name": "Far away"})
	laptop := harness.NewMachine(t, "").Start("--name", "laptop")
	w := newScreen(t, laptop.Env).open(desktopProgram(t))
	w.click("a", "Settings")
	w.click(`nav[aria-label="Settings"] a`, "Machines")
	w.click("header button", "Connect to a hub")
	w.click(dialog+" label", "Invite link")
	w.typeText(strings.TrimSpace(run(t, hub, "invite", "--role", "admin", "--join")))
	w.click(dialog+" label", "Also join")
	w.click(dialog+" button:enabled", "Connect")
	w.see(sidebar, "Far away")
	w.see(`[aria-label="Machines of hub"]`, "laptop")
	w.screenshot("window-connected.png")
	harness.Contains(t, run(t, laptop, "--hub", "hub", "machines"), "laptop  online")
	w.close()
}
