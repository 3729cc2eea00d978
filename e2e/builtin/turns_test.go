package builtin

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"image"
	"image/png"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"switchboard/backend/builtin/model"
	"switchboard/e2e/doubles/modeltest"
	"switchboard/e2e/harness"
	"switchboard/internal/fault"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

func picture() []byte {
	var out bytes.Buffer
	_ = png.Encode(&out, image.NewGray(image.Rect(0, 0, 8, 8)))
	return out.Bytes()
}

func TestAWholeTaskOnEachAPIAndThenOnTheOthers(t *testing.T) {
	eachAPI(t, 100_000, func(t *testing.T, r *rig) {
		r.put("a.txt", "one\r\n")
		r.put("a.png", string(picture()))
		r.put("Agents.md", "\uFEFFWear a hat.\r\n")
		r.will(
			reply{Reasoning: "hmm", Text: "Looking.", Calls: []model.Call{call("read", params{"path": "a.txt"}), call("read", params{"path": "a.png"})}},
			calls(call("edit", params{"path": "a.txt", "old_string": "one", "new_string": "two"}), bash("cat a.txt")),
			calls(call("todo", params{"todos": []params{{"content": "Edit", "status": "completed"}}})),
		)
		turn := r.Send("go", params{"attachments": []params{{"type": "image", "data": base64.StdEncoding.EncodeToString(picture())}}}).TurnID
		contains(t, r.Answer("approve").Tool.Diff, "-one", "+two")
		r.Answer("approve", params{"feedback": "then stop"})
		r.Finish(turn, sessions.Completed)
		contains(t, r.last().System, "says:\n\nWear a hat.")
		contains(t, r.heard(), "1\tone", "two\r\n", "The operator says: then stop")
		images := 0
		for _, m := range r.last().Messages {
			images += len(m.Images)
		}
		transcript := r.Transcript()
		equal(t, "what came of it", []any{images, r.Entries(sessions.ReasoningEntry)[0].Text, transcript.Todos[0].Text, transcript.Usage.ContextSize},
			[]any{2, "hmm", "Edit", int64(100_000)})
		for _, api := range apis() {
			r.Do("session/update", params{"model": api + "/m"})
			r.will(reply{Reasoning: "more", Calls: []model.Call{call("glob", params{"pattern": "*.txt"})}})
			equal(t, "the reply after a change to "+api, r.Run("again"), "done")
			equal(t, "the API", r.last().API, api)
		}
		harness.Settled(t, r.Session)
	})
}

func TestCancelStopsAtOnceAndLeavesAValidHistory(t *testing.T) {
	eachAPI(t, 100_000, func(t *testing.T, r *rig) {
		r.Do("session/update", params{"mode": "yolo"})
		r.will(reply{Reasoning: "hmm", Calls: []model.Call{bash("echo begun; sleep 600"), bash("touch never")}}, reply{Reasoning: "half", Hang: true})
		turn := r.Send("go").TurnID
		harness.Eventually(t, "live output", func() bool {
			tools := r.Entries(sessions.ToolEntry)
			return len(tools) > 0 && tools[0].Tool.Output == "begun\n"
		})
		r.Do("turn/cancel")
		r.Finish(turn, sessions.Canceled)
		turn = r.Send("again").TurnID
		harness.Eventually(t, "the request", func() bool { return len(r.server.Requests()) == 2 })
		r.Do("turn/cancel")
		r.Finish(turn, sessions.Canceled)
		r.Run("and now")
		contains(t, r.heard(), "begun\n\n[The turn was stopped", "again", "and now")
		equal(t, "the second call ran", r.machine.Exists("never"), false)
	})
}

func TestASteerJoinsAfterThePresentBatch(t *testing.T) {
	r := begin(t, 100_000, "")
	r.will(calls(bash("echo first"), bash("echo second")))
	turn := r.Send("go").TurnID
	r.Pending(1)
	steer := r.Send("turn left", params{"behavior": "steer"})
	equal(t, "the status", []any{steer.Status, r.Turn(steer.TurnID).Status}, []any{protocol.Steered, sessions.Queued})
	r.Answer("approve")
	r.Answer("approve")
	r.Finish(turn, sessions.Completed)
	equal(t, "what the model heard", strings.Fields(r.heard()), strings.Fields("go first second turn left"))
	equal(t, "steered into", r.Turn(steer.TurnID).SteeredInto, turn)
}

