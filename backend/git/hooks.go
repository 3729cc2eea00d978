package git

import (
	"context"
	"os"
	"path/filepath"
)

// attended returns the runner for a call that a person asked for, which runs their hooks. If those live in a folder
// that a worktree lacks, the main checkout's are run.
func (r Repo) attended(ctx context.Context) (runner, error) {
	g := runner{dir: r.Root, attended: true}
	folder, err := r.hooksFolder(ctx)
	inMain := filepath.Join(r.Main, folder)
	if folder != "" && !isFolder(filepath.Join(r.Root, folder)) && isFolder(inMain) {
		g.options = []string{"-c", "core.hooksPath=" + inMain}
	}
	return g, err
}

// hooksFolder returns core.hooksPath, if that lies inside each checkout.
func (r Repo) hooksFolder(ctx context.Context) (string, error) {
	// A runner that is not attended overrides this setting. Reading it runs nothing.
	folder, err := runner{dir: r.Root, attended: true}.setting(ctx, "--type=path", "--get", "core.hooksPath")
	if err != nil || !filepath.IsLocal(folder) || inGitFolder(filepath.ToSlash(folder)) {
		return "", err
	}
	return filepath.Clean(folder), nil
}

// IgnoredHooks returns the folder of the hooks if git ignores what is in it, as with Husky. A new worktree has none of it.
func (r Repo) IgnoredHooks(ctx context.Context) (string, error) {
	folder, err := r.hooksFolder(ctx)
	if folder == "" || folder == "." {
		return "", err
	}
	inside, _ := os.ReadDir(filepath.Join(r.Root, folder))
	var hooks []string
	for _, entry := range inside {
		hooks = append(hooks, filepath.ToSlash(filepath.Join(folder, entry.Name())))
	}
	ignored, err := r.ignoredAmong(ctx, hooks)
	if len(ignored) == 0 {
		return "", err
	}
	return filepath.ToSlash(folder), nil
}
