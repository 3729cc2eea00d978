package memory

import (
	"context"
	"database/sql"
	"encoding/json"
	"time"

	"switchboard/internal/fault"
)

// lapse is how long a soft memory stays active unused.
const lapse = 60 * 24 * time.Hour

// active is the SQL for a memory that has not lapsed. Its parameter is transaction.horizon.
const active = `(layer = 'core' OR max(updated, used) > :horizon)`

// Memory is one thing that agents are told.
type Memory struct {
	ID    string `json:"id"`
	Text  string `json:"text"`
	Layer Layer  `json:"layer"`
	// Absent for a global memory.
	Workspace string   `json:"workspace,omitempty"`
	Tags      []string `json:"tags"`
	// From 0 to 1. It is 1 for what the operator added or promoted.
	Confidence float64 `json:"confidence"`
	// False for a soft memory that has gone unused for 60 days. Adding it again or promoting it brings it back.
	Active bool `json:"active"`
	// The session that it was drawn from. Absent if the operator added it.
	SessionID string    `json:"sessionId,omitempty"`
	CreatedAt time.Time `json:"createdAt"`
	// When it was last added, promoted or relaxed.
	UpdatedAt time.Time `json:"updatedAt"`
	// When a turn was last given it, and how many have been.
	UsedAt time.Time `json:"usedAt,omitzero"`
	Uses   int       `json:"uses"`
}

// Layer says whether a memory is a standing instruction, `core`, or a hint for the prompts it bears on, `soft`.
type Layer string

// The layers.
const (
	Core Layer = "core"
	Soft Layer = "soft"
)

// List returns memories, the last updated first: those that apply in a workspace, or all if it is empty.
func (s *Store) List(ctx context.Context, workspace string, inactive bool) ([]Memory, error) {
	found := []Memory{}
	err := s.transact(ctx, nil, func(t *transaction) (err error) {
		found, err = t.find(ctx, `(:workspace = '' OR workspace IN ('', :workspace)) AND (:inactive OR `+active+`) ORDER BY updated DESC, n DESC`,
			sql.Named("workspace", workspace), sql.Named("inactive", inactive))
		return err
	})
	return found, err
}

// Get returns one memory, active or not.
func (s *Store) Get(ctx context.Context, id string) (m Memory, err error) {
	err = s.transact(ctx, missing(id), func(t *transaction) error {
		m, err = t.get(ctx, id)
		return err
	})
	return m, err
}

func missing(id string) error {
	return fault.NotFound.Errorf("there is no memory %.80q: list the memories to see their ids", id)
}

func (t *transaction) horizon() sql.NamedArg {
	return sql.Named("horizon", t.now.Add(-lapse).UnixMilli())
}

func (t *transaction) get(ctx context.Context, id string) (Memory, error) {
	found, err := t.find(ctx, `id = :id`, sql.Named("id", id))
	if err != nil {
		return Memory{}, err
	}
	if len(found) == 0 {
		return Memory{}, missing(id)
	}
	return found[0], nil
}

// find returns the memories that meet a condition, whose parameters are named.
func (t *transaction) find(ctx context.Context, where string, args ...any) ([]Memory, error) {
	rows, err := t.QueryContext(ctx, `SELECT id, text, layer, workspace, tags, confidence, `+active+`, session_id, created, updated, used, uses
		FROM memories WHERE `+where, append(args, t.horizon())...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	found := []Memory{}
	for rows.Next() {
		var (
			m                      Memory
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
