package policy

import (
	"cmp"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"switchboard/backend/workspace"
)

// site is the workspace and the machine in which rules are matched. Its paths have forward slashes.
type site struct {
	dir, userHome string
	// tops holds the top folders of the session's worktree and of its source, if it works in one.
	tops []string
	// disk is set if the files are there to be looked at.
	disk, windows bool
	// The rest is where no rule reaches, in lower case. home does not count within a worktree.
	home, agentHomes, configs, repository []string
	worktree                              bool
	program                               string
	// attached is the folder in home that has the session's attached files, which rules do reach. It may be empty.
	attached string
}

func (p Policy) onDisk(folder Folder) site {
	dir := folder.Dir
	places := func(places ...string) []string {
		paths := realPaths(dir, places...)
		for i := range paths {
			paths[i] = filepath.ToSlash(paths[i])
		}
		return paths
	}
	s := site{
		dir: filepath.ToSlash(dir), userHome: userHomeFrom(dir), disk: true, windows: runtime.GOOS == "windows",
		home: places(p.Home), agentHomes: places(p.AgentHomes...), configs: places(append(agentConfigs, p.Program)...),
		repository: places(".git", ".switchboard"), worktree: p.isWorktree(dir), program: p.Program,
	}
	if attached, known := p.attachedTo(folder); known {
		s.attached = strings.ToLower(filepath.ToSlash(attached))
	}
	s.tops = s.checkouts(folder.Origin)
	return s
}

func userHomeFrom(dir string) string {
	userHome, _ := workspace.RealPath(dir, "~")
	return cmp.Or(filepath.ToSlash(userHome), "/~")
}

var (
	drive     = regexp.MustCompile(`^[A-Za-z]:[/\\]`)
	bashDrive = regexp.MustCompile(`^/([A-Za-z])/`)
	usualHome = regexp.MustCompile(`^(/root|/home/[^/]+|([A-Za-z]:)?/Users/[^/]+)`)
)

