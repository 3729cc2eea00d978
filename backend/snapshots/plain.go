package snapshots

import (
	"context"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	ignore "github.com/sabhiram/go-gitignore"

	"switchboard/backend/git"
)

// listPlain lists a folder that is no repository, as git would if it were one. A file named .env or .env.* counts as
// ignored there, since nothing else may say that it is a secret. The folder at the path skip is not entered.
func listPlain(ctx context.Context, root, skip string) (git.Listing, error) {
	w := walk{root: root, skip: skip}
	err := w.enter(ctx, ".", nil)
	return w.found, err
}

type walk struct {
	root, skip string
	found      git.Listing
}

// rules is a .gitignore, and the folder that it is in with a slash at the end.
type rules struct {
	prefix string
	*ignore.GitIgnore
}

func (w *walk) enter(ctx context.Context, folder string, above []rules) error {
	if len(w.found.Untracked) > mostUntracked {
		return errTooMany(w.root)
	}
	entries, err := os.ReadDir(filepath.Join(w.root, folder))
	if folder == "." && err != nil {
		return err
	}
	has := func(name string) bool {
		return slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return e.Name() == name })
	}
	if folder != "." && (err != nil || has(".git")) {
		w.found.Nested = append(w.found.Nested, folder)
		return nil
	}
	if has(".gitignore") {
		above = append(slices.Clip(above), w.readRules(folder))
	}
	for _, entry := range entries {
		if err := w.visit(ctx, path.Join(folder, entry.Name()), entry, above); err != nil {
			return err
		}
	}
	return ctx.Err()
}

func (w *walk) visit(ctx context.Context, name string, entry fs.DirEntry, above []rules) error {
	isSecret := entry.Name() == ".env" || strings.HasPrefix(entry.Name(), ".env.")
	switch {
	case entry.Name() == ".git" || name == w.skip:
	case !entry.IsDir() && (isSecret || ignores(above, name)):
		w.found.Ignored = append(w.found.Ignored, name)
	case !entry.IsDir():
		w.found.Untracked = append(w.found.Untracked, name)
	case ignores(above, name+"/"):
		w.found.IgnoredFolders = append(w.found.IgnoredFolders, name)
	case git.IsDependencyFolder(entry.Name()):
		w.found.Dependencies = append(w.found.Dependencies, name)
	default:
		return w.enter(ctx, name, above)
	}
	return nil
}

func (w *walk) readRules(folder string) rules {
	// Git too goes on without rules that it cannot read.
	text, _ := readFile(w.root, path.Join(folder, ".gitignore"), stat{})
	lines := strings.Split(strings.TrimPrefix(string(text), "\uFEFF"), "\n")
	return rules{prefix: strings.TrimPrefix(folder+"/", "./"), GitIgnore: ignore.CompileIgnoreLines(lines...)}
}

func ignores(all []rules, name string) bool {
	return slices.ContainsFunc(all, func(r rules) bool { return r.MatchesPath(strings.TrimPrefix(name, r.prefix)) })
}
