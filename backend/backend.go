// Package backend puts together what a machine needs to run agents: the live sessions, and each feature that plugs into them.
package backend

import (
	"context"
	"fmt"
	"log/slog"
	"path/filepath"
	"sync"
	"time"

	"switchboard/backend/agents"
	"switchboard/backend/approvals"
	"switchboard/backend/aside"
	"switchboard/backend/attachments"
	"switchboard/backend/budgets"
	"switchboard/backend/checkouts"
	"switchboard/backend/config"
	"switchboard/backend/confine"
	"switchboard/backend/halts"
	"switchboard/backend/handover"
	"switchboard/backend/history"
	"switchboard/backend/images"
	"switchboard/backend/lifecycle"
	"switchboard/backend/live"
	"switchboard/backend/loops"
	"switchboard/backend/pictures"
	"switchboard/backend/places"
	"switchboard/backend/policy"
	"switchboard/backend/ports"
	"switchboard/backend/processes"
	"switchboard/backend/prompts"
	"switchboard/backend/pulls"
	"switchboard/backend/rules"
	"switchboard/backend/scripts"
	"switchboard/backend/shell"
	"switchboard/backend/strangers"
	"switchboard/backend/teams"
	"switchboard/backend/terminals"
	"switchboard/backend/titles"
	"switchboard/backend/turns"
	"switchboard/internal/proc"
	"switchboard/sessions"
	"switchboard/sessions/blobs"
	"switchboard/sessions/store"
)

// Options configures a backend.
type Options struct {
	// Home is the daemon's folder.
	Home      string
	MachineID string
	// MachineName is asked each time, since a machine can be renamed.
	MachineName func() string
	Store       *store.Store
	Blobs       *blobs.Store
	Rules       *rules.Book
	Agents      *agents.Registry
	Config      *config.Current
	Members     teams.Access
	Log         *slog.Logger
}

// Backend is the parts, each of which is safe for concurrent use.
type Backend struct {
	Config    *config.Current
	Agents    *agents.Registry
	Sessions  *live.Sessions
	Approvals *approvals.Approvals
	Aside     *aside.Asker
	Prompts   *prompts.Steps
	Turns     *turns.Turns
	Checkouts *checkouts.Commands
	Shell     *shell.Shell
	Lifecycle *lifecycle.Lifecycle
	History   *history.History
	Teams     *teams.Teams
	Pulls     *pulls.Pulls
	Confine   *confine.Confine
	Terminals *terminals.Terminals
	Ports     *ports.Blocks
	Scripts   *scripts.Scripts
	Processes *processes.Processes
	Budgets   *budgets.Budgets

	Attachments *attachments.Store

	options Options
	images  *images.Store
	titles  *titles.Titles
	places  *places.Places
	halts   *halts.Halts
}

