// Package git works on a user's repository: it makes worktrees, tells what is committed and what is not, and takes the
// steps from edits to a merged branch. It works through the git program, and erases nothing that is not expressly given up.
//
// Paths of files are relative to the root of the checkout, with forward slashes. Lists are never nil on success.
package git

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"switchboard/internal/fault"
	"switchboard/sessions/protocol"
)

// oldestMinor is the first git 2.x that can merge without a working tree.
const oldestMinor = 38

// Repo is one checkout of a repository. It holds only paths, so it is safe for concurrent use, but the caller keeps
// calls that change a checkout apart from each other and from an agent's turn.
type Repo struct {
	// Root is the checkout's top folder, with symlinks resolved.
	Root string
	// Main is the main repository's folder. It equals Root except in a linked worktree.
	Main string
	// Subfolder leads from Root to the folder that was opened, and is "." for Root itself.
	Subfolder string
	// Scope is the part of the checkout that is looked at. It is "." except in a repository around the user's home.
	Scope string
	// TrackedOnly is set if the scope holds the user's whole home, whose untracked files are none of a session's business.
	TrackedOnly bool

	gitDir, commonDir string
}

// Open finds the checkout that holds dir. The fault is NotFound if there is none, and Unsupported without a usable git.
func Open(ctx context.Context, dir string) (Repo, error) {
	g := runner{dir: dir}
	version, err := g.line(ctx, "version")
	if err != nil {
		return Repo{}, err
	}
	var major, minor int
	if _, err := fmt.Sscanf(version, "git version %d.%d", &major, &minor); err != nil || major < 2 || major == 2 && minor < oldestMinor {
		return Repo{}, fault.Unsupported.Errorf("this machine has %s: install git 2.%d or later", version, oldestMinor)
	}
	out, err := g.line(ctx, "rev-parse", "--path-format=absolute", "--show-toplevel", "--git-dir", "--git-common-dir", "--show-prefix")
	if err != nil {
		return Repo{}, explainOpen(dir, err)
	}
	paths := strings.SplitN(out, "\n", 4)
	if len(paths) != 4 || !filepath.IsAbs(paths[1]) || !filepath.IsAbs(paths[2]) {
		return Repo{}, fault.Unsupported.Errorf("the path of the repository at %q holds a line break: rename the folder", dir)
	}
	root := filepath.Clean(paths[0])
	r := Repo{
		Root: root, Main: root, Subfolder: filepath.Clean(paths[3]), Scope: ".",
		gitDir: filepath.Clean(paths[1]), commonDir: filepath.Clean(paths[2]),
	}
	if r.gitDir != r.commonDir {
		all, err := r.checkouts(ctx)
		if err != nil {
			return Repo{}, err
		}
		r.Main = all[0].path
	}
	return r, nil
}

func explainOpen(dir string, err error) error {
	f, refused := errors.AsType[*failure](err)
	switch {
	case !refused:
		return err
	case strings.Contains(f.said, "not a git repository: "):
		return fault.Invalid.Errorf("%s has lost its link to its repository: if that was moved, run git worktree repair in it", dir)
	case strings.Contains(f.said, "not a git repository"):
		return errNoRepository(dir)
	case strings.Contains(f.said, "must be run in a work tree"):
		return fault.NotFound.Errorf("%s has no working tree: choose a checkout of the repository", dir)
	case strings.Contains(f.said, "dubious ownership"):
		return fault.Forbidden.Errorf("the repository at %s belongs to another user, so git will not work in it: "+
			"if you trust it, run `git config --global --add safe.directory` with its path", dir)
	}
	return fmt.Errorf("the repository at %s cannot be opened: %w", dir, err)
}

func errNoRepository(dir string) error {
	return fault.NotFound.Errorf("%s is not in a git repository: run git init there, or choose another folder", dir)
}

func (r Repo) git() runner { return runner{dir: r.Root} }

