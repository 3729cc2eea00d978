package snapshots

import (
	"bufio"
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"switchboard/backend/git"
	"switchboard/internal/fault"
)

// change is what happens to one path of a tree. Its zero value removes the path.
type change struct {
	blob git.Blob
	// load, if set, gives new content and its mode, or with no mode the blob to take instead.
	load func() (mode string, content []byte, instead git.Blob)
}

func withContent(mode string, content []byte) change {
	return change{load: func() (string, []byte, git.Blob) { return mode, content, git.Blob{} }}
}

// A placeholder stands for a file that was not read. Like a submodule, it is an entry that names no object.
// Its id begins with placeholderMark, and changes when the file does.
const placeholderMark = "000000000000"

func placeholder(about string) git.Blob {
	return submodule(fmt.Sprintf("%s%x", placeholderMark, sha256.Sum256([]byte(about))))
}

// submodule cuts a commit's id to the length that the store's ids have.
func submodule(commit string) git.Blob { return git.Blob{Mode: git.ModeSubmodule, ID: commit[:40]} }

// IsPlaceholder reports whether a blob stands for a file that was not read.
func IsPlaceholder(b git.Blob) bool {
	return b.Mode == git.ModeSubmodule && strings.HasPrefix(b.ID, placeholderMark)
}

// write stores a snapshot that is a tree with some changes, whole or not at all. Loading may add to the notes.
func (f *Folder) write(ctx context.Context, tree string, changes map[string]change, notes Notes, compress bool) (string, error) {
	scratch, err := f.store.scratch()
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(scratch)
	if err := borrowObjects(scratch); err != nil {
		return "", err
	}
	level := "pack.compression=0"
	if compress {
		level = "pack.compression=1"
	}
	in, feed := io.Pipe()
	sent := make(chan struct{})
	go func() {
		defer close(sent)
		feed.CloseWithError(fault.Catch(f.stores.log, func() error { return send(feed, tree, changes, notes) }))
	}()
	var id strings.Builder
	importer := f.private.WritingTo(scratch).With(level, "fastimport.unpackLimit=0", "core.bigFileThreshold=4m")
	err = importer.Run(ctx, in, &id, "fast-import", "--quiet", "--done", "--depth=0")
	in.Close()
	<-sent
	if err != nil {
		f.store.removeCrashReports()
		return "", fmt.Errorf("the snapshot could not be stored: %w", err)
	}
	f.written = true
	return strings.TrimSpace(id.String()), f.store.takePacks(scratch)
}

// send writes the input of fast-import: the new contents, and then a commit that is left on no ref.
func send(to io.Writer, tree string, changes map[string]change, notes Notes) error {
	w := bufio.NewWriterSize(to, 64<<10)
	var removed, updated strings.Builder
	for i, path := range slices.Sorted(maps.Keys(changes)) {
		c := changes[path]
		if c.load != nil {
			mode, content, instead := c.load()
			c.blob = instead
			if mode != "" {
				c.blob = git.Blob{Mode: mode, ID: fmt.Sprintf(":%d", i+2)}
				fmt.Fprintf(w, "blob\nmark %s\ndata %d\n", c.blob.ID, len(content))
				if _, err := w.Write(content); err != nil {
					return err
				}
			}
		}
		if c.blob.Absent() {
			fmt.Fprintf(&removed, "D %s\n", quote(path))
		} else {
			fmt.Fprintf(&updated, "M %s %s %s\n", c.blob.Mode, c.blob.ID, quote(path))
		}
	}
	// With no name or date of its own, equal states get equal ids.
	message := notes.text()
	fmt.Fprintf(w, "commit refs/new\nmark :1\ncommitter Switchboard <switchboard@localhost> 0 +0000\ndata %d\n%s\n", len(message), message)
	if tree != "" {
		fmt.Fprintf(w, "M 040000 %s \"\"\n", tree)
	}
	fmt.Fprintf(w, "%s%s\nget-mark :1\nreset refs/new\n\ndone\n", removed.String(), updated.String())
	return w.Flush()
}

var pathEscapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)

func quote(path string) string { return `"` + pathEscapes.Replace(path) + `"` }

func (st *store) removeCrashReports() {
	entries, _ := os.ReadDir(st.dir)
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), "fast_import_crash_") {
			_ = os.Remove(filepath.Join(st.dir, entry.Name()))
		}
	}
}

// readSnapshot returns a snapshot's tree and notes. An empty id stands for no files at all.
func (f *Folder) readSnapshot(ctx context.Context, id string) (tree string, _ Notes, _ error) {
	if id == "" {
		return "", newNotes(), nil
	}
	commit, err := f.private.Output(ctx, "cat-file", "commit", id)
	if err != nil {
		return "", Notes{}, fmt.Errorf("a snapshot cannot be read: %w", err)
	}
	header, message, _ := strings.Cut(commit, "\n\n")
	tree, _, _ = strings.Cut(strings.TrimPrefix(header, "tree "), "\n")
	return tree, parseNotes(message), nil
}

// Notes returns what a snapshot says beside its files.
func (f *Folder) Notes(ctx context.Context, id string) (Notes, error) {
	_, notes, err := f.readSnapshot(ctx, id)
	return notes, err
}

// AllNotes is Notes for each of some snapshots.
func (f *Folder) AllNotes(ctx context.Context, ids []string) (map[string]Notes, error) {
	all := map[string]Notes{}
	ids = slices.Compact(slices.Sorted(slices.Values(ids)))
	err := f.Read(ctx, ids, func(i int, commit []byte) error {
		_, message, _ := strings.Cut(string(commit), "\n\n")
		all[ids[i]] = parseNotes(message)
		return nil
	})
	return all, err
}
