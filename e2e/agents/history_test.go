//go:build agents

package agents

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"switchboard/e2e/harness"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

// talk has one turn, in which all that is said is marked for wantContext.
func (r *rig) talk(prompt, answer string, first ...reply) {
	r.t.Helper()
	r.s.Finish(r.send("say-"+prompt, append(first, reply{text: "say-" + answer})...), sessions.Completed)
}

// wantContext checks all the marked words of the latest request, in order, and whether any were retold as text.
func (r *rig) wantContext(retold bool, want string) {
	r.t.Helper()
	requests := r.model.heard()
	last, got := requests[len(requests)-1], []string{}
	for _, match := range regexp.MustCompile(`say-(\w+)`).FindAllStringSubmatch(last, -1) {
		got = append(got, match[1])
	}
	harness.Equal(r.t, "the context", strings.Join(got, " "), want)
	harness.Equal(r.t, "retold, and marked so", []bool{strings.Contains(last, "earlier-conversation"), r.s.Info().HandedOff}, []bool{retold, retold})
}

func (r *rig) goTo(text string, more ...harness.Params) {
	r.t.Helper()
	r.s.Do("session/navigate", append(more, harness.Params{"entryId": r.s.Node("say-" + text)})...)
}

func TestEditAndResendForksTheAgentsOwnConversation(t *testing.T) {
	each(t, func(t *testing.T, r *rig) {
		s := r.open()
		r.put("project/note.txt", "say-note")
		r.talk("a", "A", r.glance(r.path("note.txt")))
		r.talk("b", "B")
		r.goTo("b")
		r.talk("c", "C")
		r.wantContext(false, "a note A c")

		t.Log("A clone forks that fork.")
		r.s = s.Made("session/clone", s.With())
		r.talk("d", "D")
		r.wantContext(false, "a note A c C d")
		r.s.Do("session/close")

		t.Log("The old branch is as it was, and the first message can be edited too.")
		r.s = s
		r.goTo("B")
		r.talk("e", "E")
		r.wantContext(false, "a note A b B e")
		r.goTo("a")
		r.talk("f", "F")
		r.wantContext(false, "f")
	}, "copilot", "gemini", "opencode", "qwen")
}

func TestAnImportLeavesTheOriginalToWhoeverHasItOpen(t *testing.T) {
	each(t, func(t *testing.T, r *rig) {
		s := r.open()
		r.talk("a", "A")
		ref := s.Transcript().Agent.Ref
		// Once it is purged, it is only the agent's.
		takeOver := func(s *harness.Session) {
			s.Do("session/delete")
			harness.Get[struct{}](s.Operator, "trash/empty", nil)
			r.s = s.Made("agent/import", harness.Params{"agent": r.name, "ref": ref, "workspace": r.Workspace})
		}
		takeOver(s)
		r.wantText("the notice", encode(r.s.Entries(sessions.NoticeEntry)), "goes on in a copy")
		r.talk("b", "B")
		r.model.wantHeard("say-a", "say-A")
		harness.Equal(t, "it was retold", r.s.Info().HandedOff, r.name == "qwen" || r.name == "copilot")

		takeOver(r.s)
		harness.Equal(t, "prompts in the original", len(r.s.Entries(sessions.UserEntry)), 1)
	}, "gemini")
}

func TestHandOffFromClaudeToCodexAndBack(t *testing.T) {
	each(t, func(t *testing.T, r *rig) {
		other := r.addCodex()
		r.open()
		r.put("private.txt", "say-secret")
		r.talk("a", "A @"+filepath.Join(r.UserHome, "private.txt"))
		r.talk("b", "B")

		r.s = r.s.Made("session/fork", r.s.With(harness.Params{"entryId": r.s.Node("say-b"), "agent": other.name}))
		r.talk("c", "C")
		r.model.wantHeard("/responses\n")
		r.wantContext(true, "a A c")
		r.talk("d", "D")
		r.wantContext(true, "a A c C d")

		r.s = r.s.Made("session/clone", r.s.With(harness.Params{"agent": r.name}))
		r.talk("e", "E")
		r.model.wantHeard("/messages\n")
		r.wantContext(true, "a A c C d D e")
	}, "codex", "copilot", "gemini", "opencode", "qwen")
}

