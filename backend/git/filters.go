package git

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// withoutFilters turns off every clean filter, which git would run to compare a file with the index.
func (g runner) withoutFilters(ctx context.Context) (runner, error) {
	names, err := g.filters(ctx, false)
	return g.turnOff(names), err
}

// withoutOwnFilters turns off those that came with the repository or its submodules, and leaves the user's, such as
// Git LFS. At worst, a file that was only touched then counts as changed.
func (g runner) withoutOwnFilters(ctx context.Context) (runner, error) {
	names, err := g.ownFilters(ctx)
	return g.turnOff(names), err
}

func (g runner) ownFilters(ctx context.Context) ([]string, error) {
	names, err := g.filters(ctx, true)
	if err != nil {
		return nil, err
	}
	entries, err := g.entries(ctx)
	for _, e := range entries {
		if e.mode != modeSubmodule {
			continue
		}
		inside := runner{dir: filepath.Join(g.dir, e.path), options: []string{"--git-dir=.git"}}
		if info, err := os.Lstat(inside.dir); err == nil && info.IsDir() {
			// Where this fails there is no repository for git status to enter either.
			more, _ := inside.ownFilters(ctx)
			names = append(names, more...)
		}
	}
	return names, err
}

// filters returns the sections that define clean filters, such as filter.lfs.
func (g runner) filters(ctx context.Context, ownOnly bool) (names []string, _ error) {
	out, err := g.setting(ctx, "-z", "--show-scope", "--name-only", "--get-regexp", `^filter\..*\.(clean|process|required)$`)
	for row := range slices.Chunk(records(out), 2) {
		if scope, key := row[0], row[1]; !ownOnly || scope == "local" || scope == "worktree" {
			names = append(names, key[:strings.LastIndexByte(key, '.')])
		}
	}
	return names, err
}

func (g runner) turnOff(filters []string) runner {
	g.options, g.env = slices.Clip(g.options), append(slices.Clip(g.env), "SWITCHBOARD_EMPTY=")
	slices.Sort(filters)
	for _, name := range slices.Compact(filters) {
		for _, key := range []string{".clean", ".process", ".required"} {
			g.options = append(g.options, "--config-env="+name+key+"=SWITCHBOARD_EMPTY")
		}
	}
	return g
}
