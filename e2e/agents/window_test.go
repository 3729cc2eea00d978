//go:build agents

package agents

import (
	"encoding/base64"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"switchboard/e2e/harness"
	"switchboard/e2e/window"
	"switchboard/sessions"
)

func TestClaudeOnAJoinedMachineIsApprovedFromTheWindow(t *testing.T) {
	var others []string
	for _, v := range vendors() {
		if v.name != "claude" {
			others = append(others, v.name)
		}
	}
	each(t, func(t *testing.T, r *rig) {
		r.logIn(r, nil)
		r.model.script(r.shell("touch approved.txt"))
		_, picture := window.ApproveOnJoinedMachine(t, r.Machine, r.name, "Look at this, and make the file.")
		r.model.wantHeard("Look at this, and make the file.", base64.StdEncoding.EncodeToString(picture))
	}, others...)
}

func TestThreeAgentsSideBySideAreAnsweredFromOneInbox(t *testing.T) {
	t.Parallel()
	m, rigs := harness.NewMachine(t, ""), map[string]*rig{}
	harness.Must(t, os.Mkdir(filepath.Join(string(m.Home), "agents"), 0o700))
	for _, v := range []vendor{claude(), codex(), opencode()} {
		r := &rig{vendor: v, t: t, model: newModel(t), Machine: m}
		harness.Must(t, os.Symlink(filepath.Join(installed(t, v.name), v.name), filepath.Join(string(m.Home), "agents", v.name)))
		m.Env = slices.Concat(m.Env, v.env, []string{"HTTPS_PROXY=" + r.model.url, "HTTP_PROXY=" + r.model.url, "NO_PROXY=127.0.0.1", "TMPDIR=" + t.TempDir()})
		r.logIn(r, nil)
		rigs[v.name] = r
	}
	o := m.Start("--name", "laptop").Connect()
	var all []*harness.Session
	begin := func(agent, name, mode string) *rig {
		r := rigs[agent]
		r.s = o.Create(agent, harness.Params{"name": name, "mode": mode})
		all = append(all, r.s)
		return r
	}
	r := begin("codex", "Paint the shed", "plan")
	r.send("Plan it.", r.plan("# Paint the shed\n\n1. Sand it.\n2. Paint it.")...)
	r.asked(sessions.PlanKind)
	r = begin("claude", "Choose a colour", "ask")
	r.send("Ask me.", r.question)
	r.asked(sessions.QuestionKind)
	r = begin("opencode", "Run the tests", "ask")
	r.send("Run them.", r.shell("touch tested.txt"))
	r.asked(sessions.ApprovalKind)
	r = begin("claude", "Fix the checkout", "ask")
	r.model.script(r.write(r.path("src/total.css"), ".cart-summary .total {\n  flex: 1 1 auto;\n  min-width: 0;\n}"))

	window.SuperviseSeveral(t, m)
	for _, s := range all {
		s.Finish(s.Entries(sessions.UserEntry)[0].TurnID, sessions.Completed)
	}
	r.wantFile("src/total.css", true)
	r.wantFile("tested.txt", true)
	harness.Equal(t, "the mode after the plan", all[0].Transcript().Session.Mode, sessions.ModeAsk)
}

func TestASandboxIsAnsweredAndATerminalUsedFromTheWindow(t *testing.T) {
	only(t, func(t *testing.T, r *rig) {
		remote := r.InitRepository()
		r.Shell(r.Workspace, "echo first > notes.txt; git add -A; git commit -qm Notes")
		s := r.open(harness.Params{"name": "Cart", "mode": "sandbox", "worktree": true})
		r.model.script(
			r.shell("echo work > work.txt && git add -A && git commit -qm Work; echo second >> notes.txt"),
			r.shell("curl -s http://new.test/"),
			r.shell("switchboard outside git push -q origin HEAD:work"),
		)
		window.WorkBesideASandbox(t, r.Machine)
		harness.Equal(t, "what was pushed", r.Shell(remote, "git show work:work.txt"), "work\n")
		harness.Equal(t, "what was staged", r.Git(s.Info().Workspace, "status", "--porcelain"), "M  notes.txt")
	}, "claude")
}

func TestTwoAgentsBuildOneAppOnAJoinedMachineAndBothArePreviewed(t *testing.T) {
	only(t, func(t *testing.T, r *rig) {
		modules, err := filepath.Abs("../../frontend/node_modules")
		harness.Must(t, err)
		r.Configure("sandbox: {readable: [" + modules + "]}\n")
		r.InitRepository()
		r.put("project/index.html", `<script type="module" src="/app.js"></script>`)
		r.put("project/app.js", "document.title = 'Cart'\n")
		r.Shell(r.Workspace, "echo .vite >> .gitignore; git add -A; git commit -qm App")
		r.logIn(r, nil)
		o := r.Start("--name", "worker").Connect()
		laptop := window.OpenLaptop(t, r.Machine)

		links := map[string]string{}
		for _, one := range []struct{ name, mode string }{{"Red", "yolo"}, {"Blue", "sandbox"}} {
			r.s = o.Create(r.name, harness.Params{"name": one.name, "mode": one.mode, "worktree": true})
			r.model.script(
				r.shell(`echo "document.title = '`+one.name+`'" > app.js`),
				r.background("node "+modules+"/vite/bin/vite.js --port $PORT --strictPort"),
			)
			laptop.Prompt(one.name, "Build it.")
			r.s.Finish(r.s.Entries(sessions.UserEntry)[0].TurnID, sessions.Completed)
			links[one.name] = laptop.Preview(one.name)
		}
		for name, link := range links {
			harness.Contains(t, harness.Page(t, link), "/@vite/client")
			harness.Contains(t, harness.Page(t, link+"app.js"), "document.title = '"+name+"'")
		}

		laptop.StageAcrossAClosing("Blue")
		harness.Equal(t, "what was staged", r.Git(r.s.Info().Workspace, "status", "--porcelain"), "M  app.js")

		log := filepath.Join(t.TempDir(), "crash.log")
		harness.Must(t, os.WriteFile(log, []byte("TypeError in the kestrel\n"), 0o600))
		r.model.script(reply{from: func(string) reply { return r.glance(r.s.Entries(sessions.UserEntry)[1].Attachments[0].Path) }})
		laptop.Drop("Blue", log)
		laptop.Prompt("Blue", "Why does it crash?")
		r.s.Finish(r.s.Entries(sessions.UserEntry)[1].TurnID, sessions.Completed)
		r.model.wantHeard("TypeError in the kestrel")
	}, "claude")
}
