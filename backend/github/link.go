package github

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"switchboard/internal/fault"
)

// Repository is one on GitHub, or on a server of GitHub Enterprise.
type Repository struct{ Host, Owner, Name string }

// Path returns its owner and its name, as in acme/shop.
func (r Repository) Path() string { return r.Owner + "/" + r.Name }

// Link is the address of an issue or a pull request.
type Link struct {
	Repository
	Number int
	IsPull bool
}

// String returns the link in the form that GitHub gives it.
func (l Link) String() string {
	kind := "issues"
	if l.IsPull {
		kind = "pull"
	}
	return fmt.Sprintf("https://%s/%s/%s/%d", l.Host, l.Path(), kind, l.Number)
}

const namePattern = `\.?[\w-][\w.-]{0,99}`

var (
	linkForm = regexp.MustCompile(`^https?://(\w[\w.-]{0,199}(?::\d{1,5})?)/(` + namePattern + `)/(` + namePattern + `)` +
		`/(pull|issues)/([1-9]\d{0,8})(?:[/?#]\S*)?$`)
	nameForm   = regexp.MustCompile(`^` + namePattern + `$`)
	numberForm = regexp.MustCompile(`^#?([1-9]\d{0,8})$`)
)

// ParseLink reads the link of an issue or a pull request, or of any page within one.
func ParseLink(text string) (Link, error) {
	parts := linkForm.FindStringSubmatch(strings.TrimSpace(text))
	if parts == nil {
		return Link{}, fault.Invalid.Errorf("%.100q names no issue or pull request: give its number, or its link", text)
	}
	number, err := strconv.Atoi(parts[5])
	repository := Repository{Host: parts[1], Owner: parts[2], Name: parts[3]}
	return Link{Repository: repository, Number: number, IsPull: parts[4] == "pull"}, err
}

// Reference is how a person names an issue or a pull request. The zero value is the pull request of the present branch.
type Reference struct {
	// Link is the zero value for a bare number.
	Link   Link
	number string
}

// ParseReference reads a link, or a number with or without its #.
func ParseReference(text string) (Reference, error) {
	if parts := numberForm.FindStringSubmatch(strings.TrimSpace(text)); parts != nil {
		return Reference{number: parts[1]}, nil
	}
	link, err := ParseLink(text)
	return Reference{Link: link}, err
}

// IsLink reports whether it names its repository.
func (r Reference) IsLink() bool { return r.Link != Link{} }

func (r Reference) arguments() []string {
	switch {
	case r.IsLink():
		return []string{r.Link.String()}
	case r.number != "":
		return []string{r.number}
	}
	return nil
}
