//go:build agents && linux

package agents

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"switchboard/e2e/doubles/porttest"
	"switchboard/e2e/harness"
	"switchboard/e2e/window"
	"switchboard/sessions"
)

// reader follows the tutorial, one command after another.
type reader struct {
	t *testing.T
	// commands are those that have yet to be run, and values what the reader puts for the words that stand for something.
	commands []string
	values   []string
}

func readTutorial(t *testing.T) *reader {
	page, err := os.ReadFile("../../docs/tutorial.md")
	harness.Must(t, err)
	r := &reader{t: t}
	for _, block := range regexp.MustCompile("(?s)```sh\n(.*?)\n```").FindAllStringSubmatch(string(page), -1) {
		for line := range strings.SplitSeq(block[1], "\n") {
			if !strings.HasPrefix(line, "#") {
				r.commands = append(r.commands, line)
			}
		}
	}
	return r
}

// take returns the next command, which must begin with some words.
func (r *reader) take(begins string) string {
	r.t.Helper()
	if len(r.commands) == 0 || !strings.HasPrefix(r.commands[0], begins) {
		r.t.Fatalf("the tutorial goes on with %q, want %q", r.commands, begins)
	}
	next := strings.NewReplacer(r.values...).Replace(r.commands[0])
	r.commands = r.commands[1:]
	return next
}

// run types the next commands on a machine, and returns what the last one printed.
func (r *reader) run(on *rig, verbs ...string) (printed string) {
	r.t.Helper()
	for _, verb := range verbs {
		line := r.take("switchboard " + verb)
		cmd := exec.Command("bash", "-c", line)
		cmd.Dir, cmd.Env = on.Workspace, on.Env
		var remarks strings.Builder
		cmd.Stderr = &remarks
		out, err := cmd.Output()
		if err != nil {
			r.t.Fatalf("%s: %v\n%s%s", line, err, out, remarks.String())
		}
		printed = strings.TrimSpace(string(out))
	}
	return printed
}

func TestTheTutorial(t *testing.T) {
	only(t, func(t *testing.T, laptop *rig) {
		reader := readTutorial(t)
		// The tests of the packages run the first in a fresh clone, and the rig has run the second to fill its cache.
		reader.take("make install")
		reader.take("switchboard agents install claude")
		laptop.InitRepository()
		laptop.serveSite()
		tailscale, err := filepath.Abs("../doubles/tailscaletest/tailscale.sh")
		harness.Must(t, err)
		bin := t.TempDir()
		harness.Must(t, os.Symlink(tailscale, filepath.Join(bin, "tailscale")))
		laptop.Env = append(laptop.Env, "PATH="+bin+":"+harness.Path())
		laptop.Put("tailscale-state", "Running")
		laptop.Put(".switchboard/config.yaml", "auto_titles: false\n")
		o := laptop.Start("--name", "laptop").Connect()
		laptop.logInByHand(strings.Fields(reader.take("switchboard agents login claude"))[4:]...)
		reader.run(laptop, "doctor", "default-mode", "rules")

		laptop.model.script(
			laptop.shell(`printf 'export const limit = rateLimit({\n  windowMs: 60_000,\n  max: 100,\n});\n' > limit.ts`),
			laptop.shell("curl -s http://docs.example.test/rate-limits"),
			reply{text: "I added a limit of 100 requests a minute, in `limit.ts`."},
		)
		laptop.s = &harness.Session{Operator: o, ID: reader.run(laptop, "run")}
		request := laptop.asked(sessions.ApprovalKind)
		reader.values = []string{"SESSION", laptop.s.ID, "REQUEST", request.ID, "0.0.0.0:7433", porttest.FreeAddress()}
		k := window.OpenKeyboard(t, laptop.Machine)
		defer k.Close()
		k.Press("ctrl+1")
		k.See("article", "docs.example.test")
		k.Picture("tutorial-inbox.png")
		harness.Contains(t, reader.run(laptop, "inbox"), request.ID[len(request.ID)-8:])
		reader.run(laptop, "approve")
		laptop.s.Rested(sessions.Completed)

		k.Press("alt+Down")
		k.See(`[aria-label="Transcript"]`, "100 requests a minute")
		k.Do("Show or hide changes")
		k.See(`[aria-label="Changes"]`, "windowMs")
		k.Picture("tutorial-changes.png")
		harness.Contains(t, reader.run(laptop, "changes"), "+  max: 100,")
		reader.run(laptop, "commit", "merge", "archive")
		harness.Equal(t, "the last commit of the checkout", laptop.Git(laptop.Workspace, "log", "-1", "--format=%s"), "Add a rate limit")

		server, _ := newWorker(t, "other", claude())
		server.Put("src/notes.txt", "")
		server.Put(".switchboard/config.yaml", "auto_titles: false\n")
		reader.values = append(reader.values, "LINK", "'"+reader.run(laptop, "listen", "invite")+"'")
		reader.run(server, "join")
		harness.Contains(t, reader.run(laptop, "machines"), "server")
		harness.Equal(t, "the answer from the second machine", reader.run(laptop, "run"), "Done.")
		k.Do("Go to machines")
		k.See("main", "server")
		k.Picture("tutorial-machines.png")

		harness.Contains(t, reader.run(laptop, "phone"), ".ts.net", "#invite=")
		harness.Equal(t, "the commands that were not run", reader.commands, []string{})
	}, "claude")
}
