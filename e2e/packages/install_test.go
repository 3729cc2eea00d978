//go:build packages && linux

package packages

import (
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
)

// dpkg works on a private root whose database starts as a copy of this machine's, so that it checks the
// package's dependencies against what is really installed, and changes nothing.
func (s *stranger) dpkg(args ...string) string {
	s.t.Helper()
	system := s.root + "/system"
	if _, err := os.Stat(system); err != nil {
		run(s.t, "mkdir", "-p", system+"/var/lib/dpkg/info", system+"/var/lib/dpkg/updates")
		run(s.t, "cp", "/var/lib/dpkg/status", system+"/var/lib/dpkg")
	}
	cmd := exec.Command("dpkg", append([]string{"--root=" + system, "--log=/dev/null", "--force-not-root", "--no-triggers"}, args...)...)
	// dpkg looks for ldconfig there, though it does not run it.
	cmd.Env = append(os.Environ(), "PATH=/usr/sbin:/sbin:"+os.Getenv("PATH"), "LC_ALL=C")
	return output(s.t, cmd)
}

// wantDesktopEntry checks what a menu shows.
func wantDesktopEntry(t *testing.T, dir, program string) {
	t.Helper()
	entry := dir + "/share/applications/switchboard.desktop"
	equal(t, "what is wrong with the desktop entry", run(t, "desktop-file-validate", entry), "")
	contains(t, read(t, entry), `Exec="`+program+`"`, "Icon=switchboard\n")
	contains(t, read(t, dir+"/share/icons/hicolor/48x48/apps/switchboard.png"), "PNG")
	contains(t, read(t, dir+"/share/icons/hicolor/scalable/apps/switchboard.svg"), "<svg")
	contains(t, read(t, dir+"/share/bash-completion/completions/switchboard"), "complete ")
}

func filesIn(t *testing.T, dir string) string { return run(t, "find", dir, "-not", "-type", "d") }

func TestTheDebInstallsRunsTheDemoAndIsPurged(t *testing.T) {
	s := newStranger(t)
	deb := checkout(t, "build/dist/switchboard_"+*version+"_"+runtime.GOARCH+".deb")
	s.dpkg("--install", deb)
	contains(t, s.dpkg("--status", "switchboard"), "Status: install ok installed", "Version: "+*version, "libwebkit2gtk-4.1-0 (>=", "libgtk-3-0", "libc6 (>=")
	equal(t, "what differs from the package", s.dpkg("--verify", "switchboard"), "")
	wantDesktopEntry(t, s.root+"/system/usr", "/usr/bin/switchboard")
	equal(t, "its version", s.run("switchboard", "--version"), "switchboard version "+*version+"\n")
	s.playDemo()

	s.dpkg("--purge", "switchboard")
	equal(t, "what is left", run(t, "find", s.root+"/system", "-path", "*switchboard*", "-path", s.root+"/system/usr/*"), "")
}

func TestACloneInstallsRunsTheDemoAndIsUninstalled(t *testing.T) {
	s := newStranger(t)
	clone, prefix := s.home+"/source code", s.home+"/.local"
	run(t, "git", "clone", "--quiet", (&url.URL{Scheme: "file", Path: checkout(t, ".")}).String(), clone)
	// Whoever runs the test builds it, with their caches and their way to the registries.
	install := exec.Command("make", "-C", clone, "install", "PREFIX="+prefix)
	install.Env = slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return slices.Contains([]string{"MAKEFLAGS", "VERSION", "DESTDIR", "HEADLESS"}, name)
	})
	contains(t, output(t, install), "Installed "+prefix+"/bin/switchboard (desktop)", "Add "+prefix+"/bin to your PATH")
	equal(t, "what the build changed in the clone", run(t, "git", "-C", clone, "status", "--porcelain"), "")
	wantDesktopEntry(t, prefix, prefix+"/bin/switchboard")
	equal(t, "its version", s.run("switchboard", "--version"), "switchboard version "+run(t, clone+"/build/version.sh"))

	must(t, os.Rename(clone, clone+" moved"))
	s.playDemo()

	t.Log("The stranger needs no PREFIX to remove it.")
	if os.Getuid() == 0 {
		run(t, "chown", "-R", "65534", prefix)
	}
	run(t, "chmod", "-R", "a+rX", clone+" moved/build", clone+" moved/Makefile")
	s.run("make", "-C", clone+" moved", "uninstall")
	equal(t, "what is left", filesIn(t, prefix), "")
}

func TestTheHeadlessArchiveRunsTheDemo(t *testing.T) {
	s := newStranger(t)
	s.unpackHeadless(s.root + "/system/usr/bin")
	s.playDemo()
}

func (s *stranger) unpackHeadless(dir string) {
	name := "switchboard-headless_" + *version + "_linux_" + runtime.GOARCH
	must(s.t, os.MkdirAll(dir, 0o755))
	run(s.t, "tar", "-xzf", checkout(s.t, "build/dist/"+name+".tar.gz"), "--no-unquote", "-C", dir, "--strip-components=1", name+"/switchboard")
}

// The other tests of the service have a stand-in read its unit.
func TestSystemdReadsTheUnitAsItWasMeant(t *testing.T) {
	s := newStranger(t)
	odd := s.home + `/Ada's "100%h" $HOME \n`
	s.unpackHeadless(odd)
	// This systemctl starts nothing, and says so.
	must(t, os.WriteFile(s.root+"/tools/systemctl", []byte("#!/bin/sh\n[ \"$2\" != start ]\n"), 0o755))
	said, _ := s.command("SWITCHBOARD_HOME="+odd+" home", odd+"/switchboard", "service", "install").CombinedOutput()
	units, _ := filepath.Glob(s.home + "/.config/systemd/user/switchboard-*.service")
	if len(units) != 1 {
		t.Fatalf("the units are %q, after:\n%s", units, said)
	}

	analyze, err := exec.LookPath("systemd-analyze")
	must(t, err)
	verify := []string{"XDG_RUNTIME_DIR=" + s.home + "/tmp", analyze, "--user", "verify", units[0]}
	equal(t, "what systemd finds wrong", s.run(verify...), "")
	dump := s.run(append([]string{"SYSTEMD_LOG_LEVEL=debug"}, verify...)...)
	// It shows a command line in a shell's quoting, and before it has turned each $$ into $.
	quoted := strings.NewReplacer(`"`, `\"`, `\`, `\\`, `$`, `\$\$`).Replace(odd)
	contains(t, dump, "Environment: SWITCHBOARD_HOME="+odd+" home\n", "Restart: on-failure", "KillMode: mixed",
		`Command Line: /bin/sh -c "exec \"\$\$0\" service run" "`+quoted+`/switchboard"`)
}
