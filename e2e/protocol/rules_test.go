package protocol

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"switchboard/e2e/harness"
	"switchboard/internal/fault"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

func TestSavingARuleSettlesWhatItCovers(t *testing.T) {
	m, s := begin(t)
	id := s.Send("run touch refused").TurnID
	s.Answer("reject")
	s.Finish(id, sessions.Completed)
	id = s.Send("run mkdir a && touch a/b").TurnID
	asked := s.Pending(1)[0]
	suggested := harness.Get[protocol.SuggestResult](s.Operator, "rule/suggest", s.With(params{"interactionId": asked.ID})).Rules
	equal(t, "the suggestions", len(suggested), 2)

	s.AddRule("allow", "mkdir", params{"scope": params{"workspace": m.Workspace + "/."}})
	parts := s.Pending(1)[0].Coverage.Parts
	equal(t, "what is covered", []any{parts[0].Action, parts[1].Action}, []any{sessions.RuleAllow, sessions.RuleAction("")})
	preview := harness.Get[protocol.PreviewResult](s.Operator, "rule/preview", params{"rules": []params{{"action": "allow", "command": []string{"touch"}}}})
	equal(t, "the preview", []any{preview.Count, preview.Rejected, preview.Pending, preview.Requests[0].Interaction.Tool.Command}, []any{2, 1, 1, "touch refused"})
	rule := s.AddRule("allow", "touch", params{"scope": s.With()})
	equal(t, "the same again", s.AddRule("allow", "touch", params{"scope": s.With()}).ID, rule.ID)
	s.Finish(id, sessions.Completed)
	equal(t, "the decision", []any{m.Exists("a/b"), s.Decider()}, []any{true, "rule: allow mkdir; allow touch"})
	equal(t, "what one of the two decided", len(harness.Get[protocol.AuditResult](s.Operator, "audit/list", params{"decider": "allow touch"}).Records), 1)
	equal(t, "its uses", harness.Get[protocol.ListRulesResult](s.Operator, "rule/list", nil).Rules[1].Uses, 1)
	harness.Get[protocol.RuleResult](s.Operator, "rule/remove", params{"ruleId": rule.ID})
	equal(t, "the rule once it is back", s.AddRule("allow", "touch", params{"scope": s.With()}).ID, rule.ID)
	equal(t, "its uses then", harness.Get[protocol.ListRulesResult](s.Operator, "rule/list", nil).Rules[1].Uses, 1)
	deciders := harness.Get[protocol.AuditResult](s.Operator, "audit/list", params{"outcome": "expired"}).Deciders
	equal(t, "how many deciders there are, though none is listed", len(deciders), 3)
	contains(t, strings.Join(deciders, ","), "allow mkdir,allow touch")
	missing := params{"action": "allow", "command": []string{"ls"}, "scope": params{"workspace": "~/missing"}}
	refused(t, s.Try("rule/add", missing, nil), fault.Invalid, `"~/missing" was not found`)

	other := s.Create("scripted")
	other.Send("run touch elsewhere")
	other.Pending(1)
	settled(t, s)
}

func TestRulesBeatTheModeAndOutliveARestart(t *testing.T) {
	m, s := begin(t, params{"mode": "yolo"})
	deny := s.AddRule("deny", "touch")
	s.AddRule("ask", "mkdir")
	brief := s.AddRule("deny", "echo", params{"expiresAt": time.Now().Add(2 * time.Second)})
	m.Stop()
	s = &harness.Session{Operator: m.StartHere("laptop").Connect(), ID: s.ID}
	s.Run("run sh -c 'touch no'")
	equal(t, "the denial", []any{m.Exists("no"), s.Decider()}, []any{false, "rule: deny touch"})
	id := s.Send("run mkdir maybe").TurnID
	equal(t, "who asks", s.Answer("approve").AskedBy.Name, "ask mkdir")
	s.Finish(id, sessions.Completed)
	harness.Get[protocol.RuleResult](s.Operator, "rule/remove", params{"ruleId": deny.ID})
	harness.Eventually(t, "the rule to expire", func() bool { return time.Now().After(brief.ExpiresAt) })
	s.Run("run echo && touch yes")
	equal(t, "without them", []any{m.Exists("yes"), s.Decider()}, []any{true, "mode: yolo"})
	refused(t, s.Try("rule/add", params{"action": "allow"}, nil), fault.Invalid, "matches nothing")
	refused(t, s.Try("rule/add", params{"action": "allow", "tool": "read", "scope": params{"machine": "nowhere"}}, nil), fault.NotFound)
}

func TestAFoldersPathRuleHoldsForASessionBelowIt(t *testing.T) {
	m, s := begin(t)
	infra := filepath.Join(m.Workspace, "infra")
	must(t, os.Mkdir(infra, 0o700))
	harness.Get[protocol.RuleResult](s.Operator, "rule/add", params{"action": "deny", "path": "infra/prod*", "scope": params{"workspace": m.Workspace}})
	below := s.Create("scripted", params{"workspace": infra, "mode": "yolo"})
	below.Run("write test.tf x\nwrite prod.tf x")
	equal(t, "the files", []any{m.Exists("infra/test.tf"), m.Exists("infra/prod.tf"), below.Decider()}, []any{true, false, "rule: deny path infra/prod*"})
}

