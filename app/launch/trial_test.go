//go:build unix

package launch

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"switchboard/app/homedir"
)

func TestAProgramThatHangsFailsItsTrial(t *testing.T) {
	program := filepath.Join(t.TempDir(), "program")
	if err := os.WriteFile(program, []byte("#!/bin/sh\nsleep 600\n"), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := Try(t.Context(), program, time.Second); err == nil || !strings.Contains(err.Error(), "not ready after 1s") {
		t.Errorf("got %v", err)
	}
}

func TestNoDaemonIsStartedWhileAHomeIsReserved(t *testing.T) {
	home := homedir.Home(t.TempDir())
	release := Reserve(home)
	if !claimed(home) {
		t.Error("a reserved home is free")
	}
	release()
	if claimed(home) {
		t.Error("it is not free again")
	}
}
