package git

import (
	"cmp"
	"context"
	"fmt"
	"os/exec"
	"slices"
	"strconv"
	"strings"

	"switchboard/sessions/protocol"
)

// Status describes the checkout, without asking any remote.
func (r Repo) Status(ctx context.Context) (protocol.BranchStatus, error) {
	s, err := r.branchStatus(ctx)
	if err != nil {
		return s, err
	}
	differences, _, err := r.ownDifferences(ctx)
	if err == nil {
		s.Dirty, err = r.countFiles(ctx, differences)
	}
	return s, err
}

// Uncommitted lists the paths that differ between the head, the index and the disk. That of a nested repository ends
// in a slash. The worktrees inside the checkout are left out.
func (r Repo) Uncommitted(ctx context.Context) ([]string, error) {
	differences, _, err := r.ownDifferences(ctx)
	paths := make([]string, len(differences))
	for i, d := range differences {
		paths[i] = d.path
	}
	slices.Sort(paths)
	return slices.Compact(paths), err
}

// countFiles counts a file that was renamed once, as Changes lists it, whether or not that is staged.
func (r Repo) countFiles(ctx context.Context, differences []difference) (int, error) {
	paths, gone, come := map[string]bool{}, false, false
	var fresh strings.Builder
	for _, d := range differences {
		paths[d.path] = true
		gone, come = gone || strings.Contains(d.code, "D"), come || strings.ContainsAny(d.code, "A?")
		if d.code == untracked && !strings.HasSuffix(d.path, "/") {
			fresh.WriteString(d.path + "\x00")
		}
	}
	if !gone || !come {
		return len(paths), nil
	}
	g, remove, err := r.onScratchIndex()
	if err != nil {
		return 0, err
	}
	defer remove()
	if g, err = g.withoutOwnFilters(ctx); err != nil {
		return 0, err
	}
	// Git looks for renames only among the files that the index knows of. One that it cannot take, as outside
	// a sparse checkout or because it has just gone, is at worst counted apart from its old name.
	if fresh.Len() > 0 {
		_, _ = g.feed(ctx, fresh.String(), "add", "--intent-to-add", "--pathspec-from-file=-", "--pathspec-file-nul")
	}
	renamed, _ := g.line(ctx, "diff-index", "-z", "--name-only", "--find-renames", "--diff-filter=R", "--ignore-submodules", "HEAD", "--")
	return len(paths) - len(records(renamed)), ctx.Err()
}

func (r Repo) branchStatus(ctx context.Context) (s protocol.BranchStatus, err error) {
	g := r.git()
	_, missing := exec.LookPath("gh")
	s.GH = missing == nil
	s.Merging = r.has("MERGE_HEAD")
	remotes, err := g.line(ctx, "remote")
	if err != nil {
		return s, err
	}
	s.Remotes = lines(remotes)
	if s.GitHead, err = r.Head(ctx); err != nil || s.Commit == "" {
		return s, err
	}
	// Git fails alike for a detached head, no upstream and one that is gone.
	against := []string{"HEAD", "--not", "--remotes"}
	if upstream, none := g.line(ctx, "rev-parse", "--abbrev-ref", "@{upstream}"); none == nil {
		s.Upstream, against = upstream, []string{"--left-right", "HEAD...@{upstream}"}
	}
	counts, err := g.line(ctx, slices.Concat([]string{"rev-list", "--count"}, against, []string{"--"})...)
	if err == nil {
		s.Ahead, s.Behind, err = parseCounts(counts)
	}
	return s, err
}

// parseCounts reads what rev-list --count prints: one number, or with --left-right two.
func parseCounts(out string) (ahead, behind int, _ error) {
	left, right, _ := strings.Cut(out, "\t")
	a, badLeft := strconv.ParseUint(left, 10, 31)
	b, badRight := strconv.ParseUint(cmp.Or(right, "0"), 10, 31)
	if badLeft != nil || badRight != nil {
		return 0, 0, fmt.Errorf("git rev-list printed %.40q in place of a count", out)
	}
	return int(a), int(b), nil
}