func TestAQuestionPastTheLimitIsInTheAudit(t *testing.T) {
	_, s := begin(t)
	s.Run("ask 1100000")
	equal(t, "who refused it", s.Decider(), "system: it was past the limit of 1 MiB")
}

func TestClaudesPermissionsAreOfferedAndNotSaved(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	must(t, os.WriteFile(filepath.Join(dir, "settings.json"), []byte("\uFEFF"+`{"permissions": {"allow": ["Bash(go test:*)"]}}`+"\r\n"), 0o600))
	o := harness.NewMachine(t, "  claude: {env: {CLAUDE_CONFIG_DIR: "+dir+"}}\n").StartHere("laptop").Connect()
	offers := harness.Get[protocol.OffersResult](o, "rule/offers", nil)
	equal(t, "the offers", []any{offers.Claude[0].String(), len(offers.Starters)}, []any{"allow go test", 3})
	equal(t, "the rules", len(harness.Get[protocol.ListRulesResult](o, "rule/list", nil).Rules), 0)
}

func TestTheAuditHasEveryRequestWhole(t *testing.T) {
	_, s := begin(t, params{"name": " =HYPERLINK(1)"})
	long := "echo" + strings.Repeat(" xy", 6000)
	s.AddRule("allow", "echo")
	id := s.Send("run " + long + "\nrun -rm;=1+1\nask").TurnID
	s.Answer("reject")
	s.Answer("approve", params{"answers": params{"db": []string{"SQLite"}}})
	s.Finish(id, sessions.Completed)
	list := func(filter params) protocol.AuditResult {
		return harness.Get[protocol.AuditResult](s.Operator, "audit/list", filter)
	}
	for want, filters := range map[int][]params{
		3: {nil, s.With(), {"machine": "LAPTOP"}}, 2: {{"decider": "person"}, {"decider": "laptop"}, {"outcome": "approved"}},
		1: {{"decider": "rule"}, {"outcome": "rejected"}, {"cursor": list(params{"limit": 2}).NextCursor}}, 0: {{"since": time.Now()}},
	} {
		for _, filter := range filters {
			equal(t, "the records", []any{filter, len(list(filter).Records)}, []any{filter, want})
		}
	}
	file := func(format string) []byte {
		data, err := s.Download(t.Context(), harness.Get[protocol.ExportResult](s.Operator, "audit/export", params{"format": format}).BlobID)
		must(t, err)
		return data
	}
	var records []protocol.AuditRecord
	must(t, json.Unmarshal(file("json"), &records))
	equal(t, "the whole command", records[2].Interaction.Tool.Command, long)
	rows, err := csv.NewReader(bytes.NewReader(file("csv"))).ReadAll()
	must(t, err)
	equal(t, "the cells", []string{rows[2][2], rows[2][8], rows[2][10], rows[2][12], rows[1][17], rows[3][8]}, []string{"'=HYPERLINK(1)", "'-rm;'=1+1", "rejected", "laptop", `{"db":["SQLite"]}`, long})
}

func TestARevisedPlanShowsWhatChanged(t *testing.T) {
	_, s := begin(t, params{"mode": "plan"})
	id := s.Send(`plan Read\nDelete the tests`).TurnID
	s.Answer("reject", params{"comments": []params{{"quote": "Delete the tests", "text": `plan Read\nKeep the tests`}}})
	contains(t, s.Pending(1)[0].PlanDiff, " Read\n-Delete the tests\n+Keep the tests\n")
	s.Answer("approve", params{"feedback": "say noted", "mode": "auto"})
	s.Finish(id, sessions.Completed)
	contains(t, s.Said(id), "You said: > Delete the tests", "noted")
}

func TestAToolThatNobodyHasSeenIsWarnedOf(t *testing.T) {
	_, s := begin(t)
	warnings := func(tool string) []string {
		return harness.Get[protocol.PreviewResult](s.Operator, "rule/preview", params{"rules": []params{{"action": "deny", "tool": tool}}}).Warnings
	}
	for _, tool := range []string{"Bsah", "mcp__notes__*"} {
		contains(t, strings.Join(warnings(tool), ""), "deny tool "+tool, "Check its spelling")
	}
	s.Send(`tool {"kind": "other", "name": "mcp__notes__add", "title": "add"}`)
	s.Pending(1)
	for _, tool := range []string{"Bash", "EDIT", "web*", "mcp__notes__*"} {
		equal(t, "the warnings for "+tool, warnings(tool), []string{})
	}
}

func TestARuleThatIsSavedWithNoPreviewIsWarnedOfToo(t *testing.T) {
	_, s := begin(t)
	mistyped, broad, sound := params{"action": "deny", "tool": "Bsah"}, params{"action": "allow", "tool": "Bash"}, params{"action": "deny", "tool": "edit"}
	contains(t, strings.Join(harness.Get[protocol.RuleResult](s.Operator, "rule/add", mistyped).Warnings, ""), "deny tool Bsah", "Check its spelling")
	saved := harness.Get[protocol.RulesResult](s.Operator, "rule/addAll", params{"rules": []params{broad, sound}})
	equal(t, "the warnings", saved.Warnings, []string{"allow tool Bash: This allows nearly every command."})
}
