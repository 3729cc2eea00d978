package policy

import (
	"path/filepath"
	"slices"
	"strings"

	"switchboard/sessions"
)

// NamesPrivate reports whether a call names a place outside its workspace that is the user's own: in their home, in
// Switchboard's or in an agent's. Some agents would read those without asking.
func (p Policy) NamesPrivate(folder Folder, tool sessions.Tool) bool {
	s := p.onDisk(folder)
	call := s.suspect(tool, nil)
	for n := range call.scan.names {
		// Within other text, such as a patch, a relative path is mostly an import.
		if n.mentioned && !strings.HasPrefix(n.text, "~/") && !filepath.IsAbs(n.text) {
			continue
		}
		for _, from := range call.folders {
			if slices.ContainsFunc(s.leads(from, n.text), func(place string) bool { return s.isPrivate(place, !n.mentioned) }) {
				return true
			}
		}
	}
	return false
}

// isPrivate takes a place in lower case. With below, all that it holds counts too.
func (s site) isPrivate(place string, below bool) bool {
	userHome := strings.ToLower(s.userHome)
	isInside := under(strings.ToLower(s.dir), place)
	isGiven := s.attached != "" && under(s.attached, place) || slices.Contains(strings.Split(place, "/"), "skills")
	if isGiven || isInside && s.worktree {
		return false
	}
	if slices.ContainsFunc(slices.Concat(s.home, s.agentHomes), func(home string) bool { return under(home, place) }) {
		return true
	}
	return !isInside && (under(userHome, place) || below && under(place, userHome))
}

// Hidden returns a test for whether the rules keep a session from reading a file, given by its real path.
func (p Policy) Hidden(folder Folder, rules []sessions.Rule) func(file string) bool {
	rules = slices.DeleteFunc(slices.Clone(rules), func(rule sessions.Rule) bool { return !Hides(rule) })
	if len(rules) == 0 {
		return func(string) bool { return false }
	}
	s := p.onDisk(folder)
	var fences []fence
	for _, rule := range rules {
		fences = append(fences, s.fenceOf(rule))
	}
	return func(file string) bool {
		place := strings.ToLower(filepath.ToSlash(file))
		return slices.ContainsFunc(fences, func(f fence) bool { return f.holds(place) || f.holds(asInOuterCheckout(place)) })
	}
}
