package snapshots

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"switchboard/backend/git"
	"switchboard/internal/fault"
	"switchboard/sessions/protocol"
)

// maxDiff is the most text of one file's diff.
const maxDiff = 512 << 10

// Change is a file that differs between two snapshots. Its own paths are as on the disk, and those of File as shown.
type Change struct {
	git.Row
	// OldPath is where a renamed file was.
	OldPath string
	File    protocol.ChangedFile
	// Private is set if git ignored the file on either side.
	Private bool
}

// Paths returns the one or two paths that the change is at.
func (c Change) Paths() []string {
	if c.OldPath == "" {
		return []string{c.Path}
	}
	return []string{c.OldPath, c.Path}
}

// Visible narrows a span to what counts as a change. A new file that is ignored does not, and neither does one that
// only left the snapshots, as when its folder became ignored.
func (f *Folder) Visible(ctx context.Context, span Span) (Span, error) {
	rows, err := f.Rows(ctx, span.From, span.To)
	if err != nil || len(rows) == 0 {
		return span, err
	}
	later, err := f.Notes(ctx, span.To)
	if err != nil {
		return span, err
	}
	unchanged := map[string]git.Blob{}
	for _, row := range rows {
		if row.Old.Absent() && later.Ignores(row.Path) || row.New.Absent() && f.onlyLeft(later, row.Path) {
			unchanged[row.Path] = row.Old
		}
	}
	span.To, err = f.Set(ctx, span.To, unchanged)
	return span, err
}

func (f *Folder) onlyLeft(notes Notes, path string) bool {
	if notes.LeftOut(path) == "" {
		return false
	}
	_, err := lstat(f.Root, path)
	return err == nil
}

// Changes lists the files that differ in a span.
func (f *Folder) Changes(ctx context.Context, span Span) ([]Change, error) {
	return f.changes(ctx, span, nil)
}

// Change returns one file of those, by the paths that it was shown with.
func (f *Folder) Change(ctx context.Context, span Span, path, oldPath string) (Change, bool, error) {
	paths := []string{git.Named(path)}
	if oldPath != "" {
		paths = append(paths, git.Named(oldPath))
	}
	for _, name := range paths {
		if !filepath.IsLocal(name) || strings.ContainsRune(name, 0) {
			return Change{}, false, fault.Invalid.Errorf("%.200q is no path inside the repository: give one from the list of changes", name)
		}
	}
	found, err := f.changes(ctx, span, paths)
	i := slices.IndexFunc(found, func(c Change) bool { return c.Path == paths[0] })
	if i < 0 {
		return Change{}, false, err
	}
	return found[i], true, nil
}

func diffTree(span Span, paths []string, options ...string) []string {
	// Reading changes must not run an external diff or a textconv program.
	always := []string{"diff-tree", "-r", "--find-renames", "--no-ext-diff", "--no-textconv", "--ignore-submodules=none"}
	return slices.Concat(always, options, []string{span.From, span.To, "--"}, paths)
}

func (f *Folder) changes(ctx context.Context, span Span, paths []string) ([]Change, error) {
	if span.From == span.To {
		return nil, nil
	}
	out, err := f.private.Output(ctx, diffTree(span, paths, "-z", "--raw", "--numstat")...)
	if err != nil {
		return nil, fmt.Errorf("the snapshots could not be compared: %w", err)
	}
	earlier, err := f.Notes(ctx, span.From)
	if err != nil {
		return nil, err
	}
	later, err := f.Notes(ctx, span.To)
	if err != nil {
		return nil, err
	}
	all := parseChanges(out)
	for i := range all {
		c := &all[i]
		wasIgnored := earlier.Ignores(c.Paths()[0])
		c.File.Ignored = later.Ignores(c.Path) || c.New.Absent() && wasIgnored
		c.Private = c.File.Ignored || wasIgnored
	}
	return all, nil
}

// parseChanges reads the rows of --raw, and then those of --numstat.
func parseChanges(out string) (all []Change) {
	records := strings.Split(out, "\x00")
	for strings.HasPrefix(records[0], ":") {
		f := strings.Fields(records[0][1:])
		c := Change{Row: git.Row{Path: records[1], Old: git.BlobOf(f[0], f[2]), New: git.BlobOf(f[1], f[3])}}
		records = records[2:]
		if f[4][0] == 'R' {
			c.OldPath, c.Path = c.Path, records[0]
			records = records[1:]
		}
		all = append(all, c)
	}
	for i := range all {
		all[i].describe(strings.SplitN(records[0], "\t", 3))
		records = records[1:]
		if all[i].OldPath != "" {
			records = records[2:]
		}
	}
	return all
}

func (c *Change) describe(counts []string) {
	file := protocol.ChangedFile{Path: git.Shown(c.Path), OldPath: git.Shown(c.OldPath), Status: protocol.FileModified}
	switch {
	case c.OldPath != "":
		file.Status = protocol.FileRenamed
	case c.Old.Absent():
		file.Status = protocol.FileAdded
	case c.New.Absent():
		file.Status = protocol.FileDeleted
	}
	file.Version = Version(c.Path, c.OldPath, c.Old, c.New)
	file.Unrecorded = IsPlaceholder(c.Old) || IsPlaceholder(c.New)
	file.Binary = counts[0] == "-" || file.Unrecorded
	if !file.Binary {
		file.Additions, _ = strconv.Atoi(counts[0])
		file.Deletions, _ = strconv.Atoi(counts[1])
	}
	c.File = file
}

// Version names a change by all that it consists of.
func Version(parts ...any) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", parts))
	return fmt.Sprintf("%x", sum[:8])
}

// Diff returns the patch of a change in a span.
func (f *Folder) Diff(ctx context.Context, span Span, c Change) (protocol.FilePatch, error) {
	if c.File.Unrecorded {
		return protocol.FilePatch{}, nil
	}
	// The path also matches all inside a folder that the file replaced or gave way to, but that has another status.
	filters := map[protocol.ChangeStatus]string{
		protocol.FileAdded: "A", protocol.FileDeleted: "D", protocol.FileModified: "MT", protocol.FileRenamed: "R",
	}
	var out bounded
	err := f.private.Run(ctx, nil, &out, diffTree(span, c.Paths(), "--patch", "--diff-filter="+filters[c.File.Status])...)
	if err != nil && !out.full {
		return protocol.FilePatch{}, fmt.Errorf("the diff could not be made: %w", err)
	}
	if out.full {
		out.text = out.text[:bytes.LastIndexByte(out.text, '\n')+1]
	}
	return protocol.FilePatch{Text: strings.ToValidUTF8(string(out.text), "\uFFFD"), Truncated: out.full}, nil
}

// bounded fails when it is full, which closes the pipe and so ends git.
type bounded struct {
	text []byte
	full bool
}

func (b *bounded) Write(p []byte) (int, error) {
	n := min(len(p), maxDiff-len(b.text))
	b.text = append(b.text, p[:n]...)
	b.full = n < len(p)
	if b.full {
		return n, io.ErrShortWrite
	}
	return n, nil
}
