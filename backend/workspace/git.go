package workspace

import (
	"context"
	"os/exec"
	"path/filepath"
	"strings"
)

// Branch returns the git branch that is checked out in dir, if there is one.
func Branch(ctx context.Context, dir string) string {
	out, _ := exec.CommandContext(ctx, "git", "-C", dir, "branch", "--show-current").Output()
	return strings.TrimSpace(string(out))
}

// Repository returns the folder that dir stands for in its repository's main checkout: dir itself, unless it is in a worktree.
func Repository(ctx context.Context, dir string) string {
	out, _ := exec.CommandContext(ctx, "git", "-C", dir, "rev-parse", "--path-format=absolute", "--git-common-dir", "--show-prefix").Output()
	if common, prefix, _ := strings.Cut(strings.TrimSuffix(string(out), "\n"), "\n"); filepath.Base(common) == ".git" {
		return filepath.Join(filepath.Dir(common), prefix)
	}
	return dir
}
