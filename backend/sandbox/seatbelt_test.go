//go:build darwin || linux

package sandbox

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

func seatbeltIn(own string) Seatbelt {
	return Seatbelt{Scratch: "/scratch", Self: "/bin/switchboard", Gate: 50123, Spec: Spec{Ports: []int{11434, GatePort}, Mounts: []Mount{
		{Source: own + "/home", Target: "/Users/me", Access: Writable},
		{Source: own + "/state", Target: "/Users/me/.claude", Access: Writable},
		{Source: "/Users/me/.claude/settings.json", Target: "/Users/me/.claude/settings.json"},
		{Source: `/Users/me/a") (allow default`, Target: `/Users/me/a") (allow default`, Access: Writable},
		{Source: "/Users/me/shop", Target: "/Users/me/shop", Access: Writable},
		{Source: "/Users/me/shop/.mcp.json", Target: "/Users/me/shop/.mcp.json"},
		{Target: "/Users/me/shop/.env", Access: Sealed},
	}}}
}

// allows reads the rules about paths as macOS does: the last that matches holds.
func allows(args []string, operation, path string) (allowed bool) {
	for _, rule := range regexp.MustCompile(`\((allow|deny) ([^(]+) \(subpath \(param "(\w+)"`).FindAllStringSubmatch(args[len(args)-1], -1) {
		given := args[slices.IndexFunc(args, func(arg string) bool { return strings.HasPrefix(arg, "-D"+rule[3]+"=") })]
		_, folder, _ := strings.Cut(given, "=")
		if slices.Contains(strings.Fields(rule[2]), operation) && Within(folder, path) {
			allowed = rule[1] == "allow"
		}
	}
	return allowed
}

func TestAProfileForMacOSAllowsWhatTheMountsShow(t *testing.T) {
	args := seatbeltIn("/own").Profile()
	for path, want := range map[string][2]bool{
		"/Users/me/.ssh/id": {}, "/Users/me/.claude/.credentials.json": {}, "/Users/me/shop/.env": {}, "/private/tmp/x": {},
		"/Users/me/shop/a.txt": {true, true}, "/own/home/.npm": {true, true}, "/own/state/projects": {true, true}, "/scratch/tmp/x": {true, true},
		"/Users/me/shop/.mcp.json": {true}, "/Users/me/.claude/settings.json": {true}, "/own/state/settings.json": {true}, "/usr/bin/git": {true},
	} {
		if got := [2]bool{allows(args, "file-read*", path), allows(args, "file-write*", path)}; got != want {
			t.Errorf("%s can be read and written: %v, want %v", path, got, want)
		}
	}
	profile := args[len(args)-1]
	if strings.Contains(profile, "allow default") {
		t.Error("a path has become part of the profile")
	}
	ports := regexp.MustCompile(`network-outbound .remote.*:(.*)"`).FindAllStringSubmatch(profile, -1)
	if len(ports) != 2 || ports[0][1] != "11434" || ports[1][1] != "50123" {
		t.Errorf("it can connect to %q", ports)
	}
}

func TestOnMacOSVariablesAndLinksLeadToTheSandboxsOwnFolders(t *testing.T) {
	own := t.TempDir()
	belt := seatbeltIn(own)
	for _, err := range []error{os.Mkdir(own+"/home", 0o700), os.Mkdir(own+"/state", 0o700), belt.Link(), belt.Link()} {
		if err != nil {
			t.Fatal(err)
		}
	}
	if target, _ := os.Readlink(filepath.Join(own, "home", ".claude", "settings.json")); target != "/Users/me/.claude/settings.json" {
		t.Errorf("the settings lead to %q", target)
	}
	got := belt.Environment([]string{"HOME=/Users/me", "PWD=/Users/me/shop", "HTTPS_PROXY=http://" + GateAddress, "PATH=" + BinFolder + ":/bin"})
	want := []string{"HOME=" + own + "/home", "PWD=/Users/me/shop", "HTTPS_PROXY=http://127.0.0.1:50123", "PATH=/scratch/bin:/bin", "TMPDIR=/scratch/tmp"}
	if !slices.Equal(got[:len(want)], want) {
		t.Errorf("the variables are %q", got)
	}
}
