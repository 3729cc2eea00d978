package confine

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"switchboard/backend/git"
	"switchboard/backend/sandbox"
)

// huskyHooks ends the path of the hooks that Husky writes again at every install, which fails if it cannot.
const huskyHooks = "/_"

// huskyFolder returns that folder, if the sandbox is to have a copy of it.
func (c *cell) huskyFolder() string {
	if c.gitDir == nil || !strings.HasSuffix(c.layout.Hooks, huskyHooks) {
		return ""
	}
	folder := filepath.Join(c.top, c.layout.Hooks)
	if above, _ := filepath.EvalSymlinks(filepath.Dir(folder)); above != filepath.Dir(folder) {
		return ""
	}
	return folder
}

// generatedHooks mounts that copy.
func (c *cell) generatedHooks() ([]sandbox.Mount, error) {
	folder := c.huskyFolder()
	if info, err := os.Lstat(folder); err != nil || !info.IsDir() {
		return nil, nil //nolint:nilerr // Then there is nothing to stand in for.
	}
	if err := errors.Join(os.RemoveAll(c.gitDir.hooks), os.CopyFS(c.gitDir.hooks, os.DirFS(folder))); err != nil {
		return nil, err
	}
	return []sandbox.Mount{{Source: c.gitDir.hooks, Target: folder, Access: sandbox.Writable}}, nil
}

// emptyModules returns the real folder for the checkout's submodules, if it has some and none has been cloned.
func (c *cell) emptyModules() string {
	folder := filepath.Join(c.layout.Own, "modules")
	present, _ := os.ReadDir(folder)
	if _, err := os.Lstat(filepath.Join(c.top, ".gitmodules")); err != nil || c.gitDir == nil || len(present) > 0 {
		return ""
	}
	return folder
}

// submodules keeps a sandbox from cloning one into its private folder, where git outside would not find it.
func (c *cell) submodules() []sandbox.Mount {
	folder := filepath.Join(c.layout.Own, "modules")
	if c.modules != "" {
		return []sandbox.Mount{{Source: folder, Target: folder, Access: sandbox.Writable}}
	}
	empty := filepath.Join(c.home, "sandbox", "empty")
	if _, missing := os.Lstat(folder); missing == nil || c.gitDir == nil || os.MkdirAll(empty, 0o700) != nil {
		return nil
	}
	return []sandbox.Mount{{Source: empty, Target: folder}}
}

// gitInPlace opens the real repository to a sandbox that can have no private one, but for what git obeys and what is
// another checkout's.
func gitInPlace(layout git.Layout) (all []sandbox.Mount) {
	add := func(access sandbox.Access, folder, names string) {
		for name := range strings.FieldsSeq(names) {
			path := filepath.Join(folder, name)
			all = append(all, sandbox.Mount{Source: path, Target: path, Access: access})
		}
	}
	for _, folder := range slices.Compact([]string{layout.Common, layout.Own}) {
		add(sandbox.Writable, folder, ". objects")
		add(sandbox.ReadOnly, folder, "config config.worktree worktrees "+strings.Join(readableInGit, " "))
	}
	if layout.Own != layout.Common {
		add(sandbox.ReadOnly, layout.Common, strings.Join(slices.Concat(stateFiles, operations), " "))
	}
	return all
}

// keepIdentity gives the private home the user's name and address, for the repositories that have no private configuration.
func (c *cell) keepIdentity() error {
	if c.options.Aside {
		return nil
	}
	settings := c.layout.Settings
	if c.repo == nil {
		// A machine without git has none.
		settings, _ = git.UsersSettings(c.life, c.userHome)
	}
	identity := slices.DeleteFunc(slices.Clone(settings), func(s git.Setting) bool {
		return !slices.Contains([]string{"user.name", "user.email", "init.defaultbranch"}, s.Key)
	})
	root, err := os.OpenRoot(c.privateHome())
	if err != nil {
		return err
	}
	defer root.Close()
	return replace(root, ".gitconfig", configOf(identity))
}
