package git

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// wellKnown matches the commands that git-crypt and Git LFS put in a repository's own configuration.
var wellKnown = regexp.MustCompile(`^"?([\w/.+-]*\b(?:git-crypt|git-lfs))"? (?:clean|smudge|filter-process)(?: --skip)?(?: -- %f)?$`)

// withoutOwnFilters turns off the filters that came with the repository or its submodules, and leaves the user's,
// git-crypt and Git LFS. At worst, a file that was only touched then counts as changed.
func (g runner) withoutOwnFilters(ctx context.Context) (runner, error) {
	names, err := g.ownFilters(ctx)
	return g.turnOff(names), err
}

func (g runner) ownFilters(ctx context.Context) ([]string, error) {
	names, err := g.filters(ctx)
	if err != nil {
		return nil, err
	}
	entries, err := g.entries(ctx, ".")
	for _, e := range entries {
		if e.Mode != ModeSubmodule {
			continue
		}
		inside := runner{dir: filepath.Join(g.dir, e.Path), options: []string{"--git-dir=.git"}}
		if info, err := os.Lstat(inside.dir); err == nil && info.IsDir() {
			// Where this fails there is no repository for git status to enter either.
			more, _ := inside.ownFilters(ctx)
			names = append(names, more...)
		}
	}
	return names, err
}

// filters returns the sections of the repository's own configuration that name a program, such as filter.strip.
func (g runner) filters(ctx context.Context) (names []string, _ error) {
	out, err := g.setting(ctx, "-z", "--show-scope", "--get-regexp", `^filter\..*\.(clean|smudge|process)$`)
	for row := range slices.Chunk(records(out), 2) {
		scope := row[0]
		key, command, _ := strings.Cut(row[1], "\n")
		if (scope == "local" || scope == "worktree") && !isWellKnown(command) {
			names = append(names, key[:strings.LastIndexByte(key, '.')])
		}
	}
	return names, err
}

// isWellKnown reports whether a command only runs the git-crypt or git-lfs that is on the PATH.
func isWellKnown(command string) bool {
	match := wellKnown.FindStringSubmatch(command)
	if match == nil {
		return false
	}
	program, name := match[1], filepath.Base(match[1])
	if name != "git-crypt" && name != "git-lfs" {
		return false
	}
	installed, err := exec.LookPath(name)
	return err == nil && (program == name || program == installed)
}

func (g runner) turnOff(filters []string) runner {
	g.options = slices.Clip(g.options)
	g.env = append(slices.Clip(g.env), "SWITCHBOARD_EMPTY=")
	slices.Sort(filters)
	for _, name := range slices.Compact(filters) {
		for _, key := range []string{".clean", ".smudge", ".process", ".required"} {
			g.options = append(g.options, "--config-env="+name+key+"=SWITCHBOARD_EMPTY")
		}
	}
	return g
}
