//go:build agents

package agents

import (
	"os"
	"strings"
	"testing"

	"switchboard/e2e/harness"
	"switchboard/e2e/window"
	"switchboard/sessions"
)

func TestASettingIsChangedAndWorkIsFinishedFromTheInboxInTheWindow(t *testing.T) {
	only(t, func(t *testing.T, r *rig) {
		const byHand = "# Mine.\ndefault_mode: ask  # Careful.\n"
		r.InitRepository()
		r.Configure(byHand)
		r.logIn(r, nil)
		o := r.Start("--name", "laptop").Connect()
		config := func() string {
			data, err := os.ReadFile(r.Home.ConfigFile())
			harness.Must(t, err)
			return string(data)
		}
		before := config()
		harness.Contains(t, before, byHand)
		converse := func(name, mode, prompt string, replies ...reply) *harness.Session {
			r.s = o.Create(r.name, harness.Params{"name": name, "mode": mode})
			r.s.Finish(r.send(prompt, replies...), sessions.Completed)
			return r.s
		}

		k := window.OpenKeyboard(t, r.Machine)
		k.See("h1", "Welcome")
		k.Do("Go to settings")
		k.See("label", "Check a pull request every")
		k.Fill("Wait for an answer", "1s")
		harness.Eventually(t, "the setting to be saved", func() bool { return config() != before })
		harness.Equal(t, "config.yaml", config(), before+"approval_timeout: 1s\n")
		k.Picture("window-settings.png")

		// Nobody answers, so only the new setting lets this turn end.
		late := converse("Migrate the orders", "ask", "Migrate them.", r.shell("touch migrated.txt"), reply{text: "Nobody allowed it."})
		r.wantFile("migrated.txt", false)
		converse("Describe the totals", "auto", "Describe them.", r.write(r.path("totals.md"), "They wrap now."), reply{text: "I wrote it."})
		talker := converse("Plan the release", "ask", "Plan it.", reply{text: "Shall I go on?"})

		const (
			card   = `article[aria-label="Finished"]`
			button = card + " button:enabled"
		)
		answer := make(chan struct{})
		r.model.script(reply{until: answer, text: "It is planned."})
		k.Press("ctrl+1")
		k.Count(`[aria-label="To review"] li`, 3)
		k.Press("Escape j")
		k.See(card, "Shall I go on?")
		k.Press("r")
		k.Type(`[aria-label="Your reply"]`, "Yes, go on.")
		r.model.awaitHeard("Yes, go on.")

		k.See(card, "I wrote it.")
		k.See(card, "totals.md")
		k.See(button, "Commit 1 file")
		k.Picture("window-finish.png")
		k.Press("c")
		k.See(`[aria-label="Commit message"]`, commitMessage)
		k.See(`[type="submit"]:enabled`, "Commit")
		k.Picture("window-finish-commit.png")
		k.Type(`[aria-label="Commit message"]`, "")

		k.See(card, "Nobody allowed it.")
		committed := r.Git(r.Workspace, "show", "--format=%s", "--name-only")
		harness.Equal(t, "the commit", strings.TrimSpace(committed), commitMessage+"\n\ntotals.md")
		k.See(button, "Archive")
		k.Press("Escape d")
		k.See("main", "Nothing needs you")
		harness.Eventually(t, "the session to be archived", func() bool { return !late.Info().ArchivedAt.IsZero() })

		close(answer)
		talker.Finish(talker.Entries(sessions.UserEntry)[1].TurnID, sessions.Completed)
		k.See(`[aria-label="To review"] li`, "Plan the release")
		k.Close()
	}, "claude")
}
