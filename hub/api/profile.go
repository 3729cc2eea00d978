package api

import (
	"cmp"
	"context"

	"switchboard/internal/fault"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

func (m Machine) listProfiles(_ context.Context, actor sessions.Actor, _ protocol.MachineParams) (protocol.ProfilesResult, error) {
	defined := m.Config.Get().Profiles
	result := protocol.ProfilesResult{Profiles: map[string]protocol.Profile{}}
	for name, p := range defined {
		resolved, _ := defined.Combine(name)
		if p.Workspace == "" || actor.Sees(resolved.Workspace) {
			result.Profiles[name] = p
		}
	}
	return result, nil
}

func (m Machine) getAccess(_ context.Context, actor sessions.Actor, p protocol.AccessParams) (protocol.Access, error) {
	return m.Approvals.Access(actor, p.Profiles)
}

func (m Machine) reload(context.Context, sessions.Actor, protocol.MachineParams) (protocol.ReloadResult, error) {
	needsRestart, err := m.Reload()
	return protocol.ReloadResult{NeedsRestart: needsRestart}, err
}

func (m Machine) setDefaultMode(ctx context.Context, actor sessions.Actor, p protocol.DefaultModeParams) (none protocol.None, _ error) {
	mode, err := sessions.ParseMode(p.Mode)
	if err != nil {
		return none, err
	}
	if mode == sessions.ModeSandbox {
		state, err := m.Confine.Status(ctx, actor, p.MachineParams)
		if err != nil || !state.Ready {
			return none, cmp.Or(err, fault.Unsupported.Errorf("%s", state.Problem))
		}
	}
	if err := m.Save("default_mode", string(mode)); err != nil {
		return none, err
	}
	_, err = m.Reload()
	return none, err
}
