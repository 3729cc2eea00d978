package confine

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// Git cannot open a hidden file, so it would take a tracked one for changed, and fail to add, stash or merge.
// So the private index has git skip those files, and the marks are taken off again on the way out.

// hide names the hidden files and folders. It is called before anything runs.
func (g *gitDir) hide(sealed []string) error {
	g.mu.Lock()
	for _, path := range sealed {
		if name, isInside := strings.CutPrefix(path, g.repo.Root+"/"); isInside {
			g.hidden = append(g.hidden, name)
		}
	}
	if len(g.hidden) > 0 {
		delete(g.seen, filepath.Join(g.own, "index"))
	}
	g.mu.Unlock()
	return g.sync()
}

// indexFor returns an index that was written at some time, as one side is to have it.
func (g *gitDir) indexFor(side *os.Root, index []byte, written time.Time) ([]byte, error) {
	mark, paths := g.repo.Skip, g.hidden
	if side == g.outside {
		mark, paths = g.repo.Unskip, g.skipped
	}
	if len(paths) == 0 {
		return index, nil
	}
	scratch := g.private + ".index"
	defer os.Remove(scratch)
	// By its time git knows which files may have changed unnoticed.
	if err := errors.Join(os.WriteFile(scratch, index, 0o600), os.Chtimes(scratch, written, written)); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
	defer cancel()
	marked, err := mark(ctx, scratch, paths)
	if err != nil {
		return nil, err
	}
	if side == g.inside {
		g.skipped = marked
	}
	return os.ReadFile(scratch)
}
