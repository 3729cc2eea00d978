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
	leadsTo := func(text string, test func(place string) bool) bool {
		return slices.ContainsFunc(call.folders, func(from string) bool { return slices.ContainsFunc(s.leads(from, text), test) })
	}
	for n := range call.scan.names {
		// Within other text, such as a patch, a relative path is mostly an import.
		isPath := !n.mentioned || strings.HasPrefix(n.text, "~/") || filepath.IsAbs(n.text)
		if isPath && leadsTo(n.text, s.isPrivate) {
			return true
		}
	}
	// To other programs, a lone / or ~ is mostly a character, as in cut -d /.
	return slices.ContainsFunc(call.scan.calls, func(words []word) bool {
		return walksFolders(words) && slices.ContainsFunc(words[1:], func(w word) bool { return leadsTo(w.text, s.holdsUserHome) })
	})
}

func walksFolders(words []word) bool {
	program := programOf(words[0].text)
	isGrep := listed(" grep egrep fgrep ", program)
	return isGrep && hasOption(words[1:], "-r") || listed(" rg ag ack find fd ls tree du diff git tar ", program)
}

// holdsUserHome takes a place in lower case.
func (s site) holdsUserHome(place string) bool {
	return under(place, strings.ToLower(s.userHome)) && !under(strings.ToLower(s.dir), place)
}

// isPrivate takes a place in lower case.
func (s site) isPrivate(place string) bool {
	userHome := strings.ToLower(s.userHome)
	isInside := under(strings.ToLower(s.dir), place)
	isGiven := s.attached != "" && under(s.attached, place) || slices.Contains(strings.Split(place, "/"), "skills")
	if isGiven || isInside && s.worktree {
		return false
	}
	if slices.ContainsFunc(slices.Concat(s.home, s.agentHomes), func(home string) bool { return under(home, place) }) {
		return true
	}
	return !isInside && place != userHome && under(userHome, place)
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
