package policy

import (
	"regexp"
	"slices"
	"strings"
)

const (
	// textTools are readers too, unless riskyOption says otherwise.
	textTools = " uniq column fold tac rev comm paste seq date od md5sum sha256sum whoami uname "
	// cmdlets are those with which Codex reads on Windows.
	cmdlets = " Get-Content Get-ChildItem Get-Location Select-String Select-Object "
	// passers do nothing but run a command, which is judged by itself.
	passers = " time command xargs "
	// gitReaders are git's commands that change no file of a checkout.
	gitReaders = " status log diff show grep blame ls-files ls-tree rev-parse rev-list merge-base describe shortlog cat-file branch "
	// printers show nothing of a file that they are given.
	printers = " echo printf test [ true false sleep wc basename dirname "
)

var gitListings = []string{"remote", "remote -v", "tag", "tag -l", "tag --list", "stash list", "worktree list"}

// sedLine is one of sed's addresses. Within brackets or after a backslash, a slash would not end it.
const sedLine = `(\+?\d+|\$|/([^/\\\[\n]|\\[^/\n])*/)`

var (
	sedRanges = regexp.MustCompile(`^(` + sedLine + `(,` + sedLine + `)?p(; ?|$))+$`)
	awkRanges = regexp.MustCompile(`^(NR|[\d <>=&,])+$`)
)

// IsPlain reports whether a line runs only programs that are known to read nothing but what they are given.
func IsPlain(line string) bool {
	var s scan
	s.script(line, 0)
	return s.isPlain()
}

// OnlyReads reports whether a line is plain, and writes no file.
func OnlyReads(line string) bool {
	var s scan
	s.script(line, 0)
	return s.isPlain() && !s.writes
}

func (s *scan) isPlain() bool {
	return s.hidden == "" && !s.assigns && !slices.ContainsFunc(s.calls, func(call []word) bool { return !isReader(textsOf(call)) })
}

func isReader(words []string) bool {
	program := words[0]
	if program == "git" && len(words) > 3 && words[1] == "-C" {
		return isReader(append([]string{program}, words[3:]...))
	}
	if printsLines(words) {
		return true
	}
	if _, risky := riskyOption(words, 1); risky {
		return false
	}
	switch program {
	case "git":
		rest := words[subcommand(words):]
		return len(rest) > 0 && (listed(gitReaders, rest[0]) || slices.Contains(gitListings, strings.Join(rest, " ")))
	case "sed":
		return slices.ContainsFunc(words[1:], sedPrints.MatchString)
	case "awk":
		return slices.ContainsFunc(words[1:], awkPrints.MatchString)
	case "bash", "sh", "zsh":
		return len(words) == 3 && commandOption.MatchString(words[1])
	}
	return listed(readers+textTools+cmdlets+passers, program)
}

// printsLines reports whether sed or awk does nothing but show some lines of files.
func printsLines(words []string) bool {
	rest := words[1:]
	switch words[0] {
	case "sed":
		for len(rest) > 0 && listed(" -n -e -E -ne -nE ", rest[0]) {
			rest = rest[1:]
		}
		return len(rest) > 0 && sedRanges.MatchString(rest[0]) && !slices.ContainsFunc(rest[1:], isOption)
	case "awk":
		return len(rest) > 0 && awkRanges.MatchString(rest[0]) && !slices.ContainsFunc(rest[1:], isOption)
	}
	return false
}

// isUnknown reports whether a word comes from a variable, a command's output or a pipe. The user's home is known.
func isUnknown(w word) bool {
	return w.open && (w.text == "" || strings.Contains(w.text, "$"))
}

// readsUnnamed reports whether a line may read a file whose name is only known when it runs.
func (s *scan) readsUnnamed() bool {
	return s.readsUnknown || slices.ContainsFunc(s.calls, func(call []word) bool {
		return !listed(printers, programOf(call[0].text)) && slices.ContainsFunc(call, isUnknown)
	})
}
