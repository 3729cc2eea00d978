package lifecycle

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"switchboard/backend/checkouts"
	"switchboard/backend/live"
	"switchboard/backend/profile"
	"switchboard/backend/shell"
	"switchboard/backend/workspace"
	"switchboard/internal/fault"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

// Create makes a session. Its agent starts with its first prompt.
func (l *Lifecycle) Create(ctx context.Context, actor sessions.Actor, p protocol.CreateParams) (protocol.SessionResult, error) {
	id, err := sessions.ChosenID("sessionId", p.SessionID)
	if err != nil {
		return protocol.SessionResult{}, err
	}
	p.Workspace, err = l.WorkspaceFor(actor, p)
	if err != nil {
		return protocol.SessionResult{}, err
	}
	if p.ResumeLast {
		last, err := l.resumeLast(ctx, actor, p)
		if fault.KindOf(err) != fault.NotFound || p.Agent == "" {
			return last, err
		}
	}
	if p.Agent == "" {
		return protocol.SessionResult{}, fault.Invalid.Errorf("the agent is missing: choose one")
	}
	describe := func() (sessions.Session, error) { return l.Describe(ctx, actor, id, p) }
	return l.Begin(ctx, actor, Beginning{ID: id, Describe: describe, Worktree: p.WorktreeParams, Topic: p.Topic})
}

// WorkspaceFor returns the folder that the params name, or else the one that a profile fixes.
func (l *Lifecycle) WorkspaceFor(actor sessions.Actor, p protocol.CreateParams) (string, error) {
	// A profile that is not defined is refused by Describe.
	fixed, _ := l.Approvals.Limits(profilesOf(actor, p)...)
	folder := cmp.Or(p.Workspace, fixed.Workspace)
	if folder == "" {
		return "", fault.Invalid.Errorf("the workspace is missing: choose a folder")
	}
	return folder, nil
}

func profilesOf(actor sessions.Actor, p protocol.CreateParams) []string {
	return profile.Names([]string{p.Profile}, actor.Profiles)
}

// Beginning is how a session is to be made.
type Beginning struct {
	ID string
	// Describe returns the session, or refuses it. It is called only if that does not exist, and so a repeat
	// succeeds even if what the first call needed is gone by now.
	Describe func() (sessions.Session, error)
	Worktree protocol.WorktreeParams
	// Topic is as in session/create.
	Topic string
	// Files, if set, names another session's files for the worktree to begin with.
	Files *protocol.RewindParams
	// Replaces, if set, is a worktree that is gone. The session gets a new one in its place, unless it has a base or files.
	Replaces *sessions.SessionWorktree
	// Fill, if set, adds to its first commit.
	Fill func(*live.Session)
	// Load is Fill for what can fail, which then leaves no session.
	Load func(*live.Session) error
}

// Begin makes a session, whole or not at all. If it exists already, it only returns that.
func (l *Lifecycle) Begin(ctx context.Context, actor sessions.Actor, b Beginning) (protocol.SessionResult, error) {
	var setup string
	prepare := func() (sessions.Session, error) {
		created, err := b.Describe()
		if err != nil {
			return created, err
		}
		// A stop of the daemon ends this, and would otherwise leave every agent running until it is over.
		err = l.Sessions.Occupy(ctx, func(ctx context.Context) (err error) {
			setup, err = l.addWorktree(ctx, actor, &created, b)
			if err != nil {
				return err
			}
			created.Checkout = l.Checkouts.DescribeNew(ctx, created)
			return nil
		})
		return created, err
	}
	session, err := l.Sessions.Create(ctx, b.ID, prepare, func(s *live.Session) error {
		if b.Load != nil {
			if err := b.Load(s); err != nil {
				return err
			}
		}
		// A prompt that Fill queues needs the worktree to have been set up.
		if setup != "" {
			s.Queue(shell.SetupTurn(setup))
		}
		if b.Fill != nil {
			b.Fill(s)
		}
		return nil
	})
	if err != nil {
		return protocol.SessionResult{}, err
	}
	if !actor.Sees(session.Origin()) {
		return protocol.SessionResult{}, fault.Invalid.Errorf("this sessionId is taken: pick another")
	}
	return protocol.SessionResult{Session: session}, nil
}

