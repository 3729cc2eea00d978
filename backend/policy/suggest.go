package policy

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"switchboard/sessions"
)

const (
	// destructive programs do lasting harm, or send data away, given the wrong arguments.
	destructive = " rm rmdir unlink shred dd mkfs truncate chmod chown chgrp mv cp ln install tee kill pkill killall curl wget nc ncat socat scp sftp rsync" +
		" tar unzip patch crontab at systemctl launchctl shutdown reboot mount psql mysql sqlite3 redis-cli vi vim nvim emacs ed ex less gdb tmux screen" +
		" open xdg-open printenv "
	// suites have subcommands, and deepSuites two levels of them.
	suites     = " git go cargo npm pnpm yarn make just pip uv poetry bundle rake mvn gradle gradlew mvnw dotnet swift terraform helm brew apt apt-get" + deepSuites
	deepSuites = " gh glab docker podman kubectl aws gcloud az "
	// quietVariables change how a tool reports, not what it does.
	quietVariables = " CI NO_COLOR FORCE_COLOR TERM TZ LANG LC_ALL RUST_BACKTRACE RUST_LOG CGO_ENABLED GOOS GOARCH PYTHONUNBUFFERED" +
		" PYTHONDONTWRITEBYTECODE CARGO_TERM_COLOR RUST_TEST_THREADS LOG_LEVEL DEBUG PORT "
)

var (
	subcommandLike = regexp.MustCompile(`^[a-z][a-z\d:_-]*$`)
	// takesTarget matches commands whose next word says what they run.
	takesTarget = regexp.MustCompile(`^((npm|pnpm|yarn|bun|deno) (run|run-script|task)|go (run|tool|mod)|git (stash|remote|worktree|submodule)|python -m|uv (pip|tool))$`)
	farReaching = regexp.MustCompile(`^(git (push|reset|clean|checkout|restore|rm|config|branch|tag|stash (drop|clear))|(npm|pnpm|yarn|cargo) (publish|install|i|add)|(uv |python -m )?pip install` +
		`|(docker|podman|kubectl)( compose| container)? (run|exec|rm|delete|apply)|gh (api|auth \w+|\w+ (delete|merge))|terraform (apply|destroy))$`)
	globCharacter = regexp.MustCompile(`[*?\[\]{}\\]`)
	serverTool    = regexp.MustCompile(`^[\w-]+[_.][\w.-]+$`)
)

// Suggest returns narrow allow rules, with no scope, for what the rules do not cover yet. It leaves out
// whatever Warning would warn of, and returns none if no allow rule could settle the request.
func (p Policy) Suggest(folder Folder, tool sessions.Tool, rules []sessions.Rule) []sessions.Rule {
	return p.onDisk(folder).suggest(tool, rules)
}

// SuggestForPast is Suggest for a past request, which it judges as Replay does.
func SuggestForPast(folder Folder, tool sessions.Tool, rules []sessions.Rule) []sessions.Rule {
	return onPaper(folder).suggest(tool, rules)
}

// AsksInPlan reports whether plan mode keeps the rules that allow from deciding a request.
func AsksInPlan(tool sessions.Tool) bool {
	return tool.Command != "" || !isRead(tool) && tool.Kind != sessions.ToolFetch
}

// ReadsAnywhere reports whether a rule's command shows the content of whichever file it is given.
func ReadsAnywhere(rule sessions.Rule) bool {
	_, words := rule.Words()
	const showing = " cat head tail grep egrep fgrep rg sed awk diff cut nl sort uniq jq xxd od strings "
	return len(words) > 0 && listed(showing, programOf(words[0]))
}

func (s site) suggest(tool sessions.Tool, rules []sessions.Rule) (suggested []sessions.Rule) {
	j := s.judge(tool, rules)
	offer := func(rule sessions.Rule) {
		rule.Action = sessions.RuleAllow
		if rule.Check() == nil && Warning(rule) == "" && !slices.ContainsFunc(suggested, func(other sessions.Rule) bool { return other.String() == rule.String() }) {
			suggested = append(suggested, rule)
		}
	}
	for _, part := range j.openParts {
		rule := sessions.Rule{Command: slices.Concat(part.variables, stem(part.words))}
		if tool.Outside {
			rule.Tool = sessions.OutsideTool
		}
		if _, ok, _ := cover(part, tool, []sessions.Rule{rule}); ok {
			offer(rule)
		}
	}
	for _, file := range j.openPaths {
		offer(sessions.Rule{Path: s.globFor(file, isRead(tool)), Tool: string(tool.Kind)})
	}
	if tool.Host != "" && len(j.Rules) == 0 {
		offer(hostRule(tool.Host))
	}
	if serverTool.MatchString(j.openTool) {
		offer(sessions.Rule{Tool: j.openTool})
	}
	return suggested
}

// stem returns the leading words that say what a command does, as against what it does it to.
func stem(words []string) []string {
	if runner := runnerLength(words); runner > 0 && runner < len(words) {
		return slices.Concat(words[:runner], stem(words[runner:]))
	}
	program, n := programOf(words[0]), 1
	if program == "git" && len(words) > 2 && words[1] == "--no-pager" {
		words = slices.Concat(words[:1], words[2:])
	}
	switch {
	case len(words) == 1, listed(readers+"mkdir touch pytest jest eslint mypy black flake8 gofmt ", program):
	case listed(interpreters+shells, program), program == "sed" && words[1] == "-n", subcommandLike.MatchString(words[1]):
		n = 2
	}
	if n == 2 && len(words) > 2 && (takesTarget.MatchString(program+" "+words[1]) && !isOption(words[2]) || listed(deepSuites, program) && subcommandLike.MatchString(words[2])) {
		n = 3
	}
	return words[:n]
}

