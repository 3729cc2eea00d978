package confine

import (
	"crypto/rand"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"

	"switchboard/backend/policy"
	"switchboard/backend/sandbox"
)

// guard keeps a sandbox from writing the files of a workspace that programs outside obey by themselves.
// One that exists is read-only. A folder that does not is stood in for by an empty one. No file can be stood in for
// without breaking its reader, so one that appears is renamed, unless the operator's git has staged it.
type guard struct {
	paths  []string
	mounts []sandbox.Mount
	// release gives the empty folders up.
	release func()
	// staging is nil outside a repository.
	staging  *staging
	activity sharedActivity

	mu sync.Mutex
	// watched has the paths that no mount protects, each with what it links to, or "" if it is absent.
	watched map[string]string
	// standIns has each empty folder, held open. Its mount ends if it is removed outside, as git clean does.
	standIns      map[string]*os.File
	standInInodes map[string]uint64
	// mounted has the inode of each of an agent's settings that a mount protects. That ends if it is replaced outside, as a pull
	// does. held keeps them open, so that no new file gets one's inode.
	mounted map[string]uint64
	held    []*os.File
}

func (c *cell) guardedPaths() []string {
	var paths []string
	for _, folder := range []string{c.top, c.session.Workspace} {
		for _, name := range append(policy.ProtectedNames(), ".git") {
			paths = append(paths, filepath.Join(folder, name))
		}
	}
	if hooks := c.layout.Hooks; hooks != "" && hooks != "." {
		// Husky's hooks run scripts from the folder above their own.
		paths = append(paths, filepath.Join(c.top, strings.TrimSuffix(hooks, huskyHooks)))
	}
	slices.Sort(paths)
	return slices.DeleteFunc(slices.Compact(paths), func(path string) bool { return path == c.layout.Common })
}

func (c *cell) newGuard() (*guard, error) {
	g := &guard{paths: c.guardedPaths(), watched: map[string]string{}, standIns: map[string]*os.File{}}
	g.staging = c.staging
	g.standInInodes = map[string]uint64{}
	g.mounted = map[string]uint64{}
	var held []string
	g.release = func() {
		for _, folder := range g.standIns {
			folder.Close()
		}
		for _, file := range g.held {
			file.Close()
		}
		c.confine.placeholders.release(held)
	}
	for _, path := range g.paths {
		// An empty .git would make tools take the folder for a broken repository.
		if _, missing := os.Lstat(path); missing != nil && filepath.Base(path) == ".git" {
			continue
		}
		if !sandbox.Mounting {
			g.mounts = append(g.mounts, c.pins(g.mounts, path)...)
			g.mounts = append(g.mounts, sandbox.Mount{Source: path, Target: path})
		} else if !strings.Contains(filepath.Base(path), ".json") {
			if err := c.confine.placeholders.hold(path, makeFolder); err != nil {
				return g, err
			}
			held = append(held, path)
			g.watchIfEmpty(path)
		}
		real, err := filepath.EvalSymlinks(path)
		if real != path && sandbox.Mounting {
			g.watched[path], _ = os.Readlink(path)
		}
		if real == path && sandbox.Mounting {
			g.watchMounted(path)
		}
		if ignores := filepath.Join(filepath.Dir(path), c.needs.Ignores); real == filepath.Dir(ignores) {
			if err := c.confine.placeholders.hold(ignores, makeIgnores); err != nil {
				return g, err
			}
			held = append(held, ignores)
		}
		if err == nil && real != c.top && sandbox.Within(c.top, real) {
			g.mounts = append(g.mounts, c.pins(g.mounts, real)...)
			g.mounts = append(g.mounts, sandbox.Mount{Source: real, Target: real})
		}
	}
	if hooks := c.huskyFolder(); hooks != "" {
		if err := c.confine.placeholders.hold(hooks, makeFolder); err != nil {
			return g, err
		}
		held = append(held, hooks)
	}
	if c.modules = c.emptyModules(); c.modules != "" {
		if err := c.confine.placeholders.hold(c.modules, makeFolder); err != nil {
			return g, err
		}
		held = append(held, c.modules)
	}
	return g, nil
}

func (g *guard) watchIfEmpty(path string) {
	if info, err := os.Lstat(path); err != nil || !info.IsDir() {
		return
	}
	folder, err := os.Open(path)
	if err != nil {
		return
	}
	if names, _ := folder.Readdirnames(1); len(names) > 0 {
		folder.Close()
		return
	}
	g.standIns[path] = folder
	g.standInInodes[path] = inodeOf(path)
	g.watched[path] = ""
}

func (g *guard) watchMounted(path string) {
	if g.standIns[path] != nil || !slices.Contains(policy.ProtectedNames(), filepath.Base(path)) {
		return
	}
	// A pipe must not hold the daemon up.
	if file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0); err == nil {
		g.held = append(g.held, file)
		g.mounted[path] = inodeOf(path)
	}
}

// isExposed reports whether a mounted path has been replaced, and was written while the sandbox was at work.
func (g *guard) isExposed(path string) bool {
	now := inodeOf(path)
	return now != 0 && now != g.mounted[path] && g.wasWrittenAtWork(path)
}

func (g *guard) wasWrittenAtWork(path string) (isWritten bool) {
	_ = filepath.WalkDir(path, func(file string, _ fs.DirEntry, _ error) error {
		isWritten = g.activity.get().covers(file)
		if isWritten {
			return fs.SkipAll
		}
		return nil
	})
	return isWritten
}

// isAsItWas reports whether what is at a watched path is what was there at first.
func (g *guard) isAsItWas(path string, info fs.FileInfo) bool {
	if folder := g.standIns[path]; folder != nil {
		was, err := folder.Stat()
		return err != nil || os.SameFile(was, info)
	}
	target, err := os.Readlink(path)
	return err == nil && target == g.watched[path]
}

// isStandIn reports whether a folder has nothing that could be obeyed, as one that another sandbox has made again.
func isStandIn(path string) bool {
	if info, err := os.Lstat(path); err != nil || !info.IsDir() {
		return false
	}
	inside, err := os.ReadDir(path)
	hasOnlyIgnores := len(inside) == 1 && inside[0].Type().IsRegular() && inside[0].Name() == ".gitignore" &&
		isPlaceholder(filepath.Join(path, ".gitignore"))
	return err == nil && (len(inside) == 0 || hasOnlyIgnores)
}

// holds reports whether a real path is one that it protects, or lies in one.
func (g *guard) holds(path string) bool {
	return slices.ContainsFunc(g.paths, func(guarded string) bool { return sandbox.Within(guarded, path) })
}

// sweep renames what has appeared, and returns the new names.
func (g *guard) sweep() (moved []string) {
	g.mu.Lock()
	defer g.mu.Unlock()
	var suspects []string
	for path := range g.watched {
		info, err := os.Lstat(path)
		if err != nil || g.isAsItWas(path, info) || isStandIn(path) {
			continue
		}
		// Only somebody outside can have removed an empty folder, so that is like a file which was replaced.
		if g.standIns[path] == nil || g.wasWrittenAtWork(path) {
			suspects = append(suspects, path)
		}
	}
	for path := range g.mounted {
		if g.isExposed(path) && !isStandIn(path) {
			suspects = append(suspects, path)
		}
	}
	for _, path := range suspects {
		if g.staging != nil && g.staging.isOperators(path) {
			continue
		}
		aside := asideName(path)
		if os.Rename(path, aside) == nil {
			moved = append(moved, filepath.Base(aside))
		}
	}
	return moved
}

func asideName(path string) string { return path + ".sandbox-" + strings.ToLower(rand.Text()[:4]) }
