package export

import (
	"bytes"
	_ "embed"
	"html/template"
	"slices"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/renderer"
	"github.com/yuin/goldmark/util"

	"switchboard/sessions"
)

//go:embed page.html
var page string

// HTML writes an archive's active branch as a page that runs nothing and loads nothing.
func HTML(a sessions.Archive) ([]byte, error) {
	markdown := newRenderer()
	t, err := template.New("page").Funcs(template.FuncMap{
		"prose": func(text string) (template.HTML, error) {
			var out strings.Builder
			err := markdown.Convert([]byte(text), &out)
			return template.HTML(out.String()), err
		},
		"source": func(p part) template.URL { return template.URL(p.Source) },
		"colour": colour,
		"long":   func(text string) bool { return len(text) > 2000 || strings.Count(text, "\n") >= 12 },
		"lines":  func(text string) int { return strings.Count(text, "\n") + 1 },
	}).Parse(page)
	var out bytes.Buffer
	if err == nil {
		err = t.Execute(&out, outline(a))
	}
	return out.Bytes(), err
}

// newRenderer has no parser for HTML, which so stays text.
func newRenderer() goldmark.Markdown {
	blocks := slices.DeleteFunc(parser.DefaultBlockParsers(), func(p util.PrioritizedValue) bool { return p.Value == parser.NewHTMLBlockParser() })
	inlines := slices.DeleteFunc(parser.DefaultInlineParsers(), func(p util.PrioritizedValue) bool { return p.Value == parser.NewRawHTMLParser() })
	return goldmark.New(
		goldmark.WithParser(parser.NewParser(
			parser.WithBlockParsers(blocks...), parser.WithInlineParsers(inlines...), parser.WithParagraphTransformers(parser.DefaultParagraphTransformers()...),
		)),
		goldmark.WithExtensions(extension.Table, extension.Strikethrough, extension.TaskList),
		goldmark.WithRendererOptions(renderer.WithNodeRenderers(util.Prioritized(links{}, 0))),
	)
}

// links renders an image as a link, and a link that is not to the web or to mail as its words and its address.
type links struct{}

func (links) RegisterFuncs(r renderer.NodeRendererFuncRegisterer) {
	for _, kind := range []ast.NodeKind{ast.KindLink, ast.KindImage, ast.KindAutoLink} {
		r.Register(kind, renderLink)
	}
}

func renderLink(w util.BufWriter, source []byte, n ast.Node, entering bool) (ast.WalkStatus, error) {
	var address []byte
	switch n := n.(type) {
	case *ast.Link:
		address = n.Destination
	case *ast.Image:
		address = n.Destination
	case *ast.AutoLink:
		address = n.URL(source)
	}
	var html string
	switch shown, safe := string(util.EscapeHTML(address)), safeLink.Match(address); {
	case entering && safe:
		html = `<a rel="noreferrer" href="` + string(util.EscapeHTML(util.URLEscape(address, true))) + `">`
	case entering:
	case safe && n.HasChildren():
		html = "</a>"
	case safe:
		html = shown + "</a>"
	case n.HasChildren():
		html = " (" + shown + ")"
	default:
		html = shown
	}
	_, err := w.WriteString(html)
	return ast.WalkContinue, err
}

// stretch is lines of a diff that have one colour.
type stretch struct{ Class, Text string }

func colour(unified string) (stretches []stretch) {
	lines, start := slices.Collect(strings.Lines(unified)), 0
	classes := make([]string, len(lines))
	for i, line := range lines {
		classes[i] = map[byte]string{'+': "added", '-': "removed", '@': "place"}[line[0]]
		// A removed line may begin with dashes too, but a file's two names are followed by a hunk.
		if i >= 2 && line[0] == '@' && strings.HasPrefix(lines[i-2], "--- ") && strings.HasPrefix(lines[i-1], "+++ ") {
			classes[i-2], classes[i-1] = "place", "place"
		}
	}
	for i, class := range classes {
		if i+1 == len(lines) || classes[i+1] != class {
			stretches, start = append(stretches, stretch{class, strings.Join(lines[start:i+1], "")}), i+1
		}
	}
	return stretches
}
