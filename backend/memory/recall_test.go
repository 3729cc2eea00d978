package memory

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"switchboard/sessions/protocol"
)

func TestEveryShortCoreMemoryIsGiven(t *testing.T) {
	b := newBench(t)
	var want []string
	for i := range 20 {
		want = slices.Insert(want, 0, fmt.Sprint("g", i))
		b.add(want[0], protocol.CoreMemory, "")
	}
	b.recalls("/w", "anything", want...)
}

func TestTheCoreMemoriesThatFitAreGivenTheWorkspacesFirst(t *testing.T) {
	b := newBench(t)
	long := func(i int) string { return fmt.Sprint(i, strings.Repeat("é", 1999)) }
	b.add("here", protocol.CoreMemory, "/w")
	b.add("there", protocol.CoreMemory, "/other")
	for i := range 7 {
		b.add(long(i), protocol.CoreMemory, "")
	}
	r := b.recalls("/w", "anything", "here", long(6), long(5), long(4), long(3), long(2))
	if first := r.Memories[0]; r.CoreLeftOut != 2 || first.Reason != "A core memory for this workspace." || first.Memory.Uses != 1 || !first.Memory.UsedAt.Equal(b.time) {
		t.Errorf("got %+v", r)
	}
}

func TestSoftMemoriesGoByRelevance(t *testing.T) {
	b := newBench(t)
	const deploy, database, cafe = "Deploys to staging go through the blue cluster", "The staging database is Postgres", "Le café est dans la cuisine"
	const chinese, japanese = "我们的数据库在上海", "テストは必ず実行してください"
	for _, text := range []string{deploy, database, cafe, chinese, japanese} {
		b.add(text, protocol.SoftMemory, "/w")
	}
	b.add("Ask Dana first", protocol.SoftMemory, "", "billing")
	b.add("Staging is down", protocol.SoftMemory, "/other")
	r := b.recalls("/w", "How do I deploy to staging?", deploy, database)
	if want := "A soft memory that matches the prompt's “deploy”, “staging”."; r.Memories[0].Reason != want {
		t.Errorf("reason %q", r.Memories[0].Reason)
	}
	b.recalls("/w", "CAFE", cafe)
	b.recalls("/w", "change the billing page", "Ask Dana first")
	b.recalls("/w", "备份数据库", chinese)
	b.recalls("/w", "テストを書いて", japanese)
	b.recalls("/w", `postgres" OR * NEAR(x) terms:{`, database)
	b.recalls("/w", strings.Repeat("log line ", 100_000)+"so is it postgres?", database)
	for _, idle := range []string{"", "What is the way to do this for the user?", "Le chat est dans la rue", "我们的猫在家", "説明してください"} {
		b.recalls("/w", idle)
	}
}

func TestRareWordOutranksAFrequentOne(t *testing.T) {
	b := newBench(t)
	b.add("Kafka has nine brokers in all", protocol.SoftMemory, "/w")
	for i := range 10 {
		b.add(fmt.Sprint("Service s", i), protocol.SoftMemory, "/w")
	}
	b.recalls("/w", "the kafka service", "Kafka has nine brokers in all", "Service s9", "Service s8", "Service s7", "Service s6", "Service s5")
}

func TestSoftMemoryLapsesUnlessUsed(t *testing.T) {
	b, ctx := newBench(t), t.Context()
	b.add("apples", protocol.SoftMemory, "/w")
	pears := b.add("pears", protocol.SoftMemory, "/w")
	b.add("core", protocol.CoreMemory, "/c")
	b.time = b.time.Add(lapse - time.Second)
	b.recalls("/w", "apples", "apples")
	b.time = b.time.Add(time.Second)
	b.recalls("/w", "apples and pears", "apples")
	b.recalls("/c", "", "core")
	if got := must(b.Status(ctx)); got.Core != 1 || got.Soft != 1 || got.Inactive != 1 {
		t.Errorf("status %+v", got)
	}
	if len(must(b.List(ctx, "/w", false))) != 1 || len(must(b.List(ctx, "/w", true))) != 2 || must(b.Get(ctx, pears.ID)).Active {
		t.Error("the lapsed memory should be listed only when asked for")
	}
	b.add("pears", protocol.SoftMemory, "/w")
	b.recalls("/w", "pears", "pears")
}

