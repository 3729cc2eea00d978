package yamlfile

import (
	"encoding/json"
	"regexp"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"switchboard/internal/textfile"
)

// A file is YAML that is being edited. The parser tells only where a node starts, so this finds where it ends.
type file struct {
	bom, text, ending string
	isJSON            bool
}

var (
	properties   = regexp.MustCompile(`^([&!]\S*\s+)*`)
	doubleQuoted = regexp.MustCompile(`(?s)^"([^"\\]|\\.)*"`)
	singleQuoted = regexp.MustCompile(`^'([^']|'')*'`)
	closing      = regexp.MustCompile(`^([\s,]|#.*)*[\]}]`)
	colon        = regexp.MustCompile(`^\s*:`)
	comment      = regexp.MustCompile(`\s#.*\n`)
)

func newFile(data []byte) *file {
	text, hasBOM := strings.CutPrefix(string(data), textfile.BOM)
	f := &file{text: text, ending: textfile.Ending(data), isJSON: json.Valid([]byte(text))}
	if hasBOM {
		f.bom = textfile.BOM
	}
	return f
}

func (f *file) bytes() []byte { return []byte(f.bom + f.text) }

func isFlow(n *yaml.Node) bool      { return n.Style&yaml.FlowStyle != 0 }
func isBlockText(n *yaml.Node) bool { return n.Style&(yaml.LiteralStyle|yaml.FoldedStyle) != 0 }
func isEmpty(n *yaml.Node) bool     { return n.Tag == "!!null" && n.Value == "" }

func (f *file) lineStart(at int) int { return strings.LastIndexByte(f.text[:at], '\n') + 1 }

// nextLine returns the start of the line after a place, or the end of the text.
func (f *file) nextLine(at int) int {
	if i := strings.IndexByte(f.text[at:], '\n'); i >= 0 {
		return at + i + 1
	}
	return len(f.text)
}

func (f *file) start(n *yaml.Node) (at int) {
	for range n.Line - 1 {
		at = f.nextLine(at)
	}
	for range n.Column - 1 {
		_, size := utf8.DecodeRuneInString(f.text[at:])
		at += size
	}
	return at
}

func (f *file) after(pattern *regexp.Regexp, at int) int {
	return at + len(pattern.FindString(f.text[at:]))
}

// afterProperties returns where a node starts, past its anchor and its tag.
func (f *file) afterProperties(n *yaml.Node) int { return f.after(properties, f.start(n)) }

func (f *file) afterColon(key *yaml.Node) int { return f.after(colon, f.end(key, key.Column)) }

// end returns where a node's text ends. The column is that of its key or its dash.
func (f *file) end(n *yaml.Node, column int) int {
	at := f.afterProperties(n)
	switch {
	case n.Kind == yaml.AliasNode:
		return min(at+1+len(n.Value), len(f.text))
	case isFlow(n) && len(n.Content) == 0:
		return f.after(closing, min(at+1, len(f.text)))
	case isFlow(n):
		return f.after(closing, f.endOfLast(n, column))
	case len(n.Content) > 0:
		return f.endOfLast(n, n.Column)
	case n.Style&yaml.DoubleQuotedStyle != 0:
		return f.after(doubleQuoted, at)
	case n.Style&yaml.SingleQuotedStyle != 0:
		return f.after(singleQuoted, at)
	case !isBlockText(n) && strings.HasPrefix(f.text[at:], n.Value):
		return at + len(n.Value)
	}
	return f.endOfIndented(at, column)
}

func (f *file) endOfLast(collection *yaml.Node, column int) int {
	last := len(collection.Content) - 1
	if collection.Kind == yaml.MappingNode {
		return f.endOfEntry(collection.Content[last-1], collection.Content[last])
	}
	return f.end(collection.Content[last], column)
}

func (f *file) endOfEntry(key, value *yaml.Node) int {
	if isEmpty(value) {
		return f.afterColon(key)
	}
	return f.end(value, key.Column)
}

// endOfIndented returns the end of a text that goes on over the lines which are indented past a column.
func (f *file) endOfIndented(from, column int) (end int) {
	for at := from; at < len(f.text); at = f.nextLine(at) {
		line := strings.TrimRight(f.text[at:f.nextLine(at)], "\r\n")
		if strings.TrimSpace(line) == "" {
			continue
		}
		if at > from && len(line)-len(strings.TrimLeft(line, " ")) < column {
			break
		}
		end = at + len(line)
	}
	return max(from, end)
}

// holdsComment reports whether a collection has a comment between two places.
func (f *file) holdsComment(n *yaml.Node, from, to int) bool {
	return n.Kind != yaml.ScalarNode && comment.MatchString(f.text[from:to])
}

func (f *file) splice(from, to int, text string) { f.text = f.text[:from] + text + f.text[to:] }

// addLines puts whole lines at the start of a line, or at the end of the text.
func (f *file) addLines(at int, lines string) {
	if lines != "" && at != f.lineStart(at) {
		lines = "\n" + lines
	}
	f.splice(at, at, strings.ReplaceAll(lines, "\n", f.ending))
}

// cut removes some text, and its line too unless something else is on that, such as a comment.
func (f *file) cut(from, to int) {
	first, next := f.lineStart(from), f.nextLine(to)
	if strings.TrimSpace(f.text[first:from]+f.text[to:next]) == "" {
		f.splice(first, next, "")
		return
	}
	f.splice(from, len(f.text)-len(strings.TrimLeft(f.text[to:], " \t")), "")
}
