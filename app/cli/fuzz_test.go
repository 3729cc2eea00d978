package cli

import (
	"slices"
	"strings"
	"testing"

	"switchboard/sessions"
)

// FuzzAnswer holds an answer to being options of its question, or else what was typed.
func FuzzAnswer(f *testing.F) {
	for _, text := range []string{"1, linux", "a, b", "0", "-1,3"} {
		f.Add(text)
	}
	question := sessions.Question{Multiple: true, Options: []sessions.Option{{Label: "Linux"}, {Label: "a, b"}}}
	f.Fuzz(func(t *testing.T, text string) {
		got := parseAnswer(question, text)
		if len(got) == 0 || got[0] != text && slices.ContainsFunc(got, func(label string) bool { return label != "Linux" && label != "a, b" }) {
			t.Fatalf("got %q", got)
		}
	})
}

func FuzzLineOfAPatch(f *testing.F) {
	f.Add("--- a/f\n+++ b/f\n@@ -1,2 +1,2 @@\n same\n-old\n+new\n\\ No newline at end of file\n\n@@", 2)
	f.Fuzz(func(t *testing.T, patch string, number int) {
		if line := lineOf(patch, number); !strings.Contains(patch, line) || strings.Contains(strings.TrimSuffix(line, "\n"), "\n") {
			t.Fatalf("got %q", line)
		}
	})
}

func FuzzLength(f *testing.F) {
	for _, text := range []string{"7d", "1h30m", "-1d", "4294967295d", "d"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var l, again length
		if l.Set(text) == nil && (l <= 0 || again.Set(l.String()) != nil || again != l) {
			t.Fatalf("%q reads as %s", text, &l)
		}
	})
}
