package export

import (
	"bytes"
	"cmp"
	"fmt"
	"regexp"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"

	"switchboard/sessions"
)

// Markdown writes an archive's active branch. A reply is quoted, which ends whatever it leaves open. One that
// a viewer would treat as more than formatted text is fenced, as is all else that a user, model or tool wrote.
func Markdown(a sessions.Archive) []byte {
	var out, images bytes.Buffer
	d, count := outline(a), 0
	reader := goldmark.New(goldmark.WithExtensions(extension.Table)).Parser()
	fmt.Fprintf(&out, "# %s\n\n%s\n", escape(d.Title), escape(strings.Join(d.Facts, " · ")))
	for _, s := range d.Sections {
		level := "###"
		if s.Kind == sessions.UserEntry {
			level = "##"
		}
		if s.Aside != "" {
			s.Heading += " · " + s.Aside
		}
		fmt.Fprintf(&out, "\n%s %s\n", level, escape(s.Heading))
		if s.Label != "" {
			fmt.Fprintf(&out, "\n**Label:** %s\n", escape(s.Label))
		}
		for _, p := range s.Parts {
			switch p.Form {
			case note:
				fmt.Fprintf(&out, "\n*%s*\n", escape(p.Text))
				continue
			case image:
				// The data goes last, out of a reader's way.
				count++
				fmt.Fprintf(&out, "\n![%s][image-%d]\n", escape(p.Text), count)
				fmt.Fprintf(&images, "\n[image-%d]: %s\n", count, p.Source)
				continue
			case prose:
				if quote := "> " + strings.ReplaceAll(p.Text, "\n", "\n> "); inert(reader, quote) {
					fmt.Fprintf(&out, "\n%s\n", quote)
					continue
				}
			}
			language := map[form]string{prose: "markdown", command: "sh", input: "json", diff: "diff"}[p.Form]
			fmt.Fprintf(&out, "\n%[1]s%[2]s\n%[3]s\n%[1]s\n", fenceFor(p.Text), cmp.Or(language, "text"), p.Text)
		}
	}
	return append(out.Bytes(), images.Bytes()...)
}

// inert reports whether Markdown has no HTML, image or unsafe link, and defines no link for the rest of the file.
func inert(reader parser.Parser, markdown string) bool {
	source, context := []byte(markdown), parser.NewContext()
	tree := reader.Parse(text.NewReader(source), parser.WithContext(context))
	ok := len(context.References()) == 0
	_ = ast.Walk(tree, func(n ast.Node, _ bool) (ast.WalkStatus, error) {
		switch n := n.(type) {
		case *ast.HTMLBlock, *ast.RawHTML, *ast.Image:
			ok = false
		case *ast.Link:
			ok = ok && safeLink.Match(n.Destination)
		case *ast.AutoLink:
			ok = ok && safeLink.Match(n.URL(source))
		}
		return ast.WalkContinue, nil
	})
	return ok
}

var (
	safeLink  = regexp.MustCompile(`^(?i:https?://|mailto:)`)
	backticks = regexp.MustCompile("`{3,}")
	markup    = regexp.MustCompile("[\\\\`*_\\[\\]<>&#~$|]")
)

func fenceFor(content string) string {
	longest := 2
	for _, run := range backticks.FindAllString(content, -1) {
		longest = max(longest, len(run))
	}
	return strings.Repeat("`", longest+1)
}

func escape(oneLine string) string { return markup.ReplaceAllString(oneLine, `\$0`) }
