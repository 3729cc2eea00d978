package store

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"time"

	"switchboard/internal/fault"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

// Invite is what a one-time code is good for.
type Invite struct {
	Hash string
	// LinkID is the same for the codes of one link.
	LinkID string
	Role   sessions.Role
	// Name, if set, is given to the device in place of the one that it asks for.
	Name      string
	Profile   string
	InviterID string
	Expires   time.Time
}

// AddInvite keeps an invite. Old ones are kept for a week, so that a late caller can be told what became of them.
func (s *Store) AddInvite(i Invite) error {
	return s.write(func(t *tx) error {
		return errors.Join(
			t.exec(`DELETE FROM invites WHERE expires < ?`, time.Now().AddDate(0, 0, -7).Unix()),
			t.exec(`INSERT INTO invites VALUES (?, ?, ?, ?, ?, false, ?, ?)`,
				i.Hash, string(i.Role), i.Name, i.InviterID, i.Expires.Unix(), i.Profile, i.LinkID))
	})
}

// OpenInvites returns the links that can still be used, the first to expire first.
func (s *Store) OpenInvites(ctx context.Context) ([]protocol.Invite, error) {
	codes, err := list(ctx, s.db, func(rows *sql.Rows) (i protocol.Invite, err error) {
		var expires int64
		err = rows.Scan(&i.ID, &i.Role, &i.Name, &i.Profile, &expires)
		i.ExpiresAt = time.Unix(expires, 0).UTC()
		return i, err
	}, `SELECT link, role, name, profile, expires FROM invites WHERE NOT spent AND expires > ?
		ORDER BY expires, link, role = 'machine'`, time.Now().Unix())
	links := []protocol.Invite{}
	for _, code := range codes {
		if last := len(links) - 1; last >= 0 && links[last].ID == code.ID {
			links[last].Join = true
		} else {
			links = append(links, code)
		}
	}
	return links, err
}

// CancelInvite drops a link's unspent codes.
func (s *Store) CancelInvite(linkID string) error {
	return s.write(func(t *tx) error {
		err := t.scan(new(string), `SELECT link FROM invites WHERE link = ? AND NOT spent`, linkID)
		if errors.Is(err, sql.ErrNoRows) {
			return fault.NotFound.Errorf("no unused link has the id %.64q: if it has been used, revoke the device that it let in", linkID)
		}
		return cmp.Or(err, t.exec(`DELETE FROM invites WHERE link = ? AND NOT spent`, linkID))
	})
}

// SpendInvite checks an invite, spends it and adds the device, all in one transaction. If any of it is
// refused, the invite stays good. It returns the device with the invite's role.
func (s *Store) SpendInvite(hash string, asked protocol.Device, tokenHash string) (d protocol.Device, _ error) {
	err := s.write(func(t *tx) error {
		var (
			name    string
			expires int64
			spent   bool
		)
		d = asked
		switch err := t.scanRow([]any{&d.Role, &name, &expires, &spent, &d.Profile}, `SELECT role, name, expires, spent, profile FROM invites WHERE hash = ?`, hash); {
		case errors.Is(err, sql.ErrNoRows):
			return fault.Unauthorized.Errorf("this hub does not know this link: it was cancelled, or not copied whole. Ask for a new one")
		case err != nil:
			return err
		case spent:
			return fault.Unauthorized.Errorf("this link has been used already, and works only once: ask for a new one")
		case d.CreatedAt.Unix() >= expires:
			return fault.Unauthorized.Errorf("this link has expired: ask for a new one")
		case (d.Role == sessions.Machine) != (d.MachineID != ""):
			return fault.Invalid.Errorf("this link is for the role %s: a machine's link is for Join a hub (`switchboard join`), "+
				"and any other for Connect to a hub (`switchboard connect`)", d.Role)
		case d.MachineID == "":
			d.Name, err = t.freeDeviceName(cmp.Or(name, d.Name))
			if err != nil {
				return err
			}
		default:
			if err := t.admitMachine(d); err != nil {
				return err
			}
		}
		return errors.Join(
			t.exec(`UPDATE invites SET spent = true WHERE hash = ?`, hash),
			t.exec(`INSERT INTO devices VALUES (?, ?, ?, ?, ?, ?, ?)`, d.ID, tokenHash, d.Name, string(d.Role), nullable(d.MachineID), d.CreatedAt.Unix(), d.Profile))
	})
	return d, err
}

// freeDeviceName numbers a name that another device has, since decisions are shown by name.
func (t *tx) freeDeviceName(wanted string) (string, error) {
	name := wanted
	for number := 2; ; number++ {
		err := t.scan(new(string), `SELECT id FROM devices WHERE machine_id IS NULL AND lower(name) = lower(?)`, name)
		if errors.Is(err, sql.ErrNoRows) {
			return name, nil
		}
		if err != nil {
			return "", err
		}
		// A name has at most 64 characters.
		name = fmt.Sprintf("%.58s-%d", wanted, number)
	}
}

// admitMachine refuses the id of a machine that has a credential, or an invite would be enough to take over its sessions.
func (t *tx) admitMachine(d protocol.Device) error {
	var name string
	err := t.scan(&name, `SELECT m.name FROM devices d JOIN machines m ON m.id = d.machine_id WHERE m.id = ?`, d.MachineID)
	if errors.Is(err, sql.ErrNoRows) {
		return t.nameMachine(d.MachineID, d.Name)
	}
	return cmp.Or(err, fault.Invalid.Errorf("this machine has joined already, as %s: to join again, first revoke it on the hub "+
		"(`switchboard revoke %[1]s`), or leave the hub from here while it can be reached (`switchboard leave`). The Machines page does either. "+
		"If it is a copy of that machine, move its home folder aside instead", name))
}

func (s *Store) devices(ctx context.Context, where string, args ...any) ([]protocol.Device, error) {
	return list(ctx, s.db, func(rows *sql.Rows) (d protocol.Device, err error) {
		var created int64
		err = rows.Scan(&d.ID, &d.Name, &d.Role, &d.MachineID, &created, &d.Profile)
		d.CreatedAt = time.Unix(created, 0).UTC()
		return d, err
	}, `SELECT d.id, coalesce(m.name, d.name), d.role, coalesce(d.machine_id, ''), d.created, d.profile
		FROM devices d LEFT JOIN machines m ON m.id = d.machine_id `+where, args...)
}

// Devices returns every device, oldest first.
func (s *Store) Devices(ctx context.Context) ([]protocol.Device, error) {
	return s.devices(ctx, `ORDER BY d.created, d.id`)
}

// Holder returns the device whose token has this hash, or nil.
func (s *Store) Holder(ctx context.Context, tokenHash string) (*protocol.Device, error) {
	found, err := s.devices(ctx, `WHERE d.hash = ?`, tokenHash)
	if len(found) == 0 {
		return nil, err
	}
	return &found[0], nil
}

// RemoveDevice drops a device, and the unspent invites that it made.
func (s *Store) RemoveDevice(id string) error {
	return s.write(func(t *tx) error {
		err := t.scan(new(string), `DELETE FROM devices WHERE id = ? RETURNING id`, id)
		if errors.Is(err, sql.ErrNoRows) {
			return fault.NotFound.Errorf("there is no device %.64q", id)
		}
		return cmp.Or(err, t.exec(`DELETE FROM invites WHERE inviter = ? AND NOT spent`, id))
	})
}
