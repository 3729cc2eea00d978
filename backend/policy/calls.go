package policy

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// call notes a command and those that it runs. input is what redirects feed it.
func (s *scan) call(words, input []word, depth int) {
	if len(words) == 0 {
		return
	}
	texts := textsOf(words)
	s.work += len(strings.Join(append(texts, textsOf(input)...), " "))
	if s.work > workLimit || depth > depthLimit {
		s.hide(tooMuch)
		return
	}
	if words[0].open {
		s.hide("the name of a command is only known when it runs")
	}
	s.calls = append(s.calls, words)
	program, arguments := programOf(texts[0]), words[1:]
	if len(words) == 1 && strings.ContainsAny(texts[0], " \t\n") {
		// It may be a whole line that an agent left quoted.
		s.scripts(words, depth)
	}
	if _, risky := riskyOption(texts, 1); risky || !listed(inert, program) {
		s.mention(arguments, true)
		s.mention(input, false)
	}
	switch runner := runnerLength(texts); {
	case listed(shells, program), program == "source", program == ".":
		s.shell(arguments, input, depth)
	case listed(interpreters, program):
		s.interpreter(arguments, input)
	case listed(" at batch ", program):
		s.shell(nil, input, depth)
	case program == "make" && slices.ContainsFunc(texts, func(text string) bool { return listed(" - -f- --file=- /dev/stdin ", text) }):
		s.hide("it feeds a program to an interpreter")
	case program == "xargs", program == "parallel":
		s.wrapped(program, append(filledIn(arguments), word{open: true}), nil, depth)
	case listed(wrappers, program):
		if i := slices.IndexFunc(texts[:len(texts)-1], isFolderOption); program == "env" && i > 0 {
			s.folders = append(s.folders, texts[i+1])
		}
		s.wrapped(program, arguments, input, depth)
	case runner > 0:
		s.wrapped(program, words[runner:], input, depth)
	case program == "find", program == "fd":
		for i, text := range texts {
			if s.work <= workLimit && listed(" -exec -execdir -ok -okdir -x -X --exec --exec-batch ", text) {
				end := slices.IndexFunc(texts[i:], func(text string) bool { return text == ";" || text == "+" })
				s.call(filledIn(words[i+1:i+cmp.Or(max(end, 0), len(texts)-i)]), nil, depth+1)
			}
		}
	case program == "cd", program == "pushd":
		s.folders = append(s.folders, append([]string{"~"}, texts[1:]...)[len(arguments)])
	case program == "git":
		if i := slices.Index(texts[:len(texts)-1], "-C"); i > 0 {
			s.folders = append(s.folders, texts[i+1])
		}
		if strings.Contains(strings.ToLower(strings.Join(texts[:subcommand(texts)], " ")), "alias.") {
			s.hide("it gives a command another name")
		}
	case listed(" alias hash enable ", program) && len(arguments) > 0:
		s.hide("it gives a command another name")
	}
}

// readsNoProgram matches the options with which an interpreter does not wait for one.
var readsNoProgram = regexp.MustCompile(`^(-[vVh]|--(version|help|test|run.*)|-m.*)$`)

// interpreter finds a program that is neither in the line nor in a file.
func (s *scan) interpreter(arguments, input []word) {
	for i, w := range arguments {
		switch {
		// What gives one interpreter its program is a plain switch to another, as -E is to Python.
		case inlineOption.MatchString(w.text) && (w.open || len(w.text) > len("-abc") || i+1 < len(arguments) && !isOption(arguments[i+1].text)):
			if slices.ContainsFunc(arguments[i:min(i+2, len(arguments))], isOpen) {
				s.hide("it runs text that is only known when it runs")
			}
			return
		case isInput(w.text):
		case isOption(w.text) && !readsNoProgram.MatchString(w.text):
			continue
		default:
			return
		}
		break
	}
	if len(input) == 0 || slices.ContainsFunc(input, isOpen) {
		s.hide("it feeds a program to an interpreter")
	}
}

func isOpen(w word) bool { return w.open }

func isInput(path string) bool {
	return path == "-" || strings.Contains(path, "dev/") || strings.Contains(path, "proc/")
}

// filledIn marks the words in which xargs or find puts something of its own.
func filledIn(words []word) []word {
	words, marker := slices.Clone(words), "{}"
	for i, w := range words {
		words[i].open = w.open || strings.Contains(w.text, marker) && !isOption(w.text) && (i == 0 || words[i-1].text != "-I")
		if w.text == "-I" && i+1 < len(words) {
			marker = words[i+1].text
		} else if m := replaceOption.FindStringSubmatch(w.text); m != nil {
			marker = m[1]
		}
	}
	return words
}

func (s *scan) scripts(words []word, depth int) {
	for _, w := range words {
		s.script(w.text, depth+1)
		if w.open {
			s.hide("it runs text that is only known when it runs")
		}
	}
}

func (s *scan) shell(arguments, input []word, depth int) {
	inline := false
	for i, w := range arguments {
		switch {
		case w.open:
			s.scripts(arguments[i:i+1], depth)
			return
		case isOption(w.text):
			inline = inline || commandOption.MatchString(w.text)
		case i > 0 && takesValue.MatchString(arguments[i-1].text):
		case inline:
			s.scripts(arguments[i:i+1], depth)
			return
		case !isInput(w.text) && !slices.ContainsFunc(arguments[:i], func(w word) bool { return isSpelling(w.text, "-s") }):
			// A script in a file is a program like any other.
			s.calls = append(s.calls, arguments[i:])
			return
		}
	}
	s.scripts(input, depth)
	if len(input) == 0 {
		s.hide("it feeds commands to a shell")
	}
}

// wrapped tries every word that could be the command, since it does not know which options take a value.
func (s *scan) wrapped(program string, arguments, input []word, depth int) {
	if program == "command" && len(arguments) > 0 && strings.EqualFold(arguments[0].text, "-v") {
		return
	}
	operand := listed(operandWrappers, program)
	for i, w := range arguments {
		if s.work > workLimit {
			break
		}
		variable := assigns.MatchString(w.text)
		if isOption(w.text) && !w.open || variable && program != "eval" {
			continue
		}
		// These join their arguments, and give them to a shell.
		if rest := arguments[i:]; listed(" eval ssh watch parallel cmd powershell pwsh ", program) {
			s.scripts([]word{{text: strings.Join(textsOf(rest), " "), open: slices.ContainsFunc(rest, isOpen)}}, depth)
		} else if s.call(rest, input, depth+1); strings.ContainsAny(w.text, " \t\n;|&$`'\"\\") {
			s.scripts(rest[:1], depth)
		}
		if i > 0 && isOption(arguments[i-1].text) && arguments[i-1].text != "--" || notCommand.MatchString(w.text) {
			continue
		}
		if !operand {
			return
		}
		operand = false
	}
	// With no command, these start a shell.
	if listed(" sudo doas su runuser ssh chroot script unshare nsenter cmd powershell pwsh wsl ", program) && !slices.ContainsFunc(arguments, func(w word) bool { return commandOption.MatchString(w.text) }) &&
		(len(arguments) < 2 || isOption(arguments[len(arguments)-1].text) || listed(operandWrappers, program)) {
		s.shell(nil, input, depth)
	}
}

func isFolderOption(text string) bool { return text == "-C" || text == "--chdir" }
