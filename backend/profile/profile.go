// Package profile defines execution profiles: named restrictions, which combine only to become tighter.
package profile

import (
	"cmp"
	"errors"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"switchboard/backend/workspace"
	"switchboard/internal/fault"
	"switchboard/internal/userpath"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

// Check spells the profile's values in their plain form. It returns the first fault, and its key.
func Check(p *protocol.Profile, checkTools func([]string) error) (key string, err error) {
	for key, names := range map[string][]string{"allowed_tools": p.AllowedTools, "disabled_tools": p.DisabledTools} {
		for i := range names {
			if own := strings.ToLower(names[i]); checkTools(names[i:i+1]) != nil && checkTools([]string{own}) == nil {
				names[i] = own
			}
		}
		if err := checkTools(names); err != nil {
			return key, err
		}
	}
	if p.MaxMode != "" {
		p.MaxMode, err = sessions.ParseMode(string(p.MaxMode))
		if err != nil {
			return "max_mode", err
		}
	}
	if full, err := userpath.Expand(p.Workspace); p.Workspace != "" && (err != nil || !filepath.IsAbs(full)) {
		return "workspace", errors.New("a folder must be an absolute path, or start with ~")
	}
	if _, err := p.Budget.Check(); err != nil {
		return "budget", err
	}
	if len(p.Persona) > 100 {
		return "persona", errors.New("it is past the limit of 100 bytes")
	}
	if len(p.Context) > 64<<10 {
		return "context", errors.New("it is past the limit of 64 KiB")
	}
	return "", nil
}

// Set is a machine's profiles, by name.
type Set map[string]protocol.Profile

// Combine returns what all the named profiles allow, with its workspace as a real path. An empty name stands for none.
func (s Set) Combine(names ...string) (all protocol.Profile, _ error) {
	for _, name := range names {
		p, defined := s[name]
		if name != "" && !defined {
			return all, fault.Invalid.Errorf("this machine has no profile %.64q: define it in its config.yaml, or use one of [%s]",
				name, strings.Join(slices.Sorted(maps.Keys(s)), ", "))
		}
		if p.Workspace != "" {
			dir, err := workspace.Resolve(p.Workspace)
			if err == nil && cmp.Or(all.Workspace, dir) != dir {
				err = fault.Forbidden.Errorf("the profiles %s fix different workspaces", strings.Join(names, " and "))
			}
			p.Workspace = dir
			if err != nil {
				return all, err
			}
		}
		all = all.With(p)
	}
	return all, nil
}

// Names joins lists of profiles' names, each once and with no empty one.
func Names(lists ...[]string) []string {
	var all []string
	for _, name := range slices.Concat(lists...) {
		if name != "" && !slices.Contains(all, name) {
			all = append(all, name)
		}
	}
	return all
}
