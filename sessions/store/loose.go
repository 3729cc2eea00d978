package store

import (
	"context"
	"errors"
	"fmt"

	"switchboard/sessions/blobs"
)

// A blob that may hold a session's text, and is about to lose its use, is named in a setting until it is gone.
// So no crash leaves it behind.
const loosePrefix = "loose "

// MarkLoose has a blob removed by the next purge or sweep at which nothing claims it or refers to it.
func (s *Store) MarkLoose(blobID string) error { return s.SetSetting(loosePrefix+blobID, "") }

func (s *Store) markBlobsLoose(key int64) error {
	return s.exec(`INSERT INTO meta SELECT '`+loosePrefix+`' || blob, '' FROM blob_refs WHERE session = ?
		ON CONFLICT DO NOTHING`, key)
}

// CollectLoose removes the marked blobs that have no use.
func (s *Store) CollectLoose(ctx context.Context, files *blobs.Store) error {
	marked := fmt.Sprintf(`SELECT substr(key, %d) FROM meta WHERE key LIKE ?`, len(loosePrefix)+1)
	ids, err := list(ctx, s.db, scanValue[string], marked, loosePrefix+"%")
	if err != nil || len(ids) == 0 {
		return err
	}
	if err := s.Collect(ctx, files, ids); err != nil {
		return err
	}
	isGone := map[string]bool{}
	for _, id := range ids {
		isGone[id] = files.Lacks(id)
	}
	const unmark = `DELETE FROM meta WHERE key = ?
		AND (? OR EXISTS (SELECT 1 FROM blob_refs t WHERE blob = ? AND ` + listed + `))`
	return s.write(func(t *tx) (err error) {
		for _, id := range ids {
			err = errors.Join(err, t.exec(unmark, loosePrefix+id, isGone[id], id))
		}
		return err
	})
}
