package git

import (
	"context"
	"slices"
	"strings"
)

// KeepSkipped names the setting without which git, in a sparse checkout, takes the mark off each file that is present.
const KeepSkipped = "sparse.expectfilesoutsideofpatterns"

// Skip has git, with an index file, take the tracked files at or below some paths to be unchanged without opening them.
// It returns those that were not skipped before.
func (r Repo) Skip(ctx context.Context, index string, paths []string) ([]string, error) {
	return r.markTagged(ctx, index, paths, "H", "--skip-worktree")
}

// Unskip takes that back, for those of some files that the index still has.
func (r Repo) Unskip(ctx context.Context, index string, files []string) ([]string, error) {
	return r.markTagged(ctx, index, files, "S", "--no-skip-worktree")
}

// markTagged marks the files to which ls-files gives a tag.
func (r Repo) markTagged(ctx context.Context, index string, paths []string, tag, mark string) ([]string, error) {
	g := r.git()
	g.env = append(slices.Clip(g.env), "GIT_INDEX_FILE="+index)
	g.options = []string{"-c", "core.splitIndex=false", "-c", KeepSkipped + "=true"}
	listed, err := g.line(ctx, "ls-files", "-z", "-t")
	if err != nil {
		return nil, err
	}
	wanted := map[string]bool{}
	for _, name := range paths {
		wanted[name] = true
	}
	var files []string
	for _, record := range records(listed) {
		if file, isTagged := strings.CutPrefix(record, tag+" "); isTagged && isAtOrBelow(file, wanted) {
			files = append(files, file)
		}
	}
	if len(files) == 0 {
		return nil, nil
	}
	_, err = g.feed(ctx, strings.Join(files, "\x00")+"\x00", "update-index", mark, "-z", "--stdin")
	return files, err
}

func isAtOrBelow(file string, paths map[string]bool) bool {
	for !paths[file] {
		slash := strings.LastIndexByte(file, '/')
		if slash < 0 {
			return false
		}
		file = file[:slash]
	}
	return true
}
