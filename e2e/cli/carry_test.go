//go:build unix

package cli

import (
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"switchboard/e2e/doubles/modeltest"
	"switchboard/e2e/harness"
	"switchboard/sessions/protocol"
)

const releaseSkill = "---\nname: release\ndescription: How to cut a release\n---\nTag first.\n"

// drafter answers the side questions for a skill and for memories, and otherwise echoes.
func drafter(r modeltest.Request) modeltest.Reply {
	switch question := r.Messages[len(r.Messages)-1].Text; {
	case strings.Contains(question, "Draft a skill"):
		return modeltest.Reply{Text: releaseSkill}
	case strings.Contains(question, "Draw memories"):
		return modeltest.Reply{Text: `{"memories": [{"text": "Deploys on Mondays", "confidence": 0.8}]}`}
	}
	return echo(r)
}

func (u *user) remember(args ...string) string {
	u.t.Helper()
	return short(strings.TrimSpace(u.ok(append([]string{"memory", "add"}, args...)...)))
}

func TestAMemoryIsAddedMovedExplainedAndForgotten(t *testing.T) {
	u, _ := newBuiltinUser(t, drafter)
	wantContains(t, u.fails(2, "memory", "add", "Too early"), "switchboard memory on")
	u.ok("memory", "on")
	u.fails(2, "memory", "auto-summary", "maybe")
	u.fails(2, "memory", "add", "-w", "", "Not for everywhere")
	hint := u.remember("--soft", "-w", ".", "--tag", "ci,tests", "The scheduler is \x1b[31mflaky")
	for _, rule := range strings.Fields("one two three four five six seven") {
		u.remember("Rule", rule, strings.Repeat("x", 1900))
	}
	_, remarks := u.start("run", "fix ci").exits(0)
	wantContains(t, remarks, "with 7 memories; 1 core memory was left out")
	session := u.sessions()[0].ID
	why, remarks := u.start("memory", "why", session, short(u.state(session).Entries[0].TurnID)).exits(0)
	wantContains(t, why+remarks, hint, "Rule seven", "1 core memory was left out")
	wantContains(t, u.ok("show", session), "1 core memory was left out")
	wantContains(t, u.ok("show", session, "--sent"), "Rule seven", "</context>\n\nfix ci")
	inspected := u.ok("memory", "inspect", hint)
	wantContains(t, inspected, "ci, tests", "by 1 turn", "The scheduler is")
	wantLacks(t, why+inspected, "\x1b")

	wantContains(t, u.ok("memory", "promote", hint), "a core memory for "+u.Workspace)
	wantContains(t, u.ok("memory", "promote", hint), "a core memory for every workspace")
	wantContains(t, u.ok("memory", "relax", hint), "a core memory for "+u.Workspace)
	wantLacks(t, u.ok("memory", "list", "-w", "~"), hint)
	wantContains(t, u.ok("memory", "forget", hint), "forgot "+hint)
	wantLacks(t, u.ok("memory", "list", "--inactive"), hint)
	wantContains(t, u.ok("memory", "summarize", session), "soft", "Deploys on Mondays")
	u.ok("memory", "off")
	u.ok("memory", "auto-summary", "on")
	wantContains(t, u.ok("memory"), "memory        off", "auto-summary  on", "7 core, 1 soft")
}

