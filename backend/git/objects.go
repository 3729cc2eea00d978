package git

import (
	"bufio"
	"bytes"
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// fewPaths is how many paths are put on a command line. For more, all of a tree is listed.
const fewPaths = 100

// Objects reads what a repository stores, whether that is the user's or a private one.
type Objects struct{ git runner }

// Objects returns the reader of what the user's repository stores.
func (r Repo) Objects() Objects { return Objects{r.git()} }

// Row is a path that differs between two trees. A side on which it is absent has the zero value.
type Row struct {
	Path     string
	Old, New Blob
}

// Blob is what a tree holds at a path.
type Blob struct{ Mode, ID string }

// Absent reports whether there is nothing.
func (b Blob) Absent() bool { return b == Blob{} }

// Holds reports whether it is exactly some content, by its id alone.
func (b Blob) Holds(content []byte) bool {
	object := fmt.Appendf(nil, "blob %d\x00%s", len(content), content)
	return b.ID == fmt.Sprintf("%x", sha1.Sum(object)) || b.ID == fmt.Sprintf("%x", sha256.Sum256(object))
}

// Rows compares two trees, or what leads to them. An empty name stands for the empty tree.
func (o Objects) Rows(ctx context.Context, from, to string) ([]Row, error) {
	if from == to {
		return nil, nil
	}
	if from == "" || to == "" {
		empty, err := o.git.line(ctx, "hash-object", "-t", "tree", "--stdin")
		if err != nil {
			return nil, err
		}
		if from == "" {
			from = empty
		} else {
			to = empty
		}
	}
	out, err := o.git.line(ctx, "diff-tree", "-r", "-z", "--raw", "--no-renames", "--ignore-submodules=none", from, to, "--")
	return parseRows(out), err
}

func parseRows(out string) (rows []Row) {
	for pair := range slices.Chunk(records(out), 2) {
		f := strings.Fields(strings.TrimPrefix(pair[0], ":"))
		if len(pair) == 2 && len(f) >= 4 {
			rows = append(rows, Row{Path: pair[1], Old: BlobOf(f[0], f[2]), New: BlobOf(f[1], f[3])})
		}
	}
	return rows
}

// BlobOf returns the blob of a mode and an id as git prints them.
func BlobOf(mode, id string) Blob {
	if mode == modeNone {
		return Blob{}
	}
	return Blob{Mode: mode, ID: id}
}

// PathsOf returns the path of each row.
func PathsOf(rows []Row) []string {
	paths := make([]string, len(rows))
	for i, row := range rows {
		paths[i] = row.Path
	}
	return paths
}

// At returns the files that a tree has at some paths. An empty name stands for the empty tree.
func (o Objects) At(ctx context.Context, tree string, paths []string) (map[string]Blob, error) {
	found := map[string]Blob{}
	if tree == "" || len(paths) == 0 {
		return found, nil
	}
	args := []string{"ls-tree", "-r", "-z", "--full-tree", tree, "--"}
	if len(paths) <= fewPaths {
		args = append(args, paths...)
	}
	out, err := o.git.line(ctx, args...)
	wanted := setOf(paths)
	for _, record := range records(out) {
		about, path, _ := strings.Cut(record, "\t")
		if f := strings.Fields(about); wanted[path] && len(f) == 3 {
			found[path] = Blob{Mode: f[0], ID: f[2]}
		}
	}
	return found, err
}

// Sizes returns the size of each of some objects by its id. One that is missing has none.
func (o Objects) Sizes(ctx context.Context, ids []string) (map[string]int64, error) {
	sizes := map[string]int64{}
	if len(ids) == 0 {
		return sizes, nil
	}
	out, err := o.git.feed(ctx, strings.Join(ids, "\n")+"\n", "cat-file", "--buffer", "--batch-check=%(objectname) %(objectsize)")
	for _, line := range lines(out) {
		var (
			id   string
			size int64
		)
		if _, err := fmt.Sscanf(line, "%s %d", &id, &size); err == nil {
			sizes[id] = size
		}
	}
	return sizes, err
}

// Read gives the content of each of some objects to a function, in order, with its place among them.
func (o Objects) Read(ctx context.Context, ids []string, take func(i int, content []byte) error) error {
	if len(ids) == 0 {
		return nil
	}
	from, to := io.Pipe()
	ended := make(chan error, 1)
	go func() {
		err := o.git.stream(ctx, strings.NewReader(strings.Join(ids, "\n")+"\n"), to, "cat-file", "--batch", "--buffer")
		to.CloseWithError(err)
		ended <- err
	}()
	err := readBatch(bufio.NewReader(from), ids, take)
	from.Close()
	if failed := <-ended; err == nil {
		return failed
	}
	return err
}

func readBatch(from *bufio.Reader, ids []string, take func(int, []byte) error) error {
	for i, id := range ids {
		header, err := from.ReadString('\n')
		if err != nil {
			return err
		}
		var (
			name, kind string
			size       int
		)
		if _, err := fmt.Sscanf(header, "%s %s %d", &name, &kind, &size); err != nil {
			return fmt.Errorf("the object %s is missing", id)
		}
		// A line break follows the content.
		content := make([]byte, size+1)
		if _, err := io.ReadFull(from, content); err != nil {
			return err
		}
		if err := take(i, content[:size]); err != nil {
			return err
		}
	}
	return nil
}

// Export writes stored files below an empty folder as a checkout would have them, with their line endings and filters.
// Git LFS files stay pointers. It keeps its own index beside that folder.
func (r Repo) Export(ctx context.Context, files map[string]Blob, folder string) error {
	g, err := r.git().withoutOwnFilters(ctx)
	if err != nil {
		return err
	}
	index := folder + ".index"
	defer os.Remove(index)
	g.env = append(g.env, "GIT_INDEX_FILE="+index, "GIT_LFS_SKIP_SMUDGE=1")
	g.options = append(g.options, "-c", "core.sparseCheckout=false", "-c", "index.sparse=false", "-c", "core.splitIndex=false")
	var entries strings.Builder
	for path, blob := range files {
		entries.WriteString(Entry{Path: path, Blob: blob}.info())
	}
	if _, err := g.feed(ctx, entries.String(), "update-index", "-z", "--index-info"); err != nil {
		return err
	}
	_, err = g.line(ctx, "checkout-index", "--all", "--force", "--prefix="+filepath.ToSlash(folder)+"/")
	return err
}

// WouldStore reports whether git would store some content of a path as a blob, once it has converted it.
func (r Repo) WouldStore(ctx context.Context, path string, content []byte, blob Blob) (bool, error) {
	g, err := r.git().withoutOwnFilters(ctx)
	if err != nil {
		return false, err
	}
	var id strings.Builder
	err = g.stream(ctx, bytes.NewReader(content), &id, "hash-object", "--stdin", "--path="+path)
	return strings.TrimSpace(id.String()) == blob.ID, err
}

func setOf(names []string) map[string]bool {
	set := make(map[string]bool, len(names))
	for _, name := range names {
		set[name] = true
	}
	return set
}

func idsOf(entries []Entry) []string {
	ids := make([]string, len(entries))
	for i, e := range entries {
		ids[i] = e.ID
	}
	return ids
}
