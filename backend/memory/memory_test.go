package memory

import (
	"bytes"
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"go.uber.org/goleak"

	"switchboard/internal/fault"
	"switchboard/sessions/protocol"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// A bench is an enabled store with a clock that the test moves.
type bench struct {
	*Store
	t    *testing.T
	home string
	time time.Time
}

func newBench(t *testing.T) *bench {
	b := &bench{t: t, home: t.TempDir(), time: time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)}
	b.Store = New(b.home, func() time.Time { return b.time })
	t.Cleanup(func() { b.Close() })
	must(b.Configure(t.Context(), new(true), nil))
	return b
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func (b *bench) add(text string, layer protocol.MemoryLayer, workspace string, tags ...string) protocol.Memory {
	return must(b.Add(b.t.Context(), text, layer, workspace, tags))
}

func (b *bench) recalls(workspace, prompt string, want ...string) Recollection {
	b.t.Helper()
	r := must(b.Recall(b.t.Context(), workspace, prompt))
	var got []string
	for _, m := range r.Memories {
		got = append(got, m.Memory.Text)
	}
	if !slices.Equal(got, want) {
		b.t.Errorf("%.60q recalled %q, want %q", prompt, got, want)
	}
	return r
}

func TestMemoryThatIsOffHasNoFile(t *testing.T) {
	home, ctx := t.TempDir(), t.Context()
	s := New(home, time.Now)
	defer s.Close()
	if must(s.Status(ctx)) != (protocol.MemoryStatus{}) || must(s.Configure(ctx, new(false), nil)).Enabled ||
		must(s.List(ctx, "", true)) == nil || must(s.Recall(ctx, "/w", "hello")).Memories == nil {
		t.Error("want everything off, and empty lists")
	}
	if _, err := s.Add(ctx, "x", protocol.CoreMemory, "", nil); fault.KindOf(err) != fault.Invalid {
		t.Errorf("adding: %v", err)
	}
	if err := s.Forget(ctx, "x"); fault.KindOf(err) != fault.NotFound {
		t.Errorf("forgetting: %v", err)
	}
	if files := must(os.ReadDir(home)); len(files) != 0 {
		t.Errorf("the home has %v", files)
	}
}

func TestTurningOffKeepsMemoriesAcrossARestart(t *testing.T) {
	b, ctx := newBench(t), t.Context()
	m := b.add("Wear a hat", protocol.CoreMemory, "")
	must(b.Configure(ctx, nil, new(true)))
	must(b.Configure(ctx, new(false), nil))
	b.Close()
	b.Store = New(b.home, time.Now)
	if got := must(b.Status(ctx)); got != (protocol.MemoryStatus{MemorySwitches: protocol.MemorySwitches{AutoSummary: true}, Core: 1}) {
		t.Errorf("status %+v", got)
	}
	b.recalls("/w", "hat")
	if _, err := b.Add(ctx, "x", protocol.CoreMemory, "", nil); err == nil {
		t.Error("added while off")
	}
	if err := b.Forget(ctx, m.ID); err != nil {
		t.Error(err)
	}
}

func TestDamagedFileIsNamed(t *testing.T) {
	home := t.TempDir()
	if err := os.WriteFile(filepath.Join(home, "memory.db"), bytes.Repeat([]byte("junk"), 500), 0o600); err != nil {
		t.Fatal(err)
	}
	if r, err := New(home, time.Now).Recall(t.Context(), "/w", "x"); err == nil || !strings.Contains(err.Error(), "memory.db") || r.Memories == nil {
		t.Errorf("got %v, %v", r, err)
	}
}

func TestAddingAgainMerges(t *testing.T) {
	b := newBench(t)
	first := b.add("Use C++ here.", protocol.SoftMemory, "/w", "Lang")
	again := b.add("\uFEFF use  c++ HERE\r\n", "Core", "/w", "lang", "build")
	if again.ID != first.ID || again.Text != first.Text || again.Layer != protocol.CoreMemory || !slices.Equal(again.Tags, []string{"lang", "build"}) {
		t.Errorf("got %+v", again)
	}
	if b.add(first.Text, protocol.SoftMemory, "/w").Layer != protocol.CoreMemory {
		t.Error("it was demoted")
	}
	if other := b.add("Use C# here.", protocol.SoftMemory, "/w"); other.ID == first.ID || other.Tags == nil {
		t.Errorf("got %+v", other)
	}
	b.add(first.Text, protocol.CoreMemory, "")
	b.recalls("/w", "", first.Text)
}

func TestBadMemoriesAreRefused(t *testing.T) {
	b := newBench(t)
	for kind, memories := range map[fault.Kind][]protocol.Memory{
		fault.Invalid:  {{Text: " \r\n", Layer: protocol.CoreMemory}, {Text: "x", Layer: "hard"}},
		fault.TooLarge: {{Text: strings.Repeat("x", textLength+1), Layer: protocol.SoftMemory}, {Text: "x", Layer: protocol.SoftMemory, Tags: strings.Split("abcdefghijklmnopq", "")}},
	} {
		for _, m := range memories {
			if _, err := b.Add(t.Context(), m.Text, m.Layer, "", m.Tags); fault.KindOf(err) != kind {
				t.Errorf("%.20q: %v", m.Text, err)
			}
		}
	}
}

func TestPromoteAndRelax(t *testing.T) {
	b, ctx := newBench(t), t.Context()
	m := b.add("Sign commits", protocol.SoftMemory, "/a")
	b.add("sign commits", protocol.SoftMemory, "/b", "git")
	if _, err := b.Relax(ctx, m.ID, "/b"); fault.KindOf(err) != fault.Invalid {
		t.Errorf("relaxing a soft memory: %v", err)
	}
	must(b.Promote(ctx, m.ID))
	b.recalls("/a", "", m.Text)
	b.recalls("/c", "")
	must(b.Promote(ctx, m.ID))
	b.recalls("/c", "", m.Text)
	if _, err := b.Promote(ctx, m.ID); fault.KindOf(err) != fault.Invalid {
		t.Errorf("promoting past the top: %v", err)
	}
	must(b.Relax(ctx, m.ID, "/b"))
	b.recalls("/a", "")
	if all := must(b.List(ctx, "", true)); len(all) != 1 || all[0].ID != m.ID || all[0].Workspace != "/b" || !slices.Equal(all[0].Tags, []string{"git"}) {
		t.Errorf("want one merged memory, got %+v", all)
	}
}

func TestAPurgedSessionTakesItsSoftMemoriesAlong(t *testing.T) {
	b, ctx := newBench(t), t.Context()
	b.add("Written by a person", protocol.SoftMemory, "/w")
	drawn := must(b.Summarize(ctx, "/w", "s1", []string{"hello"}, func(context.Context, string) (string, error) {
		return `{"memories": [{"text": "The password is zq7hunter2xylophone", "confidence": 0.9},
			{"text": "Indent with tabs", "confidence": 0.9}]}`, nil
	}))
	must(b.Promote(ctx, drawn[1].ID))
	if err := b.ForgetSession(ctx, "s1"); err != nil {
		t.Fatal(err)
	}
	if left := must(b.List(ctx, "", true)); len(left) != 2 {
		t.Fatalf("got %+v, want the one that was written and the one that was promoted", left)
	}
	for _, file := range must(os.ReadDir(b.home)) {
		if bytes.Contains(must(os.ReadFile(filepath.Join(b.home, file.Name()))), []byte("hunter2")) {
			t.Fatalf("%s still holds the password", file.Name())
		}
	}
}

func TestForgottenTextIsInNoByteOfTheStore(t *testing.T) {
	b, ctx := newBench(t), t.Context()
	// The index shares the starts of words and stems their ends, so the test looks for their middles.
	var secrets []string
	var ids []string
	for i := range 60 {
		text := fmt.Sprint("Filler ", i, strings.Repeat(" padding", i*3))
		if i%20 != 1 {
			b.add(text, protocol.SoftMemory, "/w")
			continue
		}
		word, tag := strings.ToLower(rand.Text()), strings.ToLower(rand.Text())
		m := b.add(text+" "+word, protocol.SoftMemory, "/w", tag)
		b.recalls("/w", word, m.Text)
		must(b.Promote(ctx, m.ID))
		must(b.Promote(ctx, m.ID))
		must(b.Relax(ctx, m.ID, "/elsewhere"))
		secrets, ids = append(secrets, word[6:20], tag[6:20]), append(ids, m.ID)
	}
	held := func() (count int) {
		for _, file := range must(os.ReadDir(b.home)) {
			data := must(os.ReadFile(filepath.Join(b.home, file.Name())))
			for _, secret := range secrets {
				count += min(1, bytes.Count(data, []byte(secret)))
			}
		}
		return count
	}
	if held() < len(secrets) {
		t.Fatal("the test cannot see the text even before it is forgotten")
	}
	for _, id := range ids {
		if err := b.Forget(ctx, id); err != nil {
			t.Fatal(err)
		}
	}
	if count := held(); count != 0 {
		t.Errorf("%d words are still in the open store's files", count)
	}
	if len(must(b.Recall(ctx, "/w", "filler")).Memories) != softCount || must(b.Status(ctx)).Soft != 57 {
		t.Error("the other memories were harmed")
	}
}

func TestACoreMemoryHoldsBelowItsFolder(t *testing.T) {
	b := newBench(t)
	shop := filepath.FromSlash("/src/shop")
	b.add("Use tabs", protocol.CoreMemory, filepath.Join(shop, "api"))
	b.add("Never push", protocol.CoreMemory, shop)
	b.add("The linter is slow", protocol.SoftMemory, shop)
	b.recalls(filepath.Join(shop, "api"), "linter", "Use tabs", "Never push")
	b.recalls(shop+"ping", "linter")
	b.recalls(filepath.Dir(shop), "linter")
}
