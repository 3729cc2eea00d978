package confine

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"switchboard/backend/git"
	"switchboard/backend/sandbox"
	"switchboard/sessions"
)

// inert matches the settings that git init and git clone write, and others with which git runs nothing.
var inert = regexp.MustCompile(`^(core\.(repositoryformatversion|filemode|bare|logallrefupdates|ignorecase|symlinks|precomposeunicode|` +
	`autocrlf|eol|sparsecheckout.*)|user\.(name|email)|remote\..*\.(url|fetch|tagopt|mirror|promisor|partialclonefilter)|` +
	`branch\..*\.(remote|merge|rebase)|extensions\.(objectformat|refstorage|partialclone)|submodule\.(.*\.)?(url|active)|` +
	`init\.defaultbranch|pull\.(rebase|ff)|(commit|tag)\.gpgsign|lfs\.repositoryformatversion)$`)

// disarm renames what a sandbox may have left for git to run in the other repositories of its folder, such as one that it
// has made. Git outside enters those by itself. No mount can protect them, since any folder can become one.
func (c *cell) disarm() {
	var renamed []string
	for _, path := range c.armedBelow(c.top) {
		aside := asideName(path)
		if os.Rename(path, aside) != nil {
			continue
		}
		renamed = append(renamed, strings.TrimPrefix(aside, c.top+"/"))
		if filepath.Base(path) == "config" {
			kept, _ := c.inertSettings(aside)
			// Git takes a repository without the file for one with the usual settings.
			_ = writeNew(path, settingsText(kept))
		}
	}
	if len(renamed) > 0 {
		c.tell("The sandbox does not let an agent leave hooks or settings that git would run outside it, so these were renamed: " +
			sessions.Few(renamed) + ". If they are yours, close the session and rename them back.")
	}
}

func writeNew(path, content string) error {
	root, err := os.OpenRoot(filepath.Dir(path))
	if err != nil {
		return err
	}
	defer root.Close()
	return replace(root, filepath.Base(path), content)
}

// armedBelow knows a repository as git does, by what its folder holds.
func (c *cell) armedBelow(folder string) (armed []string) {
	if folder == c.layout.Common || slices.Contains(c.sealed, folder) || folder == c.home {
		return nil
	}
	entries, err := os.ReadDir(folder)
	// Git can enter a folder that cannot be listed.
	if os.IsPermission(err) && changedSince(folder, c.began) && os.Chmod(folder, 0o700) == nil {
		entries, _ = os.ReadDir(folder)
	}
	has := func(name string) bool {
		return slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return strings.EqualFold(e.Name(), name) })
	}
	if has("HEAD") && (has("objects") || has("commondir")) {
		armed = c.armedIn(folder)
	}
	for _, entry := range entries {
		isPointer := !entry.IsDir() && strings.EqualFold(entry.Name(), ".git")
		if path := filepath.Join(folder, entry.Name()); entry.IsDir() {
			armed = append(armed, c.armedBelow(path)...)
		} else if isPointer && changedSince(path, c.began) && c.leadsAstray(path) {
			armed = append(armed, path)
		}
	}
	return armed
}

// armedIn lists what has changed in a repository's folder, and can make git run something.
func (c *cell) armedIn(folder string) (armed []string) {
	isNew := func(path string) bool { return changedSince(path, c.began) }
	for _, name := range []string{"config", "config.worktree"} {
		if path := filepath.Join(folder, name); isNew(path) {
			if _, isAll := c.inertSettings(path); !isAll {
				armed = append(armed, path)
			}
		}
	}
	// A repository's own worktrees lead back up to it.
	if path := filepath.Join(folder, "commondir"); isNew(path) && readPointer(path) != "../.." {
		armed = append(armed, path)
	}
	hooks := filepath.Join(folder, "hooks")
	if info, err := os.Lstat(hooks); err == nil && !info.IsDir() && isNew(hooks) {
		return append(armed, hooks)
	}
	entries, _ := os.ReadDir(hooks)
	for _, entry := range entries {
		// A hook's name has no dot, and so neither a sample nor one that was renamed is one.
		if path := filepath.Join(hooks, entry.Name()); !strings.Contains(entry.Name(), ".") && isNew(path) {
			armed = append(armed, path)
		}
	}
	return armed
}

// inertSettings returns those of a file, and whether it has no others.
func (c *cell) inertSettings(file string) (kept []git.Setting, isAll bool) {
	if info, err := os.Lstat(file); err != nil || !info.Mode().IsRegular() {
		return nil, false
	}
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
	defer cancel()
	all, err := git.SettingsIn(ctx, c.home, file)
	kept = slices.DeleteFunc(slices.Clone(all), func(s git.Setting) bool { return !inert.MatchString(s.Key) })
	return kept, err == nil && len(kept) == len(all)
}

func readPointer(path string) string {
	if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() || info.Size() > 8<<10 {
		return ""
	}
	content, _ := os.ReadFile(path)
	return strings.TrimRight(string(content), "\r\n")
}

// leadsAstray reports whether a .git that is no folder leads to a place which a sandbox can write and disarm does not search.
func (c *cell) leadsAstray(path string) bool {
	target := path
	if named, isNamed := strings.CutPrefix(readPointer(path), "gitdir: "); isNamed {
		target = named
		if !filepath.IsAbs(named) {
			target = filepath.Dir(path) + "/" + named
		}
	}
	real, err := filepath.EvalSymlinks(target)
	if err != nil || real == path {
		return false
	}
	return slices.ContainsFunc(c.spec.Mounts, func(m sandbox.Mount) bool {
		isSearched := sandbox.Within(c.top, m.Source) && !sandbox.Within(c.layout.Common, m.Source)
		return m.Access == sandbox.Writable && !isSearched && m.Source != c.layout.Common && sandbox.Within(m.Source, real)
	})
}
