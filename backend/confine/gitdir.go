package confine

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"switchboard/backend/git"
	"switchboard/backend/sandbox"
)

// gitDir is the folder that a sandbox has in the place of the repository's. Git obeys many files there, some of which
// cannot be made read-only, so the sandbox gets a private folder that no git outside reads. Only the objects, the refs and
// their logs are the real ones, and the head, the index and their like are copied to and fro.
type gitDir struct {
	git.Layout
	repo    git.Repo
	staging *staging
	// private is that folder. Beside it lie a copy of packed-refs, and one of the hooks that Husky writes.
	private, packed, hooks string
	// own leads from the repository's folder to the checkout's part of it.
	own string

	// inside and outside are that folder and the real one.
	inside, outside *os.Root
	watcher         *watcher

	mu sync.Mutex
	// seen has each state file as it was when both sides were last the same, and shown each that is only copied in.
	seen  map[string]versions
	shown map[string]fs.FileInfo
	// commonIndex is what the index held then.
	commonIndex []byte
	// hidden has the paths in the checkout that the sandbox hides, and skipped the tracked files there that git was told to skip.
	hidden, skipped []string
}

// These are relative to the repository's folder, and to the checkout's part of it.
var (
	writableInGit = strings.Fields("objects refs logs lfs reftable")
	readableInGit = strings.Fields("objects/info hooks info modules shallow git-crypt commondir gitdir")
)

// newGitDir makes the folder. The caller must call close, also if it fails.
func newGitDir(repo git.Repo, layout git.Layout, staging *staging, parent, key string) (*gitDir, error) {
	private := filepath.Join(parent, key)
	g := &gitDir{Layout: layout, repo: repo, staging: staging, private: private}
	g.packed = private + ".packed-refs"
	g.hooks = private + ".hooks"
	g.seen = map[string]versions{}
	g.shown = map[string]fs.FileInfo{}
	var err error
	g.own, err = filepath.Rel(layout.Common, layout.Own)
	if err != nil || !filepath.IsLocal(g.own) {
		return g, fmt.Errorf("%s lies outside its repository", layout.Own)
	}
	if err := os.MkdirAll(private, 0o700); err != nil {
		return g, err
	}
	g.outside, err = os.OpenRoot(g.Common)
	if err != nil {
		return g, err
	}
	g.inside, err = os.OpenRoot(private)
	if err != nil {
		return g, err
	}
	for _, folder := range []string{"logs", filepath.Join(g.own, "logs"), filepath.Join("objects", "info")} {
		err = errors.Join(err, g.outside.MkdirAll(folder, 0o777))
	}
	if err := errors.Join(err, g.inside.MkdirAll(g.own, 0o700), g.inside.RemoveAll("packed-refs")); err != nil {
		return g, err
	}
	// A crash may have left these.
	locks, _ := fs.Glob(g.inside.FS(), filepath.Join(g.own, "*.lock"))
	for _, lock := range locks {
		_ = g.inside.RemoveAll(lock)
	}
	// A file that was locked is copied when its lock goes, and settle reports what else has failed.
	folders := []string{g.Common, g.Own, filepath.Join(private, g.own)}
	g.watcher, err = watch(folders, false, func(*watcher, []string, bool) { _ = g.sync() })
	if err != nil {
		return g, err
	}
	return g, g.settle()
}

// settle does what is too slow for each change of a file.
func (g *gitDir) settle() error {
	err := g.sync()
	g.mu.Lock()
	defer g.mu.Unlock()
	return errors.Join(err, g.showOtherCheckouts(), g.removeLinks())
}

// needsConfig reports, once for each change, that the repository's configuration has changed.
func (g *gitDir) needsConfig() bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	last, known := g.shown["config"]
	g.shown["config"] = versionOf(g.outside, "config")
	return !known || !isSameVersion(last, g.shown["config"])
}

