//go:build packages && linux

package packages

import (
	"debug/buildinfo"
	"debug/elf"
	"debug/pe"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
)

func TestTheChecksumsCoverEveryPackage(t *testing.T) {
	check := exec.Command("sha256sum", "--check", "--strict", "SHA256SUMS")
	check.Dir = checkout(t, "build/dist")
	files, err := os.ReadDir(check.Dir)
	must(t, err)
	equal(t, "how many were checked, and how many there are", []int{strings.Count(output(t, check), ": OK"), len(files) - 1}, []int{7, 7})
}

// unpack returns the folder that an archive holds.
func unpack(t *testing.T, name string) string {
	dir, path := t.TempDir(), checkout(t, "build/dist/"+name)
	if strings.Contains(name, "windows") {
		run(t, "unzip", "-q", path+".zip", "-d", dir)
	} else {
		run(t, "tar", "-xzf", path+".tar.gz", "-C", dir)
	}
	contains(t, read(t, dir+"/"+name+"/LICENSE"), "MIT")
	return dir + "/" + name
}

func wantBuiltFor(t *testing.T, program, system, arch string) {
	t.Helper()
	info, err := buildinfo.ReadFile(program)
	must(t, err)
	contains(t, info.String(), "GOOS="+system+"\n", "GOARCH="+arch+"\n", "CGO_ENABLED=0\n")
	data := read(t, program)
	equal(t, "whether it has its version and its UI", []bool{strings.Contains(data, *version), strings.Contains(data, "dist/assets/index-")}, []bool{true, true})
}

func TestEachHeadlessArchiveHoldsAStaticProgramForItsPlatform(t *testing.T) {
	for _, platform := range []string{"linux_amd64", "linux_arm64", "darwin_amd64", "darwin_arm64", "windows_amd64"} {
		t.Run(platform, func(t *testing.T) {
			system, arch, _ := strings.Cut(platform, "_")
			program := unpack(t, "switchboard-headless_"+*version+"_"+platform) + "/switchboard" + map[string]string{"windows": ".exe"}[system]
			wantBuiltFor(t, program, system, arch)
			if system == "linux" {
				file, err := elf.Open(program)
				must(t, err)
				defer file.Close()
				equal(t, "whether it needs a loader", slices.ContainsFunc(file.Progs, func(p *elf.Prog) bool { return p.Type == elf.PT_INTERP }), false)
			}
		})
	}
}

func TestTheWindowsDesktopProgramHasAnIconAndNoConsole(t *testing.T) {
	dir := unpack(t, "switchboard_"+*version+"_windows_amd64")
	for name, subsystem := range map[string]uint16{"switchboard-desktop.exe": pe.IMAGE_SUBSYSTEM_WINDOWS_GUI, "switchboard.exe": pe.IMAGE_SUBSYSTEM_WINDOWS_CUI} {
		wantBuiltFor(t, dir+"/"+name, "windows", "amd64")
		file, err := pe.Open(dir + "/" + name)
		must(t, err)
		defer file.Close()
		equal(t, "the subsystem of "+name, file.OptionalHeader.(*pe.OptionalHeader64).Subsystem, subsystem)
		if subsystem == pe.IMAGE_SUBSYSTEM_WINDOWS_GUI {
			resources, err := file.Section(".rsrc").Data()
			must(t, err)
			icon := read(t, checkout(t, "build/windows/icon.ico"))
			contains(t, string(resources), icon[len(icon)-1000:], "permonitorv2")
		}
	}
}