func TestInPlanModeOnlyReadingToolsRun(t *testing.T) {
	r := begin(t, 100_000, "", params{"mode": "plan"})
	r.will(calls(bash("touch a"), call("write", params{"path": "a", "content": ""}), call("glob", params{"pattern": "*"})),
		calls(call("exit_plan_mode", params{"plan": "first"})), calls(bash("touch a"), call("exit_plan_mode", params{"plan": "second"})))
	turn := r.Send("go").TurnID
	equal(t, "the first request", r.Answer("reject", params{"feedback": "shorter"}).Plan, "first")
	equal(t, "the second", r.Pending(1)[0].Plan, "second")
	contains(t, r.heard(), "only the tools that read", "Nothing was found.", "rejected the plan", "shorter")
	contains(t, r.last().System, "plan mode")
	r.will(calls(bash("touch b")))
	r.Answer("approve")
	r.Answer("approve")
	r.Finish(turn, sessions.Completed)
	r.will(calls(bash("touch a")))
	turn = r.Send("more").TurnID
	r.Pending(1)
	planless := strings.Contains(r.last().System, "plan mode")
	r.Do("session/update", params{"mode": "plan"})
	r.Answer("approve")
	r.Finish(turn, sessions.Completed)
	equal(t, "the files and the prompt", []bool{r.machine.Exists("a"), r.machine.Exists("b"), planless}, []bool{false, true, false})
}

func TestMistakesOfTheModelAreToldToItAndARutIsStopped(t *testing.T) {
	eachAPI(t, 100_000, func(t *testing.T, r *rig) {
		r.will(calls(model.Call{Name: "read", Arguments: []byte(`{"path": "a`)}, call("read", params{}), call("teleport", params{})))
		r.Run("go")
		contains(t, r.heard(), "not a valid JSON object", "do not fit the schema", `no tool "teleport"`)
		r.will(slices.Repeat([]reply{calls(call("read", params{"path": "missing"}))}, 4)...)
		contains(t, r.Finish(r.Send("again").TurnID, sessions.Failed).Error, "same failing call of read")
		equal(t, "the next turn", r.Run("stop that"), "done")
	})
}

func TestFailuresOfTheProviderLeaveTheSessionUsable(t *testing.T) {
	r := begin(t, 100_000, "")
	r.will(reply{Status: 429, RetryAfter: "0"})
	equal(t, "after a retry", r.Run("go"), "done")
	equal(t, "the retry", r.events(sessions.ModelRetrying)[0].Retry.Attempt, 1)
	r.will(reply{Status: 401}, reply{Text: "half a", Cut: true})
	contains(t, r.Finish(r.Send("one").TurnID, sessions.Failed).Error, "key")
	cut := r.Finish(r.Send("two").TurnID, sessions.Failed)
	equal(t, "the text that had streamed", r.Said(cut.ID), "half a")
	contains(t, r.Finish(r.Send("three", params{"options": params{"model": "nobody/m"}}).TurnID, sessions.Failed).Error, "nobody")
	equal(t, "the next turn", r.Run("four"), "done")
}

func TestASessionAndATurnChooseToolsPromptAndModel(t *testing.T) {
	r := begin(t, 100_000, "", params{"tools": []string{"read", "bash", "grep"}, "systemPrompt": "You are a heron.", "mode": "yolo"})
	r.will(calls(bash("touch a")))
	r.Run("go", params{"options": params{"model": "openai/m", "reasoningEffort": "high", "allowedTools": []string{"read", "bash", "write"}, "disabledTools": []string{"bash"}}})
	equal(t, "the turn's", []any{r.last().API, r.last().Effort, r.last().Tools, r.machine.Exists("a")}, []any{"openai", "high", []string{"read"}, false})
	r.Run("again")
	equal(t, "the session's", []any{r.last().API, r.last().Tools, r.last().System[:16]}, []any{"anthropic", []string{"read", "grep", "bash"}, "You are a heron."})
	refused(t, r.Try("turn/start", r.With(params{"text": "x", "options": params{"disabledTools": []string{"Bash"}}}), nil), fault.Invalid, "bash")
	refused(t, r.Try("session/create", params{"agent": "scripted", "workspace": "~", "tools": []string{}}, nil), fault.Unsupported)
	listed := harness.Get[protocol.ToolsResult](r.Operator, "tool/list", nil).Tools
	equal(t, "the tools", len(listed), 10)
	contains(t, string(listed[1].InputSchema), `"required":["path","content"]`)
}

func TestLongOutputIsCutForTheModelAndCanBePaged(t *testing.T) {
	r := begin(t, 100_000, "", params{"mode": "yolo"})
	r.will(calls(bash(`for ((i = 1; i <= 20000; i++)); do echo "line $i"; done`)))
	r.willDo(func(request modeltest.Request) reply {
		path := regexp.MustCompile(`output:\w+`).FindString(request.Messages[len(request.Messages)-1].Text)
		return calls(call("read", params{"path": path, "offset": 10000, "limit": 1}))
	})
	r.Run("go")
	contains(t, r.heard(), "line 1\n", "line 20000\n", "10000\tline 10000\n")
	r.lacks("line 9999\n")
}

