package policy

import (
	"os"
	"path/filepath"
	"regexp"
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
		if isPath && leadsTo(n.text, s.isPrivate) && s.mayExist(n.text, call.folders) {
			return true
		}
	}
	// To other programs, a lone / or ~ is mostly a character, as in cut -d /.
	return slices.ContainsFunc(call.scan.calls, func(words []word) bool {
		return slices.ContainsFunc(walkedBy(words), func(w word) bool { return leadsTo(w.text, s.holdsUserHome) })
	})
}

// mayExist tells a path from a pattern that only looks like one.
func (s site) mayExist(text string, folders []string) bool {
	return strings.ContainsAny(text, "*?[{$`") || slices.ContainsFunc(folders, func(from string) bool {
		_, err := os.Lstat(s.absolute(from, text))
		return err == nil
	})
}

// walkedBy returns the arguments that may be folders which a command reads all through.
func walkedBy(words []word) []word {
	program, arguments := programOf(words[0].text), words[1:]
	if listed(" find ls tree du diff git tar ", program) || program == "rg" && hasOption(arguments, "--files") {
		return arguments
	}
	if listed(" rg ag ack fd ", program) || listed(" grep egrep fgrep ", program) && hasOption(arguments, "-r") {
		pattern := slices.IndexFunc(arguments, func(w word) bool { return !isOption(w.text) })
		return arguments[pattern+1:]
	}
	return nil
}

var skillsFolder = regexp.MustCompile(`/\.(agents|switchboard)/skills(/|$)`)

// holdsUserHome takes a place in lower case.
func (s site) holdsUserHome(place string) bool {
	return under(place, strings.ToLower(s.userHome)) && !under(strings.ToLower(s.dir), place)
}

// isPrivate takes a place in lower case.
func (s site) isPrivate(place string) bool {
	userHome := strings.ToLower(s.userHome)
	isInside := under(strings.ToLower(s.dir), place)
	isGiven := s.attached != "" && under(s.attached, place) || skillsFolder.MatchString(place)
	if isGiven || isInside && s.worktree {
		return false
	}
	for _, home := range slices.Concat(s.home, s.agentHomes) {
		if under(home, place) {
			return !under(home+"/skills", place)
		}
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
