package confine

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"switchboard/backend/git"
	"switchboard/backend/sandbox"
	"switchboard/sessions"
)

// inert matches the settings that git init and git clone write, and others with which git runs nothing.
var inert = regexp.MustCompile(`^(core\.(repositoryformatversion|filemode|bare|logallrefupdates|ignorecase|symlinks|precomposeunicode|` +
	`autocrlf|eol|sparsecheckout.*)|user\.(name|email|signingkey)|push\.default|remote\..*\.(url|pushurl|fetch|tagopt|mirror|promisor|partialclonefilter)|` +
	`branch\..*\.(remote|pushremote|merge|rebase)|extensions\.(objectformat|refstorage|partialclone)|submodule\.(.*\.)?(url|active)|` +
	`init\.defaultbranch|pull\.(rebase|ff)|(commit|tag)\.gpgsign|lfs\.repositoryformatversion)$`)

// survey begins to note the settings that are the user's own, beside the agent's start. Nothing may run until earlier returns.
func (c *cell) survey() {
	c.earlier = sync.OnceValue(func() map[string][]byte {
		files := map[string][]byte{}
		c.walk(c.top, func(string) {}, func(repository string) {
			for _, name := range settingsFiles {
				files[filepath.Join(repository, name)] = readSmall(filepath.Join(repository, name))
			}
		})
		c.recording.Lock()
		c.surveyed = files
		c.recording.Unlock()
		c.keepRecord()
		return files
	})
	go c.earlier()
}

func (c *cell) awaitSurvey() {
	if c.earlier != nil {
		c.earlier()
	}
}

var settingsFiles = []string{"config", "config.worktree"}

// disarm renames what a sandbox may have left for git to run in the other repositories of its folder, such as one that it
// has made. Git outside enters those by itself. No mount can protect them, since any folder can become one.
func (c *cell) disarm() {
	if c.earlier == nil {
		return
	}
	var armed, renamed []string
	for _, folder := range []string{c.top, c.modules} {
		c.walk(folder, func(pointer string) {
			if changedSince(pointer, c.began) && c.leadsAstray(pointer) {
				armed = append(armed, pointer)
			}
		}, func(repository string) { armed = append(armed, c.armedIn(repository)...) })
	}
	for _, path := range armed {
		isSettings := slices.Contains(settingsFiles, filepath.Base(path))
		var kept []git.Setting
		if isSettings {
			kept, _ = c.soundSettings(path)
		}
		aside := asideName(path)
		if os.Rename(path, aside) != nil {
			continue
		}
		renamed = append(renamed, strings.TrimPrefix(aside, c.top+"/"))
		if isSettings {
			// Git takes a repository without the file for one with the usual settings.
			_ = writeNew(path, settingsText(kept))
		}
	}
	if len(renamed) > 0 {
		c.tell("The sandbox does not let an agent leave hooks or settings that git would run outside it, so these were renamed: " +
			sessions.Few(renamed) + ". In the place of a config is one without those new settings. " +
			"If they are yours, close the session and rename them back.")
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

// walk finds each .git that is no folder, and each repository, which it knows as git does, by what its folder holds.
func (c *cell) walk(folder string, pointer, repository func(path string)) {
	if folder == c.layout.Common || slices.Contains(c.sealed, folder) || folder == c.home {
		return
	}
	entries, err := os.ReadDir(folder)
	// Git can enter a folder that cannot be listed.
	if os.IsPermission(err) && changedSince(folder, c.began) && os.Chmod(folder, 0o700) == nil {
		entries, _ = os.ReadDir(folder)
	}
	if holdsRepository(entries) {
		repository(folder)
	}
	for _, entry := range entries {
		if entry.IsDir() {
			c.walk(filepath.Join(folder, entry.Name()), pointer, repository)
		} else if strings.EqualFold(entry.Name(), ".git") {
			pointer(filepath.Join(folder, entry.Name()))
		}
	}
}

func holdsRepository(entries []fs.DirEntry) bool {
	has := func(name string) bool {
		return slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return strings.EqualFold(e.Name(), name) })
	}
	return has("HEAD") && (has("objects") || has("commondir"))
}

// armedIn lists what has changed in a repository's folder, and can make git run something.
func (c *cell) armedIn(folder string) (armed []string) {
	isNew := func(path string) bool { return changedSince(path, c.began) }
	for _, name := range settingsFiles {
		if path := filepath.Join(folder, name); isNew(path) {
			if _, isAll := c.soundSettings(path); !isAll {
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

// soundSettings returns those of a file that run nothing or that it had at first, and whether it has no others.
func (c *cell) soundSettings(file string) (kept []git.Setting, isAll bool) {
	content := readSmall(file)
	if content == nil {
		return nil, false
	}
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
	defer cancel()
	// One that could not be read gave the user nothing.
	own, _ := git.ParseSettings(ctx, c.home, c.earlier()[file])
	all, err := git.ParseSettings(ctx, c.home, content)
	kept = slices.DeleteFunc(slices.Clone(all), func(s git.Setting) bool {
		// That is how a submodule's repository finds its files.
		isOwnFolder := s.Key == "core.worktree" && !filepath.IsAbs(s.Value) && c.isInWorkspace(filepath.Dir(file)+"/"+s.Value)
		return !inert.MatchString(s.Key) && !slices.Contains(own, s) && !isOwnFolder
	})
	return kept, err == nil && len(kept) == len(all)
}

func (c *cell) isInWorkspace(path string) bool {
	real, err := filepath.EvalSymlinks(path)
	return err == nil && real != c.top && sandbox.Within(c.top, real) && !c.guard.holds(real) && !sandbox.Within(c.layout.Common, real)
}

// readSmall returns nil unless there is an ordinary file of at most 1 MiB.
func readSmall(path string) []byte {
	root, err := os.OpenRoot(filepath.Dir(path))
	if err != nil {
		return nil
	}
	defer root.Close()
	if version := versionOf(root, filepath.Base(path)); version == nil || version.Size() > 1<<20 {
		return nil
	}
	content, _, _ := readState(root, filepath.Base(path))
	return content
}

func readPointer(path string) string { return strings.TrimRight(string(readSmall(path)), "\r\n") }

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
		isSearched := m.Source == c.modules || sandbox.Within(c.top, m.Source) && !sandbox.Within(c.layout.Common, m.Source)
		return m.Access == sandbox.Writable && !isSearched && m.Source != c.layout.Common && sandbox.Within(m.Source, real)
	})
}
