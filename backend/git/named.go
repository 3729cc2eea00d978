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
	args := []string{"diff-index", "--patch", "--text", "--no-prefix", "--no-ext-diff", "--no-textconv", "--submodule=short", parted, "--"}
	for _, name := range names {
		args = append(args, ":(glob,icase)**/"+name, ":(glob,icase)**/"+name+"/**")
	}
	g.options = append(slices.Clip(g.options), "--no-literal-pathspecs")
	return g.line(ctx, args...)
}