// configure writes the private configuration. It has git ignore some more patterns than the user's does.
func (g *gitDir) configure(settings []git.Setting, userHome string, ignored []string) error {
	usersFile := filepath.Join(userHome, ".config", "git", "ignore")
	for _, setting := range settings {
		if setting.Key == "core.excludesfile" {
			usersFile = strings.Replace(setting.Value, "~", userHome, 1)
		}
	}
	// Most users have none.
	patterns, _ := os.ReadFile(usersFile)
	const excludes = "sandbox-excludes"
	settings = append(slices.Clone(settings), git.Setting{Key: "core.excludesfile", Value: filepath.Join(g.Common, excludes)})
	if len(g.hidden) > 0 {
		settings = append(settings, git.Setting{Key: git.KeepSkipped, Value: "true"})
	}
	err := replace(g.inside, excludes, string(patterns)+"\n"+strings.Join(ignored, "\n")+"\n")
	return errors.Join(err, replace(g.inside, "config", configOf(settings)))
}

// replace writes a file whole, in a folder where a sandbox may have put anything in its place.
func replace(root *os.Root, name, content string) error {
	scratch := name + "." + rand.Text()
	if err := root.WriteFile(scratch, []byte(content), 0o600); err != nil {
		return err
	}
	if info, err := root.Lstat(name); err == nil && info.IsDir() {
		_ = root.RemoveAll(name)
	}
	return root.Rename(scratch, name)
}

func (g *gitDir) mounts() []sandbox.Mount {
	all := []sandbox.Mount{
		{Source: g.private, Target: g.Common, Access: sandbox.Writable},
		// Packing refs into a private file would delete the real ones.
		{Source: g.packed, Target: filepath.Join(g.Common, "packed-refs")},
	}
	for _, folder := range slices.Compact([]string{g.Common, g.Own}) {
		for access, names := range map[sandbox.Access][]string{sandbox.Writable: writableInGit, sandbox.ReadOnly: readableInGit} {
			for _, name := range names {
				path := filepath.Join(folder, name)
				if info, err := os.Lstat(path); err == nil && info.Mode()&fs.ModeSymlink == 0 {
					all = append(all, sandbox.Mount{Source: path, Target: path, Access: access})
				}
			}
		}
	}
	return all
}

var (
	// harmless matches the settings that hold no secret, and need nothing that a sandbox lacks.
	harmless = regexp.MustCompile(`^(user\.(name|email)|core\.(repositoryformatversion|filemode|ignorecase|symlinks|autocrlf|eol|safecrlf|` +
		`worktree|hookspath|excludesfile|sparsecheckout.*|logallrefupdates)|extensions\.(objectformat|refstorage|partialclone|relativeworktrees)|` +
		`(branch|remote|filter|submodule|init|pull|merge|rebase|diff|index|sparse)\..*)$`)
	credentials = regexp.MustCompile(`://[^/\s]*@`)
	quoted      = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)
)

// configOf writes the harmless settings as one file. Nothing is packed or pruned from inside, where other worktrees are unseen.
func configOf(settings []git.Setting) string {
	settings = slices.DeleteFunc(slices.Clone(settings), func(s git.Setting) bool { return !harmless.MatchString(s.Key) })
	// The shared part of a split index is not copied out.
	const fixed = "[gc]\n\tauto = 0\n[maintenance]\n\tauto = false\n[core]\n\tsplitIndex = false\n"
	return credentials.ReplaceAllString(settingsText(settings), "://") + fixed
}

func settingsText(settings []git.Setting) string {
	var text strings.Builder
	for _, s := range settings {
		dot := strings.LastIndexByte(s.Key, '.')
		section, subsection, hasSubsection := strings.Cut(s.Key[:dot], ".")
		if hasSubsection {
			section += ` "` + quoted.Replace(subsection) + `"`
		}
		fmt.Fprintf(&text, "[%s]\n\t%s = \"%s\"\n", section, s.Key[dot+1:], quoted.Replace(s.Value))
	}
	return text.String()
}

// close removes the private folder, unless it holds a rebase that a later sandbox may go on with.
func (g *gitDir) close() {
	if g.watcher != nil {
		g.watcher.stop()
	}
	_ = os.RemoveAll(g.hooks)
	if g.outside != nil {
		defer g.outside.Close()
	}
	if g.inside == nil {
		return
	}
	defer g.inside.Close()
	isUnfinished := slices.ContainsFunc(operations, func(name string) bool {
		_, err := g.inside.Lstat(filepath.Join(g.own, name))
		return err == nil
	})
	if !isUnfinished {
		_ = os.RemoveAll(g.private)
		_ = os.Remove(g.packed)
	}
}
