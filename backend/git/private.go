package git

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Private is a bare repository of Switchboard's own. None of the user's settings apply to it.
type Private struct{ Objects }

// OpenPrivate returns the one in a folder, which it makes if need be.
func OpenPrivate(dir string) (Private, error) {
	p := Private{Objects{runner{dir: dir, env: []string{
		"GIT_DIR=" + dir, "GIT_CONFIG_GLOBAL=" + os.DevNull, "GIT_CONFIG_NOSYSTEM=1", "GIT_ATTR_NOSYSTEM=1",
	}, options: []string{"--bare", "-c", "core.attributesFile=" + os.DevNull, "-c", "core.sharedRepository=0600"}}}}
	head := filepath.Join(dir, "HEAD")
	if info, err := os.Stat(head); err == nil && info.Size() > 0 {
		return p, nil
	}
	err := errors.Join(os.MkdirAll(filepath.Join(dir, "objects", "pack"), 0o700), os.MkdirAll(filepath.Join(dir, "refs"), 0o700))
	if err != nil {
		return p, err
	}
	return p, os.WriteFile(head, []byte("ref: refs/heads/none\n"), 0o600)
}

// With returns the same repository under more settings, each given as NAME=VALUE.
func (p Private) With(settings ...string) Private {
	p.git.options = slices.Clip(p.git.options)
	for _, setting := range settings {
		p.git.options = append(p.git.options, "-c", setting)
	}
	return p
}

// WritingTo returns the same repository, with new objects going to another folder.
func (p Private) WritingTo(objects string) Private {
	p.git.env = append(slices.Clip(p.git.env), "GIT_OBJECT_DIRECTORY="+objects)
	return p
}

// Run runs git there.
func (p Private) Run(ctx context.Context, in io.Reader, out io.Writer, args ...string) error {
	return p.git.stream(ctx, in, out, args...)
}

// Output runs git there, and returns what it prints.
func (p Private) Output(ctx context.Context, args ...string) (string, error) {
	var out strings.Builder
	err := p.Run(ctx, nil, &out, args...)
	return out.String(), err
}
