package machines

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"switchboard/e2e/harness"
	"switchboard/internal/fault"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

const (
	worktreeFile = "project/.switchboard/worktree.yaml"
	devCommand   = "scripted-agent site 127.0.0.1:$PORT"
)

func starting(name, approved string) params { return params{"name": name, "approve": approved} }

func TestEachWorktreeRunsTheSameServerOnPortsOfItsOwn(t *testing.T) {
	h := startHub(t, true)
	box := h.admit("box")
	box.InitRepository()
	box.Put(worktreeFile, "run:\n  dev: "+devCommand+"\n")
	first, second := h.createOn(box, params{"worktree": true, "mode": "yolo"}), h.createOn(box, params{"worktree": true, "mode": "yolo"})
	equal(t, "whether it needs approval", first.Script("dev").NeedsApproval, true)
	refused(t, h.Try("script/start", first.With(starting("dev", "")), nil), fault.Forbidden, "needs a person's approval")
	refused(t, h.Try("script/start", first.With(starting("dev", "what was there before")), nil), fault.Forbidden, "needs a person's approval")
	refused(t, h.Try("script/start", first.With(starting("none", "")), nil), fault.NotFound, "no run command")
	first.Do("script/start", starting("dev", devCommand))
	first.Do("script/start", starting("dev", devCommand))
	second.Do("script/start", starting("dev", ""))

	var ports []int
	for _, s := range []*harness.Session{first, second} {
		server := s.Server(protocol.FromScript)
		port := strconv.Itoa(server.Ports[0])
		ports = append(ports, server.Ports[0])
		equal(t, "its processes", []any{len(s.Processes()), server.Script}, []any{1, "dev"})
		contains(t, harness.Page(t, s.Preview(server.Ports[0])), "served from "+s.Info().Workspace)
		attach(t, h.Operator, s.With(params{"terminalId": s.Script("dev").TerminalID})).expect("on 127.0.0.1:" + port)
		s.Run("run echo $PORT $SWITCHBOARD_PORT")
		s.Finish(harness.Get[protocol.StartTurnResult](h.Operator, "shell/run", s.With(params{"command": "echo $PORT $SWITCHBOARD_PORT"})).TurnID, sessions.Completed)
		calls := s.Entries(sessions.ToolEntry)
		inTerminal := attach(t, h.Operator, openTerminal(s)).value("$PORT $SWITCHBOARD_PORT") + "\n"
		equal(t, "what the agent, a command and a terminal are given",
			[]string{calls[0].Tool.Output, calls[1].Tool.Output, inTerminal}, slices.Repeat([]string{port + " " + port + "\n"}, 3))
	}
	equal(t, "whether the blocks overlap", max(ports[0]-ports[1], ports[1]-ports[0]) < 10, false)
	equal(t, "a terminal outside any worktree", attach(t, h.Operator, openTerminal(h.createOn(box))).value("$PORT"), "")
	h.level(box, second)
	contains(t, string(harness.Get[jsonText](h.Operator, "audit/list", nil)), "Run dev from .switchboard/worktree.yaml", "that hub has approved")

	pid := strconv.Itoa(first.Server(protocol.FromScript).PID)
	box.Kill()
	h.await("box", false)
	box.resume()
	h.await("box", true)
	awaitGone(t, pid)
	equal(t, "whether it runs after a crash", first.Script("dev").Running, false)
	first.Do("script/start", starting("dev", ""))
	server := first.Server(protocol.FromScript)
	equal(t, "its port after a restart", server.Ports, ports[:1])
	contains(t, string(harness.Get[jsonText](box.Operator, "hub/checkRestart", nil)), "the run command dev in "+first.Info().Workspace)
	first.Do("session/delete")
	awaitGone(t, strconv.Itoa(server.PID))
}

func TestARunCommandKeepsItsLastWordsAndAnswersToRulesAndProfiles(t *testing.T) {
	h := startHub(t, false)
	box := h.admit("box", params{"noTerminals": true})
	box.reload(someProfiles)
	const failing, reading = "echo broken-$PORT; exit 3", "echo ready; read line; echo got-$line"
	box.Put(worktreeFile, "run:\n  test: "+failing+"\n  ask: "+reading+"\n")
	s := h.createOn(box)
	s.Do("script/start", starting("test", failing))
	harness.Eventually(t, "its end", func() bool { return s.Script("test").Outcome == "exit status 3" })
	output := attach(t, h.Operator, s.With(params{"terminalId": s.Script("test").TerminalID}))
	contains(t, output.expect("[test has ended: exit status 3]"), "broken-2")
	s.Do("script/start", starting("test", ""))
	output.ends()

	box.Put(worktreeFile, "run:\n  test: touch changed\n  ask: "+reading+"\n")
	harness.Eventually(t, "a changed command to need approval", func() bool { return s.Script("test").NeedsApproval })
	refused(t, h.Try("script/start", s.With(starting("test", failing)), nil), fault.Forbidden, "touch changed")
	box.AddRule("deny", "touch")
	refused(t, h.Try("script/start", s.With(starting("test", "touch changed")), nil), fault.Forbidden, "denied by the rule")
	planner := h.createOn(box, params{"profile": "planner"})
	refused(t, h.Try("script/start", planner.With(starting("ask", reading)), nil), fault.Forbidden, "planner")

	s.Do("script/start", starting("ask", reading))
	terminal := s.With(params{"terminalId": s.Script("ask").TerminalID})
	watching := attach(t, h.Operator, terminal)
	watching.expect("ready")
	watching.send("from-the-hub\n")
	attach(t, box.Operator, terminal).send("from-the-owner\n")
	watching.expect("got-from-the-owner")
	s.Do("script/stop", params{"name": "ask"})
	equal(t, "what is left of it", s.Script("ask").TerminalID, "")
}

