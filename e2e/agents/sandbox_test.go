//go:build agents && linux

package agents

import (
	"bytes"
	"encoding/base64"
	"image"
	"image/png"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"switchboard/e2e/harness"
	"switchboard/sessions"
)

func TestInASandboxOnlyAHostAndThePushAreAsked(t *testing.T) {
	among(t, append(vendors(), builtIn()), func(t *testing.T, r *rig) {
		remote := r.InitRepository()
		r.put(".ssh/id", "hunter2")
		r.Env = append(r.Env, "CLOUD_SECRET=hunter2")
		r.Shell(r.Workspace, `mkdir lib; echo '{"name":"lib","version":"1.0.0"}' > lib/package.json; echo 'module.exports = 42' > lib/index.js
			echo '{"scripts":{"test":"node test.js"},"dependencies":{"lib":"file:lib"}}' > package.json; echo node_modules > .gitignore
			git add -A; git commit -qm Project`)
		s := r.open(harness.Params{"mode": "sandbox", "worktree": true})
		dir := s.Info().Workspace
		harness.Get[struct{}](s.Operator, "rule/add", harness.Params{"action": "allow", "host": "registry.npmjs.org"})

		turn := r.send("Do the work.",
			r.shell("npm install --offline --no-audit 2>&1 | tail -3"),
			r.write(filepath.Join(dir, "test.js"), `console.log("result", require("lib") + 1)`),
			r.shell("PORT=3096 npm test > tested.txt; cat ~/.ssh/id >> tested.txt; env | grep hunter2 >> tested.txt; touch ~/left"),
			r.shell("git add -A && git commit -qm Work"),
			r.shell("curl -s http://new.test/ > refusal.txt"),
			r.shell("switchboard outside git push -q origin HEAD:work"),
		)
		harness.Equal(t, "the first card", r.answer(sessions.ApprovalKind, "reject").Title, "Connect to new.test:80")
		harness.Equal(t, "the second", r.answer(sessions.ApprovalKind, "approve").Title, "Outside the sandbox: git push -q origin HEAD:work")
		s.Finish(turn, sessions.Completed)
		harness.Equal(t, "the test's last line", r.Shell(remote, "git show work:tested.txt | tail -1"), "result 43\n")
		harness.Contains(t, r.Shell(dir, "cat refusal.txt"), "Switchboard's sandbox")
		harness.Equal(t, "what is uncommitted", r.Git(dir, "status", "--porcelain"), "?? refusal.txt")
		if _, err := os.Stat(filepath.Join(r.UserHome, "left")); err == nil {
			t.Error("it wrote to the user's home")
		}

		s.Do("session/close")
		s.Finish(r.send("Go on."), sessions.Completed)
		r.model.wantHeard("Do the work.", "switchboard outside COMMAND")
		for _, notice := range s.Entries(sessions.NoticeEntry) {
			if strings.Contains(notice.Text, "resume") || strings.Contains(notice.Text, "sandbox") && !strings.Contains(notice.Text, dir) {
				t.Errorf("a notice: %s", notice.Text)
			}
		}
	})
}

func TestAPlanMadeInASandboxIsCarriedOutThere(t *testing.T) {
	each(t, func(t *testing.T, r *rig) {
		r.Configure("default_mode: sandbox\n")
		s := r.open(harness.Params{"mode": "plan"})
		turn := r.send("Plan it.", r.plan("# Paint the shed")...)
		r.wantText("the plan", r.asked(sessions.PlanKind).Plan, "# Paint the shed")
		r.model.script(r.write(r.path("shed.txt"), "painted"), r.shell("echo $SWITCHBOARD_SANDBOX >> shed.txt"))
		r.answer(sessions.PlanKind, "approve")
		s.Finish(turn, sessions.Completed)
		harness.Equal(t, "the work", r.Shell(r.Workspace, "cat shed.txt"), "painted\n1\n")
		harness.Equal(t, "the mode", s.Info().Mode, sessions.ModeSandbox)
	}, "copilot", "opencode")
}

