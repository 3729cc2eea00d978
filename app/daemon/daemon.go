// Package daemon puts the parts of a running Switchboard together: its home folder, configuration,
// store, backend and hub.
package daemon

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"net/http"
	"os"
	"strings"
	"time"

	"github.com/gofrs/flock"
	"github.com/google/uuid"

	"switchboard/app/homedir"
	"switchboard/backend/builtin/model"
	"switchboard/hub/api"
	"switchboard/hub/auth"
	"switchboard/hub/invite"
	"switchboard/hub/network"
	"switchboard/hub/restart"
	"switchboard/internal/durable"
	"switchboard/internal/fault"
	"switchboard/sessions/store"
)

// ErrAlreadyRunning means that another daemon holds the home's lock.
var ErrAlreadyRunning = errors.New("a daemon is already running on this home")

// Options configures a daemon.
type Options struct {
	// Name renames this machine, for good. Its first name is its host's.
	Name string
	// Network overrides the fields of config.yaml that it sets.
	Network network.Settings
	// Store, if set, is the URL of a team hub's database, in place of the one that the environment or config.yaml gives.
	Store string
	// Model, if set, is the built-in agent's default.
	Model model.Model
	// Demo, if set, answers demo/start with a link.
	Demo func(context.Context) (string, error)
	// PushTransport, if set, carries pushes in place of the transport that connects only to public addresses.
	PushTransport http.RoundTripper
	// Log is slog's default if nil.
	Log *slog.Logger
	// Ready, if set, is called once clients can connect.
	Ready func(homedir.Address)
	// Restart, if set, lets clients ask for one. It is told which program is to take over once Serve has returned.
	Restart func(program string)
	// Program is the one that this process runs. Restart needs it.
	Program restart.Program
	// Trial ends the daemon once its databases are migrated and its parts are made. It has then answered nobody and started no session.
	Trial bool
	// Service, if set, lets clients install and remove the home's service.
	Service api.SystemService
}

// Serve runs a daemon until ctx ends or a client stops it.
func Serve(ctx context.Context, home homedir.Home, options Options) (err error) {
	options.Log = cmp.Or(options.Log, slog.Default())
	if options.Service == nil {
		options.Service = api.NoService{}
	}
	if options.Demo == nil {
		options.Demo = api.NoDemo
	}
	config, text, err := readConfig(home)
	if err != nil {
		return err
	}
	d := &daemon{Options: options, home: home, config: config, configText: text}
	if url := cmp.Or(options.Store, config.StoreURL()); url != "" {
		d.postgres, err = store.NewPostgres(url)
		if err != nil {
			return err
		}
	}
	unlock, err := lockHome(ctx, home)
	if err != nil {
		return err
	}
	defer unlock()
	if d.postgres != nil && d.Trial {
		return d.postgres.TryUpgrade(ctx)
	}
	if d.postgres != nil {
		return d.serveTeam(ctx)
	}
	if err := home.OnLocalDisk(); err != nil {
		return err
	}
	d.store, err = store.Open(ctx, home.Path(logsFile))
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, d.store.Close()) }()
	if err := d.identify(ctx); err != nil {
		return err
	}
	return d.serve(ctx)
}

// lockHome makes the home private and this daemon's alone.
func lockHome(ctx context.Context, h homedir.Home) (unlock func(), _ error) {
	if err := h.Writable(); err != nil {
		return nil, err
	}
	if err := errors.Join(os.MkdirAll(string(h), 0o700), os.Chmod(string(h), 0o700)); err != nil {
		return nil, fmt.Errorf("making the home folder: %w", err)
	}
	return takeLock(ctx, h)
}

// takeLock is lockHome for a home that exists, and may be full.
func takeLock(ctx context.Context, h homedir.Home) (unlock func(), _ error) {
	// A client that only looks whether a daemon is running holds the lock for an instant.
	ctx, cancel := context.WithTimeout(ctx, 300*time.Millisecond)
	defer cancel()
	lock := flock.New(h.Path("daemon.lock"))
	if _, err := lock.TryLockContext(ctx, 10*time.Millisecond); errors.Is(err, context.DeadlineExceeded) {
		return nil, fmt.Errorf("%w, %s: use that one, or end it with `switchboard stop`", ErrAlreadyRunning, h)
	} else if err != nil {
		return nil, fmt.Errorf("locking the home folder: %w", err)
	}
	_ = os.Remove(h.Path("hub.json"))
	if err := store.RemoveCutRebuilds(string(h)); err != nil {
		return nil, errors.Join(fmt.Errorf("removing what a rebuild has left in the home folder: %w", err), lock.Close())
	}
	return func() {
		_ = os.Remove(h.Path("hub.json"))
		_ = lock.Close()
	}, nil
}

type daemon struct {
	Options
	home homedir.Home
	// config is what the daemon started with, and configText the file that said it.
	config     Config
	configText []byte
	store      *store.Store
	// postgres is set for a team hub.
	postgres  *store.Postgres
	machineID string
	token     string
}

func (d *daemon) identify(ctx context.Context) (err error) {
	d.machineID, err = d.store.Setting(ctx, "machine id")
	if err != nil {
		return err
	}
	d.machineID = cmp.Or(d.machineID, uuid.NewString())
	kept, err := d.store.Machine(ctx, d.machineID)
	switch unknown := fault.KindOf(err) == fault.NotFound; {
	case unknown && d.postgres != nil:
		kept.Name = teamHubName
	case unknown:
		kept.Name, _ = os.Hostname()
		kept.Name, _, _ = strings.Cut(kept.Name, ".")
		if invite.CheckName(kept.Name) != nil {
			kept.Name = "local"
		}
	case err != nil:
		return err
	}
	d.Name = cmp.Or(d.Name, kept.Name)
	if err := invite.CheckName(d.Name); err != nil {
		return err
	}
	token, err := os.ReadFile(d.home.Path("token"))
	if errors.Is(err, fs.ErrNotExist) || err == nil && len(token) == 0 {
		token = []byte(auth.NewSecret())
		err = durable.WriteFile(d.home.Path("token"), token)
	}
	d.token = string(token)
	return errors.Join(err, d.store.SetSetting("machine id", d.machineID), d.store.NameMachine(d.machineID, d.Name))
}
