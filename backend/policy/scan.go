package policy

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"mvdan.cc/sh/v3/syntax"
)

// Past these limits a line counts as unreadable, which keeps a decision quick.
const (
	lineLimit  = 64 << 10
	depthLimit = 8
	// workLimit counts bytes, again each time that a wrapper makes them be read again.
	workLimit = 8 * lineLimit
	nameLimit = 2000
	tooMuch   = "it is too long or too deeply nested to check"
)

// scan is all that a line might run or touch, for the rules that deny or ask. It errs towards finding too much.
type scan struct {
	calls [][]word
	// mentions are the words within text that a program may or may not take for a command.
	mentions [][]word
	names    map[name]bool
	// folders are where it changes to, in order.
	folders []string
	// hidden says why it may run something that is not among the calls.
	hidden string
	work   int
}

// name is text that may be a path.
type name struct {
	text string
	// glob is set if the shell expands it, written if it is the target of a redirect, and
	// mentioned if it was only found within other text.
	glob, written, mentioned bool
}

func (s *scan) hide(why string) { s.hidden = cmp.Or(s.hidden, why) }

var splitWord = regexp.MustCompile(`\S\\\n`)

// parse returns no file for what it cannot read, and an obstacle too for what a shell may read differently.
func parse(source string, language syntax.LangVariant) (file *syntax.File, obstacle string) {
	if len(source) > lineLimit {
		return nil, tooMuch
	}
	file, err := syntax.NewParser(syntax.Variant(language), syntax.KeepComments(true)).Parse(strings.NewReader(source), "")
	if err != nil {
		return nil, "it could not be parsed"
	}
	if !utf8.ValidString(source) || strings.ContainsFunc(source, func(c rune) bool { return unicode.In(c, unicode.Cc, unicode.Bidi_Control) && c != '\n' && c != '\t' }) {
		return file, "it holds a control character"
	}
	if splitWord.MatchString(source) {
		return file, "it continues a word on the next line"
	}
	substitutes := false
	for node := range syntax.Preorder(file) {
		if _, ok := node.(*syntax.CmdSubst); ok {
			substitutes = true
		}
		if c, ok := node.(*syntax.Comment); ok {
			before := sourceOf(source, syntax.Pos{}, c.Hash)
			if strings.Contains(c.Text, `\`) || before != "" && !strings.ContainsAny(before[len(before)-1:], " \t\n") {
				obstacle = "it has a comment that shells may read differently"
			}
		}
		if r, ok := node.(*syntax.Redirect); ok && r.Hdoc != nil && substitutes {
			// Within $( ), bash ends the text at a line that starts with the delimiter and has a parenthesis.
			delimiter := readWord(source, r.Word).text
			for text := range strings.Lines(sourceOf(source, r.Hdoc.Pos(), r.Hdoc.End())) {
				if strings.HasPrefix(strings.TrimLeft(text, "\t"), delimiter) && strings.Contains(text, ")") {
					return file, "it has text that shells end at different places"
				}
			}
		}
	}
	return file, obstacle
}

func (s *scan) script(source string, depth int) {
	if s.work += len(source); s.work > workLimit || depth > depthLimit {
		s.hide(tooMuch)
		return
	}
	file, obstacle := parse(source, syntax.LangBash)
	if s.hide(obstacle); file != nil {
		s.node(source, file, depth)
	}
}

func (s *scan) node(source string, root syntax.Node, depth int) {
	for node := range syntax.Preorder(root) {
		switch node := node.(type) {
		case *syntax.Stmt:
			s.statement(source, node, depth)
		case *syntax.Assign:
			s.mention([]word{readWord(source, node.Value)}, true)
		case *syntax.WordIter:
			s.mention(readWords(source, node.Items), true)
		}
	}
}

func (s *scan) statement(source string, stmt *syntax.Stmt, depth int) {
	var input []word
	for _, redirect := range stmt.Redirs {
		switch target := readWord(source, redirect.Word); redirect.Op {
		case syntax.Hdoc, syntax.DashHdoc:
			input = append(input, heredoc(source, redirect))
		case syntax.WordHdoc:
			input = append(input, target)
		default:
			s.name(name{text: target.text, glob: target.open, written: redirect.Op != syntax.RdrIn})
			if redirect.Op == syntax.RdrIn || redirect.Op == syntax.DplIn || redirect.Op == syntax.RdrInOut {
				input = append(input, word{open: true})
			}
		}
		// Text on another descriptor leaves a pipe as the input.
		if redirect.N != nil && len(input) > 0 && redirect.Op != syntax.DplOut && redirect.Op != syntax.RdrOut {
			input = append(input, word{open: true})
		}
	}
	if call, ok := stmt.Cmd.(*syntax.CallExpr); ok {
		words := readWords(source, call.Args)
		s.arguments(words)
		s.call(words, input, depth)
	}
}

func heredoc(source string, redirect *syntax.Redirect) word {
	if redirect.Hdoc == nil {
		return word{}
	}
	if strings.ContainsAny(sourceOf(source, redirect.Word.Pos(), redirect.Word.End()), `'"\`) {
		return word{text: redirect.Hdoc.Lit()}
	}
	var r wordReader
	r.read(source, redirect.Hdoc.Parts, true)
	return word{text: r.all.String(), open: r.open}
}

// arguments notes the paths that words may hold, as in --file=PATH, -fPATH and HEAD:PATH.
func (s *scan) arguments(words []word) {
	for _, w := range words {
		s.name(name{text: w.text, glob: w.open})
		// The unknown folder is often the present one, as in $PWD/x and $(pwd)/x.
		if below, ok := strings.CutPrefix(w.text, "$/"); ok && w.open {
			s.name(name{text: below, glob: true, mentioned: true})
		}
		if strings.ContainsAny(w.text, " \n") && !isOption(w.text) {
			continue
		}
		pieces := strings.FieldsFunc(w.text, func(c rune) bool { return strings.ContainsRune("=:,@{}", c) })
		if _, value, ok := strings.Cut(w.text, "="); ok {
			pieces = append(pieces, value)
		}
		if isOption(w.text) && w.text[1] != '-' {
			pieces = append(pieces, w.text[2:], strings.TrimLeftFunc(w.text[1:], unicode.IsLetter))
		}
		for _, piece := range pieces {
			s.name(name{text: piece, glob: w.open})
		}
	}
}

func (s *scan) name(n name) {
	const longestPath = 4096
	switch {
	case n.text == "" || len(n.text) > longestPath && strings.Contains(n.text, "\n"):
	case len(s.names) >= nameLimit || len(n.text) > longestPath:
		s.hide(tooMuch)
	case s.names == nil:
		s.names = map[name]bool{n: true}
	default:
		s.names[n] = true
	}
}

var joinedCommand = regexp.MustCompile(`(?s)^-[A-Za-z]*?[Scx](\S+\s.*)`)

func (s *scan) mention(words []word, asPaths bool) {
	found := strings.FieldsFunc(strings.Join(textsOf(words), " "), func(c rune) bool {
		return unicode.IsSpace(c) || strings.ContainsRune("'\"`;|&()[]{}<>,=!", c)
	})
	s.mentions = append(s.mentions, literals(found...))
	for _, w := range words {
		// A command may be joined to its option, as in env -S'rm x'.
		if m := joinedCommand.FindStringSubmatch(w.text); m != nil {
			s.mentions = append(s.mentions, literals(strings.Fields(m[1])...))
		}
	}
	for _, text := range found {
		if asPaths {
			s.name(name{text: text, mentioned: true})
		}
	}
}

// call notes a command and those that it runs. input is what redirects feed it.
func (s *scan) call(words, input []word, depth int) {
	if len(words) == 0 {
		return
	}
	texts := textsOf(words)
	if s.work += len(strings.Join(append(texts, textsOf(input)...), " ")); s.work > workLimit || depth > depthLimit {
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

var (
	replaceOption = regexp.MustCompile(`^(?:-[Ii]|--replace=)(.+)`)
	commandOption = regexp.MustCompile(`^(-[A-Za-z]*c[A-Za-z]*|--command)$`)
)

func (s *scan) scripts(words []word, depth int) {
	for _, w := range words {
		if s.script(w.text, depth+1); w.open {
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
	if s.scripts(input, depth); len(input) == 0 {
		s.hide("it feeds commands to a shell")
	}
}

var takesValue = regexp.MustCompile(`^([-+][A-Za-z]*[oO]|--rcfile|--init-file)$`)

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

var (
	assigns    = regexp.MustCompile(`^\w+=`)
	notCommand = regexp.MustCompile(`^([\d.]+[smhd]?|-|/[A-Za-z])$`)
)
