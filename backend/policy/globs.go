package policy

import (
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"switchboard/sessions"
)

// anchor splits a rule's glob into the folder before its first wildcard, and the rest.
func (s site) anchor(glob string) (folder, rest string) {
	if glob == "~" {
		return s.userHome, "."
	}
	folder, rest = doublestar.SplitPattern(path.Clean(glob))
	return s.join(s.dir, folder), rest
}

func matchBelow(folder, glob, file string) bool {
	if !under(folder, file) {
		return false
	}
	rest := strings.TrimPrefix(file[min(len(folder), len(file)):], "/")
	if rest == "" {
		return glob == "**" || glob == "."
	}
	return doublestar.MatchUnvalidated(glob, rest)
}

// permits matches an allow rule's glob to a resolved path. A link among the glob's own folders is not
// followed, since an agent may have made it, except one at the root, such as /tmp on macOS.
func (s site) permits(glob, file string) bool {
	folder, rest := s.anchor(glob)
	if steps := strings.SplitN(folder, "/", 3); s.disk && steps[0] == "" {
		folder = path.Join(follow("/"+steps[1]), path.Join(steps[2:]...))
	}
	if strings.HasSuffix(glob, "/") {
		rest = path.Join(rest, "**")
	}
	return matchBelow(folder, rest, file)
}

// fence is the glob of a rule that denies or asks. It ignores case, holds for all that is below what it
// matches, and holds for where its own links lead.
type fence struct {
	folders []string
	glob    string
}

func (s site) fence(glob string) fence {
	folder, rest := s.anchor(glob)
	if !strings.ContainsAny(rest, `*?[{\`) {
		folder, rest = path.Join(folder, rest), "**"
	}
	return fence{s.leadsInBoth("", folder), strings.ToLower(rest)}
}

func (s site) fenceOf(rule sessions.Rule) fence {
	f := s.fence(rule.Path)
	// Starting a session further down must not get round a folder's rule.
	if above := s; rule.Scope.Workspace != "" {
		above.dir = above.join(above.dir, rule.Scope.Workspace)
		f.folders = union(f.folders, above.fence(rule.Path).folders)
	}
	return f
}

func (f fence) holds(place string) bool {
	return slices.ContainsFunc(f.folders, func(folder string) bool {
		return matchBelow(folder, f.glob, place) || matchBelow(folder, f.glob+"/**", place)
	})
}

// isBelow reports whether the fence starts somewhere inside a folder.
func (f fence) isBelow(place string) bool {
	return slices.ContainsFunc(f.folders, func(folder string) bool {
		return under(place, folder) && (place != folder || !strings.HasPrefix(f.glob, "**/"))
	})
}

// meets reports whether a glob of the shell's could lead into the fence. It takes the fence's own
// wildcards for names, so it finds the likely cases and not all.
func (f fence) meets(glob string) bool {
	fits := func(pattern, name string) bool {
		matched, _ := path.Match(pattern, name)
		return matched && (strings.HasPrefix(pattern, ".") || !strings.HasPrefix(name, "."))
	}
	if strings.HasPrefix(f.glob, "**/") && fits(path.Base(glob), path.Base(f.glob)) {
		return true
	}
	steps := strings.Split(glob, "/")
	return slices.ContainsFunc(f.folders, func(folder string) bool {
		names := strings.Split(path.Join(folder, strings.TrimSuffix(f.glob, "**")), "/")
		return len(steps) >= len(names) && slices.EqualFunc(steps[:len(names)], names, fits)
	})
}
