package api

import (
	"context"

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
