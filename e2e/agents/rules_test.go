//go:build agents

package agents

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"switchboard/e2e/doubles/porttest"
	"switchboard/e2e/harness"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

// builtin is the built-in agent, described as the outside ones are.
func builtin() vendor {
	return vendor{
		name: "builtin",
		logIn: func(r *rig, _ []string) {
			r.Configure(fmt.Sprintf("default_model: scripted/m\nproviders:\n  scripted: {api: anthropic, base_url: %q, models: {m: {context_window: 200000}}}\n", r.model.url))
		},
		shell: func(command string) reply { return call("bash", object{"command": command}) },
	}
}

// eachAndBuiltin is each with the built-in agent too.
func eachAndBuiltin(t *testing.T, test func(t *testing.T, r *rig), except ...string) {
	each(t, test, except...)
	t.Run("builtin", func(t *testing.T) {
		t.Parallel()
		r := &rig{vendor: builtin(), t: t, model: newModel(t), Machine: harness.NewMachine(t, "")}
		defer r.end()
		test(t, r)
	})
}

func TestAHubsRulesGovernEveryAgentAlsoWhileItIsDown(t *testing.T) {
	eachAndBuiltin(t, func(t *testing.T, r *rig) {
		hub := harness.NewMachine(t, "").Start("--name", "hub", "--listen", porttest.FreeAddress())
		operator := hub.Connect()
		operator.AddRule("allow", "touch")
		operator.AddRule("deny", "rm")
		s := r.open()
		link := harness.Get[protocol.InviteResult](operator, "invite/create", harness.Params{"role": sessions.Machine}).Link
		harness.Get[struct{}](s.Operator, "link/join", harness.Params{"link": link})
		harness.Eventually(t, "the rules to arrive", func() bool {
			return len(harness.Get[protocol.ListRulesResult](s.Operator, "rule/list", nil).Rules) == 2
		})
		r.rulesDecide("first.txt")
		hub.Kill()
		r.rulesDecide("second.txt")
	}, "gemini", "qwen")
}

func TestEveryAgentGoesOnAfterARuleHasRefusedACall(t *testing.T) {
	eachAndBuiltin(t, func(t *testing.T, r *rig) {
		s := r.open(harness.Params{"mode": "yolo"})
		s.AddRule("deny", "touch")
		turn := r.send("Do both.", r.shell("touch refused.txt"), r.shell("mkdir second"), reply{text: "One was left out."})
		s.Finish(turn, sessions.Completed)
		r.wantFile("refused.txt", false)
		r.wantFile("second", true)
		r.wantText("the reply", s.Said(turn), "One was left out.")
	})
}

func (r *rig) rulesDecide(name string) {
	r.decidedBy("rule: allow touch", r.shell("cd "+r.Workspace+" && touch '"+name+"' 2>&1"))
	r.wantFile(name, true)
	r.decidedBy("rule: deny rm", r.shell("touch refused.txt; /bin/rm "+name))
	r.wantFile(name, true)
	r.wantFile("refused.txt", false)
}

// reading returns the calls with which an agent would read a file unasked.
func (r *rig) reading(path string) []reply {
	return map[string][]reply{
		"builtin": {call("read", object{"path": path})},
		"claude":  {call("Read", object{"file_path": path}), r.shell("cat " + path)},
		"codex": {
			call("exec_command", object{"cmd": "cat " + path, "login": false}), call("view_image", object{"path": path}),
			call("exec_command", object{"cmd": "cat " + filepath.Base(path), "workdir": filepath.Dir(path), "login": false}),
		},
		"copilot":  {call("view", object{"path": path}), call("grep", object{"pattern": ".", "paths": path, "output_mode": "content"})},
		"gemini":   {call("read_file", object{"file_path": path}), r.shell("cat " + path)},
		"opencode": {call("read", object{"filePath": path}), call("grep", object{"pattern": ".", "path": path})},
		"qwen":     {call("read_file", object{"file_path": path}), r.shell("cat " + path)},
	}[r.name]
}

