package policy

import (
	"cmp"
	"regexp"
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
	// assigns is set if it sets a variable, and readsUnknown if a redirect reads a file whose name only the shell knows.
	assigns, readsUnknown bool
	// writes is set if a redirect writes a file.
	writes bool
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
	// The pattern alone is slow on a long line.
	if strings.Contains(source, "\\\n") && splitWord.MatchString(source) {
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
	s.work += len(source)
	if s.work > workLimit || depth > depthLimit {
		s.hide(tooMuch)
		return
	}
	file, obstacle := parse(source, syntax.LangBash)
	s.hide(obstacle)
	if file != nil {
		s.node(source, file, depth)
	}
}

func (s *scan) node(source string, root syntax.Node, depth int) {
	for node := range syntax.Preorder(root) {
		switch node := node.(type) {
		case *syntax.Stmt:
			s.statement(source, node, depth)
		case *syntax.Assign:
			s.assigns = true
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
			isDescriptor := redirect.Op == syntax.DplOut && listed(" 1 2 ", target.text)
			s.writes = s.writes || redirect.Op != syntax.RdrIn && !isDescriptor && target.text != "/dev/null"
			if redirect.Op == syntax.RdrIn || redirect.Op == syntax.DplIn || redirect.Op == syntax.RdrInOut {
				input = append(input, word{open: true})
				s.readsUnknown = s.readsUnknown || isUnknown(target)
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

var (
	replaceOption = regexp.MustCompile(`^(?:-[Ii]|--replace=)(.+)`)
	commandOption = regexp.MustCompile(`^(-[A-Za-z]*c[A-Za-z]*|--command)$`)
)

var takesValue = regexp.MustCompile(`^([-+][A-Za-z]*[oO]|--rcfile|--init-file)$`)

var (
	assigns    = regexp.MustCompile(`^\w+=`)
	notCommand = regexp.MustCompile(`^([\d.]+[smhd]?|-|/[A-Za-z])$`)
)
