package protocol

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/uuid"

	"switchboard/e2e/harness"
	"switchboard/internal/fault"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

func talked(t *testing.T, config string) (*harness.Machine, *harness.Session) {
	t.Parallel()
	m := harness.NewMachine(t, config).StartHere("laptop")
	s := m.Connect().Create("scripted", params{"model": "large"})
	s.Run("one")
	s.Run("two")
	return m, s
}

func TestNavigatingGivesTheAgentJustTheActiveBranch(t *testing.T) {
	_, s := talked(t, "")
	oldEnd := s.Node("You said: two")
	moved := harness.Get[protocol.BranchResult](s.Operator, "session/navigate", s.With(params{"entryId": s.Node("two")}))
	equal(t, "the text to edit", *moved.Text, "two")
	equal(t, "the branch", s.Texts(), []string{"one", "You said: one"})
	told := s.Run("recall")
	contains(t, told, "[operator]\n  one\n[agent]\n  You said: one\n</earlier")
	equal(t, "handed off", s.Info().HandedOff, true)
	equal(t, "where the old end is", harness.Get[sessions.Place](s.Operator, "session/locate", s.With(params{"entryId": s.Node("two")})), sessions.Place{LeafID: oldEnd, Depth: 2})
	equal(t, "the other branch", len(harness.Get[sessions.Transcript](s.Operator, "session/transcript", s.With(params{"leafId": oldEnd})).Entries), 4)

	s.Do("session/label", params{"entryId": oldEnd, "label": " first\ntry "})
	s.Do("session/navigate", params{"entryId": oldEnd})
	equal(t, "the label", s.Transcript().Entries[3].Label, "first try")
	contains(t, s.Run("/review\nrecall"), "Ready.", "You said: /review", "  You said: two")

	s.Do("session/navigate", params{"entryId": s.Node("one"), "summarize": true, "instructions": "mind the tests"})
	entries := s.Transcript().Entries
	equal(t, "all that is left", []any{len(entries), entries[0].Kind}, []any{1, sessions.BranchSummaryEntry})
	contains(t, entries[0].Text, "Aside:", "You said: two", "mind the tests")
	contains(t, s.Run("recall"), "[summary of a branch that was abandoned]")
	harness.Settled(t, s)
}

func TestALongBranchIsSummarisedForTheHandOff(t *testing.T) {
	_, s := talked(t, "")
	// It fits the usual limit, and not the window that the agent reports.
	s.Run("usage\nlong 110000")
	s.Run("say the end")
	contains(t, s.Made("session/clone", s.With()).Run("recall"), "[summary of the earlier part]", "[agent]\n  the end")
}

func TestAHandOffThatWasCutShortIsMadeAgain(t *testing.T) {
	_, s := talked(t, "")
	clone := s.Made("session/clone", s.With())
	clone.Finish(clone.Send("fail no luck").TurnID, sessions.Failed)
	contains(t, clone.Run("recall"), "You said: two", "fail no luck")
}

func TestAPromptThatGotNoReplyIsHandedOffToo(t *testing.T) {
	_, s := talked(t, "")
	stuck := s.Create("scripted")
	stuck.Finish(stuck.Send("fail the whole task").TurnID, sessions.Failed)
	contains(t, stuck.Made("session/clone", stuck.With()).Run("recall"), "[operator]\n  fail the whole task\n</earlier", "only if you are asked")
}

func TestASideQuestionLeavesOnlyItsCost(t *testing.T) {
	_, s := talked(t, "")
	before := s.Log()
	contains(t, harness.Get[protocol.AskResult](s.Operator, "session/ask", s.With(params{"question": "what now?"})).Answer, "You said: two", "what now?")
	added := s.Log()[len(before):]
	equal(t, "what the log gained", []any{len(added), added[0].Payload.Usage.Side.InputTokens}, []any{1, int64(100)})
	refused(t, s.Try("session/ask", s.With(params{"question": " \n"}), nil), fault.Invalid, "empty")
}

