package api

import (
	"context"
	"maps"
	"slices"
	"strings"

	"switchboard/backend/profile"
	"switchboard/hub"
	"switchboard/internal/fault"
	"switchboard/sessions"
)

// ProfilesResult carries a machine's execution profiles, by name.
type ProfilesResult struct {
	Profiles map[string]profile.Profile `json:"profiles"`
}

// ReloadResult says what a reload could not apply.
type ReloadResult struct {
	// What has changed, and takes effect only at the daemon's next start.
	NeedsRestart []string `json:"needsRestart"`
}

func (s Services) profileMethods() []hub.Method {
	return []hub.Method{
		hub.Define("profile/list", sessions.Viewer, hub.OnMachine, "Lists the execution profiles in a machine's config.yaml.",
			func(_ context.Context, actor sessions.Actor, _ MachineParams) (ProfilesResult, error) {
				all := maps.Collect(maps.All(s.Backend.Config().Profiles))
				maps.DeleteFunc(all, func(name string, p profile.Profile) bool {
					real, _ := s.Backend.Config().Profiles.Combine(name)
					return p.Workspace != "" && !actor.Sees(real.Workspace)
				})
				return ProfilesResult{all}, nil
			}),
		hub.Define("config/reload", sessions.Admin, hub.OnMachine, "Reads config.yaml again, and applies it to live sessions from their next turn. "+
			"A file with a fault changes nothing.",
			func(context.Context, sessions.Actor, MachineParams) (result ReloadResult, err error) {
				result.NeedsRestart, err = s.Reload()
				return result, err
			}),
	}
}

// restrict returns the check of a caller that is under a profile. It may read, drive the sessions that
// are as restricted as itself, and make such sessions. All else would reach past its profile.
func (s Services) restrict(m hub.Method) func(context.Context, sessions.Actor, hub.Target) error {
	// Each of these puts what it makes under the caller's profiles, calls a method that is checked in turn, or changes no session.
	harmless := slices.Contains(strings.Fields(`session/create session/import session/fork session/clone trash/empty review/continue
		review/read workspace/browse agent/check model/refresh tool/list`), m.Name)
	// What this draws from one session reaches others.
	spreads := m.Name == "memory/summarize"
	return func(ctx context.Context, actor sessions.Actor, target hub.Target) error {
		switch {
		case len(actor.Profiles) == 0 || m.Role == sessions.Viewer || harmless:
			return nil
		case m.Where == hub.AtHome && !spreads:
			return s.Backend.MayDrive(ctx, actor, target.SessionID)
		}
		return fault.Forbidden.Errorf("%s would reach past the profile %s, which restricts the caller", m.Name, strings.Join(actor.Profiles, " and "))
	}
}
