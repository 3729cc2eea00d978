package confine

import (
	"context"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"

	"switchboard/backend/git"
	"switchboard/backend/sandbox"
	"switchboard/internal/fault"
)

// gitSecret matches an address with a password or with a token in the place of a user's name, and a setting that is named as a secret.
var gitSecret = regexp.MustCompile(`(?im)https?://([^/\s@]*:[^/\s]+|[\w.-]{20,})@|^\s*[\w-]*(extraheader|token|password|pass|secret)\s*=`)

// How many folders deep other repositories are looked for in a workspace, and among those of its submodules.
const (
	nestedDepth  = 4
	modulesDepth = 16
)

// secretSettings lists the configuration files with a credential, among the repositories at or below a folder.
func secretSettings(folder string, depth int, isSkipped func(folder string) bool) (files []string) {
	if depth < 0 || filepath.Base(folder) == "node_modules" || isSkipped(folder) {
		return nil
	}
	// What cannot be listed here cannot be listed inside.
	entries, _ := os.ReadDir(folder)
	if holdsRepository(entries) {
		for _, name := range settingsFiles {
			if path := filepath.Join(folder, name); gitSecret.Match(readSmall(path)) {
				files = append(files, path)
			}
		}
		return append(files, secretSettings(filepath.Join(folder, "modules"), modulesDepth, isSkipped)...)
	}
	for _, entry := range entries {
		if entry.IsDir() {
			files = append(files, secretSettings(filepath.Join(folder, entry.Name()), depth-1, isSkipped)...)
		}
	}
	return files
}

// exposedSettings lists those that the sandbox would show.
func (c *cell) exposedSettings() (files []string) {
	isSkipped := func(folder string) bool { return folder == c.home || slices.Contains(c.sealed, folder) }
	// A repository's folder lies one below its checkout.
	folders := map[string]int{c.top: nestedDepth + 1}
	if c.repo != nil {
		folders[c.layout.Common] = 0
		folders[c.layout.Own] = 0
	}
	for folder, depth := range folders {
		files = append(files, secretSettings(folder, depth, isSkipped)...)
	}
	slices.Sort(files)
	return slices.DeleteFunc(slices.Compact(files), func(file string) bool {
		hasPrivateCopy := c.gitDir != nil && slices.Contains([]string{c.layout.Common, c.layout.Own}, filepath.Dir(file))
		return hasPrivateCopy || slices.Contains(c.sealed, file)
	})
}

// coverSecrets adds a copy without credentials over each of them to some mounts. A sandbox that cannot do that is refused.
func (c *cell) coverSecrets(ctx context.Context, all []sandbox.Mount) ([]sandbox.Mount, error) {
	for i, file := range c.exposedSettings() {
		if !sandbox.Mounting {
			return nil, fault.Forbidden.Errorf("%s holds a password, a token or an extra header, which this system's sandbox cannot hide: "+
				"move it to a credential helper", file)
		}
		// One that cannot be read is shown as empty.
		settings, _ := git.ParseSettings(ctx, c.home, readSmall(file))
		if err := os.MkdirAll(c.coversFolder(), 0o700); err != nil {
			return nil, err
		}
		cover := filepath.Join(c.coversFolder(), strconv.Itoa(i))
		if err := os.WriteFile(cover, []byte(configOf(settings)), 0o600); err != nil {
			return nil, err
		}
		c.hold(file)
		c.covered = append(c.covered, file)
		all = append(all, c.pins(all, file)...)
		all = append(all, sandbox.Mount{Source: cover, Target: file})
	}
	return all, nil
}

// watchCovered reports a file that has lost its cover, which happens whenever git outside writes it anew.
func (l *lookout) watchCovered() (err error) {
	if len(l.cell.covered) == 0 {
		return nil
	}
	check := func(*watcher, []string, bool) {
		if i := slices.IndexFunc(l.cell.covered, l.isReplaced); i >= 0 {
			l.report(l.cell.covered[i])
		}
	}
	var folders []string
	for _, file := range l.cell.covered {
		folders = append(folders, filepath.Dir(file))
	}
	l.coverWatcher, err = watch(folders, false, check)
	return err
}

func (c *cell) coversFolder() string { return filepath.Join(gitFolders(c.home), c.key+".configs") }