// onPaper guesses the user's home from the workspace.
func onPaper(folder Folder) site {
	dir := folder.Dir
	s := site{dir: dir, windows: drive.MatchString(dir)}
	if s.windows {
		s.dir = strings.ReplaceAll(dir, `\`, "/")
	}
	s.userHome = cmp.Or(usualHome.FindString(s.dir), "/~")
	s.home = []string{strings.ToLower(s.userHome) + "/.switchboard"}
	s.worktree = under(s.home[0], strings.ToLower(s.dir))
	s.tops = s.checkouts(folder.Origin)
	return s
}

func under(folder, file string) bool {
	return strings.HasPrefix(file+"/", strings.TrimSuffix(folder, "/")+"/")
}

// absolute leaves ".." in place.
func (s site) absolute(base, file string) string {
	if s.windows {
		file = bashDrive.ReplaceAllString(strings.ReplaceAll(file, `\`, "/"), "$1:/")
	}
	switch {
	case under("~", file):
		return s.userHome + file[1:]
	case path.IsAbs(file), s.windows && drive.MatchString(file):
		return file
	}
	return base + "/" + file
}

func (s site) join(base, file string) string { return path.Clean(s.absolute(base, file)) }

// resolve returns the one place that a path leads to, and fails where that is in doubt.
func (s site) resolve(base, file string) (string, bool) {
	if file == "" || strings.Contains(file, "://") || file[0] == '~' && !under("~", file) {
		return "", false
	}
	if !s.disk {
		return s.join(base, file), true
	}
	resolved, ok := workspace.RealPath(base, filepath.FromSlash(s.absolute(base, file)))
	return filepath.ToSlash(resolved), ok
}

// leads returns every place that a path may stand for, in lower case.
func (s site) leads(base, file string) []string {
	places := []string{s.join(base, file)}
	if whole := s.absolute(base, file); s.disk {
		places = append(places, follow(whole))
		if whole != places[0] {
			places = append(places, follow(places[0]))
		}
	}
	for i := range places {
		places[i] = strings.ToLower(places[i])
	}
	return slices.Compact(places)
}

// follow resolves what links it can, even those to nothing.
func follow(file string) string {
	const mostLinks = 40
	at, rest, _ := strings.Cut(file, "/")
	at += "/"
	for links := 0; rest != ""; {
		var step string
		step, rest, _ = strings.Cut(rest, "/")
		next := filepath.ToSlash(filepath.Join(at, step))
		target, err := os.Readlink(next)
		if err != nil || links == mostLinks {
			at = next
			continue
		}
		links++
		if volume := filepath.VolumeName(target); filepath.IsAbs(target) {
			at, target = volume+"/", target[len(volume):]
		}
		rest = filepath.ToSlash(target) + "/" + rest
	}
	return at
}

func (s site) isWorkFolder(base, folder string) bool {
	resolved, ok := s.resolve(base, folder)
	return ok && under(s.dir, resolved) && (!s.disk || isFolder(resolved))
}

// guarded says why no rule lets a request touch a place, which is in lower case. With below, the
// request takes in what the place holds.
func (s site) guarded(place string, changes, below bool) string {
	dir := strings.ToLower(s.dir)
	place = belowAsInOuterCheckout(dir, place)
	named := place
	inside := under(dir, place)
	if inside {
		named = place[len(dir):]
	}
	among := func(places []string, below bool) bool {
		return slices.ContainsFunc(places, func(guarded string) bool { return under(guarded, place) || below && under(place, guarded) })
	}
	steps := strings.Split(named, "/")
	switch {
	case s.attached != "" && place != s.attached && under(s.attached, place):
		return ""
	case among(s.home, below) && (!s.worktree || !inside), (changes || !inside) && slices.Contains(steps, ".switchboard"):
		return "it touches Switchboard's own files"
	case among(s.agentHomes, below), among(s.configs, false), IsAgentConfig(named):
		return "it touches an agent's configuration or Switchboard's program"
	case changes && (slices.Contains(steps, ".git") || among(s.repository, false)):
		return "it may change the files in .git"
	case under("/proc", place):
		return "it reaches into /proc, which can lead anywhere"
	}
	return ""
}

func (s site) guardedNames(names map[name]bool, folders []string, changes bool) (obstacle string) {
	for n := range names {
		for _, folder := range folders {
			for _, place := range s.leads(folder, n.text) {
				// The greatest, so that the order of a map does not show.
				obstacle = max(obstacle, s.guarded(place, changes, !n.mentioned))
			}
		}
	}
	return obstacle
}

func (s site) guardedPart(p part) string {
	if p.obstacle != "" {
		return ""
	}
	for _, call := range p.scan.calls {
		if s.isOwnProgram(call[0].text, p.folders) {
			return "it runs Switchboard itself"
		}
	}
	for _, words := range p.scan.mentions {
		if slices.ContainsFunc(words, func(w word) bool { return s.isOwnName(w.text) }) {
			return "it may run Switchboard itself"
		}
	}
	if programOf(p.words[0]) == "git" && slices.ContainsFunc(p.folders, s.isInBareRepository) {
		return "it runs git in a folder that is a repository's own, whose configuration can run programs"
	}
	_, risky := riskyOption(p.words, 1)
	// A cd into .git would let a later command's "." stand for it.
	changes := risky || p.free || !listed(readers, p.words[0])
	return s.guardedNames(p.scan.names, p.folders, changes)
}

// isInBareRepository finds a repository that git would use although it is not named .git, so that an agent may have written it.
func (s site) isInBareRepository(folder string) bool {
	has := func(folder, name string) bool {
		_, err := os.Lstat(path.Join(folder, name))
		return err == nil
	}
	if !s.disk {
		return false
	}
	for folder = follow(folder); under(s.dir, folder) && !has(folder, ".git") && folder != path.Dir(folder); folder = path.Dir(folder) {
		if has(folder, "HEAD") && (has(folder, "objects") || has(folder, "commondir")) {
			return true
		}
	}
	return false
}

func (s site) isOwnName(text string) bool {
	program := programOf(text)
	return listed(" switchboard switchboard-headless ", program) || s.program != "" && program == programOf(s.program)
}

// isOwnProgram knows Switchboard by its names, and through a link of either kind.
func (s site) isOwnProgram(text string, folders []string) bool {
	if s.isOwnName(text) || strings.HasPrefix(programOf(text), "switchboard") {
		return true
	}
	if s.program == "" {
		return false
	}
	own, err := os.Stat(s.program)
	return err == nil && slices.ContainsFunc(folders, func(folder string) bool {
		file := s.absolute(folder, text)
		if !strings.Contains(text, "/") {
			file, _ = exec.LookPath(text)
		}
		info, err := os.Stat(file)
		return err == nil && os.SameFile(own, info)
	})
}
