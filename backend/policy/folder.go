package policy

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"switchboard/sessions"
)

// Folder is where a session works.
type Folder struct {
	// Dir is its workspace.
	Dir string
	// Origin is the folder that a workspace in a worktree stands for. For any other it is empty, or Dir.
	Origin string
	// SessionID, unless empty, says whose attached files may be read.
	SessionID string
}

// FolderOf returns a session's.
func FolderOf(s sessions.Session) Folder {
	return Folder{Dir: s.Workspace, Origin: s.Origin(), SessionID: s.ID}
}

// checkouts returns the top folders of a worktree and of the checkout that it was made from, or none.
// They are what is left once the workspace's way down is taken off both, since their own names differ.
func (s site) checkouts(origin string) []string {
	if origin == "" {
		return nil
	}
	worktree, source := path.Clean(s.dir), s.join(s.dir, origin)
	if worktree == source {
		return nil
	}
	for path.Base(worktree) == path.Base(source) {
		worktree, source = path.Dir(worktree), path.Dir(source)
	}
	return []string{worktree, source}
}

// counterpart returns a clean path's place in the other checkout, if it is in one of the two. It ignores case.
func (s site) counterpart(file string) (_ string, ok bool) {
	// The worktree comes first, since it may lie inside its source.
	for i, top := range s.tops {
		n := len(top)
		if len(file) >= n && strings.EqualFold(file[:n], top) && (len(file) == n || file[n] == '/') {
			return s.tops[1-i] + file[n:], true
		}
	}
	return "", false
}

// asInOuterCheckout returns the place that a clean path in an agent's own worktree stands for. Any other path stays as it is.
func asInOuterCheckout(file string) string { return agentWorktree.ReplaceAllString(file, "") }

// belowAsInOuterCheckout does that only for the part of a path that is below a workspace.
func belowAsInOuterCheckout(dir, file string) string {
	below, inside := strings.CutPrefix(file, dir)
	if !inside {
		return file
	}
	return dir + asInOuterCheckout(below)
}

// inMainCheckout returns the place that a file of any linked worktree has in the repository's main checkout.
func inMainCheckout(file string) (_ string, ok bool) {
	for top := file; top != path.Dir(top); top = path.Dir(top) {
		info, err := os.Stat(top + "/.git")
		if err != nil {
			continue
		}
		// A link to a repository is a small file, and anything else is a checkout of its own.
		if !info.Mode().IsRegular() || info.Size() > 4096 {
			return "", false
		}
		link, _ := os.ReadFile(top + "/.git")
		gitDir := filepath.ToSlash(strings.TrimSpace(strings.TrimPrefix(string(link), "gitdir:")))
		if !filepath.IsAbs(gitDir) {
			gitDir = path.Join(top, gitDir)
		}
		if main, _, isLinked := strings.Cut(gitDir, "/.git/worktrees/"); isLinked {
			return main + file[len(top):], true
		}
	}
	return "", false
}

// leadsInBoth is leads for the rules that deny or ask, to which a file of a worktree and its origin's are the same.
func (s site) leadsInBoth(base, file string) []string {
	places := s.leads(base, file)
	for _, place := range places {
		if outer := asInOuterCheckout(place); outer != place {
			places = union(places, s.leads("", outer))
		}
	}
	if s.disk {
		if main, ok := inMainCheckout(follow(s.absolute(base, file))); ok {
			places = union(places, s.leads("", main))
		}
	}
	if other, ok := s.counterpart(s.join(base, file)); ok {
		places = union(places, s.leads("", other))
	}
	for _, place := range places {
		if other, ok := s.counterpart(place); ok {
			places = union(places, []string{strings.ToLower(other)})
		}
	}
	return places
}

// counterpartWords returns a rule's command with the paths that it names, as in --file=/app/x, in the other checkout.
func (s site) counterpartWords(words []string) []string {
	words = slices.Clone(words)
	for i, text := range words {
		start := strings.IndexByte(text, '=') + 1
		file := text[start:]
		if s.absolute("", file) == "/"+file {
			// A relative path is spelled the same in both.
			continue
		}
		if other, ok := s.counterpart(s.join("", file)); ok {
			words[i] = text[:start] + other
		}
	}
	return words
}

// Inside returns what is left of a rule's glob below a session's workspace or its origin, in each way that it can be read.
// That is all that a request made there has to spell. It is empty if the glob reaches nothing inside them.
func (f Folder) Inside(rule sessions.Rule) (globs []string) {
	s := onPaper(f)
	s.userHome = userHomeFrom(f.Dir)
	dirs := []string{s.dir}
	if origin, ok := s.counterpart(s.dir); ok {
		dirs = append(dirs, origin)
	}
	if main, ok := inMainCheckout(s.dir); ok {
		dirs = append(dirs, main)
	}
	bases := []string{s.dir}
	if rule.Scope.Workspace != "" {
		bases = append(bases, s.join(s.dir, rule.Scope.Workspace))
	}
	for _, base := range bases {
		steps := strings.Split(s.join(globCharacter.ReplaceAllString(base, "?"), rule.Path), "/")
		for n := 1; n <= len(steps); n++ {
			head := strings.ToLower(strings.Join(steps[:n], "/"))
			if n == len(steps) {
				// A rule holds for all that is below what it matches.
				head += "/**"
			}
			if slices.ContainsFunc(dirs, func(dir string) bool { return doublestar.MatchUnvalidated(head, strings.ToLower(dir)) }) {
				globs = union(globs, []string{strings.Join(steps[n:], "/")})
			}
		}
	}
	return globs
}
