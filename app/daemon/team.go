package daemon

import (
	"context"
	"errors"
	"os"
	"time"

	"switchboard/app/homedir"
	"switchboard/hub/restart"
	"switchboard/internal/fault"
)

const (
	teamHubName = "team-hub"
	// outagePause is how often a hub that has lost its database looks whether it is back.
	outagePause = 200 * time.Millisecond
)

// serveTeam is a standby whenever it cannot be the active hub. Each time that it becomes that, it starts afresh from the database.
func (d *daemon) serveTeam(ctx context.Context) (err error) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	for name := d.Name; ctx.Err() == nil; d.Name = name {
		var said error
		if d.store, err = d.postgres.Open(ctx, func(why error) error {
			if said == nil || why.Error() != said.Error() {
				said = why
				d.wait(why)
			}
			return nil
		}); err != nil {
			break
		}
		// Why it waited no longer holds.
		_ = os.Remove(d.home.Path("hub.json"))
		err = d.identify(ctx)
		if err == nil {
			err = d.lead(ctx, stop)
		}
		// What has failed along with the database may work the next time.
		if err != nil && d.store.Ping() != nil {
			err = nil
		}
		err = errors.Join(err, d.store.Close())
		if err != nil {
			break
		}
	}
	if ctx.Err() != nil {
		return nil
	}
	return err
}

// wait tells the log, and this machine's clients, why the hub does not answer.
func (d *daemon) wait(why error) {
	d.Log.Warn("waiting", "database", d.postgres, "why", why)
	if err := publish(d.home, homedir.Address{PID: os.Getpid(), Waiting: why.Error(), Database: d.postgres.String()}); err != nil {
		d.Log.Warn("that was not noted in the home folder", "error", err)
	}
}

// lead is the active hub until ctx ends, or another hub may be.
func (d *daemon) lead(ctx context.Context, stop func()) error {
	base, err := d.newBase(ctx, d.store.Files(), nil)
	if err != nil {
		return err
	}
	defer base.close()
	restarter, endRestarts := d.offerRestart(ctx, restart.NoWork{}, stop)
	defer endRestarts()
	// Each machine has profiles of its own.
	anyProfile := func(string) error { return nil }
	front := d.newFront(base, frontOptions{
		handlers: d.local(base).Handlers(), restarter: restarter, stop: stop, checkProfile: anyProfile,
	})
	defer front.answer()()
	// A copied store may hold the rules of hubs that its machine had joined.
	if err := front.rules.KeepHubs(func(string) bool { return false }); err != nil {
		return err
	}
	defer front.push.Close()
	if err := front.listen(ctx); err != nil {
		return err
	}
	// A hub that nobody can reach must not keep the lock from one that they could.
	if problem := front.network.State().Problem; problem != "" {
		return fault.Invalid.Errorf("%s. That listener is the one that the database remembers, and --listen comes before it", problem)
	}
	if err := d.announce(front); err != nil {
		return err
	}
	for sweep := time.After(time.Minute); ; sweep = time.After(time.Hour) {
		select {
		case <-sweep:
			if err := d.store.Sweep(ctx, front.hub.Blobs); err != nil {
				d.Log.Warn("housekeeping failed", "error", err)
			}
		case <-d.store.Writable().Done():
			d.wait(context.Cause(d.store.Writable()))
			// While no hub can be active, this one keeps its listeners, to tell callers why.
			for d.postgres.Down(ctx) {
				time.Sleep(outagePause)
			}
			return nil
		case <-ctx.Done():
			return nil
		}
	}
}
