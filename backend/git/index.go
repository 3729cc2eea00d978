package git

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// The modes of git's entries.
const (
	modeNone       = "000000"
	ModeFile       = "100644"
	ModeExecutable = "100755"
	ModeSymlink    = "120000"
	ModeSubmodule  = "160000"
)

// Entry is one row of the index.
type Entry struct {
	Path string
	Blob
	conflicted bool
	// unwatched is assume-unchanged or skip-worktree: git status does not look at the file.
	unwatched bool
}

// info is the entry as input for update-index --index-info.
func (e Entry) info() string { return e.Mode + " " + e.ID + "\t" + e.Path + "\x00" }

// entries lists a folder of the index, with a conflicted path once.
func (g runner) entries(ctx context.Context, folder string) ([]Entry, error) {
	out, err := g.line(ctx, "ls-files", "-z", "--stage", "-v", "--", folder)
	if err != nil {
		return nil, err
	}
	rows := records(out)
	all := make([]Entry, 0, len(rows))
	for _, row := range rows {
		// A row is a letter, the mode, the id and the stage, and after a tab the path.
		about, path, _ := strings.Cut(row, "\t")
		if len(all) > 0 && all[len(all)-1].Path == path {
			continue
		}
		blob := Blob{Mode: about[2:8], ID: about[9 : len(about)-2]}
		all = append(all, Entry{Path: path, Blob: blob, conflicted: about[len(about)-1] != '0', unwatched: about[0] != 'H'})
	}
	return all, nil
}

// Entries lists the index.
func (r Repo) Entries(ctx context.Context) ([]Entry, error) { return r.git().entries(ctx, ".") }

// Staged returns the paths at which the index differs from the head, which is the old side.
func (r Repo) Staged(ctx context.Context) ([]Row, error) {
	out, err := r.git().line(ctx, "diff", "--cached", "-z", "--raw", "--no-abbrev", "--no-renames", "--no-relative", "--ignore-submodules=none")
	return parseRows(out), err
}

// The codes of git status for what is not in the index.
const (
	untracked = "??"
	ignored   = "!!"
)

// difference is one row of git status. The path of a nested repository or of an ignored folder ends in a slash.
type difference struct{ code, path string }

// differences runs git status, spelling out all that the configuration could hide.
func (g runner) differences(ctx context.Context, args ...string) ([]difference, error) {
	out, err := g.line(ctx, append([]string{"status", "--porcelain", "-z", "--no-renames", "--untracked-files=all", "--ignore-submodules=none"}, args...)...)
	if err != nil {
		return nil, err
	}
	return parseDifferences(out)
}

func parseDifferences(out string) (all []difference, _ error) {
	for _, record := range records(out) {
		if len(record) < len("XY p") || record[2] != ' ' {
			return nil, fmt.Errorf("git status printed %.40q in place of a file", record)
		}
		all = append(all, difference{record[:2], record[3:]})
	}
	return all, nil
}

// onScratchIndex returns a runner that works on a copy of the index, and a function that removes the copy.
func (r Repo) onScratchIndex() (runner, func(), error) {
	dir, err := os.MkdirTemp("", "switchboard-index-")
	if err != nil {
		return runner{}, nil, err
	}
	remove := func() { _ = os.RemoveAll(dir) }
	path := filepath.Join(dir, "index")
	if err := r.copyIndex(path); err != nil {
		remove()
		return runner{}, nil, err
	}
	g := runner{dir: r.Root, env: []string{"GIT_INDEX_FILE=" + path}}
	for _, setting := range []string{"core.splitIndex=false", "index.sparse=false", "core.untrackedCache=false",
		"core.ignoreStat=false", "core.trustctime=true", "core.checkStat=default", "core.safecrlf=false"} {
		g.options = append(g.options, "-c", setting)
	}
	return g, remove, nil
}

// copyIndex writes nothing if there is no index yet.
func (r Repo) copyIndex(path string) error {
	from, err := os.Open(filepath.Join(r.gitDir, "index"))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	defer from.Close()
	info, err := from.Stat()
	if err != nil {
		return err
	}
	to, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_TRUNC, info.Mode().Perm())
	if err != nil {
		return err
	}
	_, err = io.Copy(to, from)
	// By the index's own time git knows which files may have changed in the second in which they were staged.
	return errors.Join(err, to.Close(), os.Chtimes(path, info.ModTime(), info.ModTime()))
}
