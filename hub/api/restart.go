package api

import (
	"context"

	"switchboard/hub"
	"switchboard/hub/restart"
	"switchboard/internal/fault"
	"switchboard/sessions"
)

func (s Services) restartMethods() []hub.Method {
	return []hub.Method{
		hub.Define("hub/checkRestart", sessions.Admin, hub.Here, "Says whether a restart would upgrade the daemon, and what it would wait for.",
			func(ctx context.Context, actor sessions.Actor, p restart.ProgramParams) (restart.State, error) {
				if err := s.mayRestart(actor, p); err != nil {
					return restart.State{}, err
				}
				return s.Restart.Check(ctx, p.Program)
			}),
		hub.Define("hub/restart", sessions.Admin, hub.Here, "Has the daemon restart once it is idle, with the same flags and environment. "+
			"It returns at once, and refuses a program that is older than the daemon.",
			func(ctx context.Context, actor sessions.Actor, p restart.Params) (restart.State, error) {
				if err := s.mayRestart(actor, p.ProgramParams); err != nil {
					return restart.State{}, err
				}
				return s.Restart.Ask(ctx, p)
			}),
		hub.Define("hub/cancelRestart", sessions.Admin, hub.Here, "Calls off a restart that is still waiting, if there is one.",
			func(context.Context, sessions.Actor, hub.None) (hub.None, error) {
				if s.Restart != nil {
					s.Restart.Cancel()
				}
				return hub.None{}, nil
			}),
	}
}

// mayRestart lets only the owner name a program, since no rule and no audit sees that run.
func (s Services) mayRestart(actor sessions.Actor, p restart.ProgramParams) error {
	switch {
	case s.Restart == nil:
		return fault.Unsupported.Errorf("this daemon cannot restart itself: stop it, and start it again")
	case p.Program != "" && (actor.Remote || actor.DeviceID != s.Hub.MachineID):
		return fault.Forbidden.Errorf("only the owner may name a program: leave it out, or run `switchboard restart` on that machine")
	}
	return nil
}
