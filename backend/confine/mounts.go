package confine

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"switchboard/backend/sandbox"
	"switchboard/backend/workspace"
)

// homeFiles are the toolchains and the shared instructions that can be read in the user's home.
const homeFiles = ".nvm .volta .bun/bin .deno/bin .asdf .tool-versions .rustup .cargo/bin .pyenv .rbenv .sdkman sdk miniconda3 miniforge3 " +
	".local/share/mise .local/share/fnm .local/share/uv/python .local/share/uv/tools .local/share/pipx/venvs .local/lib .agents/skills"

// privateHome is the home of one agent's sandboxes in one project, with their caches.
func (c *cell) privateHome() string { return filepath.Join(c.home, "sandbox", "homes", c.project) }

// gitFolders holds the sandboxes' private git folders.
func gitFolders(home string) string { return filepath.Join(home, "sandbox", "git") }

// mounts lists all that the sandbox has beside the system.
func (c *cell) mounts() ([]sandbox.Mount, error) {
	// Programs find the home under this name, which may be a link.
	named, err := os.UserHomeDir()
	if err != nil {
		return nil, err
	}
	own := map[string]string{filepath.Clean(named): c.privateHome()}
	if c.needs.State != "" {
		own[c.needs.State] = stateFolder(c.home, c.session.Agent)
	}
	all, err := c.transcriptMounts()
	if err != nil {
		return nil, err
	}
	for target, source := range own {
		if err := os.MkdirAll(source, 0o700); err != nil {
			return nil, err
		}
		all = append(all, sandbox.Mount{Source: source, Target: target, Access: sandbox.Writable})
	}
	all = append(all, sandbox.Mount{Source: c.top, Target: c.top, Access: sandbox.Writable})
	for _, path := range c.readable(named) {
		all = c.addShared(all, path, sandbox.ReadOnly)
	}
	for _, path := range c.settings.Writable {
		all = c.addShared(all, path, sandbox.Writable)
	}
	for _, secret := range []string{c.home, c.userHome} {
		if (sandbox.Spec{Mounts: all}).Shows(secret) {
			all = append(all, sandbox.Mount{Target: secret, Access: sandbox.Hidden})
		}
	}
	// It is there from the start, so that a file which is attached later appears in it.
	attached := workspace.Attached(c.home, c.session.ID)
	if err := os.MkdirAll(attached, 0o700); err != nil {
		return nil, err
	}
	all = append(all, sandbox.Mount{Source: attached, Target: attached, Access: sandbox.ReadOnly})
	if c.gitDir != nil {
		all = append(all, c.gitDir.mounts()...)
	} else if c.repo != nil {
		all = append(all, gitInPlace(c.layout)...)
	}
	c.mounted = map[string]os.FileInfo{}
	for _, path := range c.guard.paths {
		c.mounted[path], _ = os.Lstat(path)
	}
	if c.gitDir != nil {
		shallow := filepath.Join(c.layout.Common, "shallow")
		c.mounted[shallow], _ = os.Lstat(shallow)
	}
	all = append(all, c.guard.mounts...)
	hooks, err := c.generatedHooks()
	if err != nil {
		return nil, err
	}
	return c.withHidden(slices.Concat(all, hooks, c.submodules(), c.teamFolders()))
}

// teamFolders are those of a member's run. They lie in a protected folder, and in a mix outside the member's worktree.
func (c *cell) teamFolders() (all []sandbox.Mount) {
	member := c.session.Member
	if member == nil {
		return nil
	}
	for folder, access := range map[string]sandbox.Access{member.Inputs: sandbox.ReadOnly, member.Outputs: sandbox.Writable} {
		if info, err := os.Lstat(folder); err == nil && info.IsDir() {
			all = append(all, sandbox.Mount{Source: folder, Target: folder, Access: access})
		}
	}
	return all
}

