package tools

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"switchboard/backend/policy"
	"switchboard/backend/workspace"
	"switchboard/sessions"
)

const (
	matchLimit = 5000
	matchBytes = 400
)

type globArguments struct {
	Pattern string `json:"pattern" jsonschema:"Such as **/*.go or src/*.{ts,tsx}"`
	Path    string `json:"path,omitempty" jsonschema:"The folder to search; the workspace if left out"`
}

type grepArguments struct {
	Pattern    string `json:"pattern" jsonschema:"A regular expression, in RE2 syntax"`
	Path       string `json:"path,omitempty" jsonschema:"The file or folder to search; the workspace if left out"`
	Glob       string `json:"glob,omitempty" jsonschema:"Only files that match this, such as *.go"`
	IgnoreCase bool   `json:"ignore_case,omitempty"`
}

func globTool() Tool {
	return define("glob", false, "List the files whose path matches a pattern, leaving out what .gitignore names.",
		func(_ context.Context, box *Box, a globArguments) (Step, error) {
			return box.search("Find "+a.Pattern, a.Path, a.Pattern, func(_ *os.Root, _, shown string) []string { return []string{shown} })
		})
}

func grepTool() Tool {
	return define("grep", false, "Find the lines that match a regular expression, as path:line:text, leaving out what .gitignore names.",
		func(_ context.Context, box *Box, a grepArguments) (Step, error) {
			expression := a.Pattern
			if a.IgnoreCase {
				expression = "(?i)" + expression
			}
			pattern, err := regexp.Compile(expression)
			if err != nil {
				return Step{}, err
			}
			if !strings.Contains(a.Glob, "/") {
				a.Glob = "**/" + cmp.Or(a.Glob, "*")
			}
			return box.search("Search for "+a.Pattern, a.Path, a.Glob, func(root *os.Root, name, shown string) (found []string) {
				// What cannot be read has no matches.
				data, _ := readRegular(root, name)
				if isBinary(data) {
					return nil
				}
				n := 0
				for line := range strings.Lines(strings.TrimPrefix(string(data), byteOrderMark)) {
					if n, line = n+1, strings.TrimRight(line, "\r\n"); len(found) <= matchLimit && pattern.MatchString(line) {
						found = append(found, fmt.Sprintf("%s:%d:%s", shown, n, sessions.Cut(line, matchBytes)))
					}
				}
				return found
			})
		})
}

// search prepares to give visit each file under a path that matches a glob: its name within root, and how to show it.
func (b *Box) search(title, under, glob string, visit func(root *os.Root, name, shown string) []string) (Step, error) {
	at, err := b.locate(under)
	if err != nil {
		return Step{}, err
	}
	glob = strings.TrimPrefix(strings.TrimPrefix(filepath.ToSlash(glob), filepath.ToSlash(at.path)+"/"), "./")
	if !doublestar.ValidatePattern(glob) {
		return Step{}, errors.New("the glob is malformed")
	}
	shown := sessions.Tool{Kind: sessions.ToolSearch, Title: title, Paths: []string{at.path}}
	request := at.ask()
	request.SkipsHidden = true
	return Step{Shown: shown, Ask: request, Run: func(ctx context.Context, _ Running) (string, error) {
		var found []string
		denied := func(string) bool { return false }
		if b.Hidden != nil {
			denied = b.Hidden()
		}
		err := at.within(func(root *os.Root) error {
			info, err := root.Stat(at.name)
			if err != nil {
				return err
			}
			dir, files := filepath.Dir(at.name), []string{filepath.Base(at.name)}
			if info.IsDir() {
				dir, files = at.name, workspace.Unignored(ctx, at.path)
			}
			for _, file := range files {
				name := filepath.Join(dir, file)
				// A link may lead to, and an agent's configuration hold, what the search was not allowed to read.
				link, err := root.Lstat(name)
				hidden := info.IsDir() && (policy.IsAgentConfig(file) || b.private(filepath.Join(at.root, name)))
				hidden = hidden || denied(filepath.Join(at.root, name))
				if err == nil && link.Mode().IsRegular() && !hidden && doublestar.MatchUnvalidated(glob, file) {
					found = append(found, visit(root, name, strings.TrimPrefix(path.Join(filepath.ToSlash(at.root), filepath.ToSlash(name)), filepath.ToSlash(b.Workspace)+"/"))...)
				}
				if len(found) > matchLimit {
					found = append(found[:matchLimit], "[There are more: narrow the search.]")
					break
				}
				if ctx.Err() != nil {
					break
				}
			}
			return ctx.Err()
		})
		return cmp.Or(strings.Join(found, "\n"), "Nothing was found."), err
	}}, nil
}
