package checkouts

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"switchboard/backend/git"
	"switchboard/backend/workspace"
	"switchboard/internal/fault"
	"switchboard/internal/paging"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

const namesPage = 2000

// Read returns a file of a session's checkout, or lists a folder of it.
func (c *Checkouts) Read(ctx context.Context, actor sessions.Actor, p protocol.PathParams) (protocol.PathResult, error) {
	head, err := c.store.Head(ctx, p.SessionID)
	if err != nil {
		return protocol.PathResult{}, err
	}
	s := head.Session
	if err := workspace.CheckPresent(s); err != nil {
		return protocol.PathResult{}, err
	}
	result := protocol.PathResult{Root: s.Workspace}
	if repo, err := c.Of(ctx, actor, s); err == nil && repo.Scope == "." {
		result.Root = repo.Root
	}
	inside, err := c.pathInside(result.Root, s.Workspace, git.Named(p.Path))
	if err != nil {
		return result, err
	}
	result.Path = git.Shown(filepath.ToSlash(inside))
	root, err := os.OpenRoot(result.Root)
	if err != nil {
		return result, err
	}
	defer root.Close()
	err = readInto(&result, root, inside, p.Cursor)
	if errors.Is(err, fs.ErrNotExist) {
		return result, fault.NotFound.Errorf("there is no file %.200q in this session's folder", result.Path)
	}
	if failure, isFile := errors.AsType[*fs.PathError](err); isFile {
		return result, fault.Invalid.Errorf("%.200q cannot be read: %v", result.Path, failure.Err)
	}
	return result, err
}

// pathInside returns where a path leads, from the root. It refuses one that leaves that, or enters Switchboard's home.
func (c *Checkouts) pathInside(root, base, path string) (string, error) {
	if !filepath.IsAbs(path) {
		path = filepath.Join(base, path)
	}
	real, known := workspace.RealPath(base, path)
	home := filepath.Dir(c.dir)
	if !known || !sessions.Within(root, real) || sessions.Within(home, real) && !sessions.Within(c.dir, root) {
		return "", fault.Forbidden.Errorf("%.200q is outside this session's folder, or leads there", path)
	}
	return filepath.Rel(root, real)
}

func readInto(result *protocol.PathResult, root *os.Root, name, cursor string) error {
	info, err := root.Stat(name)
	if err != nil {
		return err
	}
	if !info.IsDir() && !info.Mode().IsRegular() {
		return fault.Invalid.Errorf("%.200q is neither a file nor a folder", result.Path)
	}
	file, err := root.Open(name)
	if err != nil {
		return err
	}
	defer file.Close()
	if !info.IsDir() {
		content, err := workspace.Describe(file, info.Size())
		result.File = &content
		return err
	}
	entries, err := file.ReadDir(0)
	if err != nil {
		return err
	}
	var folders, files []string
	for _, entry := range entries {
		switch {
		case entry.Name() == ".git":
		case entry.IsDir():
			folders = append(folders, git.Shown(entry.Name())+"/")
		default:
			files = append(files, git.Shown(entry.Name()))
		}
	}
	slices.Sort(folders)
	slices.Sort(files)
	result.Names, result.Page, err = paging.Of(append(folders, files...), cursor, namesPage)
	return err
}
