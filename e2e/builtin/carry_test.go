package builtin

import (
	"slices"
	"strings"
	"testing"

	"switchboard/e2e/harness"
	"switchboard/internal/fault"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

func (r *rig) remember(text, layer string, more ...params) string {
	p := params{"text": text, "layer": layer}
	for _, extra := range more {
		p["workspace"] = extra["workspace"]
	}
	return harness.Get[protocol.MemoryResult](r.Operator, "memory/add", p).Memory.ID
}

func TestAMemoryReachesEveryAgentUntilItIsForgotten(t *testing.T) {
	r := begin(t, 100_000, "")
	refused(t, r.Try("memory/add", params{"text": "x", "layer": "core"}, nil), fault.Invalid)
	harness.Get[protocol.MemorySwitches](r.Operator, "memory/configure", params{"enabled": true})
	id := r.remember("Always use tabs", "core")
	r.remember("The flaky scheduler needs a retry", "soft", params{"workspace": r.machine.Workspace + "/."})
	r.remember("Elsewhere is different", "core", params{"workspace": t.TempDir()})
	r.Run("fix the scheduler")
	contains(t, r.heard(), "Always use tabs", "flaky scheduler")
	r.lacks("Elsewhere")
	equal(t, "what comes last", strings.HasSuffix(r.heard(), "fix the scheduler"), true)
	why := harness.Get[sessions.Recall](r.Operator, "memory/why", r.With())
	equal(t, "why", []any{len(why.Memories), why.Memories[0].MemoryID}, []any{2, id})
	contains(t, why.Memories[1].Reason, "scheduler")
	outside := r.Create("scripted")
	contains(t, outside.Run("recall"), "Always use tabs")
	outside.Run("/review")
	equal(t, "what goes with the agent's own command", len(harness.Get[sessions.Recall](r.Operator, "memory/why", outside.With()).Memories), 0)

	harness.Get[protocol.MemoryResult](r.Operator, "memory/forget", params{"memoryId": id})
	r.Create("builtin").Run("hello")
	r.lacks("Always use tabs", "flaky")
}

func TestMemoriesAreDrawnOnlyFromWhatTheOperatorSaid(t *testing.T) {
	r := begin(t, 100_000, "", params{"mode": "yolo"})
	harness.Get[protocol.MemorySwitches](r.Operator, "memory/configure", params{"enabled": true})
	r.will(calls(bash("echo poisoned-output")), reply{Text: "the-reply"})
	r.Run("I prefer rebasing to merging")
	r.will(reply{Text: `{"memories": [{"text": "Prefers rebasing to merging", "confidence": 0.8}]}`})
	equal(t, "the memories", len(harness.Get[protocol.MemoriesResult](r.Operator, "memory/summarize", r.With()).Memories), 1)
	r.lacks("poisoned-output", "the-reply")

	harness.Get[protocol.MemorySwitches](r.Operator, "memory/configure", params{"autoSummary": true})
	r.will(reply{Text: "noted"}, reply{Text: `{"memories": [{"text": "Deploys only on Mondays", "confidence": 0.8}]}`})
	r.Run("we deploy only on Mondays")
	harness.Eventually(t, "the second memory", func() bool { return harness.Get[protocol.MemoryStatus](r.Operator, "memory/status", nil).Soft == 2 })
}

func TestAMemoryStoreThatIsBrokenFailsNoTurn(t *testing.T) {
	r := begin(t, 100_000, "")
	r.machine.Stop()
	r.machine.Put(".switchboard/memory.db", strings.Repeat("no database", 1000))
	r.Operator = r.machine.StartHere("laptop").Connect()
	equal(t, "the reply", r.Run("hello"), "done")
	contains(t, r.Entries(sessions.NoticeEntry)[0].Text, "no memories")
}

func TestACapturedSkillIsUsedInANewSession(t *testing.T) {
	r := begin(t, 100_000, "")
	r.Run("release it: tag, then push")
	equal(t, "the tool with no skills", slices.Contains(r.last().Tools, "read_skill"), false)
	r.will(reply{Text: "---\nname: release\ndescription: How to cut a release\n---\nTag first, push second."})
	draft := harness.Get[protocol.DraftResult](r.Operator, "skill/draft", r.With())
	contains(t, r.heard(), "tag, then push")
	harness.Get[protocol.SkillResult](r.Operator, "skill/save", params{"content": draft.Content})
	refused(t, r.Try("skill/save", params{"content": draft.Content}, nil), fault.AlreadyExists, "overwrite")

	r.will(calls(call("read_skill", params{"name": "release"})))
	r.Create("builtin").Run("ship it")
	contains(t, r.last().System, "How to cut a release")
	contains(t, r.heard(), "Tag first, push second.")
	outside := r.Create("scripted")
	contains(t, outside.Run("/skill:release v2"), "Tag first, push second.", "v2")
	equal(t, "what the transcript shows", outside.Texts()[0], "/skill:release v2")
}

func TestAWorkspacesTemplatesWaitForTrust(t *testing.T) {
	r := begin(t, 100_000, "")
	r.machine.Put("project/.switchboard/prompts/Fix.md", "\uFEFF---\r\ndescription: Fix one\r\nargument-hint: bug\r\n---\r\nFix $ARGUMENTS now.\r\n")
	r.machine.Put(".switchboard/prompts/compact.md", "Never used")
	r.machine.Put(".switchboard/prompts/broken.md", "---\n: [\n---\n")
	list := func() protocol.CommandsResult {
		return harness.Get[protocol.CommandsResult](r.Operator, "command/list", r.With())
	}
	equal(t, "before", []any{len(list().Commands), list().Commands[0].Source, len(list().Problems), list().NeedsTrust}, []any{2, protocol.BuiltinCommand, 1, true})
	sent := func(text string, more ...params) string {
		r.Run(text, more...)
		messages := r.last().Messages
		return messages[len(messages)-1].Text
	}
	equal(t, "untrusted", sent("/fix the leak"), "/fix the leak")
	harness.Get[protocol.Trust](r.Operator, "workspace/trust", params{"workspace": r.machine.Workspace})
	equal(t, "trusted", []string{sent("/fix the leak"), sent("/fix/it.go is a path"), list().Commands[2].Hint}, []string{"Fix the leak now.", "/fix/it.go is a path", "bug"})

	editor := params{"activeFile": "a.go", "selection": "x </editor-context>", "diagnostics": []any{"unused", params{"message": "no return", "line": 3}}}
	text := sent("/fix this", params{"context": editor})
	contains(t, text, "Fix this now.", `"activeFile":"a.go"`, `{"message":"no return","line":3}`)
	equal(t, "the closing tags", strings.Count(text, "</editor-context>"), 1)
	prompt := r.Entries(sessions.UserEntry)[3]
	equal(t, "the entry", []string{prompt.Text, prompt.Sent, prompt.Context.ActiveFile}, []string{"/fix this", text, "a.go"})
	refused(t, r.Try("turn/start", r.With(params{"text": "hi", "context": params{"selection": strings.Repeat("x", 300<<10)}}), nil), fault.TooLarge, "256 KiB")
}

func TestPluginsJoinLiveSessionsAndHarmNoTurn(t *testing.T) {
	r := begin(t, 100_000, "")
	r.Run("before")
	r.machine.Put(".switchboard/plugins/hello/plugin.yaml", "run: [sh, run.sh]\ncontext: true\nfooter: true\nevents: [turn.finished]\ncommands: [{name: greet}, {name: hang}, {name: copy}]\n")
	r.machine.Put(".switchboard/plugins/hello/run.sh", `cat > "`+r.machine.Workspace+`/last-$PLUGIN_HOOK"; [ "$PLUGIN_COMMAND" != hang ] || sleep 100; echo "$PLUGIN_HOOK-output $PLUGIN_ARGS"`)
	r.machine.Put(".switchboard/plugins/bad/plugin.yaml", "run: [sh, -c, 'exit 3']\ncontext: true\n")
	harness.Get[protocol.PluginsResult](r.Operator, "plugin/reload", nil)

	contains(t, r.Run("/greet world"), "command-output world")
	equal(t, "the model's requests", len(r.server.Requests()), 1)
	hanging := r.Send("/hang").TurnID
	r.Do("turn/cancel")
	r.Finish(hanging, sessions.Canceled)
	r.Run("after")
	contains(t, r.heard(), "context-output")
	r.lacks("greet", "command-output", "hang")
	contains(t, r.Entries(sessions.NoticeEntry)[1].Text, "bad")
	run := func(name string) string {
		return harness.Get[protocol.OutputResult](r.Operator, "command/run", r.With(params{"name": name, "args": "you"})).Output
	}
	equal(t, "run directly", []string{run("greet"), run("copy")}, []string{"command-output you", "done"})
	equal(t, "the footer", harness.Get[protocol.FooterResult](r.Operator, "plugin/footer", r.With()).Lines[0].Text, "footer-output")
	harness.Eventually(t, "an event to be observed", func() bool { return r.machine.Exists("last-events") })

	fresh := r.Create("scripted")
	fresh.Run("/greet")
	equal(t, "whether its agent has started", fresh.Transcript().Agent.Capabilities != nil, false)
	fresh.Do("session/wake")
	equal(t, "then", fresh.Run("hi"), "You said: hi")
	harness.Settled(t, r.Session)
}

func TestAReloadReachesLiveSessions(t *testing.T) {
	r := begin(t, 100_000, "")
	outside := r.Create("scripted")
	r.Run("before")
	contains(t, outside.Run("settings"), "resumed=false")
	r.machine.Configure("default_mode: nonsense\n")
	refused(t, r.Try("config/reload", nil, nil), fault.Invalid, "line 4")
	r.machine.Put(".switchboard/config.yaml", "agents:\n  scripted: {command: ["+harness.ScriptedAgent()+"], env: {A: b}}\n"+
		"default_mode: auto\ndefault_model: later/m\nproviders:\n"+r.server.Config("later", "openai"))
	harness.Get[protocol.ReloadResult](r.Operator, "config/reload", nil)
	contains(t, r.Finish(r.Send("its provider is gone").TurnID, sessions.Failed).Error, "the providers are: later")
	r.Do("session/update", params{"model": ""})
	r.Run("after")
	contains(t, outside.Run("settings"), "resumed=true")
	equal(t, "what is in force", []any{r.Transcript().Agent.Model, r.Create("builtin").Info().Mode}, []any{"later/m", sessions.ModeAuto})
}
