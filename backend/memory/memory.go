package memory

import (
	"context"
	"database/sql"
	"encoding/json"
	"path/filepath"
	"time"

	"switchboard/internal/fault"
	"switchboard/sessions/protocol"
)

// lapse is how long a soft memory stays active unused.
const lapse = 60 * 24 * time.Hour

// active is the SQL for a memory that has not lapsed. Its parameter is transaction.horizon.
const active = `(layer = 'core' OR max(updated, used) > :horizon)`

// inScope is true of the memories that apply in :workspace. A standing instruction holds in the folders below its own too.
const inScope = `(workspace IN ('', :workspace) OR
	layer = 'core' AND substr(:workspace, 1, length(workspace) + 1) = workspace || '` + string(filepath.Separator) + `')`

// List returns memories, the last updated first: those that apply in a workspace, or all if it is empty.
func (s *Store) List(ctx context.Context, workspace string, inactive bool) ([]protocol.Memory, error) {
	found := []protocol.Memory{}
	err := s.transact(ctx, nil, func(t *transaction) (err error) {
		found, err = t.find(ctx, `(:workspace = '' OR `+inScope+`) AND (:inactive OR `+active+`) ORDER BY updated DESC, n DESC`,
			sql.Named("workspace", workspace), sql.Named("inactive", inactive))
		return err
	})
	return found, err
}

// Get returns one memory, active or not.
func (s *Store) Get(ctx context.Context, id string) (m protocol.Memory, err error) {
	err = s.transact(ctx, missing(id), func(t *transaction) error {
		m, err = t.get(ctx, id)
		return err
	})
	return m, err
}

func missing(id string) error {
	return fault.NotFound.Errorf("there is no memory %.80q: it may have been forgotten", id)
}

func (t *transaction) horizon() sql.NamedArg {
	return sql.Named("horizon", t.now.Add(-lapse).UnixMilli())
}

func (t *transaction) get(ctx context.Context, id string) (protocol.Memory, error) {
	found, err := t.find(ctx, `id = :id`, sql.Named("id", id))
	if err != nil {
		return protocol.Memory{}, err
	}
	if len(found) == 0 {
		return protocol.Memory{}, missing(id)
	}
	return found[0], nil
}

// find returns the memories that meet a condition, whose parameters are named.
func (t *transaction) find(ctx context.Context, where string, args ...any) ([]protocol.Memory, error) {
	rows, err := t.QueryContext(ctx, `SELECT id, text, layer, workspace, tags, confidence, `+active+`, session_id, created, updated, used, uses
		FROM memories WHERE `+where, append(args, t.horizon())...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	found := []protocol.Memory{}
	for rows.Next() {
		var (
			m                      protocol.Memory
			tags                   []byte
			created, updated, used int64
		)
		if err := rows.Scan(&m.ID, &m.Text, &m.Layer, &m.Workspace, &tags, &m.Confidence, &m.Active, &m.SessionID, &created, &updated, &used, &m.Uses); err != nil {
			return nil, err
		}
		if err := json.Unmarshal(tags, &m.Tags); err != nil {
			return nil, err
		}
		m.CreatedAt, m.UpdatedAt = time.UnixMilli(created).UTC(), time.UnixMilli(updated).UTC()
		if used != 0 {
			m.UsedAt = time.UnixMilli(used).UTC()
		}
		found = append(found, m)
	}
	return found, rows.Err()
}
