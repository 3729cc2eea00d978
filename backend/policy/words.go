package policy

import (
	"cmp"
	"regexp"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// word is a shell word with its quoting removed.
type word struct {
	// text has a "$" for each piece that only the shell can know.
	text string
	// open is set if it may become anything, and any number of words.
	open bool
	// obstacle says why it is no literal.
	obstacle string
}

func literals(texts ...string) []word {
	words := make([]word, len(texts))
	for i, text := range texts {
		words[i].text = text
	}
	return words
}

func textsOf(words []word) []string {
	texts := make([]string, len(words))
	for i, w := range words {
		texts[i] = w.text
	}
	return texts
}

func readWords(source string, nodes []*syntax.Word) []word {
	words := make([]word, len(nodes))
	for i, node := range nodes {
		words[i] = readWord(source, node)
	}
	return words
}

var braces = regexp.MustCompile(`(?s)\{.*(,|\.\.).*\}`)

// otherTilde matches a folder that only the shell knows: ~+, ~-, one on its stack, or a named user's home.
var otherTilde = regexp.MustCompile(`^~[\w.+-]+`)

func namesHome(bare string) bool {
	return strings.HasPrefix(bare, "~") || strings.Contains(bare, "=~") || strings.Contains(bare, ":~")
}

// namesProgram reports whether zsh takes a word for the path of a program.
func namesProgram(bare string) bool { return len(bare) > 1 && bare[0] == '=' && bare[1] != '=' }

func readWord(source string, node *syntax.Word) word {
	var r wordReader
	if node != nil {
		r.read(source, node.Parts, false)
	}
	r.text = r.all.String()
	if otherTilde.MatchString(r.bare.String()) {
		r.text = otherTilde.ReplaceAllLiteralString(r.text, "$")
		r.unknown("it has a path that the shell expands", "")
	}
	switch bare := r.bare.String(); {
	case strings.ContainsAny(bare, "*?[") && r.text != "[", braces.MatchString(bare):
		r.unknown("it has a pattern that the shell expands", "")
	case namesHome(bare), namesProgram(bare):
		r.obstacle = cmp.Or(r.obstacle, "it has a path that the shell expands")
		r.open = r.open || bare[0] == '='
	}
	return r.word
}

type wordReader struct {
	word
	// bare is all with an underscore for whatever was quoted.
	all, bare strings.Builder
}

func (r *wordReader) quoted(text string) {
	r.all.WriteString(text)
	if text != "" {
		r.bare.WriteByte('_')
	}
}

func (r *wordReader) unknown(obstacle, standIn string) {
	r.open, r.obstacle = true, cmp.Or(r.obstacle, obstacle)
	r.quoted(standIn)
}

func (r *wordReader) read(source string, parts []syntax.WordPart, inQuotes bool) {
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			r.unescape(part.Value, inQuotes)
		case *syntax.SglQuoted:
			text := part.Value
			if part.Dollar {
				// Shells differ on these escapes, so the decoding is only a good guess.
				text, _ = expand.Literal(&expand.Config{}, &syntax.Word{Parts: []syntax.WordPart{part}})
				r.open = r.open || !plainEscapes.MatchString(part.Value)
				r.obstacle = cmp.Or(r.obstacle, "it uses $'…' quoting")
			}
			r.quoted(text)
		case *syntax.DblQuoted:
			if text, ok := message(source, part); ok {
				r.quoted(text)
				continue
			}
			if part.Dollar {
				r.obstacle = cmp.Or(r.obstacle, `it uses $"…" quoting`)
			}
			r.read(source, part.Parts, true)
		case *syntax.ParamExp:
			if text := sourceOf(source, part.Pos(), part.End()); text == "$HOME" || text == "${HOME}" {
				r.unknown("it expands a variable", "~")
			} else {
				r.unknown("it expands a variable", "$")
			}
		case *syntax.CmdSubst, *syntax.ProcSubst:
			r.unknown("it uses the output of a command", "$")
		default:
			r.unknown("it has an expression that the shell expands", "$")
		}
	}
}

var plainEscapes = regexp.MustCompile(`^([^\\]|\\[nt])*$`)

func (r *wordReader) unescape(text string, inQuotes bool) {
	for i := 0; i < len(text); i++ {
		switch c, last := text[i], i+1 == len(text); {
		case c == '\\' && last:
			r.unknown("it ends in a backslash", "")
		case c == '\\' && (!inQuotes || strings.IndexByte("$`\"\\", text[i+1]) >= 0):
			i++
			r.quoted(text[i : i+1])
		case c == '$' && (!inQuotes || !last && strings.IndexByte(` |)/\`, text[i+1]) < 0):
			// What bash leaves alone, such as $=x, may be an expansion to zsh.
			r.unknown("it expands a variable", "$")
		case inQuotes:
			r.quoted(text[i : i+1])
		default:
			r.all.WriteByte(c)
			r.bare.WriteByte(c)
		}
	}
}

func sourceOf(source string, from, to syntax.Pos) string {
	end := min(int(to.Offset()), len(source))
	return source[min(int(from.Offset()), end):end]
}

var (
	catHeredoc  = regexp.MustCompile(`(?s)^"\$\(cat << ?(?:'(\w+)'|"(\w+)")\n(.*\n)(\w+)(?:\n[ \t]*)?\)"$`)
	plainParens = regexp.MustCompile("(^|[^\\\\])\\([^()'\"`\\\\#\n]*\\)")
)

// message returns the text of "$(cat <<'EOF' … EOF)", if every shell would end it at the same place.
// Bash ends it at a line that only starts with the delimiter, and the bash 3.2 of macOS looks for the
// closing parenthesis as if the text were code.
func message(source string, quoted *syntax.DblQuoted) (string, bool) {
	m := catHeredoc.FindStringSubmatch(sourceOf(source, quoted.Pos(), quoted.End()))
	if m == nil || len(quoted.Parts) != 1 {
		return "", false
	}
	delimiter, text, after := m[1]+m[2], m[3], source[min(int(quoted.End().Offset()), len(source)):]
	endsEarly := strings.Contains(plainParens.ReplaceAllString(text, ""), ")") && strings.ContainsAny(text, "\"$`")
	return strings.TrimRight(text, "\n"), m[4] == delimiter && !endsEarly && !strings.Contains(after, ")") &&
		!strings.Contains("\n"+text, "\n"+delimiter) && !strings.Contains(text, "\\\n")
}
