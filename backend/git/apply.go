package git

import (
	"bytes"
	"context"
	"io"

	"switchboard/internal/fault"
)

// Apply makes in the working tree the changes between two snapshots, all or none, and leaves the index alone.
func (r Repo) Apply(ctx context.Context, from, to string) error {
	trees, err := r.trees(ctx, from, to)
	if err != nil {
		return err
	}
	var patch bytes.Buffer
	if err := r.git().stream(ctx, nil, &patch, diffTree(trees, "--patch", "--binary", "--src-prefix=a/", "--dst-prefix=b/")...); err != nil {
		return err
	}
	if patch.Len() == 0 {
		return fault.Invalid.Errorf("no file was changed, so there is nothing to apply")
	}
	if err := r.git().stream(ctx, &patch, io.Discard, "apply", "--whitespace=nowarn"); err != nil {
		return fault.Invalid.Errorf("nothing was changed, because the files here differ where the changes go: commit that result and merge it instead (%v)", err)
	}
	return nil
}
