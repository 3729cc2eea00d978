//go:build platforms

package platforms

import (
	"os"
	"path/filepath"
	"testing"
)

const systemPath = "PATH=/usr/bin:/bin"

func TestLinuxOnArmUnderQEMU(t *testing.T) {
	s := newSystem(t, "linux", "arm64", "qemu-aarch64")
	s.env = append(s.env, systemPath)
	s.smoke(writeByBash)
}

// Go takes its random numbers from a library that Wine 8 lacks. This one passes the call on to one that it has.
const forwarder = "LIBRARY bcryptprimitives.dll\nEXPORTS\nProcessPrng = advapi32.SystemFunction036\n"

func TestWindowsUnderWine(t *testing.T) {
	s := newSystem(t, "windows", "amd64", "wine")
	prefix := filepath.Join(s.root, "wine")
	// Without the overrides, Wine offers to download .NET and a browser engine.
	s.env = append(s.env, systemPath, "WINEPREFIX="+prefix, "WINEDEBUG=-all", "WINEDLLOVERRIDES=mscoree,mshtml=")
	t.Cleanup(func() {
		_ = s.command("wineserver", "--kill").Run()
		_ = s.command("wineserver", "--wait").Run()
	})
	s.output(s.command("wineboot", "--init"))
	exports := filepath.Join(s.root, "forwarder.def")
	must(t, os.WriteFile(exports, []byte(forwarder), 0o600))
	library := filepath.Join(prefix, "drive_c/windows/system32/bcryptprimitives.dll")
	s.output(s.command("x86_64-w64-mingw32-ld", "--shared", "--entry", "0", "-o", library, exports))

	s.smoke(writeByTool)

	t.Log("Wine has no Git, so empty files show where bash is looked for.")
	contains(t, s.run("doctor"), "install Git for Windows")
	for _, name := range []string{"Git/cmd/git.exe", "Git/bin/bash.exe", "windows/system32/bash.exe"} {
		path := filepath.Join(prefix, "drive_c", name)
		must(t, os.MkdirAll(filepath.Dir(path), 0o700))
		must(t, os.WriteFile(path, nil, 0o700))
	}
	s.env = append(s.env, `WINEPATH=C:\windows\system32;C:\Git\cmd`)
	contains(t, s.run("doctor"), `C:\Git\bin\bash.exe`)
}
