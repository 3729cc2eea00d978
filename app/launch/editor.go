package launch

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"switchboard/internal/fault"
	"switchboard/internal/proc"
)

// Editor opens a file in an editor that has a window of its own: the one in $VISUAL or $EDITOR, or else the first on
// the PATH of env. Agents write these files, so none goes to the system's opener, which runs some kinds.
func Editor(path string, env []string) error {
	if !filepath.IsAbs(path) {
		return fault.Invalid.Errorf("%q is not a whole path", path)
	}
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return fault.NotFound.Errorf("there is no file %s to open", path)
	}
	var cmd *exec.Cmd
	program := findEditor(env)
	switch {
	// On Windows an editor's launcher is often a batch file, which would read these as commands.
	case runtime.GOOS == "windows" && (program == "" || strings.ContainsAny(path, `%&^!()`)):
		cmd = exec.Command("notepad", path)
	case program != "":
		cmd = exec.Command(program, path)
	case runtime.GOOS == "darwin":
		cmd = exec.Command("open", "-t", path)
	default:
		return fault.Unsupported.Errorf("no editor was found: put one such as `code`, `zed` or `subl` on your PATH, or copy the path")
	}
	cmd.Env = env
	proc.Detach(cmd)
	if err := cmd.Start(); err != nil {
		return fmt.Errorf("opening an editor: %w", err)
	}
	go func() { _ = cmd.Wait() }()
	return nil
}

func findEditor(env []string) string {
	known := []string{"code", "cursor", "codium", "windsurf", "zed", "subl", "idea", "kate", "gnome-text-editor", "gedit", "mousepad", "gvim"}
	get := func(name string) (value string) {
		for _, variable := range env {
			if key, text, _ := strings.Cut(variable, "="); strings.EqualFold(key, name) {
				value = text
			}
		}
		return value
	}
	// These often name an editor that needs a terminal, or add --wait.
	var preferred []string
	for _, name := range []string{"VISUAL", "EDITOR"} {
		if program, _, _ := strings.Cut(get(name), " "); slices.Contains(known, filepath.Base(program)) {
			preferred = append(preferred, program)
		}
	}
	for _, name := range append(preferred, known...) {
		for _, folder := range filepath.SplitList(get("PATH")) {
			candidate := name
			if !filepath.IsAbs(name) {
				candidate = filepath.Join(folder, name)
			}
			if program, err := exec.LookPath(candidate); err == nil && filepath.IsAbs(program) {
				return program
			}
		}
	}
	return ""
}