func TestForksAndClonesOutliveTheirParent(t *testing.T) {
	_, s := talked(t, "")
	s.Do("session/navigate", params{"entryId": s.Node("two")})
	s.Run("output 40000")
	s.Run("three")
	forking := s.With(params{"entryId": s.Node("three"), "newSessionId": uuid.NewString()})
	made := harness.Get[protocol.BranchResult](s.Operator, "session/fork", forking)
	equal(t, "the fork", []any{*made.Text, made.Session.ParentID, made.Session.Model, made.Session.Name}, []any{"three", s.ID, "large", "one (fork)"})
	fork, clone := s.Made("session/fork", forking), s.Made("session/clone", s.With(params{"agent": "bare"}))
	equal(t, "the repeat", fork.ID, made.Session.ID)
	equal(t, "the clone", []any{clone.Texts(), clone.Info().HandedOff, clone.Info().Model}, []any{s.Texts(), true, ""})
	equal(t, "the fork's tree", len(fork.Tree()), len(s.Texts())-2)

	refused(t, s.Try("session/fork", s.With(params{"entryId": s.Node("You said: one")}), nil), fault.Invalid, "user's message")
	refused(t, s.Try("session/fork", fork.With(params{"entryId": s.Node("two")}), nil), fault.NotFound)
	refused(t, s.Try("session/clone", s.With(params{"newSessionId": s.ID}), nil), fault.Invalid, "taken")
	refused(t, s.Try("session/clone", s.With(params{"agent": "nobody"}), nil), fault.Invalid, "no agent")
	s.Send("wait")
	refused(t, s.Try("session/navigate", s.With(params{"entryId": s.Node("one")}), nil), fault.Busy)

	s.Do("session/delete")
	s.Do("session/purge")
	whole, err := s.Download(t.Context(), fork.Entries(sessions.ToolEntry)[0].Tool.Truncated["output"])
	equal(t, "the shared output", []any{len(whole), err}, []any{40000, nil})
	contains(t, fork.Run("recall"), "You said: one")
	harness.Settled(t, fork)
}

func TestSearchTakesAnyTextAsWords(t *testing.T) {
	_, s := talked(t, "")
	s.Do("session/update", params{"mode": "yolo"})
	s.Run(`say Café "rate-limit" AND NOT 数据库连接 テストを実行` + "\nrun echo needle\nwrite notes_file.md hidden\nthink secret")
	for query, count := range map[string]int{
		"cafe": 2, "CAFÉ": 2, `"rate-limit`: 2, "limit-rate": 0, "AND": 2, "AND NOT": 2, "cafe OR nothing": 0, "数据": 2, "据连": 0, "テスト": 2,
		"need": 2, "notes_file.md": 2, "secret": 1, `*"(^:-`: 0, "": 0, "NEAR(": 0,
	} {
		equal(t, "the hits for "+query, len(s.Search(query)), count)
	}
	hit := s.Search("needle")[0]
	equal(t, "the hit", []any{hit.EntryID, hit.Snippet, hit.Matches, hit.Machine}, []any{s.Node("echo needle"), "echo needle", []string{"needle"}, "laptop"})
}

func TestAnExportImportsWholeOrNotAtAll(t *testing.T) {
	_, s := talked(t, "")
	s.Do("session/navigate", params{"entryId": s.Node("two")})
	s.Do("session/label", params{"entryId": s.Node("two"), "label": "dead end"})
	id := s.Send("output 40000\nrun true\ntodo\nusage").TurnID
	s.Answer("approve")
	s.Finish(id, sessions.Completed)
	s.Send("run false")
	s.Pending(1)
	s.Send("later")
	file := s.Export("json")

	other := harness.NewMachine(t, "").StartHere("other").Connect()
	for cause, damaged := range map[string][]byte{
		"not whole JSON":     file[:len(file)/2],
		"format":             []byte("{}"),
		"parent of entry 2":  bytes.Replace(file, []byte(`"parentId":"`), []byte(`"parentId":"x`), 1),
		"damaged or missing": bytes.Replace(file, []byte("b29vb29v"), []byte("b29vb29w"), 1),
		"unknown kind":       bytes.Replace(file, []byte(`"kind":"user"`), []byte(`"kind":"User"`), 1),
		"label of entry":     bytes.Replace(file, []byte("dead end"), bytes.Repeat([]byte("x"), 201), 1),
		"cannot be string":   bytes.Replace(file, []byte(`"entries":[`), []byte(`"entries":["x",`), 1),
	} {
		refused(t, other.Try("session/import", other.Importing(damaged), nil), fault.Invalid, cause)
	}
	huge := bytes.Replace(file, []byte(`"text":"one`), []byte(`"text":"`+strings.Repeat("x", sessions.EventLimit)), 1)
	refused(t, other.Try("session/import", other.Importing(huge), nil), fault.TooLarge, "nothing was imported", "8 MiB")
	equal(t, "what was imported", len(harness.Get[protocol.SessionsResult](other, "session/list", nil).Sessions), 0)

	saved := "\uFEFF" + strings.Replace(string(file), "{", "{\r\n  ", 1) + "\r\n"
	imported := other.Made("session/import", other.Importing([]byte(saved)))
	equal(t, "a second import", other.Made("session/import", other.Importing(file)).ID, imported.ID)
	equal(t, "the tree", imported.Tree(), s.Tree())
	was, is := s.Transcript(), imported.Transcript()
	equal(t, "the rest", []any{is.Entries[:6], is.Todos, is.Usage.Cost, is.Session.CreatedAt}, []any{was.Entries[:6], was.Todos, 0.18, was.Session.CreatedAt})
	equal(t, "what goes on", []any{is.Session.Status, len(is.Interactions), len(is.Turns), is.Turns[0].Held}, []any{sessions.Idle, 0, 1, true})
	equal(t, "the turns", len(harness.Get[protocol.TurnsResult](other, "turn/list", nil).Turns), 5)
	equal(t, "today's cost there", harness.Get[protocol.CostResult](other, "cost/get", nil).Costs, []protocol.Cost{})
	equal(t, "today's cost here", harness.Get[protocol.CostResult](s.Operator, "cost/get", nil).Costs, []protocol.Cost{{Amount: 0.18, Currency: "USD"}})
	whole, err := other.Download(t.Context(), imported.Entries(sessions.ToolEntry)[0].Tool.Truncated["output"])
	equal(t, "the output", []any{len(whole), err}, []any{40000, nil})
	harness.Settled(t, imported)
}