func TestAPlanThatIsApprovedIntoTheSandboxIsCarriedOutThere(t *testing.T) {
	each(t, func(t *testing.T, r *rig) {
		s := r.open(harness.Params{"mode": "plan"})
		turn := r.send("Plan it.", r.plan("# Paint the shed")...)
		plan := r.asked(sessions.PlanKind)
		r.model.script(r.write(r.path("shed.txt"), "painted"), r.shell("echo $SWITCHBOARD_SANDBOX >> shed.txt"))
		s.Do("interaction/resolve", harness.Params{"interactionId": plan.ID, "decision": "approve", "mode": "sandbox", "feedback": "Use green."})
		s.Sequel(turn, sessions.Completed)
		harness.Equal(t, "the work", r.Shell(r.Workspace, "cat shed.txt"), "painted\n1\n")
		r.model.wantHeard("Plan it.", "approved your plan", "Use green.", "# Paint the shed")
		for _, call := range s.Entries(sessions.ToolEntry) {
			if call.ID == plan.EntryID {
				harness.Equal(t, "the plan's call", call.Tool.Status, sessions.ToolCompleted)
			}
		}
	}, "copilot", "opencode")
}

func TestAConversationGoesOnInASandbox(t *testing.T) {
	only(t, func(t *testing.T, r *rig) {
		r.Configure("default_mode: sandbox\n")
		r.logIn(r, nil)
		r.model.script(reply{text: "say-A"})
		r.runByHand("say-a")
		s := r.Start().Connect().Made("agent/import", r.importOfOwn())
		r.s = s
		r.talk("b", "B", r.shell("echo $SWITCHBOARD_SANDBOX > inside.txt"))
		r.wantContext(false, "a A b")
		harness.Equal(t, "whether it is inside", r.Shell(r.Workspace, "cat inside.txt"), "1\n")

		t.Log("A branch is summarised and forked, and a clone takes a picture.")
		r.talk("c", "C")
		r.goTo("c", harness.Params{"summarize": true})
		r.talk("d", "D")
		r.model.wantHeard("say-a", "say-B", summary)
		r.s = s.Made("session/clone", s.With())
		var picture bytes.Buffer
		harness.Must(t, png.Encode(&picture, image.NewGray(image.Rect(0, 0, 32, 32))))
		attached := []object{{"type": "image", "data": base64.StdEncoding.EncodeToString(picture.Bytes())}}
		r.s.Finish(r.s.Send("Look.", harness.Params{"attachments": attached}).TurnID, sessions.Completed)
		r.model.wantHeard("say-D", "image/")
		harness.Equal(t, "whether it was retold", r.s.Info().HandedOff, false)

		t.Log("A clone of that clone has it all too.")
		r.s = r.s.Made("session/clone", r.s.With())
		r.talk("f", "F")
		r.wantText("its request", r.model.heard()[len(r.model.heard())-1], "say-a", "say-D", "Look.")
		harness.Equal(t, "whether that was retold", r.s.Info().HandedOff, false)

		t.Log("Outside again, it lacks nothing that was said inside.")
		r.s = s
		s.Do("session/update", harness.Params{"mode": "ask"})
		r.talk("e", "E")
		r.model.wantHeard("say-a", "say-B", "say-D")
	}, "claude", "codex")
}

func TestASandboxsConversationIsItsOwnUntilItIsPurged(t *testing.T) {
	each(t, func(t *testing.T, r *rig) {
		first := r.open(harness.Params{"mode": "sandbox"})
		first.Finish(r.send("Remember tangerine7.", r.shell("echo tangerine7")), sessions.Completed)
		first.Do("session/close")
		first.Finish(r.send("What was it?"), sessions.Completed)
		r.wantText("what it remembers", r.model.heard()[len(r.model.heard())-1], "Remember tangerine7.")
		harness.Equal(t, "whether it was retold", strings.Contains(strings.Join(first.Texts(), ""), "could not resume"), false)

		r.s = first.Create(r.name, harness.Params{"mode": "sandbox"})
		r.s.Finish(r.send("Look.", r.shell("grep -rlaD skip 'tanger[i]ne7' ~/.[a-z]* > found.txt; echo done >> found.txt")), sessions.Completed)
		harness.Equal(t, "what another session finds", r.Shell(r.Workspace, "cat found.txt"), "done\n")

		first.Do("session/delete")
		first.Do("session/purge")
		harness.Equal(t, "what a purge leaves", r.Shell(r.Home.Path("sandbox"), "grep -rlaD skip tangerine7 . || true"), "")
	})
}

