package plugins

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"
)

func FuzzManifest(f *testing.F) {
	f.Add("description: A\nrun: [sh, plugin.sh]\ncommands: [{name: /Pin, hint: x}]\nevents: [turn.finished]\nfooter: true\n")
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, text string) {
		if err := os.WriteFile(filepath.Join(dir, manifestFile), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		p := load(dir)
		if (p.Fault == "") == (len(p.argv) == 0) {
			t.Fatalf("it has the program %q and the fault %q", p.argv, p.Fault)
		}
		for _, command := range p.Commands {
			if !commandName.MatchString(command.Name) {
				t.Fatalf("it has the command %q", command.Name)
			}
		}
	})
}

func FuzzOutput(f *testing.F) {
	f.Add("\x1b[1mbold\x1b]0;title\a\r\n\x1b\x1b[0m[2J\xc2\x00\x9b")
	f.Fuzz(func(t *testing.T, output string) {
		got := plain(output)
		if !utf8.ValidString(got) || strings.ContainsFunc(got, func(r rune) bool { return unicode.IsControl(r) && r != '\t' && r != '\n' }) {
			t.Fatalf("it is shown as %q", got)
		}
	})
}
