package git

import (
	"context"
	"maps"
	"slices"
	"strings"
)

// CarryIndex makes, in the checkout's index, the changes between two other index files.
func (r Repo) CarryIndex(ctx context.Context, before, after string) error {
	was, err := r.stagesIn(ctx, before)
	if err != nil {
		return err
	}
	now, err := r.stagesIn(ctx, after)
	if err != nil {
		return err
	}
	all := maps.Clone(was)
	maps.Copy(all, now)
	var changes strings.Builder
	for _, path := range slices.Sorted(maps.Keys(all)) {
		if was[path] != now[path] {
			// The mode 0 removes every stage of a path, whatever object is named.
			changes.WriteString("0 " + strings.Fields(all[path])[1] + "\t" + path + "\x00" + now[path])
		}
	}
	if changes.Len() == 0 {
		return nil
	}
	_, err = r.git().feed(ctx, changes.String(), "update-index", "-z", "--index-info")
	return err
}

// stagesIn returns the records of each path in an index file, as update-index takes them.
func (r Repo) stagesIn(ctx context.Context, file string) (map[string]string, error) {
	g := r.git()
	g.env = append(slices.Clip(g.env), "GIT_INDEX_FILE="+file)
	listed, err := g.line(ctx, "ls-files", "-z", "--stage")
	stages := map[string]string{}
	for _, record := range records(listed) {
		_, path, _ := strings.Cut(record, "\t")
		stages[path] += record + "\x00"
	}
	return stages, err
}
