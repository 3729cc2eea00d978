package attachments

import (
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestANameBecomesOnePlainWord(t *testing.T) {
	for name, want := range map[string]string{
		"server.log":                      "server.log",
		".env":                            ".env",
		"Größe 報告.tar.gz":                 "Größe_報告.tar.gz",
		"../../token":                     "token",
		`C:\Users\me\notes.txt`:           "notes.txt",
		"..":                              "file",
		"folder/":                         "file",
		"a\n@b $(c):d\x00.txt":            "a_b_c_d_.txt",
		"NUL.txt":                         "_NUL.txt",
		strings.Repeat("é", 200) + ".csv": strings.Repeat("é", 60) + ".csv",
	} {
		if got := plainName(name); got != want {
			t.Errorf("%q became %q, want %q", name, got, want)
		}
	}
}

func FuzzANameStaysInItsFolder(f *testing.F) {
	for _, seed := range []string{"", ".", "../x", `..\x`, "/", "a.\xff", "con"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, name string) {
		plain := plainName(name)
		isOneStep := filepath.IsLocal(plain) && plain != "." && !strings.ContainsAny(plain, `/\:`)
		if !isOneStep || len(plain) > 255 || !utf8.ValidString(plain) {
			t.Errorf("%q became %q", name, plain)
		}
	})
}
