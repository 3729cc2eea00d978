package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"strings"

	"switchboard/internal/fault"
)

// Machine is this machine, or one that has joined it.
type Machine struct {
	ID, Name string
	// Details is whatever the link keeps of it, as a JSON object.
	Details json.RawMessage
	// DeviceID is its credential, or "" if it has none.
	DeviceID string
}

func (s *Store) machines(ctx context.Context, where string, args ...any) ([]Machine, error) {
	return list(ctx, s.db, func(rows *sql.Rows) (m Machine, err error) {
		err = rows.Scan(&m.ID, &m.Name, (*[]byte)(&m.Details), &m.DeviceID)
		return m, err
	}, `SELECT m.id, m.name, m.details, coalesce(d.id, '') FROM machines m LEFT JOIN devices d ON d.machine_id = m.id `+where, args...)
}

// Machines returns every machine, by name.
func (s *Store) Machines(ctx context.Context) ([]Machine, error) {
	return s.machines(ctx, `ORDER BY m.folded`)
}

// Machine returns one machine.
func (s *Store) Machine(ctx context.Context, id string) (Machine, error) {
	found, err := s.machines(ctx, `WHERE m.id = ?`, id)
	if err == nil && len(found) == 0 {
		err = fault.NotFound.Errorf("this hub does not know that machine")
	}
	if err != nil {
		return Machine{}, err
	}
	return found[0], nil
}

// NameMachine sets the name under which a machine and its sessions are shown. No two have one name, in any case.
func (s *Store) NameMachine(id, name string) error {
	return s.write(func(t *tx) error { return t.nameMachine(id, name) })
}

func (t *tx) nameMachine(id, name string) error {
	var other string
	switch err := t.scan(&other, `SELECT name FROM machines WHERE folded = ? AND id != ?`, strings.ToLower(name), id); {
	case err == nil:
		return fault.Invalid.Errorf("the hub has another machine named %s: rename this one on its Machines page, "+
			"or with `switchboard join --name`. If this one is that one, wiped or reinstalled, first forget it on the hub's "+
			"Machines page, or with `switchboard machines forget %[1]s` there", other)
	case !errors.Is(err, sql.ErrNoRows):
		return err
	}
	return t.exec(`INSERT INTO machines (id, name, folded) VALUES (?1, ?2, ?3)
		ON CONFLICT (id) DO UPDATE SET name = ?2, folded = ?3 WHERE machines.name != ?2`, id, name, strings.ToLower(name))
}

// DescribeMachine keeps a machine's details.
func (s *Store) DescribeMachine(id string, details json.RawMessage) error {
	return s.exec(`UPDATE machines SET details = ? WHERE id = ?`, []byte(details), id)
}

// RemoveMachine drops a machine, whose sessions have been purged.
func (s *Store) RemoveMachine(id string) error {
	return s.exec(`DELETE FROM machines WHERE id = ?`, id)
}
