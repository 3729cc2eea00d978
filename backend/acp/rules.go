package acp

import (
	"slices"

	"switchboard/backend/agent"
	"switchboard/backend/policy"
	"switchboard/sessions"
)

// translateRules returns, in the agent's own terms, what the rules in force need it to ask about.
func (p *program) translateRules(options agent.Options) []string {
	if p.Rules.Entries == nil || options.Rules == nil {
		return nil
	}
	folder := policy.Folder{Dir: options.Workspace, Origin: options.Origin}
	var entries []string
	for _, rule := range options.Rules() {
		if rule.Action != sessions.RuleAllow {
			entries = append(entries, p.Rules.Entries(rule, folder.Inside(rule))...)
		}
	}
	slices.Sort(entries)
	return slices.Compact(entries)
}

// Outdated is also true once its login was refused, since it may never read a new one.
func (c *conversation) Outdated() bool {
	return c.loginRefused.Load() || c.LacksRules() || !slices.Equal(c.askedAbout, c.program.translateRules(c.options))
}

func (c *conversation) LacksRules() bool {
	isNew := func(entry string) bool { return !slices.Contains(c.askedAbout, entry) }
	return !c.hasScreen && c.program.isScreened(c.options) || slices.ContainsFunc(c.program.translateRules(c.options), isNew)
}
