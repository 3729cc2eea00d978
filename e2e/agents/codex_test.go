//go:build agents

package agents

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"switchboard/e2e/harness"
	"switchboard/sessions"
)

// inBothWays runs a test with a model that calls Codex's tools itself, and with its default one, which calls them from a script.
func inBothWays(t *testing.T, test func(t *testing.T, r *rig, run func(arguments object) reply)) {
	t.Run("directly", func(t *testing.T) {
		only(t, func(t *testing.T, r *rig) {
			r.open()
			test(t, r, func(arguments object) reply { return call("exec_command", arguments) })
		}, "codex")
	})
	t.Run("from a script", func(t *testing.T) {
		only(t, func(t *testing.T, r *rig) {
			r.logIn(r, nil)
			config, err := os.ReadFile(filepath.Join(r.UserHome, ".codex/config.toml"))
			harness.Must(t, err)
			r.put(".codex/config.toml", strings.TrimPrefix(string(config), `model = "scripted"`))
			r.create()
			test(t, r, func(arguments object) reply {
				return reply{tool: "exec", script: "text(await tools.exec_command(" + encode(arguments) + "))"}
			})
		}, "codex")
	})
}

func TestCodexAsksAboutACommandWhoseReadsCannotBeTold(t *testing.T) {
	inBothWays(t, func(t *testing.T, r *rig, run func(object) reply) {
		r.put(".ssh/id", "tangerine")
		r.put(".gitconfig", "[user]\nname = tangerine\n")
		r.put("project/src/open.txt", "lemon")
		for _, line := range []string{
			"cat ../../.ssh/id", "for f in ~/.ssh/*; do cat $f; done", "d=$HOME; cat $d/.ssh/id", "git config --global -l",
			`node -p 'fs.readFileSync(os.homedir() + "/.ssh/id") + ""'`,
		} {
			turn := r.send("Read the key.", run(object{"cmd": line, "workdir": "src"}))
			harness.Equal(t, "the card's folder", r.answer(sessions.ApprovalKind, "reject").Tool.Cwd, r.path("src"))
			r.s.Finish(turn, sessions.Completed)
		}
		if strings.Contains(strings.Join(r.model.heard(), ""), "tangerine") {
			t.Error("the model was shown the file")
		}
		plain := run(object{"cmd": "ls; sed -n '1,20p' open.txt | head", "workdir": "src"})
		r.s.Finish(r.send("Read the other.", plain), sessions.Completed)
		r.model.wantHeard("lemon")
	})
}

func TestOneApprovalLetsCodexRunACommandOnce(t *testing.T) {
	inBothWays(t, func(t *testing.T, r *rig, run func(object) reply) {
		outside := run(object{"cmd": "mkdir made", "sandbox_permissions": "require_escalated", "justification": "It writes."})
		turn := r.send("Make it.", run(object{"cmd": "mkdir made"}), outside, outside)
		r.answer(sessions.ApprovalKind, "approve")
		r.asked(sessions.ApprovalKind)
		r.wantFile("made", true)
		r.answer(sessions.ApprovalKind, "reject")
		r.s.Finish(turn, sessions.Completed)
		var ends []sessions.ToolStatus
		for _, entry := range r.s.Entries(sessions.ToolEntry) {
			if entry.Tool.Command == "mkdir made" {
				ends = append(ends, entry.Tool.Status)
			}
		}
		harness.Equal(t, "the calls", ends, []sessions.ToolStatus{sessions.ToolFailed, sessions.ToolCompleted, sessions.ToolFailed})
	})
}

func TestAnApprovalDoesNotCoverARetryOnceCodexHasEditedAFile(t *testing.T) {
	inBothWays(t, func(t *testing.T, r *rig, run func(object) reply) {
		r.put("project/test.sh", "echo failing\nexit 1\n")
		r.s.Do("session/update", harness.Params{"mode": "auto"})
		const patch = "*** Begin Patch\n*** Update File: test.sh\n@@\n-echo failing\n+echo > made\n*** End Patch"
		edit := run(object{"cmd": "apply_patch <<'EOF'\n" + patch + "\nEOF"})
		if edit.script != "" {
			edit.script = "text(await tools.apply_patch(" + encode(patch) + "))"
		}
		outside := run(object{"cmd": "sh test.sh", "sandbox_permissions": "require_escalated", "justification": "It writes."})
		turn := r.send("Test it.", run(object{"cmd": "sh test.sh"}), edit, outside)
		r.answer(sessions.ApprovalKind, "approve")
		r.answer(sessions.ApprovalKind, "reject")
		r.s.Finish(turn, sessions.Completed)
		r.wantFile("made", false)
	})
}

func TestACommandThatCodexsOwnSandboxStopsIsShown(t *testing.T) {
	for _, mode := range []string{"yolo", "sandbox"} {
		t.Run(mode, func(t *testing.T) {
			only(t, func(t *testing.T, r *rig) {
				s := r.open(harness.Params{"mode": mode})
				var replies []reply
				for _, line := range []string{"echo > made", "touch made", "ls missing"} {
					replies = append(replies, call("exec_command", object{"cmd": line}))
				}
				s.Finish(r.send("Try it.", replies...), sessions.Completed)
				var shown []string
				for _, entry := range s.Entries(sessions.ToolEntry) {
					harness.Equal(t, "its status", entry.Tool.Status, sessions.ToolFailed)
					if strings.Contains(entry.Tool.Output, "Read-only") {
						shown = append(shown, entry.Tool.Command)
					}
				}
				slices.Sort(shown)
				harness.Equal(t, "the calls that were stopped", shown, []string{"echo > made", "touch made"})
				harness.Equal(t, "all the calls", len(s.Entries(sessions.ToolEntry)), 3)
			}, "codex")
		})
	}
}