// Head returns the present branch and commit.
func (r Repo) Head(ctx context.Context) (protocol.GitHead, error) {
	branch, err := r.git().line(ctx, "branch", "--show-current")
	if err != nil {
		return protocol.GitHead{}, err
	}
	commit, err := r.git().lookUp(ctx, "HEAD", "commit")
	return protocol.GitHead{Branch: branch, Commit: commit}, err
}

// Branches lists the local branches, the one with the latest commit first.
func (r Repo) Branches(ctx context.Context) ([]string, error) {
	out, err := r.git().line(ctx, "for-each-ref", "--sort=-committerdate", "--format=%(refname:lstrip=2)", "refs/heads/")
	return lines(out), err
}

// lookUp returns the id of the object of this type that a revision leads to, or "" if there is none.
func (g runner) lookUp(ctx context.Context, revision, kind string) (string, error) {
	if revision == "" || strings.ContainsAny(revision[:1], "-^") || strings.ContainsRune(revision, 0) {
		return "", nil
	}
	id, err := g.line(ctx, "rev-parse", "--quiet", "--verify", revision+"^{"+kind+"}")
	if saidNo(err) {
		return "", nil
	}
	return id, err
}

// commitOf is lookUp for a name that a person chose, by which a branch is meant sooner than a tag.
func (g runner) commitOf(ctx context.Context, name string) (string, error) {
	if id, err := g.lookUp(ctx, "refs/heads/"+name, "commit"); id != "" || err != nil {
		return id, err
	}
	return g.lookUp(ctx, name, "commit")
}

// checkName refuses a name that git would not take after prefix, or would take for something else.
func (g runner) checkName(ctx context.Context, prefix, name string) error {
	refusal := fault.Invalid.Errorf("git does not accept the name %q: use letters, digits, dashes and slashes, with no dash first", name)
	if strings.HasPrefix(name, "-") || name == "HEAD" || name == "@" || strings.ContainsRune(name, 0) {
		return refusal
	}
	_, err := g.line(ctx, "check-ref-format", prefix+name)
	if saidNo(err) {
		return refusal
	}
	return err
}

// tip returns a local branch's commit, or "" if there is no such branch.
func (g runner) tip(ctx context.Context, branch string) (string, error) {
	if err := g.checkName(ctx, "refs/heads/", branch); err != nil {
		return "", err
	}
	return g.lookUp(ctx, "refs/heads/"+branch, "commit")
}

// contains reports whether commit is in the history of tip.
func (g runner) contains(ctx context.Context, tip, commit string) (bool, error) {
	_, err := g.line(ctx, "merge-base", "--is-ancestor", commit, tip)
	if saidNo(err) {
		return false, nil
	}
	return err == nil, err
}

// setting returns a value of the configuration, or "" if it is not set.
func (g runner) setting(ctx context.Context, args ...string) (string, error) {
	value, err := g.line(ctx, append([]string{"config"}, args...)...)
	if saidNo(err) {
		return "", nil
	}
	return value, err
}

type checkout struct {
	path   string
	locked bool
	protocol.GitHead
}

// checkouts lists the main repository and then its linked worktrees.
func (r Repo) checkouts(ctx context.Context) ([]checkout, error) {
	out, err := runner{dir: r.Main}.line(ctx, "worktree", "list", "--porcelain", "-z")
	if err != nil {
		return nil, err
	}
	var all []checkout
	for _, record := range records(out) {
		switch key, value, _ := strings.Cut(record, " "); {
		case key == "worktree":
			all = append(all, checkout{path: filepath.Clean(value)})
		case key == "HEAD" && strings.Trim(value, "0") != "":
			all[len(all)-1].Commit = value
		case key == "locked":
			all[len(all)-1].locked = true
		case key == "branch":
			all[len(all)-1].Branch = strings.TrimPrefix(value, "refs/heads/")
		}
	}
	return all, nil
}
