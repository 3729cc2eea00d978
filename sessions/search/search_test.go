package search

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestTerms(t *testing.T) {
	for text, want := range map[string]string{
		`"go test" -run=A_b ./x/y.go`: "go test run a b x y go",
		"Café CAFE\u0301 Straße ΟΔΟΣ": "cafe cafe strasse οδοσ",
		"Łódź SØREN Đà STRAẞE cœur":   "lodz soren da strasse coeur",
		"修复db连接 ＡＢＣ":                  "修 复 db 连 接 abc",
		"データ ﾃﾞｰﾀ":                    "デ ー タ デ ー タ",
		"हिन्दी ﬁle":                  "हिन्दी file",
		"… \x00 \xff":                 "",
	} {
		if got := strings.Join(Terms(text), " "); got != want {
			t.Errorf("%q has the terms %q, want %q", text, got, want)
		}
	}
}

func TestSnippetShowsTheMatch(t *testing.T) {
	snippet, matches := Snippet(strings.Repeat("é ", 200)+"the Rate-Limiter\nfor 数据库 is "+strings.Repeat("long ", 200), Parse("rate-lim 数据"))
	if !strings.Contains(snippet, "the Rate-Limiter for 数据库") || !strings.HasPrefix(snippet, "…") || !strings.HasSuffix(snippet, "…") ||
		!slices.Equal(matches, []string{"Rate-Limiter", "数据"}) {
		t.Errorf("got %q with %q", snippet, matches)
	}
}

func FuzzSnippet(f *testing.F) {
	f.Add("ﬁle ㍿ cafe\u0301 \xff", "fi 株")
	f.Fuzz(func(t *testing.T, text, query string) {
		if snippet, _ := Snippet(text, Parse(query)); !utf8.ValidString(snippet) || len(snippet) > 210 {
			t.Errorf("got %q", snippet)
		}
	})
}
