package policy

import (
	"path/filepath"
	"slices"

	"switchboard/backend/workspace"
	"switchboard/sessions"
)

// attachedTo returns the real path of the folder that has the files attached to a session, if that is known.
func (p Policy) attachedTo(folder Folder) (string, bool) {
	home, ok := workspace.RealPath(folder.Dir, p.Home)
	return workspace.Attached(home, folder.SessionID), ok && folder.SessionID != ""
}

// readsAttached reports whether a call reads nothing but the files that are attached to its own session.
func (p Policy) readsAttached(folder Folder, tool sessions.Tool) bool {
	if !isRead(tool) || !understood(tool) || patternLeaves(tool) {
		return false
	}
	attached, known := p.attachedTo(folder)
	return known && !slices.ContainsFunc(tool.Paths, func(path string) bool {
		// An agent may take a relative path from either folder.
		if tool.Cwd != "" && !filepath.IsAbs(path) {
			return true
		}
		resolved, ok := workspace.RealPath(folder.Dir, path)
		return !ok || !within(attached, resolved)
	})
}