// New makes each part from those before it. The caller must call Close.
func New(ctx context.Context, o Options) (*Backend, error) {
	blocks, err := ports.Open(ctx, o.Store, o.Log)
	if err != nil {
		return nil, err
	}
	imageStore := images.NewStore(o.Blobs)
	attached, err := attachments.NewStore(o.Home, o.Blobs, imageStore)
	if err != nil {
		return nil, err
	}
	denied := func(s sessions.Session) func(string) bool {
		return o.Config.Get().Policy.Hidden(policy.FolderOf(s), o.Rules.For(s))
	}
	folders, err := checkouts.Open(ctx, o.Home, o.Store, o.MachineID, denied, o.Log)
	if err != nil {
		return nil, err
	}
	environment := o.Agents.Builtin.Environment
	machine := live.New()
	halter := &halts.Halts{}
	room := places.New(o.Config, machine.Change, halter)
	confiner := confine.New(confine.Options{
		Home: o.Home, DaemonURL: o.Members.URL, Config: o.Config, Rules: o.Rules, Agents: o.Agents, Env: environment,
		Block: room.Block, SavedOutside: folders.SavedOutside, Log: o.Log,
	})
	limits, err := budgets.Open(ctx, budgets.Options{
		MachineID: o.MachineID, Sessions: machine, Store: o.Store, Config: o.Config, Agents: o.Agents, Halts: halter, Log: o.Log,
	})
	if err != nil {
		folders.Close()
		return nil, err
	}
	approver := approvals.New(approvals.Options{
		Sessions: machine, Store: o.Store, Config: o.Config, Rules: o.Rules, Agents: o.Agents,
		CheckSandbox: confiner.Check, CheckHalt: limits.CheckAnswer, IsForeign: folders.IsForeign,
	})
	recipients := handover.Recipients{Store: o.Store, Files: folders}
	asker := aside.New(machine, o.Agents, confiner, limits, recipients, o.Store, filepath.Join(o.Home, "summaries"), o.Log)
	steps, err := prompts.Open(ctx, prompts.Options{
		Home: o.Home, Store: o.Store, Env: environment(), Aside: asker, Profiles: approver, IsForeign: folders.IsForeign, Log: o.Log,
	})
	if err != nil {
		folders.Close()
		return nil, err
	}
	queue := turns.New(turns.Options{
		MachineID: o.MachineID, Sessions: machine, Store: o.Store, Attachments: attached, Config: o.Config, Agents: o.Agents, Prompts: steps,
		Log: o.Log,
	})
	shells := terminals.New(terminals.Options{
		Home: o.Home, Sessions: machine, Store: o.Store, Check: approver.CheckTerminal, Env: environment, Ports: blocks.Variables, Log: o.Log,
	})
	runs, err := scripts.Open(ctx, scripts.Options{
		Sessions: machine, Store: o.Store, Checkouts: folders, Terminals: shells, Ports: blocks, Sandboxes: confiner,
		Decide: approver.Decide, CheckByHand: approver.CheckByHand, Env: environment,
	})
	if err != nil {
		steps.Close()
		folders.Close()
		return nil, err
	}
	commands := &checkouts.Commands{
		CheckIdle: shells.CheckIdle, TearDown: runs.TearDown, Recipients: recipients, ReadsUnasked: approver.ReadsUnasked,
		Checkouts: folders, Sessions: machine, CheckByHand: approver.CheckByHand, Answer: asker.Answer, Prompt: queue.Start,
	}
	life := &lifecycle.Lifecycle{
		MachineID: o.MachineID, MachineName: o.MachineName, Sessions: machine, Store: o.Store, Blobs: o.Blobs, Config: o.Config,
		Agents: o.Agents, Approvals: approver, Checkouts: folders, Memories: steps.Memory, Summaries: asker, Log: o.Log,
		Sandboxes:   confiner,
		Attachments: attached,
	}
	published, err := pulls.Open(ctx, pulls.Options{
		Home: o.Home, MachineID: o.MachineID, Sessions: machine, Store: o.Store, Config: o.Config,
		Checkouts: folders, Lifecycle: life, Turns: queue, Recipients: recipients, Log: o.Log,
	})
	if err != nil {
		steps.Close()
		return nil, err
	}
	return &Backend{
		Config: o.Config, Agents: o.Agents, Sessions: machine, Approvals: approver, Aside: asker, Prompts: steps,
		Turns: queue, Checkouts: commands, Lifecycle: life, Pulls: published, Confine: confiner, options: o, images: imageStore,
		Shell:     &shell.Shell{Sessions: machine, Store: o.Store, Setups: folders, Sandboxes: confiner, Env: environment, Ports: blocks.Variables},
		Terminals: shells, Ports: blocks, Scripts: runs, Budgets: limits, places: room, halts: halter,
		Processes: &processes.Processes{MachineID: o.MachineID, Store: o.Store, Terminals: shells, MayDrive: approver.MayDrive},
		titles: &titles.Titles{
			Config: o.Config, Agents: o.Agents, Change: machine.Change, Answer: asker.Answer, NameBranch: commands.NameBranch, Log: o.Log,
		},
		History: &history.History{
			MachineID: o.MachineID, Sessions: machine, Store: o.Store, Blobs: o.Blobs, Images: imageStore, Agents: o.Agents,
			Approvals: approver, Aside: asker, Checkouts: commands, Lifecycle: life, Turns: queue, Attachments: attached, Log: o.Log,
		},
		Attachments: attached,
		Teams: teams.New(teams.Options{
			Access: o.Members, MachineID: o.MachineID, Sessions: machine, Store: o.Store, Config: o.Config, Agents: o.Agents,
			Checkouts: folders, Lifecycle: life, Turns: queue, Sandboxes: confiner, Urge: room.Urge, Env: environment, Log: o.Log,
			HaltReason: halter.Reason, Prompts: steps,
		}),
	}, nil
}

