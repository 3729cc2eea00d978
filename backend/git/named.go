package git

import (
	"context"
	"slices"
)

// ChangesTo returns a patch of what this checkout has changed, since it parted from a branch, in the files and
// folders of some names. They count in any folder and in any letter case.
func (r Repo) ChangesTo(ctx context.Context, since string, names []string) (string, error) {
	g, err := r.git().withoutOwnFilters(ctx)
	if err != nil {
		return "", err
	}
	tip, err := g.commitOf(ctx, since)
	if err != nil {
		return "", err
	}
	parted, err := g.line(ctx, "merge-base", "HEAD", tip)
	if err != nil {
		return "", err
	}
	// Without --text, an attribute could hide a file's lines.
	return g.onNames(ctx, names, "diff-index", "--patch", "--text", "--no-prefix", "--no-ext-diff", "--no-textconv", "--submodule=short", parted)
}

// Tracks reports whether this checkout tracks a file or folder of one of some names, which count as in ChangesTo.
func (r Repo) Tracks(ctx context.Context, names []string) (bool, error) {
	files, err := r.git().onNames(ctx, names, "ls-files")
	return files != "", err
}

func (g runner) onNames(ctx context.Context, names []string, args ...string) (string, error) {
	args = append(args, "--")
	for _, name := range names {
		args = append(args, ":(glob,icase)**/"+name, ":(glob,icase)**/"+name+"/**")
	}
	g.options = append(slices.Clip(g.options), "--no-literal-pathspecs")
	return g.line(ctx, args...)
}