func TestAnAgentsOwnSessionIsImportedOnce(t *testing.T) {
	_, s := talked(t, "")
	list := func() protocol.KeptResult {
		return harness.Get[protocol.KeptResult](s.Operator, "agent/sessions", params{"agent": "scripted"})
	}
	kept := list().Sessions[0]
	p := params{"agent": "scripted", "ref": kept.Ref, "workspace": kept.Workspace}
	adopted := s.Made("agent/import", p)
	equal(t, "its history", []any{adopted.Texts()[:3], adopted.Info().Name}, []any{[]string{"Fix the build", "", "replayed history"}, "Fix the build"})
	equal(t, "its image", adopted.Transcript().Entries[0].Attachments[0].MimeType, "image/png")
	// This agent cannot make a copy.
	contains(t, adopted.Run("settings\nrecall"), "resumed=false", "replayed history")
	adopted.Do("session/delete")
	equal(t, "again", []any{s.Made("agent/import", p).ID, list().Sessions[0].SessionID, len(adopted.Entries(sessions.UserEntry))}, []any{adopted.ID, adopted.ID, 2})
	refused(t, s.Try("agent/sessions", params{"agent": "bare"}, nil), fault.Unsupported)
	harness.Settled(t, adopted)
}

func TestEmptyingTheTrashRemovesAllOfASession(t *testing.T) {
	m, s := talked(t, "")
	s.Run("output 40000\nusage")
	s.Export("json")
	running := s.Send("wait").TurnID
	refused(t, s.Try("session/purge", s.With(), nil), fault.Invalid, "delete it first")
	s.Do("session/delete")
	listed := func(trashed bool) int {
		return len(harness.Get[protocol.SessionsResult](s.Operator, "session/list", params{"trashed": trashed}).Sessions)
	}
	equal(t, "in the trash", []any{listed(false), listed(true), len(s.Search("two")), s.Turn(running).Status}, []any{0, 1, 0, sessions.Canceled})
	refused(t, s.Try("turn/start", s.With(params{"text": "hi"}), nil), fault.Invalid, "restore it first")
	s.Do("session/restore")
	equal(t, "restored", []any{listed(false), len(s.Search("two")), s.Run("back")}, []any{1, 2, "You said: back"})

	s.Do("session/delete")
	equal(t, "emptied", harness.Get[protocol.EmptyTrashResult](s.Operator, "trash/empty", nil), protocol.EmptyTrashResult{Count: 1, Problems: []string{}})
	refused(t, s.Try("session/events", s.With(params{"afterSeq": 0}), nil), fault.NotFound)
	files, _ := filepath.Glob(filepath.Join(string(m.Home), "blobs", "*", "*"))
	more, _ := filepath.Glob(filepath.Join(string(m.Home), "blobs", "????????*"))
	equal(t, "the blobs left", append(files, more...), []string(nil))
	s.Create("scripted", s.With()).Run("usage")
	s.Do("session/delete")
	s.Do("session/purge")
	equal(t, "today's cost", harness.Get[protocol.CostResult](s.Operator, "cost/get", nil).Costs, []protocol.Cost{{Amount: 0.36, Currency: "USD"}})
	s.Create("scripted", s.With()).Run("fresh")
	equal(t, "the old hits", len(s.Search("two")), 0)
}

