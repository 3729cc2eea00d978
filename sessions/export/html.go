package export

import (
	"bytes"
	_ "embed"
	"fmt"
	"io"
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

//go:embed page.css
var style string

const head = `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; img-src data:; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="x-dns-prefetch-control" content="off">
`

// page is HTML that is being written. Package html/template would add 9 MB to the program: it finds
// methods by name, so the linker would keep every one that the models' SDKs have.
type page struct{ bytes.Buffer }

// add writes markup, with each %s in it replaced by an escaped text.
func (p *page) add(markup string, texts ...string) {
	escaped := make([]any, len(texts))
	for i, text := range texts {
		escaped[i] = util.EscapeHTML([]byte(text))
	}
	fmt.Fprintf(p, markup, escaped...)
}

// HTML writes a branch as a page that runs nothing and loads nothing.
func HTML(a sessions.Source, out io.Writer) error {
	var p page
	markdown := newRenderer()
	title, facts := heading(a.Session)
	p.WriteString(head + "<style>\n" + style + "</style>\n")
	p.add("<title>%s</title>\n</head>\n<body>\n<header>\n<h1>%[1]s</h1>\n<p>%s</p>\n</header>\n<main>\n", title, facts)
	err := eachSection(a, func(s section) error {
		if err := p.addSection(s, markdown); err != nil {
			return err
		}
		_, err := p.WriteTo(out)
		return err
	})
	if err != nil {
		return err
	}
	p.add("</main>\n</body>\n</html>\n")
	_, err = p.WriteTo(out)
	return err
}

func (p *page) addSection(s section, markdown goldmark.Markdown) error {
	class := string(s.Kind)
	if s.Failed {
		class += " failed"
	}
	p.add("<section class=\"%s\">\n<h2>%s", class, s.Heading)
	if s.Aside != "" {
		p.add(" <small>%s</small>", s.Aside)
	}
	if s.Label != "" {
		p.add(" <mark>%s</mark>", s.Label)
	}
	p.add("</h2>\n")
	for _, part := range s.Parts {
		if err := p.addPart(part, markdown); err != nil {
			return err
		}
		p.add("\n")
	}
	p.add("</section>\n")
	return nil
}

func (p *page) addPart(part part, markdown goldmark.Markdown) (err error) {
	switch form, text, lines := string(part.Form), part.Text, strings.Count(part.Text, "\n")+1; {
	case part.Form == prose:
		p.add(`<div class="prose">`)
		err = markdown.Convert([]byte(text), p)
		p.add(`</div>`)
	case part.Form == plain, part.Form == note:
		p.add(`<div class="%s">%s</div>`, form, text)
	case part.Form == image:
		p.add(`<img alt="%s" src="%s">`, text, part.Source)
	case part.Form == diff:
		p.add(`<pre class="diff">`)
		for _, s := range colour(text) {
			p.add(`<span class="%s">%s</span>`, s.Class, s.Text)
		}
		p.add(`</pre>`)
	case part.Form != command && (len(text) > 2000 || lines > 12):
		if lines > 1 {
			form += fmt.Sprintf(", %d lines", lines)
		}
		p.add(`<details><summary>The %s</summary><pre>%s</pre></details>`, form, text)
	default:
		p.add(`<pre class="%s">%s</pre>`, form, text)
	}
	return err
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