func TestAForkInASandboxHasNothingFromAfterItsPoint(t *testing.T) {
	only(t, func(t *testing.T, r *rig) {
		parent := r.open(harness.Params{"mode": "sandbox", "name": "Parent"})
		r.talk("a", "A")
		r.talk("b", "B")
		r.talk("quince8", "Q", r.shell("echo quince8"))
		r.goTo("quince8")
		r.talk("c", "C")
		r.talk("quince9", "Q")
		for before, context := range map[string]string{"b": "a A d", "quince9": "a A b B c C d"} {
			r.s = parent.Made("session/fork", parent.With(harness.Params{"entryId": parent.Node("say-" + before)}))
			r.talk("d", "D")
			r.wantContext(false, context)
		}
		parent.Do("session/delete")
		parent.Do("session/purge")
		harness.Equal(t, "what a purge leaves", r.Shell(r.Home.Path("sandbox"), "grep -rlaD skip quince . || true"), "")
		harness.Equal(t, "the titles that sandboxes share", r.Shell(r.Home.Path("sandbox"), "cat agents/*/session_index.jsonl 2>/dev/null || true"), "")
	}, "claude", "codex")
}

func TestATeamWorksInSandboxes(t *testing.T) {
	c := newCrew(t)
	c.Put("project/.switchboard/agents.json",
		`{"agents": [{"name": "writer", "agent": "claude", "mode": "sandbox"}, {"name": "reviewer", "agent": "codex", "mode": "sandbox"}]}`)
	// The gate would fail outside. With a cache of its own, `go test` would first compile the standard library.
	check := `test $SWITCHBOARD_SANDBOX && grep -q 'a + b' add.go || { echo the sum came to -1; exit 1; }`
	c.Put("project/.switchboard/gates.json", encode(object{"gates": []object{{"name": "tests", "command": []string{"sh", "-c", check}}}}))
	c.grants = 3
	c.start(c.Start().Connect(), "", reply{text: reason})
	c.finish("local")
}

func TestATurnGoesOnInANewSandboxOnceADeniedFileIsSaved(t *testing.T) {
	only(t, func(t *testing.T, r *rig) {
		s := r.open(harness.Params{"mode": "sandbox"})
		r.Shell(r.Workspace, "echo hunter1 > .env")
		harness.Get[struct{}](s.Operator, "rule/add", harness.Params{"action": "deny", "path": "**/.env"})
		first := r.send("Wait for it.", r.shell("touch begun; sleep 8"))
		harness.Eventually(t, "the command", func() bool { return r.Exists("begun") })
		r.model.script(r.shell("grep -rhs hunter . > found.txt; echo done >> found.txt"))
		r.Shell(r.Workspace, "sed -i s/1/2/ .env")
		s.Finish(first, sessions.Canceled)
		s.Sequel(first, sessions.Completed)
		r.model.wantHeard("Wait for it.", "Your sandbox was renewed")
		harness.Equal(t, "the lines that it finds", r.Shell(r.Workspace, "cat found.txt"), "done\n")
	}, "claude", "codex")
}

func TestADeniedFileThatACommandMakesAndRemovesEndsNothing(t *testing.T) {
	among(t, append(vendors(), builtIn()), func(t *testing.T, r *rig) {
		r.put("project/check", "touch made.pem; sleep 0.5; rm made.pem; touch checked")
		s := r.open(harness.Params{"mode": "sandbox"})
		harness.Get[struct{}](s.Operator, "rule/add", harness.Params{"action": "deny", "path": "**/*.pem"})
		s.Finish(r.send("Check it.", r.shell("sh check"), reply{text: "Checked."}), sessions.Completed)
		r.wantFile("checked", true)
	})
}
