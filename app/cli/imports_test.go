package cli

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// isServer reports whether a package is part of the daemon.
func isServer(pkg string) bool {
	within := func(root string) bool { return pkg == root || strings.HasPrefix(pkg, root+"/") }
	if within("switchboard/hub/client") || within("switchboard/hub/invite") || within("switchboard/hub/preview") {
		return false
	}
	return slices.ContainsFunc([]string{
		"switchboard/app/daemon",
		"switchboard/backend",
		"switchboard/hub",
		"switchboard/internal/database",
		"switchboard/sessions/store",
	}, within)
}

func TestClientCommandsImportNothingOfTheServer(t *testing.T) {
	const format = `{{.ImportPath}} {{join .Deps " "}}`
	list := exec.CommandContext(t.Context(), "go", "list", "-deps", "-f", format, "./...")
	out, err := list.Output()
	if err != nil {
		t.Fatalf("listing the packages: %v", err)
	}
	var checked []string
	for line := range strings.Lines(string(out)) {
		pkg, deps, _ := strings.Cut(line, " ")
		if !strings.HasPrefix(pkg, "switchboard/app/cli/") || pkg == "switchboard/app/cli/localcmd" {
			continue
		}
		checked = append(checked, pkg)
		for dep := range strings.FieldsSeq(deps) {
			if isServer(dep) {
				t.Errorf("%s depends on %s: call a method of the protocol, or move the command to localcmd", pkg, dep)
			}
		}
	}
	if !slices.Contains(checked, "switchboard/app/cli/sessioncmd") {
		t.Errorf("only %q were checked", checked)
	}
}
