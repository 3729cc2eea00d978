package store

import (
	"cmp"
	"context"
	"slices"
)

// SQLite's search index is a set of segments. Each commit adds one, and a deleted row stays in its own until that is merged.
const (
	// mergePages is how much of the index one commit writes by merging.
	mergePages = 32
	// A page holds about indexPageBytes of terms, and is merged about mergeLevels times.
	indexPageBytes = 6 << 10
	mergeLevels    = 6
	// fewTerms is the number of rows that one step of a merge can pass over quickly.
	fewTerms = 2000
)

func (e *sqlite) indexed(t *tx, termBytes int) error {
	if termBytes > 0 {
		e.owed.Add(int64(mergeLevels * (1 + termBytes/indexPageBytes)))
	}
	if e.owed.Load() < mergePages {
		return nil
	}
	more, err := t.merge(mergePages)
	e.owed.Add(-mergePages)
	if !more {
		e.owed.Store(0)
	}
	return err
}

// merge writes some pages, and reports whether there was anything to merge.
func (t *tx) merge(pages int) (more bool, _ error) {
	var before, after int64
	err := cmp.Or(
		t.scan(&before, `SELECT total_changes()`),
		t.exec(`INSERT INTO search (search, rank) VALUES ('merge', ?)`, pages),
		t.scan(&after, `SELECT total_changes()`),
	)
	return after-before >= 2, err
}

// mergeIndex merges all segments into one, which drops the terms of deleted rows.
func (e *sqlite) mergeIndex(ctx context.Context, s *Store) error {
	// A negative amount begins that. A positive one goes on with it, and leaves alone what has been added since.
	for amount, more := -mergePages, true; more; amount = mergePages {
		err := s.write(func(t *tx) (err error) {
			more, err = t.merge(amount)
			return err
		})
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		e.settle(ctx, s)
	}
	return nil
}

// thin deletes every second of some rows and merges, until the rest are few among all. A step of a merge ends only when it
// has written its pages, so one that met nothing but deleted rows would read them all.
func (e *sqlite) thin(ctx context.Context, s *Store, places []int64) (rest []int64, _ error) {
	if len(places) <= fewTerms {
		return places, nil
	}
	all, err := count(ctx, s.db, `entries`, condition{})
	others := all - len(places)
	for isMerged := false; err == nil && len(places) > fewTerms && (!isMerged || len(places) > others); isMerged = true {
		var halves [2][]int64
		for i, pos := range places {
			halves[i%2] = append(halves[i%2], pos)
		}
		places = halves[0]
		if err = s.deleteTerms(ctx, halves[1]); err == nil {
			err = e.mergeIndex(ctx, s)
		}
	}
	return places, err
}

func (s *Store) deleteTerms(ctx context.Context, places []int64) error {
	for some := range slices.Chunk(places, sliceRows) {
		err := s.write(func(t *tx) (err error) {
			for _, pos := range some {
				err = cmp.Or(err, t.exec(`DELETE FROM search WHERE rowid = ?`, pos))
			}
			return err
		})
		if err != nil {
			return err
		}
		s.engine.settle(ctx, s)
	}
	return nil
}

func (*postgres) indexed(*tx, int) error { return nil }

func (*postgres) thin(_ context.Context, _ *Store, places []int64) ([]int64, error) {
	return places, nil
}
