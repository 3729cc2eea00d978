package terminal

import (
	"encoding/json"
	"strings"
	"testing"
)

func FuzzEscape(f *testing.F) {
	f.Add("a\x1b[2J\r\n\u202e\u009b\x9b\U000e0041")
	f.Fuzz(func(t *testing.T, text string) {
		encoded, _ := json.Marshal(text)
		for _, shown := range []string{Text(text), Line(text), Prose(text), Summary(text, 20), JSON(encoded)} {
			if strings.ContainsAny(shown, "\x00\a\b\x1b\r\u009b\u202e") {
				t.Fatalf("%q reaches the terminal", shown)
			}
		}
		var got, want string
		if _, err := json.Unmarshal(encoded, &want), json.Unmarshal([]byte(JSON(encoded)), &got); err != nil || got != want {
			t.Fatalf("its JSON means %q: %v", got, err)
		}
	})
}