func TestHousekeepingSparesWhatIsUsedOrOpen(t *testing.T) {
	_, used := talked(t, "trash_time: 100ms\nempty_session_time: 2s\n")
	named, open := used.Create("scripted", params{"name": "mine"}), used.Create("scripted")
	open.Do("session/subscribe")
	unused, trashed := used.Create("scripted"), used.Made("session/clone", used.With())
	trashed.Do("session/delete")
	gone := func(s *harness.Session) bool { return s.Try("session/get", s.With(), nil) != nil }
	harness.Eventually(t, "the clean-up", func() bool { return gone(unused) && gone(trashed) })
	equal(t, "the others", []bool{gone(used), gone(named), gone(open)}, []bool{false, false, false})
	open.Do("session/unsubscribe")
	harness.Eventually(t, "the closed one to go", func() bool { return gone(open) })
}

func TestStatsAndTheLastSession(t *testing.T) {
	m, s := talked(t, "")
	must(t, exec.Command("git", "init", "-q", "-b", "trunk", m.Workspace).Run())
	s.Run("output 10")
	stats := harness.Get[protocol.Stats](s.Operator, "session/stats", s.With())
	equal(t, "the stats", stats, protocol.Stats{
		UserMessages: 3, AssistantMessages: 2, ToolCalls: 1, Usage: sessions.Usage{InputTokens: 300, OutputTokens: 60}, Model: "large", Workspace: m.Workspace, Branch: "trunk",
	})
	equal(t, "the folder", harness.Get[protocol.WorkspaceState](s.Operator, "workspace/state", params{"workspace": m.Workspace + "/."}),
		protocol.WorkspaceState{Path: m.Workspace, Name: "project", Branch: "trunk", Branches: []string{}, DefaultMode: sessions.ModeAsk})
	s.Do("session/close")
	last := s.Made("session/create", params{"workspace": m.Workspace, "resumeLast": true})
	equal(t, "the last session", []any{last.ID, last.Info().Status}, []any{s.ID, sessions.Idle})
	empty := filepath.Join(m.UserHome, "empty")
	must(t, os.Mkdir(empty, 0o700))
	refused(t, s.Try("session/create", params{"workspace": empty, "resumeLast": true}, nil), fault.NotFound)
	equal(t, "a new one", strings.HasSuffix(s.Create("scripted", params{"workspace": empty, "resumeLast": true}).Info().Workspace, "empty"), true)
}

func TestAnImportedFileDoesNotChooseWhatRunsUnasked(t *testing.T) {
	_, s := begin(t, params{"mode": "yolo"})
	s.Run("say hello")
	kept := s.Importing(s.Export("json"))
	kept["keepMode"], kept["sessionId"] = true, sessions.NewID()
	modes := []sessions.Mode{s.Made("session/import", kept).Info().Mode, s.Made("session/clone", s.With()).Info().Mode}
	modes = append(modes, s.Made("session/import", s.Importing(s.Export("json"))).Info().Mode)
	equal(t, "the modes of an import that keeps it, a clone and a plain import", modes, []sessions.Mode{"yolo", "yolo", "ask"})
}

func TestGoingBackKeepsAToDoListThatWasSetLongBefore(t *testing.T) {
	t.Parallel()
	s := harness.NewMachine(t, "").StartHere("laptop").Connect().Create("scripted")
	s.Run("todo\nsay listed")
	for range 30 {
		s.Run("say more")
	}
	s.Do("session/navigate", params{"entryId": s.Entries(sessions.UserEntry)[30].ID})
	equal(t, "the items", len(s.Transcript().Todos), 3)
}

func TestGoingBackGivesTheBranchesOwnToDoList(t *testing.T) {
	s := harness.NewMachine(t, "").Start().Connect().Create("scripted")
	for _, prompt := range []string{"say first", "todo\nsay listed", "say third", "say fourth"} {
		s.Run(prompt)
	}
	prompts := s.Entries(sessions.UserEntry)
	fork := s.Made("session/fork", s.With(params{"entryId": prompts[3].ID}))
	equal(t, "a fork's items", len(fork.Transcript().Todos), 3)
	fork.Run("say fifth")
	again := fork.Made("session/clone", fork.With())
	for prompt, items := range []int{0, 0, 3, 3} {
		again.Do("session/navigate", params{"entryId": fork.Entries(sessions.UserEntry)[prompt].ID})
		equal(t, "the items in a fork's clone", len(again.Transcript().Todos), items)
	}
	for _, step := range []struct{ prompt, items int }{{3, 3}, {1, 0}, {2, 3}} {
		s.Do("session/navigate", params{"entryId": prompts[step.prompt].ID})
		equal(t, "the items before "+prompts[step.prompt].Text, len(s.Transcript().Todos), step.items)
	}
}
