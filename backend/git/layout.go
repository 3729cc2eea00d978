package git

import (
	"context"
	"os"
	"path/filepath"
	"strings"
)

// Layout is where a checkout's repository keeps what, as real paths, and how git is set up for it.
type Layout struct {
	// Common is the repository's folder, and Own that of the checkout's head and index. In a main checkout they are one.
	Common, Own string
	// Hooks is core.hooksPath, if that lies inside the checkout.
	Hooks string
	// Settings has those of every scope, in their order.
	Settings []Setting
}

// Setting is one value of git's configuration.
type Setting struct{ Key, Value string }

// Layout runs nothing of the repository's.
func (r Repo) Layout(ctx context.Context) (Layout, error) {
	layout := Layout{Common: resolved(r.commonDir), Own: resolved(r.gitDir)}
	var err error
	layout.Settings, err = listSettings(ctx, r.Root, "")
	if err != nil {
		return layout, err
	}
	layout.Hooks, err = r.hooksFolder(ctx)
	return layout, err
}

// UsersSettings returns those of the user's own files.
func UsersSettings(ctx context.Context, userHome string) ([]Setting, error) {
	return listSettings(ctx, userHome, "", "--global", "--includes")
}

// ParseSettings returns those of one file's content, and follows no file that it includes. Git runs in a folder that is trusted.
func ParseSettings(ctx context.Context, trusted string, content []byte) ([]Setting, error) {
	return listSettings(ctx, trusted, string(content), "--no-includes", "--file", "-")
}

func listSettings(ctx context.Context, dir, input string, options ...string) (settings []Setting, _ error) {
	listed, err := runner{dir: dir, attended: true}.feed(ctx, input, append([]string{"config", "--list", "-z"}, options...)...)
	for _, record := range records(listed) {
		key, value, hasValue := strings.Cut(record, "\n")
		if !hasValue {
			value = "true"
		}
		settings = append(settings, Setting{Key: key, Value: value})
	}
	return settings, err
}

// IgnoredBelow returns the files and folders that git ignores at or below some absolute paths of the checkout.
func (r Repo) IgnoredBelow(ctx context.Context, paths []string) ([]string, error) {
	var others []string
	for _, path := range paths {
		name, err := filepath.Rel(r.Root, path)
		if _, missing := os.Lstat(path); err == nil && missing == nil && filepath.IsLocal(name) {
			others = append(others, filepath.ToSlash(name))
		}
	}
	if len(others) == 0 {
		return nil, nil
	}
	args := []string{"ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--"}
	listed, err := r.git().line(ctx, append(args, others...)...)
	return records(listed), err
}

// Ignores reports whether git ignores a file or a folder. If that cannot be told, it may.
func (r Repo) Ignores(ctx context.Context, name string) bool {
	if name == "." {
		return false
	}
	ignored, err := r.ignoredAmong(ctx, []string{filepath.ToSlash(name)})
	return err != nil || len(ignored) > 0
}