// globFor takes a file's folder, but the file alone at the top of the workspace, or for a change outside it.
func (s site) globFor(file string, reads bool) string {
	folder, glob := path.Dir(file), "/**"
	if s.disk && isFolder(file) {
		folder = file
	} else if folder == s.dir || !under(s.dir, file) && (!reads || broadFolder(s.shorten(folder))) {
		folder, glob = file, ""
	}
	return globCharacter.ReplaceAllString(s.shorten(folder), `\$0`) + glob
}

func (s site) shorten(file string) string {
	switch {
	case file == s.dir:
		return "."
	case under(s.dir, file):
		file = strings.TrimPrefix(file[len(s.dir):], "/")
		if file[0] == '~' {
			return "./" + file
		}
	case under(s.userHome, file):
		return "~" + file[len(s.userHome):]
	}
	return file
}

var broadFolders = regexp.MustCompile(`^(~|([A-Za-z]:)?/?(/[^/]*)?|(/home|([A-Za-z]:)?/Users)/[^/]+|~/\.(config|local))$`)

func broadFolder(folder string) bool { return broadFolders.MatchString(folder) }

var privatePath = regexp.MustCompile(`(?i)(^|/)\.(ssh|aws|gnupg|kube|docker|netrc|npmrc|env|gitconfig|git-credentials|profile|zprofile|zshenv|bash_profile|bashrc|zshrc)\b|^/etc(/|$)`)

// Warning says in a sentence why a rule is dangerously broad, or will never allow anything. It is empty for the rest.
func Warning(rule sessions.Rule) string {
	variables, words := rule.Words()
	kind := kindOf(rule)
	switch {
	case rule.Action != sessions.RuleAllow:
		return ""
	case strings.HasPrefix(rule.Host, "*."):
		return "This allows every host below that name, and anyone who can get one can be sent your data."
	case strings.EqualFold(rule.Tool, sessions.OutsideTool) && len(words) == 0:
		return "This lets nearly every command leave the sandbox."
	case rule.Host == "" && strings.EqualFold(rule.Tool, sessions.NetworkTool):
		return "This will allow nothing, since it names no host."
	case len(words) > 0:
		for _, variable := range variables {
			if name, _, _ := strings.Cut(variable, "="); !listed(quietVariables, name) {
				return "This allows the command both with and without " + name + ", which may change what it runs or does."
			}
		}
		return commandWarning(words)
	case rule.Path != "":
		s := site{dir: ".", userHome: "~"}
		if folder, rest := s.anchor(rule.Path); broadFolder(folder) && (strings.ContainsAny(rest, "*?[{") || strings.HasSuffix(rule.Path, "/")) {
			return "This reaches far outside the workspace, to files that may hold keys or run programs."
		}
		if privatePath.MatchString(rule.Path) {
			return "This reaches files that hold secrets or run programs."
		}
	case kind == sessions.ToolExecute, slices.Contains(commandTools, strings.ToLower(rule.Tool)):
		return "This allows nearly every command."
	case kind == sessions.ToolFetch, slices.Contains(fetchTools, strings.ToLower(rule.Tool)):
		return "This allows every address, and an address can carry your data away."
	case kind != "", slices.Contains(fileTools, strings.ToLower(rule.Tool)):
		return "This holds for files anywhere on the machine. Add a path to keep it to a folder."
	case globCharacter.MatchString(rule.Tool), strings.EqualFold(rule.Tool, string(sessions.ToolOther)):
		return "This allows many tools at once, including any that are added later."
	}
	return ""
}

func commandWarning(words []string) string {
	program, runner := programOf(words[0]), runnerLength(words)
	leading := strings.Join(append([]string{program}, words[1:]...), " ")
	operands := slices.DeleteFunc(slices.Clone(words[max(runner, 1):]), isOption)
	if obstacle := neverAllowed(words); obstacle != "" {
		return "This will allow nothing, since " + obstacle + "."
	}
	if option, risky := riskyOption(words, 1); risky {
		return "With " + option + ", this can run other programs, write files or work elsewhere."
	}
	switch {
	case len(words) == 2 && words[1] == "--version" && listed(" python cargo ", program):
		// They print it and end, whatever follows. To node and npm, a later word can undo the option.
		return ""
	case runner > 0 && isOption(words[runner]):
		return "If " + words[runner] + " takes a value, this allows any program after it."
	case runner > 0:
		return commandWarning(words[runner:])
	case listed(interpreters+shells, program) && len(operands) == 0:
		return "This allows any program that " + program + " can run."
	case listed(destructive, program), slices.Contains(agentPrograms, program), farReaching.MatchString(leading):
		return "With the wrong arguments, " + leading + " can destroy work, send it away or run something else."
	case listed(suites, program) && len(operands) == 0, listed(deepSuites, program) && len(words) == 2 && !listed(" ps images logs version ", words[1]), takesTarget.MatchString(leading):
		return "This allows everything that " + leading + " can do. Add the next word."
	}
	return ""
}

// neverAllowed says why a rule with these words can allow no command.
func neverAllowed(words []string) string {
	if strings.HasPrefix(programOf(words[0]), "switchboard") {
		return "it runs Switchboard itself"
	}
	if runner := runnerLength(words); runner > 0 && !slices.ContainsFunc(words[runner:], func(text string) bool { return !isOption(text) }) {
		return "it does not name the program to run"
	}
	// What follows may be a script.
	return programObstacle(append(slices.Clone(words), "x"))
}
