package plugins

import (
	"os"
	"path/filepath"
	"testing"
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
