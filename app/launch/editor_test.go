//go:build unix

package launch

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"switchboard/internal/fault"
)

func TestAFileGoesToAnEditorWithAWindow(t *testing.T) {
	bin := t.TempDir()
	for _, name := range []string{"vim", "code", "zed"} {
		if err := os.WriteFile(filepath.Join(bin, name), []byte("#!/bin/sh\necho "+name+" $# > \"$1\"\n"), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	for variable, want := range map[string]string{"EDITOR=vim": "code 1\n", "VISUAL=zed --wait": "zed 1\n"} {
		file := filepath.Join(t.TempDir(), "-é $(a); b.txt")
		if err := os.WriteFile(file, nil, 0o600); err != nil {
			t.Fatal(err)
		}
		if err := Editor(file, []string{"PATH=" + bin, variable}); err != nil {
			t.Fatal(err)
		}
		var got []byte
		for deadline := time.Now().Add(10 * time.Second); len(got) == 0 && time.Now().Before(deadline); time.Sleep(5 * time.Millisecond) {
			got, _ = os.ReadFile(file)
		}
		if string(got) != want {
			t.Errorf("with %s the editor wrote %q, want %q", variable, got, want)
		}
	}
	for path, want := range map[string]fault.Kind{"--help": fault.Invalid, bin: fault.NotFound, bin + "/gone": fault.NotFound} {
		if err := Editor(path, []string{"PATH=" + bin}); fault.KindOf(err) != want {
			t.Errorf("Editor(%q) = %v, want %v", path, err, want)
		}
	}
}
