package confine

import (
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
	// private is that folder, and packed a copy of packed-refs that lies beside it.
	private, packed string
	// own leads from the repository's folder to the checkout's part of it.
	own string

	mu sync.Mutex
	// seen has each file as both sides had it when they were last the same.
	seen map[string]stamp
}

// These are relative to the repository's folder, and to the checkout's part of it.
var (
	writableInGit = strings.Fields("objects refs logs lfs reftable")
	readableInGit = strings.Fields("objects/info hooks info modules shallow git-crypt commondir gitdir")
)

func newGitDir(layout git.Layout, parent, sessionID string) (*gitDir, error) {
	own, err := filepath.Rel(layout.Common, layout.Own)
	if err != nil || !filepath.IsLocal(own) {
		return nil, fmt.Errorf("%s lies outside its repository", layout.Own)
	}
	private := filepath.Join(parent, sessionID)
	g := &gitDir{Layout: layout, private: private, packed: private + ".packed-refs", own: own, seen: map[string]stamp{}}
	made := []string{private, filepath.Join(g.Common, "logs"), filepath.Join(g.Own, "logs"), filepath.Join(g.Common, "objects", "info")}
	if err := os.MkdirAll(parent, 0o700); err != nil {
		return nil, err
	}
	for _, folder := range made {
		if err := os.MkdirAll(folder, 0o777); err != nil {
			return nil, err
		}
	}
	root, err := os.OpenRoot(private)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	err = errors.Join(root.MkdirAll(own, 0o700), root.RemoveAll("config"), root.RemoveAll("packed-refs"))
	err = errors.Join(err, root.WriteFile("config", []byte(configOf(layout.Settings)), 0o600))
	if own != "." {
		err = errors.Join(err, root.RemoveAll("HEAD"), root.WriteFile("HEAD", []byte("ref: refs/heads/elsewhere\n"), 0o600))
	}
	if err != nil {
		return nil, err
	}
	return g, g.sync()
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

func (g *gitDir) excludesFile(userHome string) (path string) {
	for _, setting := range g.Settings {
		if setting.Key == "core.excludesfile" {
			path = strings.Replace(setting.Value, "~", userHome, 1)
		}
	}
	return path
}

var (
	// harmless matches the settings that hold no secret, and need nothing that a sandbox lacks.
	harmless = regexp.MustCompile(`^(user\.(name|email)|core\.(repositoryformatversion|filemode|ignorecase|symlinks|autocrlf|eol|safecrlf|` +
		`worktree|hookspath|excludesfile|sparsecheckout.*|logallrefupdates)|extensions\.(objectformat|refstorage|partialclone|relativeworktrees)|` +
		`(branch|remote|filter|submodule|init|pull|merge|rebase|diff|index)\..*)$`)
	credentials = regexp.MustCompile(`://[^/\s]*@`)
	quoted      = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)
)

// configOf writes the harmless settings as one file. Nothing is packed or pruned from inside, where other worktrees are unseen.
func configOf(settings []git.Setting) string {
	var text strings.Builder
	for _, s := range settings {
		if !harmless.MatchString(s.Key) {
			continue
		}
		dot := strings.LastIndexByte(s.Key, '.')
		section, subsection, hasSubsection := strings.Cut(s.Key[:dot], ".")
		if hasSubsection {
			section += ` "` + quoted.Replace(subsection) + `"`
		}
		line := fmt.Sprintf("[%s]\n\t%s = \"%s\"\n", section, s.Key[dot+1:], quoted.Replace(s.Value))
		text.WriteString(credentials.ReplaceAllString(line, "://"))
	}
	return text.String() + "[gc]\n\tauto = 0\n[maintenance]\n\tauto = false\n"
}

// close removes the private folder, unless it holds a rebase that a later sandbox may go on with.
func (g *gitDir) close() {
	unfinished, _ := filepath.Glob(filepath.Join(g.private, g.own, "rebase-*"))
	if len(unfinished) == 0 && g.sync() == nil {
		_ = os.RemoveAll(g.private)
		_ = os.Remove(g.packed)
	}
}
