package skills

import (
	"cmp"
	"errors"
	"io/fs"
	"path"
	"strings"

	"switchboard/internal/fault"
	"switchboard/sessions/protocol"
)

const (
	placeholder = "$ARGUMENTS"
	// promptLimit is the most bytes of any prompt.
	promptLimit = 1 << 20
)

// Template is a template that has been read.
type Template struct {
	protocol.Template
	body string
}

func (t Template) identity() (name, file string) { return t.Name, t.File }

// Templates returns the templates for a workspace, sorted by name. Its own are left out unless it is trusted.
func (l Library) Templates(workspace string, trusted bool) ([]Template, []protocol.FileProblem) {
	return collect(l.templateFolders(workspace, trusted), isTemplate, loadTemplate)
}

func (l Library) templateFolders(workspace string, trusted bool) []place {
	return folders(workspace, trusted, []string{".switchboard/prompts"}, place{base: l.Home, path: "prompts"})
}

func isTemplate(entry fs.DirEntry) bool {
	return !strings.HasPrefix(entry.Name(), ".") && strings.EqualFold(path.Ext(entry.Name()), ".md")
}

func loadTemplate(file place) (Template, error) {
	var t Template
	t.Name = strings.TrimSuffix(strings.ToLower(path.Base(file.path)), ".md")
	t.File, t.InWorkspace = file.String(), file.workspace
	text, err := in(file, readText)
	if err != nil {
		return t, err
	}
	d, err := parseTemplate(text)
	firstLine, _, _ := strings.Cut(d.body, "\n")
	t.Description = shorten(cmp.Or(d.Description, oneLine(strings.TrimLeft(firstLine, "#"))), 200)
	t.ArgumentHint, t.body = shorten(oneLine(d.ArgumentHint), 200), d.body
	return t, err
}

func parseTemplate(text string) (document, error) {
	d, err := parse(text, false)
	if err == nil && d.body == "" {
		err = errors.New("it is empty: write the prompt in it")
	}
	return d, err
}

// Expand returns the prompt that "/NAME args" stands for. A template with no $ARGUMENTS is followed by them.
func Expand(t Template, args string) (string, error) {
	body, args := t.body, strings.TrimSpace(args)
	if args != "" && !strings.Contains(body, placeholder) {
		body += "\n\n" + placeholder
	}
	if len(body)+strings.Count(body, placeholder)*(len(args)-len(placeholder)) > promptLimit {
		return "", fault.TooLarge.Errorf("/%s would expand to more than 1 MiB: shorten its arguments", t.Name)
	}
	return strings.ReplaceAll(body, placeholder, args), nil
}