func (c *cell) readable(userHome string) []string {
	paths := slices.Concat(c.needs.Readable, c.settings.Readable)
	for name := range strings.FieldsSeq(homeFiles) {
		paths = append(paths, filepath.Join(userHome, name))
	}
	for _, folder := range filepath.SplitList(os.Getenv("PATH")) {
		paths = append(paths, folder)
		// A toolchain keeps the rest of itself beside its programs.
		if above := filepath.Dir(folder); filepath.Base(folder) == "bin" && isToolchain(above) {
			paths = append(paths, above)
		}
	}
	for name := range strings.FieldsSeq(pathVariables) {
		paths = append(paths, os.Getenv(name))
	}
	if c.options.Skills != nil {
		for _, skill := range c.options.Skills() {
			paths = append(paths, filepath.Dir(skill.File))
		}
	}
	return paths
}

func isToolchain(folder string) bool {
	return slices.ContainsFunc([]string{"src/runtime", "include/node", "pyvenv.cfg", "conda-meta", "lib/jvm.cfg"}, func(mark string) bool {
		_, err := os.Stat(filepath.Join(folder, mark))
		return err == nil
	})
}

// addShared adds a file or a folder of the user's, if it exists and is not visible anyway. None may hold a whole home,
// or be reached through the workspace, where an agent decides what a path leads to.
func (c *cell) addShared(all []sandbox.Mount, path string, access sandbox.Access) []sandbox.Mount {
	real, err := filepath.EvalSymlinks(path)
	if err != nil || !filepath.IsAbs(path) || sandbox.Within(c.top, path) || sandbox.Within(real, c.userHome) || real == c.home {
		return all
	}
	for _, target := range []string{real, filepath.Clean(path)} {
		isShown := (sandbox.Spec{Mounts: all}).Shows(target) && (access == sandbox.ReadOnly || target != real)
		// Only a link needs its other end.
		isNeeded := target == filepath.Clean(path) || sandbox.InSystem(path) || strings.Contains(real, "node_modules")
		if !isShown && isNeeded && !sandbox.Within(c.top, target) {
			all = append(all, sandbox.Mount{Source: real, Target: target, Access: access})
		}
	}
	return all
}

// pins makes mounts of the folders between the top one and a path, so that none can be renamed with the path in it.
func (c *cell) pins(all []sandbox.Mount, path string) (pins []sandbox.Mount) {
	for above := filepath.Dir(path); above != c.top && sandbox.Within(c.top, above); above = filepath.Dir(above) {
		// A folder in a mount of another kind must keep that kind.
		isSettled := func(m sandbox.Mount) bool {
			isOther := m.Access != sandbox.Writable || m.Source != m.Target
			return m.Target == above || isOther && sandbox.Within(c.top, m.Target) && sandbox.Within(m.Target, above)
		}
		if !slices.ContainsFunc(all, isSettled) {
			pins = append(pins, sandbox.Mount{Source: above, Target: above, Access: sandbox.Writable})
		}
	}
	return pins
}

// clearWays removes each link that a sandbox has put, in a folder of its own, on the way to a mount.
// Bubblewrap would follow it.
func (c *cell) clearWays() error {
	for _, outer := range c.spec.Mounts {
		if outer.Access != sandbox.Writable || !sandbox.Within(filepath.Join(c.home, "sandbox"), outer.Source) {
			continue
		}
		if info, err := os.Lstat(outer.Source); err == nil && info.Mode().IsRegular() {
			continue
		}
		root, err := os.OpenRoot(outer.Source)
		if err != nil {
			return err
		}
		for _, inner := range c.spec.Mounts {
			if way, _ := filepath.Rel(outer.Target, inner.Target); way != "." && filepath.IsLocal(way) {
				err = errors.Join(err, clearWay(root, way))
			}
		}
		if err := errors.Join(err, root.Close()); err != nil {
			return err
		}
	}
	return nil
}

func clearWay(root *os.Root, way string) error {
	var passed string
	for step := range strings.SplitSeq(way, string(filepath.Separator)) {
		passed = filepath.Join(passed, step)
		if info, err := root.Lstat(passed); err == nil && info.Mode()&fs.ModeSymlink != 0 {
			return root.Remove(passed)
		}
	}
	return nil
}
