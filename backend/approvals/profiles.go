package approvals

import (
	"context"
	"slices"
	"strings"

	"switchboard/backend/agent"
	"switchboard/backend/agents"
	"switchboard/backend/profile"
	"switchboard/internal/fault"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

// Limits returns all that some of the machine's profiles allow together.
func (a *Approvals) Limits(names ...string) (protocol.Profile, error) {
	return a.options.Config.Get().Profiles.Combine(names...)
}

// limitsNow returns what restricts a session at this moment. A running turn keeps what it began with too.
func (a *Approvals) limitsNow(s sessions.Session) protocol.Profile {
	limits, err := a.Limits(s.Profiles...)
	if err != nil {
		limits.MaxMode = sessions.ModePlan
	}
	return limits.With(a.TurnLimits(s.ID))
}

// Restrict puts a new session under profiles. A mode that is too loose is tightened, unless it was asked for.
func (a *Approvals) Restrict(s *sessions.Session, names []string, modeAskedFor bool) error {
	s.Profiles = names
	limits, err := a.checkTurn(*s, sessions.Turn{})
	if err == nil && modeAskedFor {
		err = checkMode(limits, s.Mode)
	}
	s.Mode = limits.Cap(s.Mode)
	s.Persona = limits.Persona
	if err == nil && (limits.Sandbox || s.Mode == sessions.ModeSandbox && modeAskedFor) {
		err = a.options.CheckSandbox(*s)
	}
	return err
}

// checkTurn returns what restricts a turn, and why it cannot run under that, if it cannot.
func (a *Approvals) checkTurn(s sessions.Session, turn sessions.Turn) (protocol.Profile, error) {
	names := s.Profiles
	if turn.Options != nil {
		names = profile.Names(names, []string{turn.Options.Profile})
	}
	limits, err := a.Limits(names...)
	if err != nil {
		return limits, err
	}
	under := "under the profile " + strings.Join(names, " and ")
	_, takesTools := agents.As[agent.ToolChooser](a.options.Agents, s.Agent)
	switch {
	case limits.Workspace != "" && limits.Workspace != s.Origin():
		err = fault.Forbidden.Errorf("%s, the only workspace is %s", under, limits.Workspace)
	case limits.LimitsTools() && !takesTools:
		err = fault.Unsupported.Errorf("%s, some tools are forbidden, and %s cannot be held to that: use builtin", under, s.Agent)
	case len(turn.Attachments) > 0 && !protocol.Allows(limits.Attachments):
		err = fault.Forbidden.Errorf("%s, a prompt cannot have images or files", under)
	case turn.Shell != nil && !allowsByHand(limits):
		err = fault.Forbidden.Errorf("%s, no command can be run and no file changed by hand", under)
	case turn.Shell == nil && turn.Local && !protocol.Allows(limits.PluginCommands):
		err = fault.Forbidden.Errorf("%s, plugins' commands cannot be run", under)
	}
	return limits, err
}

func allowsByHand(limits protocol.Profile) bool {
	return limits.HasTool("bash") && limits.MaxMode != sessions.ModePlan
}

// CheckByHand refuses a session whose profile lets nobody run commands or change files in the agent's place.
func (a *Approvals) CheckByHand(s sessions.Session) error {
	_, err := a.checkTurn(s, sessions.Turn{Shell: &sessions.Shell{}})
	return err
}

// CheckTerminal refuses a session whose profile has no shell, or none outside the sandbox.
func (a *Approvals) CheckTerminal(s sessions.Session) error {
	limits, err := a.checkTurn(s, sessions.Turn{Shell: &sessions.Shell{}})
	if err == nil && limits.Sandbox {
		return fault.Forbidden.Errorf("under the profile %s, nothing runs outside the sandbox, as a terminal would", strings.Join(s.Profiles, " and "))
	}
	return err
}

// CheckImages keeps an import from bringing in what no prompt could.
func (a *Approvals) CheckImages(s sessions.Session, entries []sessions.Entry) error {
	// A session whose profile is not defined takes no prompt.
	limits, _ := a.Limits(s.Profiles...)
	hasImages := func(e sessions.Entry) bool { return e.Kind == sessions.UserEntry && len(e.Attachments) > 0 }
	if !protocol.Allows(limits.Attachments) && slices.ContainsFunc(entries, hasImages) {
		return fault.Forbidden.Errorf("this conversation has images or files, which the profile %s forbids", strings.Join(s.Profiles, " and "))
	}
	return nil
}

// CheckMode refuses to set a mode that a session's profiles forbid. The empty mode passes.
func (a *Approvals) CheckMode(s sessions.Session, mode sessions.Mode) error {
	if mode == "" {
		return nil
	}
	limits, err := a.Limits(s.Profiles...)
	if err != nil {
		return err
	}
	if err := checkMode(limits, mode); err != nil || mode != sessions.ModeSandbox {
		return err
	}
	return a.options.CheckSandbox(s)
}

func checkMode(limits protocol.Profile, mode sessions.Mode) error {
	if limits.Cap(mode) != mode {
		return fault.Forbidden.Errorf("the profile allows no mode looser than %s: choose that, or a stricter one", limits.Cap(mode))
	}
	return nil
}

// MayDrive refuses an actor a session that is less restricted than itself.
func (a *Approvals) MayDrive(ctx context.Context, actor sessions.Actor, sessionID string) error {
	if len(actor.Profiles) == 0 {
		return nil
	}
	head, err := a.options.Store.Head(ctx, sessionID)
	if err != nil {
		return err
	}
	return a.checkDrive(actor, head.Session.Profiles)
}

// checkDrive refuses an actor the sessions under some profiles, if those are less restricted than itself.
func (a *Approvals) checkDrive(actor sessions.Actor, names []string) error {
	if len(actor.Profiles) == 0 {
		return nil
	}
	own, err := a.Limits(actor.Profiles...)
	if err != nil {
		return err
	}
	theirs, err := a.Limits(names...)
	if err != nil {
		return err
	}
	if !theirs.Within(own) {
		return fault.Forbidden.Errorf("you are under the profile %s, and this session is less restricted: it can be read, or cloned",
			strings.Join(actor.Profiles, " and "))
	}
	return nil
}
