package policy

import (
	"encoding/json"
	"slices"
	"strings"

	"switchboard/sessions"
)

// usualTools are the names that the built-in agent, the operator's shell and the agents of the catalog give their own tools.
const usualTools = `other shell bash powershell write glob grep todowrite task agent skill webfetch websearch multiedit notebookedit
	exec_command apply_patch run_shell_command read_file read_many_files write_file replace list_directory grep_search web_fetch google_web_search`

// Names reports whether a rule's tool is this one, by its name.
func Names(rule sessions.Rule, tool sessions.Tool) bool {
	return hasName(rule, sessions.Tool{Name: nameOf(tool)})
}

// HasKnownTool reports whether a rule has no tool, a kind, or a name that an agent is known to use. Any other may be mistyped.
func HasKnownTool(rule sessions.Rule) bool {
	return rule.Tool == "" || kindOf(rule) != "" ||
		slices.ContainsFunc(strings.Fields(usualTools), func(name string) bool { return hasName(rule, sessions.Tool{Name: name}) })
}

// nameOf gives an MCP tool of Codex, which has no name, the one that Claude Code and the built-in agent use.
func nameOf(tool sessions.Tool) string {
	if tool.Command != "" || tool.Name != string(tool.Kind) {
		return tool.Name
	}
	var input map[string]any
	_ = json.Unmarshal(tool.Input, &input)
	server, _ := input["server"].(string)
	if called, _ := input["tool"].(string); tool.Title == server+": "+called {
		return "mcp__" + server + "__" + called
	}
	return tool.Name
}