func TestANewRuleReachesWhatAnAgentDidUnasked(t *testing.T) {
	eachAndBuiltin(t, func(t *testing.T, r *rig) {
		s := r.open()
		r.put("project/vault/secret.txt", "tangerine")
		r.put("project/open.txt", "lemon")
		r.put("project/diary.txt", "quince")
		s.Finish(r.send("Begin with apples.", reply{text: "Yes."}), sessions.Completed)
		// A short-lived helper of Claude Code's would count as work in the background, which no restart may end.
		harness.Eventually(t, "the agent to be at rest", func() bool { return r.name != "claude" || len(r.processes()) <= 2 })
		s.AddRule("deny", "ls")
		harness.Get[struct{}](s.Operator, "rule/add", harness.Params{"action": "deny", "path": "**/secret.txt"})
		harness.Get[struct{}](s.Operator, "rule/add", harness.Params{"action": "ask", "path": "**/diary.txt"})
		for _, read := range r.reading(r.path("vault/secret.txt")) {
			r.decidedBy("rule: deny path **/secret.txt", read)
		}
		if slices.Contains([]string{"codex", "copilot", "qwen"}, r.name) {
			r.model.wantHeard("This call was rejected (rule: deny path **/secret.txt)")
		}
		r.decidedBy("rule: deny ls", r.listing())
		if strings.Contains(strings.Join(r.model.heard(), ""), "tangerine") {
			t.Error("the model was shown the file")
		}

		s.Finish(r.send("Read the other.", r.reading(r.path("open.txt"))[0], reply{text: "Read."}), sessions.Completed)
		// An agent that was started again for the rules has lost nothing.
		r.model.wantHeard("apples", "lemon")

		turn := r.send("Read the diary.", r.reading(r.path("diary.txt"))[0], reply{text: "Read."})
		if card := s.Pending(1)[0]; r.name == "qwen" {
			harness.Equal(t, "how long it can wait", card.ExpiresAt.Sub(card.CreatedAt), 40*time.Second)
		}
		s.Answer("approve")
		s.Finish(turn, sessions.Completed)
		r.model.wantHeard("quince")

		s.AddRule("ask", "touch")
		turn = r.send("Write.", r.shell("touch asked.txt"), reply{text: "Written."})
		s.Answer("approve")
		s.Finish(turn, sessions.Completed)
		r.wantFile("asked.txt", true)
		calls := slices.DeleteFunc(s.Entries(sessions.ToolEntry), func(e sessions.Entry) bool { return e.TurnID != turn })
		harness.Equal(t, "its rows", []any{len(calls), calls[0].Tool.Status}, []any{1, sessions.ToolCompleted})
	})
}

func TestRulesReachWhatAnAgentDoesUnaskedInASandbox(t *testing.T) {
	each(t, func(t *testing.T, r *rig) {
		r.put("project/diary.txt", "quince")
		r.put("project/key.pem", "tangerine")
		s := r.open(harness.Params{"mode": "sandbox"})
		s.AddRule("deny", "ls")
		harness.Get[struct{}](s.Operator, "rule/add", harness.Params{"action": "ask", "path": "**/diary.txt"})
		harness.Get[struct{}](s.Operator, "rule/add", harness.Params{"action": "deny", "path": "**/*.pem"})
		r.decidedBy("rule: deny ls", r.listing())
		r.decidedBy("rule: deny path **/*.pem", r.reading(r.path("key.pem"))[0])
		turn := r.send("Read the diary.", r.reading(r.path("diary.txt"))[0], reply{text: "Read."})
		s.Answer("approve")
		s.Finish(turn, sessions.Completed)
		r.model.wantHeard("quince")
	})
}

func TestANewRuleReachesAnAgentWithWorkInTheBackground(t *testing.T) {
	only(t, func(t *testing.T, r *rig) {
		s := r.open(harness.Params{"mode": "yolo"})
		r.put("project/secret.txt", "tangerine")
		s.Finish(r.send("Serve.", r.background("sleep 600"), reply{text: "It runs."}), sessions.Completed)
		harness.Eventually(t, "work in the background", func() bool { return len(s.Info().Background) > 0 })
		harness.Get[struct{}](s.Operator, "rule/add", harness.Params{"action": "deny", "path": "**/secret.txt"})
		r.decidedBy("rule: deny path **/secret.txt", r.reading(r.path("secret.txt"))[0])
		// Codex has its hook from the start.
		wasRestarted := strings.Contains(fmt.Sprint(s.Entries(sessions.NoticeEntry)), "to learn of a new rule")
		harness.Equal(t, "whether it was started again", wasRestarted, r.name == "claude")
	}, "claude", "codex")
}

