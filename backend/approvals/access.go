package approvals

import (
	"switchboard/backend/profile"
	"switchboard/internal/fault"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

const maxProfiles = 100

// Access says what an actor may do in sessions under some profiles. It asks the checks that would refuse each thing.
func (a *Approvals) Access(actor sessions.Actor, names []string) (protocol.Access, error) {
	if len(names) > maxProfiles {
		return protocol.Access{}, fault.Invalid.Errorf("name at most %d profiles", maxProfiles)
	}
	names = profile.Names(names)
	mayCall := func(spec protocol.Spec) bool { return spec.Check(actor) == nil }
	access := protocol.Access{
		Modes:     []sessions.Mode{},
		Drive:     mayCall(protocol.TurnStart.Spec) && a.checkDrive(actor, names) == nil,
		Teach:     mayCall(protocol.MemoryAdd.Spec),
		Configure: mayCall(protocol.ConfigReload.Spec),
	}
	limits, usable := a.usableLimits(actor, names)
	if !usable {
		return access, nil
	}
	access.Limits = &limits
	access.BuiltinOnly = limits.LimitsTools()
	access.Memory = protocol.Allows(limits.Memory)
	access.ByHand = access.Drive && mayCall(protocol.ShellRun.Spec) && allowsByHand(limits)
	access.Terminals = access.ByHand && !limits.Sandbox && !actor.NoTerminals
	access.Images = access.Drive && protocol.Allows(limits.Attachments)
	for _, mode := range []sessions.Mode{sessions.ModePlan, sessions.ModeAsk, sessions.ModeAuto, sessions.ModeSandbox, sessions.ModeYolo} {
		if checkMode(limits, mode) == nil {
			access.Modes = append(access.Modes, mode)
		}
	}
	return access, nil
}

// usableLimits combines profiles, unless no turn could run under them in a folder that the actor sees.
// It gives no reason, which could name a profile or a folder that is kept from the actor.
func (a *Approvals) usableLimits(actor sessions.Actor, names []string) (protocol.Profile, bool) {
	limits, err := a.Limits(names...)
	if err != nil {
		return protocol.Profile{}, false
	}
	return limits, limits.Workspace == "" || actor.Sees(limits.Workspace)
}
