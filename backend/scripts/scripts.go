// Package scripts runs the run and teardown commands of a worktree.yaml, outside any turn, and helps to write that file.
package scripts

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync"

	"switchboard/backend/agent"
	"switchboard/backend/checkouts"
	"switchboard/backend/git"
	"switchboard/backend/live"
	"switchboard/backend/ports"
	"switchboard/backend/sandbox"
	"switchboard/backend/terminals"
	"switchboard/backend/workspace"
	"switchboard/internal/fault"
	"switchboard/internal/proc"
	"switchboard/internal/setting"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
	"switchboard/sessions/store"
)

// Sandboxes runs commands as a session's agent would be run.
type Sandboxes interface {
	Holds(sessions.Session) bool
	Requires(s sessions.Session, moreProfiles ...string) bool
	Enclose(context.Context, sessions.Session, agent.Asker, proc.Ledger) (sandbox.Room, error)
	EncloseServer(context.Context, sessions.Session, agent.Asker, proc.Ledger) (sandbox.Room, error)
}

// Options configures Scripts.
type Options struct {
	Sessions  *live.Sessions
	Store     *store.Store
	Checkouts *checkouts.Checkouts
	Terminals *terminals.Terminals
	Ports     *ports.Blocks
	Sandboxes Sandboxes
	Decide    live.Decide
	// CheckByHand refuses a session whose profile lets nobody run commands.
	CheckByHand func(sessions.Session) error
	Env         func() []string
}

// Scripts is safe for concurrent use.
type Scripts struct {
	options Options
	// starting keeps two calls from starting the same command.
	starting sync.Mutex

	mu sync.Mutex
	// approved has the command that was last approved under each key.
	approved map[string]approval
}

// Open reads what was approved.
func Open(ctx context.Context, options Options) (*Scripts, error) {
	sc := &Scripts{options: options, approved: map[string]approval{}}
	if err := setting.Load(ctx, options.Store, settingName, &sc.approved); err != nil {
		return nil, fmt.Errorf("reading the approved run commands: %w", err)
	}
	return sc, nil
}

func named(all []protocol.Script, name string) (protocol.Script, bool) {
	if i := slices.IndexFunc(all, func(s protocol.Script) bool { return s.Name == name }); i >= 0 {
		return all[i], true
	}
	return protocol.Script{}, false
}

// List describes a session's run commands. One that is running is given as it was started.
func (sc *Scripts) List(ctx context.Context, _ sessions.Actor, p protocol.SessionParams) (protocol.ScriptsResult, error) {
	result := protocol.ScriptsResult{Scripts: []protocol.Script{}}
	head, err := sc.options.Store.Head(ctx, p.SessionID)
	if err != nil {
		return result, err
	}
	config, err := git.ReadWorktreeConfig(head.Session.Origin())
	if err != nil {
		result.Problem = fault.Text(err)
	}
	begun := sc.options.Terminals.Scripts(p.SessionID)
	for _, command := range config.Run {
		script := sc.newRun(head.Session, command, runKey).describe()
		last, _ := named(begun, command.Name)
		script.TerminalID = last.TerminalID
		script.Outcome = last.Outcome
		if last.Running {
			script = last
		}
		result.Scripts = append(result.Scripts, script)
	}
	for _, script := range begun {
		if _, isListed := named(result.Scripts, script.Name); !isListed {
			result.Scripts = append(result.Scripts, script)
		}
	}
	return result, nil
}

func findCommand(s sessions.Session, name string) (none protocol.ConfiguredCommand, _ error) {
	config, err := git.ReadWorktreeConfig(s.Origin())
	if err != nil {
		return none, err
	}
	for _, command := range config.Run {
		if command.Name == name {
			return command, nil
		}
	}
	return none, fault.NotFound.Errorf("%s has no run command %.64q in %s", s.Origin(), name, git.WorktreeConfigName)
}

// Start starts a run command, unless it is running.
func (sc *Scripts) Start(ctx context.Context, actor sessions.Actor, p protocol.StartScriptParams) (none protocol.Script, _ error) {
	sc.starting.Lock()
	defer sc.starting.Unlock()
	if script, _ := named(sc.options.Terminals.Scripts(p.SessionID), p.Name); script.Running {
		return script, nil
	}
	head, err := sc.options.Store.Head(ctx, p.SessionID)
	if err != nil {
		return none, err
	}
	session := head.Session
	if err := cmp.Or(session.CheckNotTrashed(), workspace.CheckPresent(session)); err != nil {
		return none, err
	}
	command, err := findCommand(session, p.Name)
	if err != nil {
		return none, err
	}
	r := sc.newRun(session, command, runKey)
	if err := r.approve(actor, p.Approve); err != nil {
		return none, err
	}
	sc.options.Terminals.StopScripts(session.ID, p.Name)
	room, err := r.room(context.WithoutCancel(ctx), sc.options.Sandboxes.EncloseServer)
	if err != nil {
		return none, err
	}
	script := terminals.Script{ConfiguredCommand: command, Room: room, Sandboxed: r.inside}
	if err := sc.options.Terminals.StartScript(session.ID, script); err != nil {
		return none, err
	}
	started, _ := named(sc.options.Terminals.Scripts(session.ID), p.Name)
	return started, nil
}

// Stop does nothing to one that is not running.
func (sc *Scripts) Stop(ctx context.Context, _ sessions.Actor, p protocol.ScriptParams) (none protocol.None, _ error) {
	head, err := sc.options.Store.Head(ctx, p.SessionID)
	if err != nil {
		return none, err
	}
	if _, isBegun := named(sc.options.Terminals.Scripts(p.SessionID), p.Name); !isBegun {
		_, err := findCommand(head.Session, p.Name)
		return none, err
	}
	sc.options.Terminals.StopScripts(p.SessionID, p.Name)
	return none, nil
}
