package daemon

import (
	"context"
	"os"
	"sync"

	"switchboard/backend"
	"switchboard/backend/agents"
	"switchboard/backend/config"
	"switchboard/backend/schedules"
	"switchboard/backend/teams"
	"switchboard/backend/webhook"
	"switchboard/hub/api"
	"switchboard/hub/link"
	"switchboard/internal/durable"
)

// serve runs a daemon that has agents. It starts each part after those it needs, and ends them in the opposite order.
func (d *daemon) serve(ctx context.Context) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	if err := ignoreState(d.home); err != nil {
		return err
	}
	registry := agents.New(string(d.home), d.config.agents(), d.store, d.Log)
	defer registry.Close()
	if d.Model != nil {
		registry.Builtin.Models.Add(d.Model)
	}
	credentials := teams.NewCredentials()
	base, err := d.newBase(ctx, durable.Folder(d.home), credentials.Authenticate)
	if err != nil {
		return err
	}
	defer base.close()
	sender, err := webhook.New(ctx, d.store, base.inbox)
	if err != nil {
		return err
	}
	parts, err := d.newBackend(ctx, base, registry, credentials)
	if err != nil {
		return err
	}
	defer parts.Close()
	authority := link.Authority{Hub: base.hub}
	planned, err := schedules.Open(ctx, schedules.Options{
		Store: d.store, Lifecycle: parts.Lifecycle, Turns: parts.Turns, Teams: parts.Teams, Budgets: parts.Budgets,
		Authority: authority, TryPrompt: parts.TryPrompt, Stopping: parts.Sessions.Stopping, Log: d.Log,
	})
	if err != nil {
		return err
	}
	parts.Checkouts.IsScheduled = planned.StartsIn
	restarter, endRestarts := d.offerRestart(ctx, parts, stop)
	defer endRestarts()
	settings, stopWatching := d.watchSettings(ctx, registry, parts.Config)
	defer stopWatching()
	machine := api.Machine{Local: d.local(base), Backend: parts, Webhook: sender, Settings: settings, Schedules: planned}
	checkProfile := func(name string) error {
		_, err := parts.Approvals.Limits(name)
		return err
	}
	front := d.newFront(base, frontOptions{
		handlers: machine.Handlers(), restarter: restarter, stop: stop, checkProfile: checkProfile,
	})
	if d.Trial {
		return nil
	}

	stopSessions, err := parts.Start(ctx, front.uplinks.InUse)
	if err != nil {
		return err
	}
	defer front.answer()()
	defer front.uplinks.Close()
	defer front.push.Close()
	defer sender.Close()
	// The sessions end while clients, hubs, phones and the webhook can still hear how.
	defer stopSessions()
	if err := front.uplinks.Start(ctx); err != nil {
		return err
	}
	if err := front.listen(ctx); err != nil {
		return err
	}
	settingUp, err := parts.Shell.Recover(ctx, parts.Teams.MachineID)
	if err != nil {
		parts.Teams.Log.Error("a set-up command was not begun again", "error", err)
	}
	parts.Teams.Recover(ctx, settingUp)
	if err := sender.Start(ctx, places{front}); err != nil {
		return err
	}
	if err := d.announce(front); err != nil {
		return err
	}
	var watching sync.WaitGroup
	watching.Go(func() { parts.Terminals.CloseRevoked(ctx, authority.Renew) })
	planned.Run(ctx)
	watching.Wait()
	return nil
}

func (d *daemon) newBackend(
	ctx context.Context, b *base, registry *agents.Registry, credentials teams.Credentials,
) (*backend.Backend, error) {
	// Without it, no outside agent can be a team's member, and says why.
	program, _ := os.Executable()
	return backend.New(ctx, backend.Options{
		Home: string(d.home), MachineID: d.machineID, MachineName: func() string { return b.hub.Self().Name },
		Store: d.store, Blobs: b.hub.Blobs, Rules: b.rules, Agents: registry, Config: config.New(d.sessionConfig(d.config)),
		Members: teams.Access{Program: program, URL: b.socketURL(), Credentials: credentials}, Log: d.Log,
	})
}
