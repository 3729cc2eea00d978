//go:build unix

package build

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// The Mac's own tools are stand-ins, so this checks only where the files go.
func TestAMacGetsAnApplicationAndACommandThatRunsIt(t *testing.T) {
	tools, home := t.TempDir(), filepath.Join(t.TempDir(), `Ada's "$HOME"`)
	for name, script := range map[string]string{
		"uname":    "echo Darwin",
		"iconutil": `cp "$5/icon_256x256@2x.png" "$4"`,
		"codesign": `touch "$4/Contents/signed"`,
		"program":  `case $1 in --version) echo switchboard version 1.2.3+20260101000000.gabcdef0;; *) printf '%s\n' "$0" "$@";; esac`,
	} {
		if err := os.WriteFile(filepath.Join(tools, name), []byte("#!/bin/sh\n"+script), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	run := func(program string, args ...string) string {
		t.Helper()
		cmd := exec.Command(program, args...)
		cmd.Env = []string{"HOME=" + home, "PREFIX=~/.local", "PATH=" + tools + ":/usr/bin:/bin"}
		said, err := cmd.CombinedOutput()
		if err != nil {
			t.Fatalf("%q: %v\n%s", cmd.Args, err, said)
		}
		return string(said)
	}
	for range 2 {
		run("./place.sh", "desktop", filepath.Join(tools, "program"))
	}
	contents := home + "/Applications/Switchboard.app/Contents"
	if got, want := run(home+"/.local/bin/switchboard", "two words"), contents+"/MacOS/switchboard\ntwo words\n"; got != want {
		t.Errorf("the command ran %q, want %q", got, want)
	}
	run("ls", contents+"/signed", contents+"/Resources/switchboard.icns")
	if list := run("cat", contents+"/Info.plist"); !strings.Contains(list, "<string>1.2.3</string>") {
		t.Errorf("the version is not in %s", list)
	}
	run("./place.sh", "remove")
	if left := run("find", home, "-type", "f"); left != "" {
		t.Errorf("these are left:\n%s", left)
	}
}
