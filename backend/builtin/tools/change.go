package tools

import (
	"bytes"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"unicode"

	udiff "github.com/aymanbagabas/go-udiff"

	"switchboard/sessions"
)

const byteOrderMark = "\uFEFF"

type writeArguments struct {
	Path    string `json:"path" jsonschema:"The file, absolute or relative to the workspace. Its folders are made"`
	Content string `json:"content" jsonschema:"All that the file is to hold"`
}

type editArguments struct {
	Path       string `json:"path" jsonschema:"The file, absolute or relative to the workspace"`
	OldString  string `json:"old_string" jsonschema:"The exact text to replace, without line numbers. It must occur once"`
	NewString  string `json:"new_string" jsonschema:"What takes its place"`
	ReplaceAll bool   `json:"replace_all,omitempty" jsonschema:"Replace every occurrence"`
}

func writeTool() Tool {
	return define("write", true, "Create a file, or replace one that you have read. For a small change, prefer edit.",
		func(_ context.Context, box *Box, a writeArguments) (Step, error) {
			return box.change("Write", a.Path, func(string, bool) (string, error) { return a.Content, nil })
		})
}

func editTool() Tool {
	return define("edit", true, "Replace a piece of text in a file that you have read. The file keeps its line endings.",
		func(_ context.Context, box *Box, a editArguments) (Step, error) {
			return box.change("Edit", a.Path, a.apply)
		})
}

// apply matches without regard to line endings, and gives new lines the ending of the line where the match begins.
func (a editArguments) apply(old string, exists bool) (string, error) {
	lf := strings.NewReplacer("\r\n", "\n").Replace
	switch {
	case !exists:
		return "", errors.New("there is no such file: create it with write")
	case a.OldString == "" || a.OldString == a.NewString:
		return "", errors.New("old_string must not be empty, nor the same as new_string")
	}
	text, target := lf(old), lf(a.OldString)
	first := strings.Index(text, target)
	switch {
	case first < 0:
		return "", errors.New("old_string is not in the file: read it again, and copy the text exactly, with its spaces")
	case !a.ReplaceAll && strings.Contains(text[first+1:], target):
		return "", errors.New("old_string occurs more than once: add the lines around it, or set replace_all")
	}
	// take removes from old as much as n bytes of text stand for.
	take := func(n int) string {
		end := 0
		for range n {
			if end++; strings.HasPrefix(old[end-1:], "\r\n") {
				end++
			}
		}
		part := old[:end]
		old = old[end:]
		return part
	}
	var out strings.Builder
	crlf := strings.Contains(old, "\r\n")
	for i, between := range strings.Split(text, target) {
		if i > 0 {
			if line, _, ends := strings.Cut(old, "\n"); ends {
				crlf = strings.HasSuffix(line, "\r")
			}
			if take(len(target)); crlf {
				out.WriteString(strings.ReplaceAll(lf(a.NewString), "\n", "\r\n"))
			} else {
				out.WriteString(lf(a.NewString))
			}
		}
		out.WriteString(take(len(between)))
	}
	return out.String(), nil
}

// change prepares to replace a file with what next makes of it.
func (b *Box) change(verb, path string, next func(old string, exists bool) (string, error)) (Step, error) {
	file, err := b.locate(path)
	if err != nil {
		return Step{}, err
	}
	if b.isAttached(file.path) {
		return Step{}, errors.New("an attached file can only be read: copy it into the workspace to change it")
	}
	old, err := file.read()
	exists := err == nil
	switch hash, seen := b.seen[file.path]; {
	case !exists && !errors.Is(err, fs.ErrNotExist):
		return Step{}, err
	case !exists, file.own:
		// The context file is written afresh before every request, so the model has never read it as it is.
	case !seen:
		return Step{}, fmt.Errorf("read %s before you change it", file.name)
	case hash != sha256.Sum256(old):
		return Step{}, fmt.Errorf("%s has changed since you read it: read it again", file.name)
	}
	content, err := next(string(old), exists)
	if err != nil {
		return Step{}, err
	}
	from, to := "/dev/null", file.path
	if strings.ContainsFunc(to, unicode.IsControl) {
		to = strconv.Quote(to)
	}
	if exists {
		from = to
	}
	shown := sessions.Tool{Kind: sessions.ToolEdit, Title: verb + " " + file.name, Paths: []string{file.path}, Diff: udiff.Unified(from, to, string(old), content)}
	return Step{Shown: shown, Ask: file.ask(), Run: func(context.Context, Running) (string, error) {
		if now, err := file.read(); (err == nil) != exists || !bytes.Equal(now, old) {
			return "", fmt.Errorf("%s has changed since you read it, while this call waited, so nothing was written: read it again", file.name)
		}
		if err := file.within(func(root *os.Root) error { return replace(root, file.name, content) }); err != nil {
			return "", err
		}
		b.note(file, []byte(content))
		return "Saved " + file.name + ".", nil
	}}, nil
}

// replace writes beside the file and renames, so that a full disk or a crash leaves the old content.
func replace(root *os.Root, name, content string) error {
	// A rename would not mind.
	if info, err := root.Stat(name); err == nil && info.Mode().Perm()&0o222 == 0 {
		return fmt.Errorf("%s is read-only", name)
	}
	dir := filepath.Dir(name)
	if err := root.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	temp := filepath.Join(dir, ".switchboard-"+rand.Text())
	file, err := root.OpenFile(temp, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	if info, missing := root.Stat(name); missing == nil {
		err = file.Chmod(info.Mode().Perm())
	}
	_, written := file.WriteString(content)
	if err = errors.Join(err, written, file.Sync(), file.Close()); err == nil {
		err = root.Rename(temp, name)
	}
	if err != nil {
		_ = root.Remove(temp)
	}
	return err
}