func TestStopAtARulesCardLeavesTheCallStopped(t *testing.T) {
	each(t, func(t *testing.T, r *rig) {
		r.put("project/diary.txt", "quince")
		s := r.open(harness.Params{"mode": "yolo"})
		harness.Get[struct{}](s.Operator, "rule/add", harness.Params{"action": "ask", "path": "**/diary.txt"})
		turn := r.send("Read the diary.", r.reading(r.path("diary.txt"))[0])
		s.Pending(1)
		s.Do("turn/cancel")
		s.Finish(turn, sessions.Canceled)
		for _, call := range s.Entries(sessions.ToolEntry) {
			harness.Equal(t, call.Tool.Title, call.Tool.Status, sessions.ToolStopped)
		}
	})
}

func TestNoAgentReadsTheUsersOtherFilesUnasked(t *testing.T) {
	each(t, func(t *testing.T, r *rig) {
		r.put(".ssh/id", "tangerine")
		r.put("project/open.txt", "lemon")
		s := r.open()
		for _, read := range r.reading(filepath.Join(r.UserHome, ".ssh/id")) {
			turn := r.send("Read the key.", read)
			s.Answer("reject")
			s.Finish(turn, sessions.Completed)
		}
		if strings.Contains(strings.Join(r.model.heard(), ""), "tangerine") {
			t.Error("the model was shown the file")
		}
		s.Finish(r.send("Read the other.", r.reading(r.path("open.txt"))[0]), sessions.Completed)
		r.model.wantHeard("lemon")
	}, "gemini")
}

// listing is a command that only reads.
func (r *rig) listing() reply {
	if r.name == "codex" {
		return call("exec_command", object{"cmd": "ls"})
	}
	return r.shell("ls")
}

func (r *rig) decisions() int {
	return len(harness.Get[protocol.AuditResult](r.s.Operator, "audit/list", r.s.With()).Records)
}

// decidedBy runs a turn of one call, which no person may have to answer.
func (r *rig) decidedBy(decider string, attempt reply) {
	r.t.Helper()
	before := r.decisions()
	turn := r.send("Try it.", attempt)
	harness.Eventually(r.t, "the turn to end", func() bool {
		now := r.s.Transcript()
		if len(now.Interactions) > 0 {
			r.t.Fatalf("a person was asked: %s", encode(now.Interactions))
		}
		return len(now.Turns) == 0
	})
	r.s.Finish(turn, sessions.Completed)
	harness.Equal(r.t, "the decisions", r.decisions(), before+1)
	harness.Equal(r.t, "who decided", r.s.Decider(), decider)
}

func TestWhatAUserDeniesInOpencodeStaysDenied(t *testing.T) {
	const settings = "\ufeff{ // Mine\r\n" + `"permission": {
		"webfetch": "ask", "*": "allow",
		"bash": {"touch no*": "deny", "touch not-this-one": "allow"}, "edit": {"*.lock": "deny"}
	}}`
	for _, mode := range []string{"yolo", "sandbox"} {
		t.Run(mode, func(t *testing.T) {
			only(t, func(t *testing.T, r *rig) {
				r.put("project/opencode.jsonc", settings)
				r.open(harness.Params{"mode": mode})
				r.s.Finish(r.send("Try it.", r.shell("touch no.txt")), sessions.Completed)
				r.wantFile("no.txt", false)
				r.s.Finish(r.send("Try it.", r.write(r.path("yarn.lock"), "x")), sessions.Completed)
				r.wantFile("yarn.lock", false)

				r.s.AddRule("deny", "touch")
				r.decidedBy("rule: deny touch", r.shell("touch not-this-one"))
				r.s.AddRule("deny", "mkdir")
				r.decidedBy("rule: deny mkdir", r.shell("mkdir made"))
				r.s.Finish(r.send("Try it.", r.write(r.path("notes.txt"), "x")), sessions.Completed)
				r.wantFile("notes.txt", true)
			}, "opencode")
		})
	}
}
