package offers

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"

	"switchboard/backend/policy"
	"switchboard/internal/fault"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

// These bound the work and the answer, whatever a folder holds.
const (
	deepestFolder = 2
	mostFolders   = 200
	largestFile   = 1 << 20
	mostOffers    = 150
	mostSkipped   = 50
)

// project collects the offers of one workspace.
type project struct {
	files   fs.FS
	offers  []protocol.Offer
	skipped []string
	// refused holds the commands that are not offered for any folder, since a rule holds in all of them.
	refused map[string]bool
}

// FromProject returns rules for the commands that build, test and check what is in a folder and two levels below it,
// and for looking around there. It follows no link out of the folder.
func FromProject(dir string) (protocol.ProjectRulesResult, error) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return protocol.ProjectRulesResult{}, fault.Invalid.Errorf("the project cannot be read: %v", err)
	}
	defer func() { _ = root.Close() }()
	p := project{files: root.FS(), refused: map[string]bool{}}
	p.offerUsual()
	for _, folder := range p.folders() {
		p.readNode(folder)
		p.readTargets(folder)
		p.readGo(folder)
		p.readRust(folder)
		p.readPython(folder)
	}
	result := protocol.ProjectRulesResult{Offers: []protocol.Offer{}, Skipped: append([]string{}, p.skipped...)}
	for _, offer := range p.offers {
		if !p.refused[withoutVariables(offer.Rule).String()] {
			result.Offers = append(result.Offers, offer)
		}
	}
	return result, nil
}

// offerUsual offers what agents run in a project of any kind.
func (p *project) offerUsual() {
	p.offer("looking around", "ls", "pwd", "tree", "find", "wc", "which", "echo", "true", "sleep",
		"cat", "head", "tail", "grep", "rg", "sed -n", "nl", "sort", "diff")
	p.offer("making files", "mkdir", "touch")
	if p.has(".git") {
		// Not `git branch --show-current`, which further words turn into a change.
		p.offer("the repository", "git status", "git diff", "git log", "git show", "git add", "git mv", "git commit")
	}
}

// folders returns the top one, and then those below it that may hold a part of the project.
func (p *project) folders() []string {
	others := []string{"node_modules", "vendor", "target", "dist", "build", "venv", "testdata", "third_party"}
	found := []string{"."}
	for i := 0; i < len(found); i++ {
		if strings.Count(found[i], "/")+1 >= deepestFolder {
			continue
		}
		// A folder that cannot be read has nothing to offer.
		entries, _ := fs.ReadDir(p.files, found[i])
		for _, entry := range entries {
			name := entry.Name()
			if entry.IsDir() && name[0] != '.' && !slices.Contains(others, name) && len(found) < mostFolders {
				found = append(found, path.Join(found[i], name))
			}
		}
	}
	return found
}

func (p *project) has(file string) bool {
	_, err := fs.Stat(p.files, file)
	return err == nil
}

// hasNear looks in a folder and at the top.
func (p *project) hasNear(folder, name string) bool {
	return p.has(path.Join(folder, name)) || p.has(name)
}

// read returns the text of an ordinary file that is not too large.
func (p *project) read(file string) (text string, ok bool) {
	info, err := fs.Stat(p.files, file)
	if err != nil || !info.Mode().IsRegular() || info.Size() > largestFile {
		return "", false
	}
	data, err := fs.ReadFile(p.files, file)
	return strings.TrimPrefix(string(data), "\uFEFF"), err == nil
}

func allow(command string) sessions.Rule {
	return sessions.Rule{Action: sessions.RuleAllow, Command: strings.Fields(command)}
}

func (p *project) offer(source string, commands ...string) {
	for _, command := range commands {
		rule := allow(command)
		isSame := func(other protocol.Offer) bool { return slices.Equal(other.Rule.Command, rule.Command) }
		if len(p.offers) == mostOffers || slices.ContainsFunc(p.offers, isSame) {
			continue
		}
		if rule.CheckNew() == nil && policy.Warning(rule) == "" {
			p.offers = append(p.offers, protocol.Offer{Rule: rule, Source: source, Caution: cautionFor(rule)})
		}
	}
}

func (p *project) skip(format string, arguments ...any) {
	if len(p.skipped) < mostSkipped {
		p.skipped = append(p.skipped, fmt.Sprintf(format, arguments...))
	}
}

var (
	plainName = regexp.MustCompile(`^\w[\w:.-]{0,60}$`)
	// checking matches the names of scripts and targets that build, test or check.
	checking = regexp.MustCompile(`^(tests?|e2e|unit|cover|coverage|bench|lint|vet|clippy|check|verify|typecheck|type-check|types|tsc|` +
		`format|fmt|prettier|build|compile|generate|gen|codegen|docs?)($|[:._-])`)
	// buildProfile is what only chooses how to compile.
	buildProfile = regexp.MustCompile(`--release|(NODE_ENV=|--mode[ =])production`)
)

// offerScript offers the commands that start a script, if its name and all that it runs look harmless.
func (p *project) offerScript(file, name, body string, commands ...string) {
	if !plainName.MatchString(name) {
		return
	}
	word := lastingWord(name + " " + buildProfile.ReplaceAllString(body, ""))
	switch {
	case !checking.MatchString(name):
		p.skip("%s in %s: its name does not say that it builds, tests or checks", name, file)
	case word != "":
		p.skip("%s in %s: with %q, it may act beyond the workspace or destroy something", name, file, word)
		for _, command := range commands {
			p.refused[withoutVariables(allow(command)).String()] = true
		}
	default:
		p.offer(file, commands...)
	}
}

// reach returns the text of some scripts and of all the others that they name, in turn.
func reach(scripts map[string]string, names ...string) string {
	isSeparator := func(c rune) bool { return strings.ContainsRune(" \t\r\n;&|()'\"", c) }
	seen := map[string]bool{}
	var all strings.Builder
	for i := 0; i < len(names); i++ {
		body, known := scripts[names[i]]
		if !known || seen[names[i]] {
			continue
		}
		seen[names[i]] = true
		all.WriteString(body + "\n")
		names = append(names, strings.FieldsFunc(body, isSeparator)...)
	}
	return all.String()
}
