package policy

import (
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"switchboard/sessions"
)

// match says whether a rule that denies or asks is about a request. One that only may be, asks.
type match int

const (
	no match = iota
	maybe
	yes
)

// suspect is a request, or a part of one, as the rules that deny or ask see it.
type suspect struct {
	site    site
	tool    sessions.Tool
	scan    scan
	folders []string
	// places are where the scan's names lead, once a rule has needed that.
	places map[name][]string
}

func hasName(rule sessions.Rule, tool sessions.Tool) bool {
	return doublestar.MatchUnvalidated(strings.ToLower(rule.Tool), strings.ToLower(tool.Name))
}

func kindOf(rule sessions.Rule) sessions.ToolKind {
	if kind := strings.ToLower(rule.Tool); listed(" read search edit delete move execute fetch ", kind) {
		return sessions.ToolKind(kind)
	}
	return ""
}

// AsAboutReading widens a rule about a path and a tool that it knows only by name, which may be one that reads.
func AsAboutReading(rule sessions.Rule) sessions.Rule {
	changes := listed(" write multiedit notebookedit write_file replace apply_patch ", strings.ToLower(rule.Tool))
	if rule.Path != "" && kindOf(rule) == "" && !changes {
		rule.Tool = string(sessions.ToolRead)
	}
	return rule
}

func (s *suspect) match(rule sessions.Rule) match {
	tool, kind := s.tool, kindOf(rule)
	// The operator's shell is bash too, as it is to a profile.
	named := hasName(rule, tool) || tool.Name == "shell" && hasName(rule, sessions.Tool{Name: "bash"})
	// A search reads, and deleting or moving a file changes it.
	concerned := rule.Tool == "" || named || kind != "" && kind == tool.Kind ||
		kind == sessions.ToolRead && isRead(tool) || kind == sessions.ToolEdit && isEdit(tool) || kind == sessions.ToolExecute && tool.Command != ""
	_, words := rule.Words()
	switch {
	case rule.Path != "" && concerned:
		return s.matchPath(rule, yes)
	case rule.Path != "" && kind != "" && kind != sessions.ToolFetch && !isRead(tool) && !isEdit(tool), rule.Path != "" && kind != "" && tool.Command != "":
		// What a command or an unknown tool does with a file is not known, but it can hardly avoid reading it.
		if kind == sessions.ToolRead {
			return s.matchPath(rule, yes)
		}
		return s.matchPath(rule, maybe)
	case !concerned:
		return no
	case len(words) > 0:
		return max(s.matchCommand(words), s.matchCommand(s.site.counterpartWords(words)))
	}
	return yes
}

func (s *suspect) matchPath(rule sessions.Rule, named match) (found match) {
	if s.places == nil {
		s.places = map[name][]string{}
		for n := range s.scan.names {
			for _, folder := range s.folders {
				s.places[n] = append(s.places[n], s.site.leadsInBoth(folder, n.text)...)
			}
		}
	}
	tool, fence := s.tool, s.site.fenceOf(rule)
	if s.scan.hidden != "" || tool.Command == "" && (isRead(tool) && patternLeaves(tool) || (isEdit(tool) || tool.Kind == sessions.ToolRead) && !understood(tool)) {
		found = maybe
	}
	for n, places := range s.places {
		switch holds := slices.ContainsFunc(places, fence.holds); {
		case holds && n.written:
			return yes
		case holds && !n.mentioned:
			found = max(found, named)
		case holds, n.glob && slices.ContainsFunc(places, fence.meets),
			tool.Command == "" && (isRead(tool) || isEdit(tool)) && slices.ContainsFunc(places, fence.isBelow):
			found = max(found, maybe)
		}
	}
	return found
}

func (s *suspect) matchCommand(wanted []string) (found match) {
	if s.scan.hidden != "" && (s.tool.Command != "" || s.tool.Kind == sessions.ToolExecute && !isMCP(s.tool)) {
		found = maybe
	}
	program := programOf(wanted[0])
	for _, call := range s.scan.calls {
		if name := programOf(call[0].text); name == program {
			found = max(found, matchArguments(wanted[1:], call[1:]))
		} else if sub, ok := strings.CutPrefix(name, "git-"); ok && program == "git" {
			found = max(found, matchArguments(wanted[1:], append(literals(sub), call[1:]...)))
		}
	}
	const reach = 32
	for _, words := range s.scan.mentions {
		for i := 0; i < len(words) && found == no; i++ {
			if programOf(words[i].text) == program {
				found = min(maybe, matchArguments(wanted[1:], words[i+1:min(i+reach, len(words))]))
			}
		}
	}
	return found
}

// matchArguments finds a rule's options anywhere, and its other words in order. A subcommand has to come
// first, apart from options and what may be their values: `git push` is in `git -C x push`, not in `git stash push`.
func matchArguments(wanted []string, arguments []word) match {
	missing, rest := false, arguments
	for n, want := range wanted {
		if isOption(want) {
			missing = missing || !hasOption(arguments, want)
			continue
		}
		i := slices.IndexFunc(rest, func(w word) bool { return strings.EqualFold(tidy(w.text), tidy(want)) })
		for at := 0; n == 0 && at < len(rest) && at != i && !rest[at].open; at++ {
			if !isOption(rest[at].text) && (at == 0 || !isOption(rest[at-1].text) || strings.Contains(rest[at-1].text, "=")) {
				return no
			}
		}
		missing, rest = missing || i < 0, rest[i+1:]
	}
	switch {
	case !missing:
		return yes
	case slices.ContainsFunc(arguments, isOpen):
		return maybe
	}
	return no
}

func tidy(text string) string { return strings.TrimRight(strings.TrimPrefix(text, "./"), "/") }

// hasOption finds -rf in -fr and in -r -f too, and --force in -f.
func hasOption(arguments []word, option string) bool {
	given := func(option string) bool {
		return slices.ContainsFunc(arguments, func(w word) bool {
			return w.text == option || isSpelling(w.text, option) || strings.HasPrefix(w.text, option+"=") || strings.HasPrefix(w.text, option+"-")
		})
	}
	synonyms := map[string][]string{"-f": {"--force"}, "-r": {"-R", "--recursive"}, "-R": {"--recursive"}, "--force": {"-f"}, "--recursive": {"-r", "-R"}}
	either := func(option string) bool { return given(option) || slices.ContainsFunc(synonyms[option], given) }
	return either(option) || option[1] != '-' && !strings.ContainsFunc(option[1:], func(letter rune) bool { return !either("-" + string(letter)) })
}
