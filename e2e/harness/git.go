package harness

import (
	"os/exec"
	"path/filepath"
	"strings"
)

// Git runs git in a folder as the machine's user, and returns what it prints.
func (m *Machine) Git(dir string, args ...string) string {
	m.T.Helper()
	cmd := exec.Command("git", append([]string{"-C", dir}, args...)...)
	cmd.Env = m.Env
	out, err := cmd.CombinedOutput()
	if err != nil {
		m.T.Fatalf("git %s: %v\n%s", args, err, out)
	}
	return strings.TrimSpace(string(out))
}

// Shell runs a script in a folder as the machine's user, and returns its standard output.
func (m *Machine) Shell(dir, script string) string {
	m.T.Helper()
	var said strings.Builder
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir, cmd.Env, cmd.Stderr = dir, m.Env, &said
	out, err := cmd.Output()
	if err != nil {
		m.T.Fatalf("%s: %v\n%s%s", script, err, out, &said)
	}
	return string(out)
}

// InitRepository makes the workspace a repository whose branch main has a.txt and ignores *.log, with a bare remote, which it returns.
func (m *Machine) InitRepository() (remote string) {
	m.T.Helper()
	remote = filepath.Join(m.UserHome, "remote.git")
	m.Put("project/a.txt", "one\n")
	m.Put("project/.gitignore", "*.log\n.env\n")
	for _, args := range [][]string{
		{"init", "-q", "--bare", remote}, {"init", "-q", "-b", "main"}, {"config", "user.name", "Test"}, {"config", "user.email", "test@example.com"},
		{"add", "."}, {"commit", "-qm", "First"}, {"remote", "add", "origin", remote}, {"push", "-qu", "origin", "main"},
	} {
		m.Git(m.Workspace, args...)
	}
	return remote
}
