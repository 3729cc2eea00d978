package tools

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"switchboard/backend/agent"
	"switchboard/backend/workspace"
	"switchboard/sessions"
)

const fileLimit = sessions.FileLimit

// place is a path inside one of the folders that are open to the tools.
type place struct {
	// path is real and absolute. root is the folder, and name the path within it.
	path, root, name string
	// own is set for the context file.
	own bool
}

func (b *Box) locate(path string) (place, error) {
	real, ok := workspace.RealPath(b.Workspace, cmp.Or(path, "."))
	if ok && real == b.ContextFile {
		return place{real, filepath.Dir(real), filepath.Base(real), true}, nil
	}
	if b.private(real) {
		return place{}, fmt.Errorf("%.500s is outside the workspace: it belongs to Switchboard", path)
	}
	if ok && b.isAttached(real) {
		name, err := filepath.Rel(b.Attached, real)
		return place{path: real, root: b.Attached, name: name}, err
	}
	roots := append([]string{b.Workspace}, b.ExtraDirs...)
	for _, root := range roots {
		if name, err := filepath.Rel(root, real); ok && err == nil && filepath.IsLocal(name) {
			return place{path: real, root: root, name: name}, nil
		}
	}
	return place{}, fmt.Errorf("%.500s is, or leads, outside the workspace: the file tools reach only %s", path, strings.Join(roots, ", "))
}

func (b *Box) isAttached(path string) bool {
	name, err := filepath.Rel(b.Attached, path)
	return b.Attached != "" && err == nil && filepath.IsLocal(name)
}

func (b *Box) private(path string) bool {
	if b.isAttached(path) {
		return false
	}
	// Some file systems ignore case.
	within := func(dir, path string) bool {
		name, err := filepath.Rel(strings.ToLower(dir), strings.ToLower(path))
		return err == nil && filepath.IsLocal(name)
	}
	return b.Home != "" && within(b.Home, path) && (b.Worktree == "" || !within(b.Worktree, path))
}

func (p place) ask() agent.Request {
	if p.own {
		return agent.Request{}
	}
	return approval()
}

// within runs use confined to the place's folder, once sure that the path still leads where it did when that was allowed.
func (p place) within(use func(root *os.Root) error) error {
	if now, ok := workspace.RealPath(p.root, p.path); !ok || now != p.path {
		return fmt.Errorf("%s now leads somewhere else: look at it again", p.path)
	}
	root, err := os.OpenRoot(p.root)
	if err != nil {
		return err
	}
	return errors.Join(use(root), root.Close())
}

func (p place) read() (data []byte, _ error) {
	err := p.within(func(root *os.Root) (err error) {
		data, err = readRegular(root, p.name)
		return err
	})
	return data, err
}

// readRegular looks before it opens, since opening a pipe would wait for ever.
func readRegular(root *os.Root, name string) ([]byte, error) {
	info, err := root.Stat(name)
	switch {
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular():
		return nil, fmt.Errorf("%s is not a file: list a folder with glob", name)
	case info.Size() > fileLimit:
		return nil, fmt.Errorf("%s is past the limit of 50 MiB: use bash to take a part of it", name)
	}
	file, err := root.Open(name)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	return io.ReadAll(io.LimitReader(file, fileLimit))
}
