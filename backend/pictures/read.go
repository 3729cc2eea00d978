package pictures

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"switchboard/backend/images"
	"switchboard/backend/workspace"
)

var (
	errNotShown = errors.New("it is no file of the workspace that the agent may read unasked")
	errReplaced = errors.New("it was replaced while it was being read")
)

// read returns as much of a workspace's file as it takes to show or refuse it.
func (g gallery) read(name string) ([]byte, error) {
	dir := g.session.Workspace
	path := filepath.FromSlash(strings.TrimPrefix(name, "file://"))
	if !filepath.IsAbs(path) {
		path = filepath.Join(dir, path)
	}
	// This comes first, since even looking at a path on another host would reach that.
	if _, inside := below(dir, path); !inside {
		return nil, errNotShown
	}
	resolved, ok := workspace.RealPath(dir, path)
	way, inside := below(dir, resolved)
	if !ok || !inside || !g.ReadsUnasked(g.session, path) || !g.ReadsUnasked(g.session, resolved) {
		return nil, errNotShown
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return nil, err
	}
	defer func() { _ = root.Close() }()
	return readWithoutLinks(root, way)
}

func below(dir, path string) (way string, inside bool) {
	way, err := filepath.Rel(dir, path)
	return way, err == nil && filepath.IsLocal(way)
}

// readWithoutLinks opens one step at a time, and checks that each was no link. The agent is still at work,
// and could otherwise swap a path that has been judged for a link to a file that is denied.
func readWithoutLinks(root *os.Root, way string) ([]byte, error) {
	step, rest, _ := strings.Cut(way, string(filepath.Separator))
	seen, err := root.Lstat(step)
	if err != nil {
		return nil, err
	}
	if rest == "" {
		return readFile(root, step, seen)
	}
	if !seen.IsDir() {
		return nil, errReplaced
	}
	inner, err := root.OpenRoot(step)
	if err != nil {
		return nil, err
	}
	defer func() { _ = inner.Close() }()
	opened, err := inner.Stat(".")
	if err != nil || !os.SameFile(seen, opened) {
		return nil, errReplaced
	}
	return readWithoutLinks(inner, rest)
}

func readFile(root *os.Root, name string, seen fs.FileInfo) ([]byte, error) {
	if !seen.Mode().IsRegular() {
		return nil, errNotShown
	}
	// A pipe that has taken its place must not hold the agent's reader up.
	file, err := root.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	opened, err := file.Stat()
	if err != nil || !os.SameFile(seen, opened) {
		return nil, errReplaced
	}
	return io.ReadAll(io.LimitReader(file, images.ByteLimit+1))
}
