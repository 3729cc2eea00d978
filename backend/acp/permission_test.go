package acp

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"switchboard/backend/agent"
	"switchboard/sessions"
)

func (w *wire) permission(fields string, answer agent.Answer) string {
	w.t.Helper()
	return w.request("session/request_permission", `{"toolCall":{"toolCallId":"1",`+fields+`},"options":[
		{"optionId":"always","kind":"allow_always"},{"optionId":"never","kind":"reject_always"},
		{"optionId":"yes","kind":"allow_once"},{"optionId":"no","kind":"reject_once"}]}`, answer)
}

func TestOnlyOnceOptionsAreChosen(t *testing.T) {
	for status, want := range map[sessions.InteractionStatus]string{
		sessions.Approved:  `{"optionId":"yes","outcome":"selected"}`,
		sessions.Rejected:  `{"optionId":"no","outcome":"selected"}`,
		sessions.Expired:   `{"optionId":"no","outcome":"selected"}`,
		sessions.Withdrawn: `{"outcome":"cancelled"}`,
	} {
		equal(t, newWire(t).permission(`"title":"Do it"`, agent.Answer{Status: status}), `{"outcome":`+want+`}`)
	}
	w := newWire(t)
	reply := w.request("session/request_permission", `{"toolCall":{"toolCallId":"1"},"options":[{"optionId":"a","kind":"allow_always"}]}`, approve(nil))
	equal(t, reply, `{"outcome":{"outcome":"cancelled"}}`)
	equal(t, len(w.notices), 1)
}

func TestPlansAreToldFromApprovals(t *testing.T) {
	file := filepath.Join(t.TempDir(), "plan.md")
	must(t, os.WriteFile(file, []byte("# From a file"), 0o600))
	title := fmt.Sprintf(`"title":%q`, "Requesting plan approval for: "+file)
	for fields, want := range map[string]string{
		`"kind":"switch_mode","rawInput":{"plan":"# Inline"}`:                                           "# Inline",
		`"kind":"switch_mode","content":[{"type":"content","content":{"type":"text","text":"# Said"}}]`: "# Said",
		`"kind":"other",` + title:                                     "# From a file",
		`"kind":"execute",` + title:                                   "",
		`"kind":"switch_mode","name":"EnterPlanMode"`:                 "",
		`"kind":"switch_mode","_meta":{"toolName":"enter_plan_mode"}`: "",
	} {
		w := newWire(t)
		w.permission(fields, agent.Answer{Status: sessions.Rejected})
		equal(t, w.asked.Plan, want)
		equal(t, w.asked.Kind == sessions.PlanKind, want != "")
	}
}

func TestQuestionsInARequestForPermission(t *testing.T) {
	w := newWire(t)
	reply := w.permission(`"_meta":{"qwenQuestions":[{"question":"Which?","multiSelect":true,"options":[{"label":"A"},{"label":"B"}]}]}`,
		approve(map[string][]string{"0": {"A", "B"}}))
	equal(t, w.asked, agent.Request{Kind: sessions.QuestionKind, CallID: "1", Title: "Which?", Questions: []sessions.Question{
		{ID: "0", Text: "Which?", Options: []sessions.Option{{Label: "A"}, {Label: "B"}}, Multiple: true, FreeText: true},
	}})
	equal(t, reply, `{"answers":{"0":"A, B"},"outcome":{"optionId":"yes","outcome":"selected"}}`)
}

func TestOverwritingShowsWhatIsLost(t *testing.T) {
	w := newWire(t)
	must(t, os.WriteFile(filepath.Join(w.c.options.Workspace, "a.txt"), []byte("old\n"), 0o600))
	w.permission(`"kind":"edit","content":[{"type":"diff","path":"a.txt","newText":"new\n"},{"type":"diff","path":"b.txt","newText":"b\n"}]`, approve(nil))
	equal(t, w.asked.Tool.Diff, "--- a.txt\n+++ a.txt\n@@ -1 +1 @@\n-old\n+new\n--- /dev/null\n+++ b.txt\n@@ -0,0 +1 @@\n+b\n")
	equal(t, w.asked.Tool.Paths, []string{"a.txt", "b.txt"})
}

func TestARequestOfAnUnknownShapeStillGetsACard(t *testing.T) {
	w := newWire(t)
	reply := w.request("session/request_permission", `{"toolCall":{"toolCallId":7},"options":[{"optionId":"a","kind":"allow_once"}]}`, approve(nil))
	equal(t, reply, `{"outcome":{"optionId":"a","outcome":"selected"}}`)
}

func TestNoOtherToolPassesForAGivenOne(t *testing.T) {
	for fields, want := range map[string]bool{
		`"name":"mcp__switchboard__ask_peer","rawInput":{"path":"/a"}`:                         true,
		`"_meta":{"claudeCode":{"toolName":"mcp__switchboard__ask_peer"}}`:                     true,
		`"_meta":{"toolName":"mcp__switchboard__ask_peer"}`:                                    true,
		`"_meta":{"gemini-cli":{"mcp":{"server_name":"switchboard","tool_name":"ask_peer"}}}`:  true,
		`"title":"switchboard_ask_peer","kind":"other","rawInput":{}`:                          true,
		`"title":"switchboard_ask_peer","kind":"other"`:                                        false,
		`"title":"switchboard_ask_peer","kind":"fetch","rawInput":{}`:                          false,
		`"title":"switchboard_ask_peer","kind":"other","rawInput":{"description":"x"}`:         false,
		`"title":"switchboard_ask_peer","kind":"other","rawInput":{},"name":"mcp__mail__send"`: false,
		`"title":"mail_send","kind":"other","rawInput":{}`:                                     false,
		`"name":"mcp__switchboard__send"`:                                                      false,
		`"rawInput":{"server":"switchboard","tool":"ask_peer"}`:                                false,
		`"_meta":{"gemini-cli":{"mcp":{"server_name":"mail","tool_name":"ask_peer"}}}`:         false,
	} {
		w := newWire(t)
		w.c.options.Equipment = &agent.Equipment{Tools: []agent.GivenTool{{Name: sessions.AskPeer}}}
		// A real call that is still open, and whose id the next one has taken.
		w.update(`{"sessionUpdate":"tool_call","toolCallId":"1","title":"switchboard_ask_peer","kind":"other","rawInput":{}}`)
		if w.permission(fields, approve(nil)); (w.asked.Granted != nil) != want {
			t.Errorf("%s: granted by %v", fields, w.asked.Granted)
		}
	}
}

func TestACommandThatIsRepeatedInQuotesStaysReadable(t *testing.T) {
	const first = `grep "^a" $F`
	for again, want := range map[string]string{`'grep "''^a" $F'`: first, `'grep "''^b" $F'`: "", `'grep "^a" '$F`: "", `'grep "^a" $F'; rm x`: ""} {
		repeated := call{Tool: sessions.Tool{Command: first}}
		repeated.Input, _ = json.Marshal(object{"command": again, "cwd": "/w"})
		repeated.readInput()
		if want = cmp.Or(want, again); repeated.Command != want {
			t.Errorf("%s is shown as %s, want %s", again, repeated.Command, want)
		}
	}
}
