package export

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"

	"switchboard/sessions"
)

// Markdown writes a branch. A reply is quoted, which ends whatever it leaves open. One that
// a viewer would treat as more than formatted text is fenced, as is all else that a user, model or tool wrote.
func Markdown(a sessions.Source, out io.Writer) error {
	d := draft{reader: goldmark.New(goldmark.WithExtensions(extension.Table)).Parser()}
	title, facts := heading(a.Session)
	if _, err := fmt.Fprintf(out, "# %s\n\n%s\n", escape(title), escape(facts)); err != nil {
		return err
	}
	err := eachSection(a, func(s section) error {
		d.addSection(s)
		_, err := d.WriteTo(out)
		return err
	})
	if err != nil || d.images == 0 {
		return err
	}
	// The images' data goes last, out of a reader's way.
	count := 0
	return eachSection(a, func(s section) (err error) {
		for _, p := range s.Parts {
			if p.Form == image && err == nil {
				count++
				_, err = fmt.Fprintf(out, "\n[image-%d]: %s\n", count, p.Source)
			}
		}
		return err
	})
}

// draft is Markdown that is being written.
type draft struct {
	bytes.Buffer
	reader parser.Parser
	images int
}

func (d *draft) addSection(s section) {
	level := "###"
	if s.Kind == sessions.UserEntry {
		level = "##"
	}
	if s.Aside != "" {
		s.Heading += " · " + s.Aside
	}
	fmt.Fprintf(d, "\n%s %s\n", level, escape(s.Heading))
	if s.Label != "" {
		fmt.Fprintf(d, "\n**Label:** %s\n", escape(s.Label))
	}
	for _, p := range s.Parts {
		d.addPart(p)
	}
}

func (d *draft) addPart(p part) {
	switch p.Form {
	case note:
		fmt.Fprintf(d, "\n*%s*\n", escape(p.Text))
		return
	case image:
		d.images++
		fmt.Fprintf(d, "\n![%s][image-%d]\n", escape(p.Text), d.images)
		return
	case prose:
		if quote := "> " + strings.ReplaceAll(p.Text, "\n", "\n> "); inert(d.reader, quote) {
			fmt.Fprintf(d, "\n%s\n", quote)
			return
		}
	}
	language := map[form]string{prose: "markdown", command: "sh", input: "json", diff: "diff"}[p.Form]
	fmt.Fprintf(d, "\n%[1]s%[2]s\n%[3]s\n%[1]s\n", fenceFor(p.Text), cmp.Or(language, "text"), p.Text)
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