func TestASkillIsCapturedEditedAndReplacedOnlyWithAYes(t *testing.T) {
	u, server := newBuiltinUser(t, drafter)
	u.Env = append(u.Env, "EDITOR=edit", "TMPDIR="+t.TempDir())
	u.ok("run", "release @notes.txt")
	session := u.sessions()[0].ID
	harness.Equal(t, "the draft", u.ok("skills", "capture", session, "-o", "-"), releaseSkill)
	wantLacks(t, lastRequest(server).Messages[0].Text, " @notes.txt")
	u.program("edit", `: > "$1"`)
	harness.Equal(t, "what was saved", u.ok("skills", "capture", session)+u.ok("skills"), "")
	u.program("edit", `echo "Push second." >> "$1"`)
	wantContains(t, u.ok("skills", "capture", session), "saved /skill:release")
	wantContains(t, u.fails(2, "skills", "capture", session), "--yes", "Your edit is kept in")
	wantContains(t, u.ok("run", "/skill:release v2"), "Tag first.\nPush second.", "v2")

	fromWindows, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(releaseSkill+"Café last.", "\n", "\r\n"))
	harness.Must(t, err)
	u.Put("project/new.md", fromWindows)
	for _, try := range []struct {
		answer, holds string
		code          int
	}{{"n\r", "Push second.", 1}, {"y\r", "Tag first.\nCafé last.", 0}} {
		saving := u.onTerminal("skills", "save", "new.md")
		saving.expect("Save?")
		saving.typeKeys(try.answer)
		saving.exits(try.code)
		wantContains(t, u.ok("run", "/skill:release"), try.holds)
	}
	u.Put("project/new.md", releaseSkill+"Caf\xe9")
	wantContains(t, u.fails(2, "skills", "save", "new.md", "--yes"), "UTF-8")
	_, advice := u.withStdin(releaseSkill, "skills", "save", "-", "-w", ".").exits(0)
	wantContains(t, advice, "switchboard trust")
}

func TestTemplatesEditorContextAndPluginsFromTheCommandLine(t *testing.T) {
	u := newUser(t)
	u.Put("project/.switchboard/prompts/fix.md", "---\rargument-hint:\u00a0[bug]\r---\rMend $ARGUMENTS now.")
	u.Put(".switchboard/prompts/broken.md", "---\nno end")
	_, remarks := u.start("skills").exits(0)
	wantContains(t, remarks, "broken.md: its front matter has no end", "switchboard trust")
	u.ok("trust")
	wantContains(t, u.ok("skills"), "/fix [bug]", filepath.Join(u.Workspace, ".switchboard/prompts/fix.md"))

	u.Put("project/shown.json", "\uFEFF"+`{"activeFile": "old.go", "diagnostics": ["unused"]}`)
	wantContains(t, u.ok("run", "--editor-context", "shown.json", "--active-file", "a.go", "--selection", "x := 1", "/fix it"), "Mend it now.", `"a.go"`, "x := 1", "unused")
	session := u.sessions()[0].ID
	_, brief := u.start("attach", session, "--no-follow").exits(0)
	wantContains(t, brief, "> /fix it\n> [editor: a.go, a selection, 1 diagnostic]")
	wantLacks(t, brief, "Mend")
	_, whole := u.start("attach", session, "--no-follow", "-v").exits(0)
	wantContains(t, whole, "~ Sent as:\n    Mend it now.")
	_, refusal := u.withStdin(`{"activFile": "a.go"}`, "send", session, "--editor-context", "-", "hi").exits(2)
	wantContains(t, refusal, "activFile")
	u.ok("untrust", ".")
	wantContains(t, u.ok("send", session, "--wait", "/fix it"), "You said: /fix it")

	u.Put(".switchboard/plugins/hello/plugin.yaml", "run: [sh, -c, 'echo $PLUGIN_HOOK \"$PLUGIN_ARGS\"']\nfooter: true\ncommands: [{name: greet}]\n")
	u.Put(".switchboard/plugins/empty/plugin.yaml", "")
	listed, remarks := u.start("plugins", "reload").exits(0)
	wantContains(t, listed+remarks, "/greet, footer", "empty/plugin.yaml: it names no program")
	harness.Equal(t, "the list", u.ok("plugins"), listed)
	wantContains(t, u.ok("plugins", "footer", session), "footer")
	wantContains(t, u.ok("commands", session), "/compact", "/greet", "/review")
	harness.Equal(t, "a plugin's output", u.ok("commands", "run", session, "greet", "--loud", "you"), "command --loud you\n")
	wantContains(t, u.ok("commands", "run", session, "copy"), "You said: /fix it")
}