// addWorktree moves a new session to a worktree if it is to have one, and returns the command that sets that up, if any.
func (l *Lifecycle) addWorktree(ctx context.Context, actor sessions.Actor, created *sessions.Session, b Beginning) (string, error) {
	base := b.Worktree.Base
	var files checkouts.Files
	if b.Replaces != nil && base == "" {
		base, files = l.Checkouts.InPlaceOf(ctx, actor, *created, *b.Replaces)
	}
	if !b.Worktree.Worktree && b.Replaces == nil {
		if b.Worktree.Base != "" || b.Files != nil {
			return "", fault.Invalid.Errorf("base and files need worktree")
		}
		l.Checkouts.Inherit(ctx, *created)
		return "", nil
	}
	if b.Files != nil {
		found, err := l.Checkouts.FilesFor(ctx, actor, *created, *b.Files)
		if err != nil {
			return "", err
		}
		files = found
	}
	return l.Checkouts.Make(ctx, actor, created, base, b.Topic, files)
}

func (l *Lifecycle) resumeLast(ctx context.Context, actor sessions.Actor, p protocol.CreateParams) (protocol.SessionResult, error) {
	dir, err := workspace.ResolveFor(actor, p.Workspace)
	if err != nil {
		return protocol.SessionResult{}, err
	}
	id, err := l.Store.Last(ctx, l.MachineID, dir, func(s sessions.Session) bool {
		lacks := func(name string) bool { return !slices.Contains(s.Profiles, name) }
		return (p.Agent == "" || s.Agent == p.Agent) && !slices.ContainsFunc(profilesOf(actor, p), lacks)
	})
	if err != nil {
		return protocol.SessionResult{}, err
	}
	if id == "" {
		return protocol.SessionResult{}, fault.NotFound.Errorf("there is no session in %s yet: name an agent to start one", dir)
	}
	return l.change(id, func(s *live.Session) error {
		s.Update(func(session *sessions.Session) { session.Prompted("") })
		return nil
	})
}

// Describe returns the session that the params ask for, if it can run here. It makes nothing.
func (l *Lifecycle) Describe(ctx context.Context, actor sessions.Actor, id string, p protocol.CreateParams) (sessions.Session, error) {
	s, err := l.Draft(id, p)
	if err != nil {
		return s, err
	}
	s.Workspace, s.Worktree, err = l.Checkouts.Locate(actor, p.Workspace)
	if err != nil {
		return s, err
	}
	if err := l.Approvals.Restrict(&s, profilesOf(actor, p), p.Mode != ""); err != nil {
		return s, err
	}
	return s, l.Agents.CheckSession(ctx, s)
}

// Draft returns a session that has no workspace yet, checking only what holds on any machine.
func (l *Lifecycle) Draft(id string, p protocol.CreateParams) (sessions.Session, error) {
	defaults := l.Config.Get()
	s := sessions.Session{
		ID: id, Machine: l.MachineName(), MachineID: l.MachineID, Status: sessions.Idle, CreatedAt: sessions.Now(),
		Agent: sessions.Cut(p.Agent, sessions.NameLimit), Name: strings.TrimSpace(p.Name),
		Model: p.Model, ReasoningEffort: p.ReasoningEffort, Tools: p.Tools, SystemPrompt: p.SystemPrompt,
		ApprovalTimeout: cmp.Or(p.ApprovalTimeout, defaults.ApprovalTimeout), Budget: p.Budget, Scheduled: p.Scheduled,
	}
	if _, err := p.Budget.Check(); err != nil {
		return s, err
	}
	mode, err := sessions.ParseMode(cmp.Or(p.Mode, string(defaults.DefaultMode)))
	if err != nil {
		return s, err
	}
	s.Mode = mode
	if _, err := sessions.ParseTimeout(s.ApprovalTimeout); err != nil {
		return s, err
	}
	if len(s.SystemPrompt) > sessions.InstructionsLimit || !sessions.Fits(s) {
		return s, fault.TooLarge.Errorf("the system prompt is past the limit of 64 KiB, or the settings past that of 1 MiB")
	}
	return s, sessions.CheckNames(s.Name, s.Model, s.ReasoningEffort)
}
