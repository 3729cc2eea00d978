package policy

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"switchboard/sessions"
)

// NamesPrivate reports whether a call names a place outside its workspace that is the user's own: in their home, in
// Switchboard's or in an agent's. A name that is only known when it runs may be one. Some agents would read those without asking.
func (p Policy) NamesPrivate(folder Folder, tool sessions.Tool) bool {
	return p.onDisk(folder).namesPrivate(tool)
}

// windowsSyntax is what PowerShell or cmd may turn into a path where bash would not, as in a,b or -Path:a or %HOME%.
const windowsSyntax = "\\`%^@#$(){}‘’‚‛“”„,:"

func (s site) namesPrivate(tool sessions.Tool) bool {
	scan := s.suspect(tool, nil).scan
	folders, isAll := s.whereabouts(s.join(s.dir, cmp.Or(tool.Cwd, ".")), tool.Command, scan)
	if !isAll || scan.readsUnnamed() || s.windows && strings.ContainsAny(tool.Command, windowsSyntax) {
		return true
	}
	return slices.ContainsFunc(folders, func(folder string) bool { return s.namesPrivateFrom(folder, scan) })
}

func (s site) namesPrivateFrom(folder string, call scan) bool {
	leadsTo := func(text string, test func(place string) bool) bool {
		return slices.ContainsFunc(s.leads(folder, text), test)
	}
	// Many commands read the folder that they run in, and do not name it.
	if leadsTo(".", s.isPrivate) || leadsTo(".", s.holdsUserHome) {
		return true
	}
	for n := range call.names {
		// Within other text, such as a patch, a relative path is mostly an import.
		isPath := !n.mentioned || strings.HasPrefix(n.text, "~/") || filepath.IsAbs(n.text)
		if isPath && n.text != ".." && leadsTo(n.text, s.isPrivate) && s.mayExist(folder, n) {
			return true
		}
	}
	// To other programs, a lone / or ~ or .. is mostly a pattern, as in cut -d /. To these, // is.
	isWide := func(w word) bool {
		return w.text != "//" && leadsTo(w.text, s.holdsUserHome) || w.text == ".." && leadsTo(w.text, s.isPrivate)
	}
	return slices.ContainsFunc(call.calls, func(words []word) bool { return walksFolders(words) && slices.ContainsFunc(words[1:], isWide) })
}

// mayExist tells a path from a pattern that only looks like one.
func (s site) mayExist(folder string, n name) bool {
	_, err := os.Lstat(s.absolute(folder, n.text))
	return err == nil || n.glob || strings.ContainsAny(n.text, "$`")
}

func walksFolders(words []word) bool {
	program := programOf(words[0].text)
	if listed(" grep egrep fgrep ", program) {
		return hasOption(words[1:], "-r") || hasOption(words[1:], "-d")
	}
	return listed(" rg ag ack find fd ls tree du diff git tar get-childitem ", program)
}

var skillsFolder = regexp.MustCompile(`/\.(agents|switchboard)/skills(/|$)`)

// packageFolders are the places in a user's home that hold nothing but toolchains and downloaded packages.
const packageFolders = "go/pkg/mod .cargo/registry .rustup/toolchains .nvm/versions .pyenv/versions .m2/repository"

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
	isPackage := slices.ContainsFunc(strings.Fields(packageFolders), func(folder string) bool { return under(userHome+"/"+folder, place) })
	return !isInside && !isPackage && place != userHome && under(userHome, place)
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