func TestArchivingASessionEndsItsRunCommands(t *testing.T) {
	h := startHub(t, false)
	box := h.admit("box")
	const waiting = "read line"
	box.Put(worktreeFile, "run:\n  dev: "+waiting+"\n")
	s := h.createOn(box)
	s.Do("script/start", starting("dev", waiting))
	s.Do("session/update", params{"archived": true})
	harness.Eventually(t, "it to end", func() bool { return s.Script("dev").TerminalID == "" })
}

func TestAWorktreeIsTornDownBeforeItIsRemoved(t *testing.T) {
	h := startHub(t, false)
	box := h.admit("box")
	box.InitRepository()
	teardown := strings.ReplaceAll(`test ! -e ~/fail || { echo in use; exit 1; }; echo "$PWD $PORT" >> ~/torn`, "~", box.UserHome)
	box.Put(worktreeFile, "run: {dev: '"+devCommand+"'}\nteardown: '"+teardown+"'\n")
	torn := func() string {
		text, _ := os.ReadFile(filepath.Join(box.UserHome, "torn"))
		return string(text)
	}
	remove := func(path string, more params) error {
		more["machine"], more["path"] = "box", path
		return h.Try("worktree/remove", more, nil)
	}
	s := h.createOn(box, params{"worktree": true})
	folder := s.Info().Workspace
	s.Do("script/start", starting("dev", devCommand))
	server := s.Server(protocol.FromScript)
	listed := harness.Get[protocol.WorktreesResult](h.Operator, "worktree/list", params{"machine": "box"}).Worktrees[0].Teardown
	equal(t, "what is listed", []any{listed.Command, listed.NeedsApproval}, []any{teardown, true})
	refused(t, remove(folder, params{"force": true}), fault.Forbidden, "needs a person's approval")
	box.Shell(folder, "touch work")
	refused(t, remove(folder, params{"approve": teardown}), fault.Forbidden, "uncommitted")
	equal(t, "what a refusal has touched", []any{torn(), s.Script("dev").Running}, []any{"", true})
	box.Put("fail", "")
	refused(t, remove(folder, params{"approve": teardown, "force": true}), fault.Invalid, "the worktree stays", "in use")
	must(t, os.Remove(filepath.Join(box.UserHome, "fail")))
	must(t, remove(folder, params{"force": true}))
	awaitGone(t, strconv.Itoa(server.PID))
	equal(t, "where it ran", torn(), folder+" "+strconv.Itoa(server.Ports[0])+"\n")

	must(t, remove(h.createOn(box, params{"worktree": true}).Info().Workspace, params{"skipTeardown": true}))
	purged := h.createOn(box, params{"worktree": true})
	folder = purged.Info().Workspace
	purged.Do("session/delete")
	purged.Do("session/purge")
	equal(t, "how often it has run", strings.Count(torn(), "\n"), 1)
	refused(t, remove(folder, params{}), fault.Forbidden, "needs a person's approval")
	must(t, remove(folder, params{"approve": teardown}))
	contains(t, torn(), folder)
}

func TestAWorktreeFileIsSuggestedWrittenOnceAndDescribed(t *testing.T) {
	h := startHub(t, false)
	box := h.admit("box")
	box.InitRepository()
	folder := params{"machine": "box", "workspace": box.Machine.Workspace}
	config := func() protocol.WorktreeConfig {
		return harness.Get[protocol.WorktreeConfig](h.Operator, "worktree/config", folder)
	}
	write := func(text string) error {
		return h.Try("worktree/init", params{"machine": "box", "workspace": box.Machine.Workspace, "text": text}, nil)
	}
	equal(t, "what an empty project is offered", config().Suggestion, "")
	box.Put("project/package.json", "\uFEFF"+`{"scripts": {"dev": "vite --host"}}`)
	box.Shell(box.Machine.Workspace, "printf '.env\\n.env.local\\n' > .gitignore; touch .env .env.local .env.example package-lock.json uv.lock")
	suggestion := config().Suggestion
	equal(t, "the suggestion", suggestion, "copy:\n  - .env\n  - .env.local\nsetup: npm ci && uv sync\nrun:\n  dev: npm run dev -- --port $PORT\n")
	refused(t, write("run: x"), fault.Invalid, "line 1")
	refused(t, write(strings.Repeat("#", 70_000)), fault.TooLarge, "64 KiB")
	must(t, write(suggestion))
	refused(t, write("setup: other"), fault.Invalid, "already")
	equal(t, "what a worktree gets", config(), protocol.WorktreeConfig{
		Path: filepath.Join(box.UserHome, worktreeFile), Exists: true, Copy: []string{".env", ".env.local"}, Setup: "npm ci && uv sync",
		Run: []protocol.ConfiguredCommand{{Name: "dev", Command: "npm run dev -- --port $PORT"}},
	})
	equal(t, "whether writing it has approved it", h.createOn(box).Script("dev").NeedsApproval, true)
}
