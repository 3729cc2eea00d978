package policy

import (
	"path/filepath"
	"slices"

	"switchboard/sessions"
)

// ForMember judges what the mode would put to a person, for a team's member:
// the run's folders count as its workspace, the inputs only for reading.
func (p Policy) ForMember(mode sessions.Mode, dir string, member sessions.Member, tool sessions.Tool) Verdict {
	tool.Paths = slices.Clone(tool.Paths)
	for i, path := range tool.Paths {
		if !filepath.IsAbs(path) {
			tool.Paths[i] = dir + string(filepath.Separator) + path
		}
	}
	if tool.Cwd == "" && (p.byMode(mode, member.Outputs, tool) == Allow || isRead(tool) && p.byMode(mode, member.Inputs, tool) == Allow) {
		return Allow
	}
	return Ask
}
