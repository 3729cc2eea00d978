package git

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"switchboard/internal/fault"
)

// maxPointer is the size that Git LFS allows a pointer.
const maxPointer = 1024

// IsPointer reports whether some content stands for a file that Git LFS keeps.
func IsPointer(content []byte) bool {
	return len(content) < maxPointer && bytes.HasPrefix(content, []byte("version https://git-lfs.github.com/spec/v1\n"))
}

// PointerSize returns the size of the file that some content stands for, if it is a pointer.
func PointerSize(content []byte) (size int64, isPointer bool) {
	_, rest, _ := bytes.Cut(content, []byte("\nsize "))
	_, err := fmt.Sscanf(string(rest[:min(len(rest), maxPointer)]), "%d", &size)
	return size, err == nil && IsPointer(content)
}

// Pointers returns, for those of some tracked files that Git LFS keeps and that are unchanged, what stands for each.
func (r Repo) Pointers(ctx context.Context, files []Entry) (map[string][]byte, error) {
	pointers := map[string][]byte{}
	if len(files) == 0 || !isFolder(filepath.Join(r.commonDir, "lfs")) {
		return pointers, nil
	}
	kept, err := r.keptByLFS(ctx, files)
	if err != nil || len(kept) == 0 {
		return pointers, err
	}
	g, err := r.git().withoutOwnFilters(ctx)
	if err != nil {
		return nil, err
	}
	// Unlike git status, this gives no changed file to the filter, which would store it in the repository.
	out, err := g.line(ctx, "diff-files", "-z", "--name-only", "--ignore-submodules")
	if err != nil {
		return nil, err
	}
	changed := setOf(records(out))
	sizes, err := r.Objects().Sizes(ctx, idsOf(kept))
	if err != nil {
		return nil, err
	}
	kept = slices.DeleteFunc(kept, func(e Entry) bool { return sizes[e.ID] >= maxPointer })
	err = r.Objects().Read(ctx, idsOf(kept), func(i int, content []byte) error {
		e := kept[i]
		doubtful := changed[e.Path] || e.unwatched || e.conflicted
		if IsPointer(content) && (!doubtful || standsFor(content, filepath.Join(r.Root, e.Path))) {
			pointers[e.Path] = content
		}
		return ctx.Err()
	})
	return pointers, err
}

// standsFor reports whether a pointer names what a file holds.
func standsFor(pointer []byte, path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	info, err := file.Stat()
	if size, _ := PointerSize(pointer); err != nil || size != info.Size() {
		return false
	}
	hash := sha256.New()
	_, err = io.Copy(hash, file)
	return err == nil && bytes.Contains(pointer, fmt.Appendf(nil, "\noid sha256:%x\n", hash.Sum(nil)))
}

func (r Repo) keptByLFS(ctx context.Context, files []Entry) ([]Entry, error) {
	var paths strings.Builder
	for _, e := range files {
		paths.WriteString(e.Path + "\x00")
	}
	out, err := r.git().feed(ctx, paths.String(), "check-attr", "-z", "--stdin", "filter")
	if err != nil {
		return nil, err
	}
	// Each file has its path, the attribute and the value.
	fields := strings.Split(out, "\x00")
	var kept []Entry
	for i, e := range files {
		if 3*i+2 < len(fields) && fields[3*i+2] == "lfs" {
			kept = append(kept, e)
		}
	}
	return kept, nil
}

// Expand writes the file that a pointer stands for, if Git LFS keeps that path, and otherwise the pointer itself.
func (r Repo) Expand(ctx context.Context, path string, pointer []byte, to io.Writer) error {
	kept, err := r.keptByLFS(ctx, []Entry{{Path: path}})
	if err != nil {
		return err
	}
	if len(kept) == 0 {
		_, err := to.Write(pointer)
		return err
	}
	if err := r.git().stream(ctx, bytes.NewReader(pointer), to, "lfs", "smudge", "--", path); err != nil {
		return fault.NotFound.Errorf("Git LFS could not give back %s: run git lfs fetch, and try again (%v)", path, err)
	}
	return nil
}