func TestABranchIsSummarisedWithNoTools(t *testing.T) {
	each(t, func(t *testing.T, r *rig) {
		server, err := filepath.Abs("testdata/mcp.mjs")
		harness.Must(t, err)
		r.logIn(r, []string{"node", server, r.path("listed")})
		r.create()
		// In a prompt, some agents take this as a file to attach.
		r.put("private.txt", "A nightjar.")
		mention := " @" + filepath.Join(r.UserHome, "private.txt")
		r.talk("a", "A"+mention)
		r.talk("b", "B"+mention)
		if r.name == "codex" {
			// It gives its newer models more tools, which it lists among the messages.
			r.s.Do("session/update", harness.Params{"model": "gpt-6.2-sol"})
		}
		r.goTo("b", harness.Params{"summarize": true})
		if r.name == "codex" {
			r.s.Do("session/update", harness.Params{"model": r.vendor.model})
		}
		harness.Equal(t, "the summary", r.s.Entries(sessions.BranchSummaryEntry)[0].Text, summary)
		// Some ask for a title as well.
		asked := strings.Join(r.model.askedToSummarise(), "\n")
		r.wantText("the question", asked, "say-b", "say-B")
		var tools []string
		for _, match := range regexp.MustCompile(`"name":"(\w+)"|"type":"(\w+_search)`).FindAllStringSubmatch(asked, -1) {
			tools = append(tools, match[1]+match[2])
		}
		harness.Equal(t, "the tools", tools, map[string][]string{"gemini": {"update_topic"}, "qwen": {"get_goal"}}[r.name])

		r.talk("c", "C")
		r.model.wantHeard("say-a", "say-A", summary)
		requests := r.model.heard()
		last := requests[len(requests)-1]
		harness.Equal(t, "the branch that was left is in the context", strings.Contains(last, "say-B"), false)
		harness.Equal(t, "a file that the model named was read", strings.Contains(asked+last, "nightjar"), false)
		harness.Equal(t, "handed off", r.s.Info().HandedOff, r.name != "claude" && r.name != "codex")
	})
}

// runByHand has the agent's own command line take a prompt.
func (r *rig) runByHand(prompt string) {
	r.t.Helper()
	words := map[string][]string{"claude": {"claude-agent-acp", "--cli", "--print"}, "codex": {"codex", "exec", "--skip-git-repo-check"}}[r.name]
	ctx, cancel := context.WithTimeout(r.t.Context(), 3*time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, filepath.Join(string(r.Home), "agents", r.name, "node_modules", ".bin", words[0]), append(words[1:], prompt)...)
	cmd.Dir, cmd.Env = r.Workspace, r.Env
	if output, err := cmd.CombinedOutput(); err != nil {
		r.t.Fatalf("%v: %.2000s", err, output)
	}
}

// importOfOwn returns the params that import the one conversation which the agent has had.
func (r *rig) importOfOwn() harness.Params {
	// Codex does not list what `codex exec` made, so the id comes from the name of the agent's file.
	glob := map[string]string{"claude": ".claude/projects/*/*.jsonl", "codex": ".codex/sessions/*/*/*/*.jsonl"}[r.name]
	files, _ := filepath.Glob(filepath.Join(r.UserHome, glob))
	harness.Equal(r.t, "the agent's files", len(files), 1)
	name := strings.TrimSuffix(files[0], ".jsonl")
	return harness.Params{"agent": r.name, "ref": name[len(name)-36:], "workspace": r.Workspace}
}

func TestALongSessionFromTheAgentsCommandLineIsImported(t *testing.T) {
	const answers, callsEach = 9, 50
	each(t, func(t *testing.T, r *rig) {
		r.logIn(r, nil)
		var replies []reply
		for i := range answers * callsEach {
			name := fmt.Sprintf("note%d.txt", i)
			r.put("project/"+name, fmt.Sprintf("page %d.", i))
			if next := r.glance(r.path(name)); i%callsEach == 0 {
				replies = append(replies, next)
			} else {
				replies[i/callsEach].more = append(replies[i/callsEach].more, next.input)
			}
		}
		r.model.script(append(replies, reply{text: "say-A"})...)
		r.runByHand("say-a")

		o := r.Start().Connect()
		p := r.importOfOwn()
		s := o.Made("agent/import", p)
		counts := map[sessions.EntryKind]int{}
		for _, node := range s.Tree() {
			counts[node.Kind]++
		}
		harness.Equal(t, "what was imported", counts, map[sessions.EntryKind]int{
			sessions.UserEntry: 1, sessions.ToolEntry: answers * callsEach, sessions.AssistantEntry: 1, sessions.NoticeEntry: 1,
		})
		r.s = s
		r.talk("b", "B")
		r.wantContext(false, "a A b")
		r.model.wantHeard("page 0.", "page 449.")

		t.Log("Its last reply is a place to fork at, and it stays the only session made from the agent's.")
		r.goTo("b")
		r.talk("c", "C")
		r.wantContext(false, "a A c")
		harness.Equal(t, "a second import", o.Made("agent/import", p).ID, s.ID)
		kept := harness.Get[protocol.KeptResult](o, "agent/sessions", harness.Params{"agent": r.name, "workspace": r.Workspace}).Sessions
		harness.Equal(t, "how many it lists, with the copy and the fork", len(kept), map[string]int{"claude": 3, "codex": 2}[r.name])
		for _, k := range kept {
			harness.Equal(t, "who has "+k.Ref, k.SessionID, s.ID)
		}
	}, "copilot", "gemini", "opencode", "qwen")
}
