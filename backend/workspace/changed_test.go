package workspace

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"
)

func TestAFileOrFolderThatWasJustMadeHasJustChanged(t *testing.T) {
	dir := t.TempDir()
	file := filepath.Join(dir, "note.txt")
	if err := errors.Join(os.WriteFile(file, nil, 0o600), os.Chtimes(file, time.Unix(1e9, 0), time.Unix(1e9, 0))); err != nil {
		t.Fatal(err)
	}
	for _, path := range []string{dir, file} {
		if changed := ChangedAt(path); time.Since(changed).Abs() > time.Minute {
			t.Errorf("%s: got %v", path, changed)
		}
	}
	if changed := ChangedAt(filepath.Join(dir, "missing")); !changed.IsZero() {
		t.Errorf("a missing file: got %v", changed)
	}
}
