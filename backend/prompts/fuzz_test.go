package prompts

import (
	"strings"
	"testing"
	"unicode"
)

func FuzzSlash(f *testing.F) {
	for _, text := range []string{" /Skill:ship now\r\nplease ", "/usr/bin/env", "/", "/é"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		name, args, ok := Slash(text)
		if ok && (name == "" || strings.ContainsFunc(name, unicode.IsSpace) || strings.Contains(name, "/") || !strings.HasSuffix(strings.TrimSpace(text), args)) {
			t.Fatalf("%q reads as %q with %q", text, name, args)
		}
	})
}
