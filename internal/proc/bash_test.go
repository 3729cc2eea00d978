package proc

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestGitsBashIsFoundFromEachOfItsPrograms(t *testing.T) {
	root := filepath.Join(t.TempDir(), "Program Files", "Git")
	if _, err := bashBeside(filepath.Join(root, "cmd", "git.exe")); err == nil || !strings.Contains(err.Error(), "Git for Windows") {
		t.Errorf("a Git without bash gives %v", err)
	}
	want := filepath.Join(root, "bin", "bash.exe")
	if err := os.MkdirAll(filepath.Dir(want), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(want, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	for _, folder := range []string{"cmd", "bin", "mingw64/bin"} {
		if got, err := bashBeside(filepath.Join(root, folder, "git.exe")); got != want {
			t.Errorf("from %s: got %q and %v, want %q", folder, got, err, want)
		}
	}
}
