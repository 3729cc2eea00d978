package daemon

import (
	"context"
	"errors"
	"fmt"
	"os"

	"switchboard/app/homedir"
	"switchboard/backend/rules"
	"switchboard/hub/link"
	"switchboard/hub/network"
	"switchboard/hub/phone"
	"switchboard/hub/push"
	"switchboard/internal/durable"
	"switchboard/internal/fault"
	"switchboard/sessions/blobs"
	"switchboard/sessions/store"
)

// Copied says what a team hub's database was given.
type Copied struct {
	Database string `json:"database"`
	// Machine is the name of the hub that was copied, which is now one of the team hub's machines.
	Machine string `json:"machine"`
	// Own counts its own sessions, and Mirrored those of the Machines that had joined it.
	Own      int `json:"ownSessions"`
	Mirrored int `json:"mirroredSessions"`
	Machines int `json:"machines"`
}

// CopyStore fills an unused PostgreSQL database from the home, and then turns the home's listeners off, since its credentials
// would not follow the team hub's revocations. No daemon may run on either.
func CopyStore(ctx context.Context, h homedir.Home, url string) (copied Copied, err error) {
	postgres, err := store.NewPostgres(url)
	if err != nil {
		return copied, err
	}
	if _, err := os.Stat(h.Path(logsFile)); err != nil {
		return copied, fmt.Errorf("there is nothing to copy: %w", err)
	}
	settings, err := LoadConfig(h)
	if err != nil {
		return copied, err
	}
	if settings.Network.Listen != "" {
		return copied, fault.Invalid.Errorf("nothing was copied, because %s has `listen`, and this hub must not answer beside "+
			"the team hub: remove that line, and give its address to the team hub", h.ConfigFile())
	}
	unlock, err := lockAtRest(ctx, h)
	if err != nil {
		return copied, err
	}
	defer unlock()
	from, err := store.Open(ctx, h.Path(logsFile))
	if err != nil {
		return copied, err
	}
	defer func() { err = errors.Join(err, from.Close()) }()
	copied, err = count(ctx, from)
	if err != nil {
		return copied, err
	}
	copied.Database = postgres.String()
	to, err := postgres.Open(ctx, func(why error) error { return fmt.Errorf("nothing was copied to %s: %w", postgres, why) })
	if err != nil {
		return copied, err
	}
	defer func() { err = errors.Join(err, to.Close()) }()
	// Without the machine's id, the team hub takes a new one, so that this machine can join it.
	err = to.CopyFrom(ctx, from, store.Cargo{
		Settings: []string{rules.Setting, network.ChosenSetting, network.PortSetting, push.KeysSetting, push.DevicesSetting},
		From:     durable.Folder(h), Paths: []string{blobs.Folder, link.AsideFolder, network.CertificateFile},
	})
	if err != nil {
		return copied, err
	}
	if err := errors.Join(network.TurnOffAtRest(ctx, from), from.SetSetting(phone.Setting, "")); err != nil {
		return copied, fmt.Errorf("the hub was copied, but this one may still listen: run `switchboard listen --off` here: %w", err)
	}
	return copied, nil
}

func count(ctx context.Context, logs *store.Store) (c Copied, _ error) {
	own, err := logs.Setting(ctx, "machine id")
	machines, unread := logs.Machines(ctx)
	for _, m := range machines {
		sessions, unread := logs.Cursors(ctx, m.ID)
		err = errors.Join(err, unread)
		if m.ID == own {
			c.Machine, c.Own = m.Name, len(sessions)
		} else {
			c.Machines, c.Mirrored = c.Machines+1, c.Mirrored+len(sessions)
		}
	}
	return c, errors.Join(err, unread)
}
