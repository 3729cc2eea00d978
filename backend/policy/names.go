package policy

import (
	"slices"

	"switchboard/sessions"
)

// Names reports whether a rule's tool is this one, by its name.
func Names(rule sessions.Rule, tool sessions.Tool) bool {
	return hasName(rule, sessions.Tool{Name: nameOf(tool)})
}

// HasKnownTool reports whether a rule has no tool, a kind, or a name that an agent is known to use. Any other may be mistyped.
func HasKnownTool(rule sessions.Rule) bool {
	usual := slices.Concat(commandTools, fetchTools, fileTools, otherTools, []string{sessions.NetworkTool, sessions.OutsideTool})
	return rule.Tool == "" || kindOf(rule) != "" ||
		slices.ContainsFunc(usual, func(name string) bool { return hasName(rule, sessions.Tool{Name: name}) })
}