func TestAKeyReachesNoToolLogOrClient(t *testing.T) {
	t.Parallel()
	const saved, inherited = "sk-saved-secret", "sk-inherited-secret"
	r := &rig{t: t}
	r.server = modeltest.New(t, r.answer)
	r.machine = harness.NewMachine(t, "")
	r.machine.Env = append(r.machine.Env, "OPENAI_API_KEY="+inherited, "OPENAI_BASE_URL="+r.server.URL+"/v1")
	o := r.machine.Start().Connect()
	answer := harness.Get[params](o, "provider/save", params{"name": "mine", "api": "openai", "baseUrl": r.server.URL + "/v1", "apiKey": saved})
	r.Session = o.Create("builtin", params{"model": "mine/m", "mode": "yolo", "workspace": "~"})
	r.will(calls(bash("env"), bash("cat .switchboard/providers.json"), call("grep", params{"pattern": "apiKey"}), call("read", params{"path": ".switchboard/token"})))
	r.Run("go")
	contains(t, r.heard(), "OPENAI_BASE_URL=", "[a provider's key]", "Nothing was found.", "belongs to Switchboard")
	log, _ := os.ReadFile(r.machine.Home.LogFile())
	seen, _ := json.Marshal([]any{answer, r.Log(), string(log), r.heard()})
	info, err := os.Stat(filepath.Join(string(r.machine.Home), "providers.json"))
	must(t, err)
	equal(t, "a key was seen, and the file's mode", []any{bytes.Contains(seen, []byte("-secret")), info.Mode().Perm()}, []any{false, os.FileMode(0o600)})
}

func TestToolsOfARealMCPServer(t *testing.T) {
	server, err := filepath.Abs("../tools/node_modules/@modelcontextprotocol/server-everything/dist/index.js")
	must(t, err)
	r := begin(t, 100_000, "mcp_servers:\n  every: {command: [node, "+server+"]}\n  broken: {command: [sh, -c, 'echo no luck >&2']}\n")
	listed := harness.Get[protocol.ToolsResult](r.Operator, "tool/list", nil)
	equal(t, "the problems", len(listed.Problems), 1)
	r.will(calls(call("mcp__every__echo", params{"message": "heron"}), call("mcp__every__get-tiny-image", params{}), call("mcp__every__get-sum", params{"a": "x"})))
	turn := r.Send("go").TurnID
	equal(t, "the request", r.Answer("approve").Title, "every: echo")
	r.Answer("approve")
	r.Answer("approve")
	r.Finish(turn, sessions.Completed)
	contains(t, r.heard(), "Echo: heron", "the tool reported an error")
	contains(t, r.Entries(sessions.NoticeEntry)[0].Text, "broken", "no luck")
	// That server's picture has a wrong checksum, and must not reach a provider.
	contains(t, r.heard(), "An image was left out: the image is damaged")
}

func TestItsFileToolsReachItsOwnWorktreeAndNoOther(t *testing.T) {
	r := begin(t, 100_000, "default_mode: auto\n")
	r.machine.InitRepository()
	s, other := r.Create("builtin", params{"worktree": true}), r.Create("builtin", params{"worktree": true})
	r.will(calls(call("write", params{"path": "new.txt", "content": "x"}), call("grep", params{"pattern": "one"}), call("read", params{"path": other.Info().Workspace + "/a.txt"})))
	s.Run("go")
	contains(t, r.heard(), "a.txt:1", "belongs to Switchboard")
	equal(t, "what it wrote", r.machine.Git(s.Info().Workspace, "status", "--short"), "?? new.txt")
}

func TestAFileThatIsSteeredInIsReadAndSearchedButNotChanged(t *testing.T) {
	r := begin(t, 100_000, "")
	r.will(calls(bash("true")))
	turn := r.Send("go").TurnID
	r.Pending(1)
	file := params{"type": "file", "name": "app.log", "data": base64.StdEncoding.EncodeToString([]byte("the kestrel fell"))}
	steer := r.Send("see this", params{"behavior": "steer", "attachments": []params{file}}).TurnID
	path := r.Turn(steer).Attachments[0].Path
	r.will(calls(
		call("read", params{"path": path}), call("grep", params{"pattern": "kestrel", "path": filepath.Dir(path)}),
		call("write", params{"path": path, "content": "changed"}),
	))
	r.Answer("approve")
	r.Finish(turn, sessions.Completed)
	contains(t, r.heard(), path+" (16 bytes)", "1\tthe kestrel fell", "app.log:1:the kestrel fell", "can only be read")
}
