package policy

import (
	"slices"
	"strings"
)

const (
	// textTools are readers too, unless riskyOption says otherwise.
	textTools = " uniq column fold tac rev comm paste seq date od md5sum sha256sum whoami uname "
	// passers do nothing but run a command, which is judged by itself.
	passers = " time command xargs "
	// gitReaders are git's commands that change no file of a checkout.
	gitReaders = " status log diff show grep blame ls-files ls-tree rev-parse rev-list merge-base describe shortlog cat-file branch "
	// printers take no argument for a file to read.
	printers = " echo printf test [ true false sleep basename dirname "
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
	for n := range s.names {
		// The numbers are descriptors, as in 2>&1.
		if n.written && !listed(" /dev/null 1 2 ", n.text) {
			return false
		}
	}
	return s.isPlain()
}

func (s *scan) isPlain() bool {
	return s.hidden == "" && !s.assigns && !slices.ContainsFunc(s.calls, func(call []word) bool { return !isReader(textsOf(call)) })
}

func isReader(words []string) bool {
	program := words[0]
	if _, risky := riskyOption(words, 1); risky {
		return false
	}
	switch program {
	case "git":
		i := subcommand(words)
		return i < len(words) && listed(gitReaders, words[i])
	case "sed":
		return slices.ContainsFunc(words[1:], sedPrints.MatchString)
	case "awk":
		return slices.ContainsFunc(words[1:], awkPrints.MatchString)
	case "bash", "sh", "zsh":
		return len(words) == 3 && commandOption.MatchString(words[1])
	}
	return listed(readers+textTools+passers, program)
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