func TestProfilesRestrictASessionATurnAndADevice(t *testing.T) {
	hub, guest := newHub(t)
	hub.Configure("profiles:\n  none:\n    allowed_tools:\n")
	wantContains(t, hub.fails(2, "reload"), "line 6: profiles.none.allowed_tools: it has no value")
	hub.Configure("default_agent: scripted\ndefault_mode: yolo\nprofiles:\n  planner: {max_mode: plan}\n" +
		"  reviewer: {max_mode: ask, memory: false, workspace: '~', persona: Strict}\n")
	hub.ok("reload")
	wantContains(t, hub.ok("profiles"), "reviewer  Strict   up to ask mode; no memory; only in ~")
	hub.fails(2, "run", "--profile", "", "hello")
	wantContains(t, hub.fails(2, "run", "--profile", "nobody", "hello"), "planner, reviewer")
	_, remarks := hub.start("run", "--profile", "reviewer", "hello").exits(0)
	wantContains(t, remarks, "scripted (Strict, profile reviewer) in "+hub.UserHome+", ask mode")
	wantContains(t, hub.ok("ls"), "scripted (Strict, profile reviewer)")
	hub.ok("run", "run touch free")
	free := hub.sessions()[0].ID
	hub.ok("send", free, "--wait", "--profile", "planner", "run touch planned")
	hub.wantFile("free", true)
	hub.wantFile("planned", false)

	link := hub.invite("operator", "--profile", "reviewer")
	wantContains(t, guest.fails(2, "connect", link, "--profile", "reviewer"), "add --join")
	guest.ok("connect", link)
	wantContains(t, hub.ok("devices"), "operator (profile reviewer)")
	wantContains(t, guest.ok("--hub", "hub", "status"), "your profile  reviewer")
	wantContains(t, guest.fails(1, "--hub", "hub", "send", free, "hello"), "less restricted")
}

func TestMemoryAndTemplatesStayOnAJoinedMachine(t *testing.T) {
	hub, server := newHub(t)
	server.Put("project/.switchboard/prompts/ask.md", "recall\nsay Asked $ARGUMENTS")
	server.ok("join", hub.invite("machine"), "--name", "server")
	there := func(args ...string) string { return hub.ok(append(args, "--machine", "server")...) }
	there("memory", "on")
	there("memory", "add", "-w", "~/project", "Always use tabs")
	wantContains(t, hub.fails(2, "trust", "--machine", "server"), "name the folder")
	there("trust", "~/project")
	wantContains(t, there("skills", "-w", "~/project"), "/ask")
	wantContains(t, there("run", "-w", "~/project", "/ask twice"), "Always use tabs", "Asked twice")
	wantContains(t, hub.ok("memory", "why", hub.sessions()[0].ID), "Always use tabs")
	wantContains(t, hub.ok("memory", "status"), "off", "0 core")
	there("memory", "forget", decode[protocol.MemoriesResult](t, there("memory", "list", "--json")).Memories[0].ID)
	wantContains(t, server.ok("memory"), "0 core")

	t.Log("Joined under a profile, it keeps the hub from its memory, and starts sessions in that profile's folder.")
	server.Configure("default_agent: scripted\nprofiles: {guest: {workspace: ~/project}}\n")
	there("reload")
	server.ok("leave")
	_, grants := server.start("connect", "--join", hub.invite("viewer", "--join"), "--profile", "guest").exits(0)
	wantContains(t, grants, "under the profile guest")
	wantContains(t, server.ok("status"), "(profile guest)")
	wantContains(t, hub.ok("machines"), "online (profile guest)")
	wantContains(t, hub.fails(1, "memory", "off", "--machine", "server"), "profile guest")
	wantContains(t, there("run", "/ask again"), "Asked again")
}
