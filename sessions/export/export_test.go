package export

import (
	"bytes"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/renderer/html"

	"switchboard/sessions"
)

// branch makes an archive of entries that follow each other, and of one more on another branch.
func branch(entries ...sessions.Entry) sessions.Archive {
	a := sessions.Archive{Blobs: map[string][]byte{"picture": []byte("PNG"), "all": []byte("\x1b[31mthe whole\x1b[0m\r\noutput\u202e")}}
	for i, entry := range entries {
		entry.ID, entry.ParentID = strconv.Itoa(i), a.Session.LeafID
		a.Entries, a.Session.LeafID = append(a.Entries, entry), entry.ID
	}
	a.Entries = append(a.Entries, sessions.Entry{ID: "other", Kind: sessions.UserEntry, Text: "abandoned"})
	return a
}

func pageOf(t *testing.T, a sessions.Archive) string {
	t.Helper()
	data, err := htmlOf(a)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func wantAll(t *testing.T, got string, want ...string) {
	t.Helper()
	for _, text := range want {
		if !strings.Contains(got, text) {
			t.Errorf("no %q in:\n%s", text, got)
		}
	}
}

func TestBothFormatsShowAllOfTheActiveBranch(t *testing.T) {
	a := branch(
		sessions.Entry{Kind: sessions.UserEntry, Text: "Fix __init__.py", Label: "first try", Attachments: []sessions.Attachment{{BlobID: "picture", MimeType: "image/png"}}},
		sessions.Entry{Kind: sessions.ToolEntry, Tool: &sessions.Tool{
			Title: "Edit", Diff: "--- a\n+++ b\n@@ -1 +1 @@\n--- old\n+new\n", Output: "the", Truncated: map[string]string{"output": "all"},
		}, Decision: &sessions.Decision{Status: sessions.Rejected, Resolution: sessions.Resolution{
			By: sessions.Decider{Kind: sessions.ByPerson, Name: "phone"}, Feedback: "not yet",
		}}},
		sessions.Entry{Kind: sessions.AssistantEntry, Text: "It is **done**: [docs](https://example.com/?a=1&b=2)"},
	)
	page, markdown := pageOf(t, a), string(markdownOf(a))
	for _, file := range []string{page, markdown} {
		wantAll(t, file, "Fix __init__.py", "first try", "data:image/png;base64,UE5H", "the whole\noutput\\u202e", "rejected by phone", "not yet")
		if strings.Contains(file, "abandoned") {
			t.Error("another branch came along")
		}
	}
	wantAll(t, page, "<strong>done</strong>", `href="https://example.com/?a=1&amp;b=2">docs</a>`, `"place">--- a`, `"removed">--- old`, `"added">+new`)
	wantAll(t, markdown, "> It is **done**", "```diff\n--- a")
}

func TestWhatWasWrittenStaysText(t *testing.T) {
	tags := regexp.MustCompile(`<(script|img|iframe|style|h2)\b|href="[^h]`)
	viewer := goldmark.New(goldmark.WithRendererOptions(html.WithUnsafe()))
	view := func(a sessions.Archive) string {
		var out bytes.Buffer
		if err := viewer.Convert(markdownOf(a), &out); err != nil {
			t.Fatal(err)
		}
		return out.String()
	}
	everywhere := func(text string) sessions.Archive {
		a := branch(
			sessions.Entry{Kind: sessions.UserEntry, Text: text, Label: text, Attachments: []sessions.Attachment{{Name: text, BlobID: "picture", MimeType: text}}},
			sessions.Entry{Kind: sessions.AssistantEntry, Text: text},
			sessions.Entry{Kind: sessions.AssistantEntry, Text: "![a][b]"},
			sessions.Entry{Kind: sessions.EntryKind(text), Text: text},
			sessions.Entry{Kind: sessions.ToolEntry, Tool: &sessions.Tool{Title: text, Status: sessions.ToolStatus(text), Diff: text, Output: text}},
			sessions.Entry{Kind: sessions.ToolEntry, Tool: &sessions.Tool{Name: text, Command: text}},
			sessions.Entry{Kind: sessions.UserEntry, Text: "the end"},
		)
		a.Session.Name, a.Session.Agent, a.Session.Workspace = text, text, text
		return a
	}
	harmless := everywhere("words")
	for _, text := range []string{
		`"></title><script>alert(1)</script>`, "a <img src=x onerror=alert(1)>", "<style>", "<!--", "![a](https://example.com/a.png)", "[b]: https://example.com/a.png",
		"[a](javascript:alert(1))", "[a](jav&#97;script:alert(1))", "<javascript:alert(1)>", "[a](data:text/html,x)", "[a](//example.com)",
		"```", "````\n<script>", "```\r<script>", "~~~\n", "\t<script>",
	} {
		a := everywhere(text)
		for _, pair := range [][2]string{{pageOf(t, a), pageOf(t, harmless)}, {view(a), view(harmless)}} {
			if got, want := tags.FindAllString(pair[0], -1), tags.FindAllString(pair[1], -1); !slices.Equal(got, want) {
				t.Errorf("%q makes the tags %q, want %q", text, got, want)
			}
		}
	}
	wantAll(t, pageOf(t, branch(sessions.Entry{Kind: sessions.AssistantEntry, Text: "<div>\n\nA List<T> in [main](main.go)"})), "&lt;div&gt;", "List&lt;T&gt; in main (main.go)")
}