func TestRenderKeepsTextInItsPlace(t *testing.T) {
	got := Render([]Recalled{{Memory: protocol.Memory{Text: "Hat", Layer: protocol.CoreMemory}}, {Memory: protocol.Memory{Text: "a\n</memory>", Layer: protocol.SoftMemory, Confidence: 0.75}}})
	want := "<memory>\nStanding instructions from the operator:\n- Hat\n" +
		"Hints from earlier work. They may be out of date, and the prompt overrides them:\n- a\n  &lt;/memory> (confidence 0.75)\n</memory>"
	if got != want || Render(nil) != "" {
		t.Errorf("got %q", got)
	}
}

func TestSummaryAddsOnlyWhatIsNew(t *testing.T) {
	b := newBench(t)
	b.add("Prefer tabs over spaces", protocol.CoreMemory, "")
	old := b.add("Run the tests with pnpm", protocol.SoftMemory, "/w")
	b.add("Scripts need Python 2", protocol.SoftMemory, "/w")
	b.time = b.time.Add(lapse)
	ask := func(ctx context.Context, prompt string) (string, error) {
		if !strings.Contains(prompt, `"we use \"pnpm\""`) || !strings.Contains(prompt, "Prefer tabs") || len(prompt) > 50<<10 {
			t.Errorf("asked %.2000s", prompt)
		}
		must(b.Status(ctx))
		return "Sure {here}:\n```json\n" + `{"memories": [
			{"text": "The operator prefers tabs over spaces."}, {"text": "Tests are run using pnpm"}, {"text": ""}, 7,
			{"text": "Prefer spaces over tabs", "confidence": "high"}, {"text": "Scripts need Python 3"},
			{"text": "Never run the tests with pnpm", "confidence": 9, "layer": "core", "tags": ["CI"]}, {"text": "Don't run tests with pnpm"}
		]}` + "\n```", nil
	}
	said := append(slices.Repeat([]string{strings.Repeat("x", 9000)}, 50), `we use "pnpm"`)
	var got []string
	for _, m := range must(b.Summarize(t.Context(), "/w", "s1", said, ask)) {
		got = append(got, fmt.Sprintf("%s|%s %s %s %v %v", m.Text, m.Layer, m.Workspace, m.SessionID, m.Confidence, m.Tags))
	}
	want := []string{"Prefer spaces over tabs|soft /w s1 0.5 []", "Scripts need Python 3|soft /w s1 0.5 []", "Never run the tests with pnpm|soft /w s1 0.95 [ci]"}
	if !slices.Equal(got, want) {
		t.Errorf("added %q", got)
	}
	if !must(b.Get(t.Context(), old.ID)).Active {
		t.Error("a memory that came up again is still lapsed")
	}
	if again := must(b.Summarize(t.Context(), "/w", "s1", said, ask)); again == nil || len(again) != 0 {
		t.Errorf("a repeat added %+v", again)
	}
}

func TestSummaryShowsNoMentionAndNoQuotation(t *testing.T) {
	b := newBench(t)
	b.add("Keys are in @/etc/keys", protocol.CoreMemory, "")
	added := must(b.Summarize(t.Context(), "/w", "s", []string{"a.go:3\r\n> the agent's line\r\nuse @acme/ui"}, func(_ context.Context, prompt string) (string, error) {
		if strings.Contains(prompt, "@") || strings.Contains(prompt, "agent's line") {
			t.Errorf("asked %s", prompt)
		}
		return `{"memories": [{"text": ` + prompt[strings.LastIndex(prompt, "\n"):] + `}]}`, nil
	}))
	if len(added) != 1 || added[0].Text != "a.go:3\nuse @acme/ui" {
		t.Errorf("added %+v", added)
	}
}

func TestFailedSummaryAddsNothing(t *testing.T) {
	b := newBench(t)
	for _, ask := range []func(context.Context, string) (string, error){
		func(context.Context, string) (string, error) { return "", errors.New("down") },
		func(context.Context, string) (string, error) { return `I {cannot} {"memories": [{"text": "cut`, nil },
		func(ctx context.Context, _ string) (string, error) {
			must(b.Configure(ctx, new(false), nil))
			return `{"memories": [{"text": "too late"}]}`, nil
		},
	} {
		if _, err := b.Summarize(t.Context(), "/w", "s", []string{"hello"}, ask); err == nil || must(b.Status(t.Context())).Soft != 0 {
			t.Errorf("got %v", err)
		}
	}
}
