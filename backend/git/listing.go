package git

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// dependencyFolders are filled by package managers. They hold too many files to look at in every turn.
var dependencyFolders = []string{"node_modules", ".venv", "venv"}

// IsDependencyFolder reports whether a folder's name says that a package manager fills it.
func IsDependencyFolder(name string) bool { return slices.Contains(dependencyFolders, name) }

// Listing is what a checkout holds beside its tracked files, by git's rules.
type Listing struct {
	Untracked []string
	// Ignored has the ignored files that lie in no ignored folder.
	Ignored, IgnoredFolders []string
	// Nested has the folders of other repositories, and Dependencies those that package managers fill and git does not ignore.
	Nested, Dependencies []string
}

// Tracked lists the index. A file of it may be missing from the disk.
func (r Repo) Tracked(ctx context.Context) ([]Entry, error) { return r.git().entries(ctx, r.Scope) }

// Untracked lists the checkout's other files. It reads none, and runs no filter.
func (r Repo) Untracked(ctx context.Context) (Listing, error) {
	var l Listing
	if r.TrackedOnly {
		return l, nil
	}
	others := func(options ...string) ([]string, error) {
		args := append([]string{"ls-files", "-z", "--others", "--exclude-standard"}, options...)
		for _, name := range dependencyFolders {
			args = append(args, "--exclude="+name+"/")
		}
		out, err := r.git().line(ctx, append(args, "--", r.Scope)...)
		return records(out), err
	}
	untracked, err := others()
	if err != nil {
		return l, err
	}
	for _, name := range untracked {
		if folder, nested := strings.CutSuffix(name, "/"); nested {
			l.Nested = append(l.Nested, folder)
		} else {
			l.Untracked = append(l.Untracked, name)
		}
	}
	excluded, err := others("--ignored", "--directory")
	if err != nil {
		return l, err
	}
	err = r.sortExcluded(ctx, &l, excluded)
	return l, err
}

// sortExcluded tells what the repository ignores from what was only excluded as a dependency.
func (r Repo) sortExcluded(ctx context.Context, l *Listing, excluded []string) error {
	var doubtful []string
	for i, name := range excluded {
		// Git also lists a folder that no rule names, if it holds only ignored things. Those follow it.
		isParent := i+1 < len(excluded) && strings.HasSuffix(name, "/") && strings.HasPrefix(excluded[i+1], name)
		switch {
		case isParent:
		case slices.ContainsFunc(strings.Split(path.Dir(name), "/"), IsDependencyFolder):
			doubtful = append(doubtful, name)
		default:
			l.addIgnored(name)
		}
	}
	ignored, err := r.ignoredAmong(ctx, doubtful)
	for _, name := range doubtful {
		folder, isFolder := strings.CutSuffix(name, "/")
		switch {
		case ignored[name]:
			l.addIgnored(name)
		case isFolder:
			l.Dependencies = append(l.Dependencies, folder)
		default:
			l.Untracked = append(l.Untracked, name)
		}
	}
	return err
}

func (l *Listing) addIgnored(name string) {
	if folder, isFolder := strings.CutSuffix(name, "/"); isFolder {
		l.IgnoredFolders = append(l.IgnoredFolders, folder)
	} else {
		l.Ignored = append(l.Ignored, name)
	}
}

// ignoredAmong returns those of some paths that a rule ignores.
func (r Repo) ignoredAmong(ctx context.Context, paths []string) (map[string]bool, error) {
	ignored := map[string]bool{}
	if len(paths) == 0 {
		return ignored, nil
	}
	// This command refuses literal pathspecs. With ./ before it, no name is taken for magic.
	g := r.git()
	g.options = []string{"--no-literal-pathspecs"}
	out, err := g.feed(ctx, "./"+strings.Join(paths, "\x00./")+"\x00", "check-ignore", "-z", "--stdin", "--no-index")
	if saidNo(err) {
		return ignored, nil
	}
	for _, name := range records(out) {
		ignored[strings.TrimPrefix(name, "./")] = true
	}
	return ignored, err
}

// SubmoduleCommit returns the commit that a submodule has checked out, or else the one that the index names.
func (r Repo) SubmoduleCommit(ctx context.Context, submodule Entry) string {
	dir := filepath.Join(r.Root, submodule.Path)
	if _, err := os.Lstat(filepath.Join(dir, ".git")); err != nil {
		return submodule.ID
	}
	inside := runner{dir: dir, options: []string{"--git-dir=.git"}}
	if commit, _ := inside.lookUp(ctx, "HEAD", "commit"); commit != "" {
		return commit
	}
	return submodule.ID
}
