package store

import (
	"context"
	"database/sql"
	"errors"
	"slices"
	"time"

	"switchboard/sessions"
	"switchboard/sessions/blobs"
	"switchboard/sessions/protocol"
)

// EverySession stands for the session of a brief blob that draws on many, and so goes with any.
const EverySession = "all"

// OnPurge calls fn with the sessions of every later purge. It must not block.
func (s *Store) OnPurge(fn func(sessionIDs []string)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.purgeListeners = append(s.purgeListeners, fn)
}

// BlobsOf returns the blobs that a session refers to.
func (s *Store) BlobsOf(ctx context.Context, sessionID string) ([]string, error) {
	return list(ctx, s.db, scanValue[string], `SELECT blob FROM blob_refs t WHERE `+inSession, sessionID)
}

// Purge removes sessions, which nobody may be writing to, with the blobs that only they refer to. It leaves a
// tombstone and a row of the audit for each. Their text leaves the database's files with the next Scrub, which
// follows by itself.
func (s *Store) Purge(ctx context.Context, files *blobs.Store, removals []protocol.Removal) error {
	finish, err := s.BeginPurge(ctx, files, removals)
	if err != nil {
		return err
	}
	return finish()
}

// BeginPurge is the quick step of Purge, after which the sessions are gone and their ids are free. The caller must call finish.
func (s *Store) BeginPurge(ctx context.Context, files *blobs.Store, removals []protocol.Removal) (finish func() error, _ error) {
	var (
		sessionIDs []string
		logs       []doomed
	)
	for _, r := range removals {
		if err := errors.Join(files.RemoveBrief(r.SessionID), files.RemoveBrief(EverySession)); err != nil {
			return nil, err
		}
		found, err := s.measure(ctx, r)
		if err != nil {
			return nil, err
		}
		sessionIDs = append(sessionIDs, r.SessionID)
		logs = append(logs, found)
	}
	done := make(chan struct{})
	s.purging.Store(done, nil)
	end := func() {
		s.purging.Delete(done)
		close(done)
	}
	if err := s.write(func(t *tx) (err error) {
		for _, log := range logs {
			err = errors.Join(err, t.purge(log))
		}
		return err
	}); err != nil {
		end()
		return nil, err
	}
	for _, id := range sessionIDs {
		s.listedAt.Delete(id)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, listener := range s.purgeListeners {
		listener(sessionIDs)
	}
	return func() error {
		defer end()
		// In PostgreSQL the blobs are rows too, so they go first.
		defer s.scrubSoon()
		for _, log := range slices.DeleteFunc(logs, func(log doomed) bool { return log.key == 0 }) {
			if err := s.drain(ctx, log.key, log.hadText); err != nil {
				return err
			}
		}
		return s.CollectLoose(ctx, files)
	}, nil
}

// AwaitPurges waits until the purges that have begun are finished, or ctx ends.
func (s *Store) AwaitPurges(ctx context.Context) {
	for done := range s.purging.Range {
		select {
		case <-done.(chan struct{}):
		case <-ctx.Done():
			return
		}
	}
}

// doomed is a log that is about to be purged. Its key is 0 if there is none.
type doomed struct {
	protocol.Removal
	key              int64
	events, requests int64
	hadText          bool
}

func (s *Store) measure(ctx context.Context, r protocol.Removal) (doomed, error) {
	found := doomed{Removal: r}
	err := s.db.QueryRowContext(ctx, `SELECT s.key,
			(SELECT count(*) FROM events WHERE session = s.key) + (SELECT count(*) FROM deltas WHERE session = s.key),
			(SELECT count(*) FROM interactions WHERE session = s.key),
			s.trashed > 0 OR EXISTS (SELECT 1 FROM entries WHERE session = s.key) OR EXISTS (SELECT 1 FROM turns WHERE session = s.key)
		FROM sessions s WHERE s.id = ?`, r.SessionID).Scan(&found.key, &found.events, &found.requests, &found.hadText)
	if errors.Is(err, sql.ErrNoRows) {
		return found, nil
	}
	return found, err
}

// purge takes a session out of sight, with what is read of it without its row.
func (t *tx) purge(log doomed) error {
	t.pos++
	err := errors.Join(t.recordRemoval(log), t.exec(`INSERT INTO tombstones VALUES (?, ?)`, t.pos, log.SessionID))
	if log.key == 0 {
		return err
	}
	for _, table := range []string{"spending", "reviews"} {
		err = errors.Join(err, t.exec(`DELETE FROM `+table+` WHERE session = ?`, log.key))
	}
	return errors.Join(err, t.unlist(log.key))
}

// Collect removes those of some blobs to which no session refers.
func (s *Store) Collect(ctx context.Context, files *blobs.Store, ids []string) error {
	for _, id := range ids {
		if err := files.Remove(id, func() (needed bool, err error) {
			err = s.db.QueryRowContext(ctx, `SELECT EXISTS (SELECT 1 FROM blob_refs WHERE blob = ?)`, id).Scan(&needed)
			return needed, err
		}); err != nil {
			return err
		}
	}
	return nil
}

// Sweep removes the blobs to which nothing has come to refer within a week, such as the image of a draft, and exports after an hour.
// It also repeats a scrub that has failed.
func (s *Store) Sweep(ctx context.Context, files *blobs.Store) error {
	old, err := files.Older(time.Now().AddDate(0, 0, -7))
	return errors.Join(err, s.CollectLoose(ctx, files), s.Collect(ctx, files, old), files.ExpireBrief(time.Now().Add(-time.Hour)), s.Scrub(ctx))
}

// TrashedBefore returns a machine's sessions that were put in the trash up to a time.
func (s *Store) TrashedBefore(ctx context.Context, machineID string, before time.Time) ([]sessions.Session, error) {
	return list(ctx, s.db, scanSession, selectHeads+`WHERE s.trashed > 0 AND s.trashed <= ? AND s.machine_id = ?`, before.Unix(), machineID)
}

// Empty returns a machine's sessions that have no entry and no turn.
func (s *Store) Empty(ctx context.Context, machineID string) ([]sessions.Session, error) {
	return list(ctx, s.db, scanSession, selectHeads+`WHERE s.machine_id = ? AND NOT EXISTS (SELECT 1 FROM entries WHERE session = s.key)
		AND NOT EXISTS (SELECT 1 FROM turns WHERE session = s.key)`, machineID)
}
