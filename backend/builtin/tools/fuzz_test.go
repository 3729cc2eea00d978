package tools

import (
	"strings"
	"testing"
)

// FuzzEdit holds an edit to replacing what was asked for and nothing else, whatever the line endings.
func FuzzEdit(f *testing.F) {
	f.Add("a\r\nb\nc\r\r\nb", "b", "x\ny", true)
	f.Add("a\r\nb\r\n", "a\nb", "", false)
	f.Fuzz(func(t *testing.T, text, from, to string, all bool) {
		got, err := editArguments{OldString: from, NewString: to, ReplaceAll: all}.apply(text, true)
		lf, bare := strings.NewReplacer("\r\n", "\n").Replace, strings.NewReplacer("\r", "").Replace
		if want := strings.ReplaceAll(lf(text), lf(from), to); err == nil && bare(got) != bare(want) {
			t.Fatalf("got %q, want %q", got, want)
		}
	})
}