// Start ends what an earlier run left behind, and lets sessions work until stop is called.
// That ends every agent, and every running turn as interrupted.
func (b *Backend) Start(ctx context.Context, inUse lifecycle.InUse) (stop func(), _ error) {
	o := b.options
	if err := endLeftovers(ctx, o.Store, o.Log); err != nil {
		return nil, err
	}
	b.Confine.Recover(ctx)
	if err := b.Attachments.RemoveLeftovers(ctx, o.Store); err != nil {
		o.Log.Warn("the attached files of a session that is gone were not removed", "error", err)
	}
	stopSessions, err := live.Start(ctx, b.Sessions, live.Options{
		MachineID: o.MachineID, Store: o.Store, Blobs: o.Blobs, Images: b.images, Agents: o.Agents, Log: o.Log,
		Decide: b.Approvals.Decide, Hooks: b.hooks(ctx), PlaceFiles: b.Attachments.Place, PlaceImages: b.Attachments.PlaceImages,
		IdleTimeout: func() time.Duration { return o.Config.Get().IdleTimeout },
	})
	if err != nil {
		return nil, err
	}
	b.Prompts.Follow()
	ctx, cancel := context.WithCancel(context.WithoutCancel(ctx))
	var housekeeping sync.WaitGroup
	housekeeping.Go(func() {
		b.Lifecycle.KeepHouse(ctx, func(ctx context.Context, among []sessions.Session) []string {
			return append(inUse(ctx, among), b.Terminals.InUse()...)
		})
	})
	housekeeping.Go(func() { b.Checkouts.MigrateAll(ctx) })
	housekeeping.Go(func() { b.Confine.TellSessions(ctx, b.Sessions.Change) })
	housekeeping.Go(func() { b.Confine.RenewExposed(ctx, b.Sessions.Change, b.Turns) })
	housekeeping.Go(func() { b.Pulls.Follow(ctx) })
	housekeeping.Go(func() { b.Budgets.Run(ctx) })
	housekeeping.Go(func() { b.places.Run(ctx) })
	housekeeping.Go(func() { b.Turns.ResumeAtResets(ctx) })
	return func() {
		cancel()
		b.Terminals.Stop()
		stopSessions()
		b.Turns.Wait()
		b.titles.Wait()
		housekeeping.Wait()
		b.Budgets.Close()
	}, nil
}

// hooks lists them in their order. A turn that a profile refuses goes no further, and the files are recorded before
// anything else is prepared. The prompts come last, since they pass on the notes that the others have added.
func (b *Backend) hooks(ctx context.Context) []live.Hooks {
	return []live.Hooks{
		b.Approvals.Hooks(),
		b.Agents.Hooks(b.options.Store),
		b.Checkouts.Hooks(),
		b.Turns.Hooks(),
		b.Budgets.Hooks(),
		(&loops.Loops{Config: b.Config, Halts: b.halts}).Hooks(),
		b.halts.Hooks(b.Turns, b.options.Log),
		b.places.Hooks(),
		b.Shell.Hooks(),
		b.History.Hooks(),
		b.Attachments.Hooks(),
		b.Teams.Hooks(),
		b.Pulls.Hooks(),
		b.Ports.Hooks(),
		b.Confine.Hooks(b.Turns),
		(&strangers.Strangers{Changes: b.Checkouts.ForeignChanges}).Hooks(),
		pictures.Pictures{Images: b.images, ReadsUnasked: b.Approvals.ReadsUnasked}.Hooks(),
		b.Terminals.Hooks(),
		b.titles.Hooks(context.WithoutCancel(ctx)),
		b.Prompts.Hooks(),
	}
}

// TryPrompt returns the turn that a prompt would be in a session that is yet to be made, or why that would refuse it.
func (b *Backend) TryPrompt(ctx context.Context, s sessions.Session, text string) (sessions.Turn, error) {
	turn, err := b.Turns.Try(s, text)
	if err != nil {
		return turn, err
	}
	for _, hooks := range b.hooks(ctx) {
		if hooks.Admit == nil {
			continue
		}
		if err := hooks.Admit(s, &turn); err != nil {
			return turn, err
		}
	}
	return turn, nil
}

// endLeftovers kills the processes that an earlier run started and did not end.
func endLeftovers(ctx context.Context, logs *store.Store, log *slog.Logger) error {
	leftovers, err := logs.Processes(ctx)
	if err != nil {
		return fmt.Errorf("finding the processes that the last run left: %w", err)
	}
	for _, id := range leftovers {
		proc.Kill(id)
		if err := logs.ForgetProcess(id.Marker); err != nil {
			log.Warn("a leftover process was ended but is still on record", "error", err)
		}
	}
	return nil
}

// Close releases what New has opened, once nothing calls the parts any more.
func (b *Backend) Close() {
	b.Prompts.Close()
	b.Checkouts.Close()
}
