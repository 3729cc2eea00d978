// Package approvals decides each request of an agent, by rules, modes and profiles, and takes the answers of people.
package approvals

import (
	"sync"

	"switchboard/backend/agents"
	"switchboard/backend/config"
	"switchboard/backend/live"
	"switchboard/backend/policy"
	"switchboard/backend/rules"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
	"switchboard/sessions/store"
)

// Sessions is what approvals need of the machine's sessions.
type Sessions interface {
	Change(id string, change func(*live.Session) error) error
	ChangeAll(change func(*live.Session))
}

// Options configures approvals.
type Options struct {
	Sessions Sessions
	Store    *store.Store
	Config   *config.Current
	Rules    *rules.Book
	Agents   agents.Finder
	// CheckSandbox says why a session cannot be in a sandbox, if it cannot.
	CheckSandbox func(sessions.Session) error
	// IsForeign reports whether a session works on a stranger's code.
	IsForeign func(sessions.Session) bool
	// CheckHalt says why an actor cannot approve a halt with some answers, which fit its question, if it cannot.
	CheckHalt func(sessions.Actor, sessions.State, sessions.Interaction, map[string][]string) error
}

// Approvals is safe for concurrent use.
type Approvals struct {
	options Options

	mu sync.Mutex
	// began holds what restricted each session's running turn when that started.
	began map[string]protocol.Profile
}

// New returns approvals, which from now on settle the pending requests that a change of rules decides.
func New(options Options) *Approvals {
	a := &Approvals{options: options, began: map[string]protocol.Profile{}}
	options.Rules.Listen(a.reconsider)
	return a
}

// Hooks holds each turn to its profiles, and tells an agent what it must ask about.
func (a *Approvals) Hooks() live.Hooks {
	return live.Hooks{Admit: a.admit, Begin: a.begin, Launch: a.launch, Finish: a.finish}
}

func (a *Approvals) admit(s sessions.Session, turn *sessions.Turn) error {
	limits, err := a.checkTurn(s, *turn)
	turn.Unremembered = turn.Unremembered || !protocol.Allows(limits.Memory)
	return err
}

// begin checks a turn against the profiles as they are now, which they may not have been when it was queued.
func (a *Approvals) begin(s *live.Session, run *live.Run) error {
	session := s.State().Session
	limits, err := a.checkTurn(session, run.Turn)
	a.mu.Lock()
	a.began[session.ID] = limits
	a.mu.Unlock()

	tools := limits.With(protocol.Profile{AllowedTools: run.Settings.AllowedTools, DisabledTools: run.Settings.DisabledTools})
	run.Settings.AllowedTools = tools.AllowedTools
	run.Settings.DisabledTools = tools.DisabledTools
	run.Settings.PlanOnly = limits.MaxMode == sessions.ModePlan
	run.NoImages = !protocol.Allows(limits.Attachments)
	return err
}

func (a *Approvals) launch(s sessions.Session, _ live.Host, launch *live.Launch) {
	launch.Options.Rules = func() []sessions.Rule { return a.options.Rules.For(s) }
	launch.Options.Ruling = func(tool sessions.Tool, isSandboxed bool) sessions.RuleAction {
		return a.options.Config.Get().Policy.Restrain(policy.FolderOf(s), tool, a.options.Rules.For(s), isSandboxed)
	}
	launch.Options.Hidden = func() func(string) bool {
		return a.options.Config.Get().Policy.Hidden(policy.FolderOf(s), a.options.Rules.For(s))
	}
	launch.Options.NamesPrivate = func(tool sessions.Tool) bool {
		return a.options.Config.Get().Policy.NamesPrivate(policy.FolderOf(s), tool)
	}
	launch.Options.Shows = func(path string) bool { return a.options.Config.Get().Policy.Shows(s.Workspace, path) }
}

func (a *Approvals) finish(_ *live.Session, turn sessions.Turn, _ error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	delete(a.began, turn.SessionID)
}

// TurnLimits returns what restricted a session's running turn when that started. Between turns it restricts nothing.
func (a *Approvals) TurnLimits(sessionID string) protocol.Profile {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.began[sessionID]
}
