package confine

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"switchboard/backend/sandbox"
)

// homeFiles are the toolchains and the shared instructions that can be read in the user's home.
const homeFiles = ".nvm .volta .bun/bin .deno/bin .asdf .tool-versions .rustup .cargo/bin .pyenv .rbenv .sdkman sdk miniconda3 miniforge3 " +
	".local/share/mise .local/share/fnm .local/share/uv/python .local/share/uv/tools .local/share/pipx/venvs .local/lib .agents/skills"

// stateFolder is where all of an agent's sandboxes keep its login and its conversations.
func stateFolder(home, agent string) string { return filepath.Join(home, "sandbox", "agents", agent) }

// privateHome is the home of one agent's sandboxes in one project, with their caches.
func (c *cell) privateHome() string {
	key := sha256.Sum256([]byte(c.session.Origin()))
	return filepath.Join(c.home, "sandbox", "homes", fmt.Sprintf("%s-%x", c.session.Agent, key[:10]))
}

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
	var all []sandbox.Mount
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
	if c.gitDir != nil {
		all = append(all, c.gitDir.mounts()...)
	}
	c.mounted = map[string]os.FileInfo{}
	for _, path := range c.guard.paths {
		c.mounted[path], _ = os.Lstat(path)
	}
	all = append(all, c.guard.mounts...)
	return c.withHidden(all)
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

// withHidden hides the files that the rules deny, wherever a mount shows them.
func (c *cell) withHidden(all []sandbox.Mount) ([]sandbox.Mount, error) {
	var hidden []string
	for _, glob := range c.hidden {
		found, err := c.matching(sandbox.Spec{Mounts: all}, glob)
		if err != nil {
			return nil, fmt.Errorf("looking for %s: %w", glob, err)
		}
		hidden = append(hidden, found...)
	}
	slices.Sort(hidden)
	for _, path := range slices.Compact(hidden) {
		isCovered := slices.ContainsFunc(hidden, func(other string) bool { return other != path && sandbox.Within(other, path) })
		if isCovered {
			continue
		}
		c.mounted[path], _ = os.Lstat(path)
		all = slices.DeleteFunc(all, func(m sandbox.Mount) bool { return sandbox.Within(path, m.Target) })
		all = append(all, c.pins(all, path)...)
		all = append(all, sandbox.Mount{Target: path, Access: sandbox.Sealed})
	}
	return all, nil
}

// matching returns the real paths of the visible files that a glob names, in any letter case.
func (c *cell) matching(spec sandbox.Spec, glob string) (found []string, _ error) {
	base, pattern := doublestar.SplitPattern(glob)
	if !strings.ContainsAny(pattern, `*?[{\`) {
		c.mounted[filepath.Join(base, pattern)], _ = os.Lstat(filepath.Join(base, pattern))
	}
	roots := []string{base}
	if !spec.Shows(base) {
		roots = nil
		for _, m := range spec.Mounts {
			if m.Source == m.Target && sandbox.Within(base, m.Target) {
				roots = append(roots, m.Target)
			}
		}
	}
	depth := strings.Count(glob, "/")
	visit := func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return nil //nolint:nilerr // What the daemon cannot list, the sandbox cannot either.
		}
		matches := doublestar.MatchUnvalidated(strings.ToLower(glob), strings.ToLower(path))
		if matches {
			if real, err := filepath.EvalSymlinks(path); err == nil && spec.Shows(real) {
				found = append(found, real)
			}
		}
		isDeepEnough := !strings.Contains(pattern, "**") && strings.Count(path, "/") >= depth
		if entry.IsDir() && (matches || isDeepEnough || entry.Name() == ".git") {
			return fs.SkipDir
		}
		return nil
	}
	for _, root := range roots {
		if err := filepath.WalkDir(root, visit); err != nil {
			return nil, err
		}
	}
	return found, nil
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

// KeepLogin makes a file that a vendor's login has written the login of an agent's sandboxes.
func KeepLogin(home, agent, file string) error {
	login, err := os.ReadFile(file)
	if err != nil {
		return fmt.Errorf("the login left no %s, so it may be in a keyring, which a sandbox cannot reach: use a key", filepath.Base(file))
	}
	folder := stateFolder(home, agent)
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return err
	}
	root, err := os.OpenRoot(folder)
	if err != nil {
		return err
	}
	defer root.Close()
	if err := root.RemoveAll(filepath.Base(file)); err != nil {
		return err
	}
	return root.WriteFile(filepath.Base(file), login, 0o600)
}
