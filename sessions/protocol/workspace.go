package protocol

import (
	"switchboard/internal/paging"
	"switchboard/sessions"
)

// The methods about folders.
var (
	WorkspaceBrowse = define[BrowseParams, Listing](Spec{
		Name: "workspace/browse", Role: sessions.Operator, Route: OnMachine, Folders: OwnFolders, Profile: KeepsProfile,
		Doc: "Lists the folders in a folder.",
	})
	GetWorkspaceState = define[WorkspaceParams, WorkspaceState](Spec{
		Name: "workspace/state", Role: sessions.Viewer, Route: OnMachine, Folders: OwnFolders,
		Doc: "Describes a folder, and what a new session in it would start with.",
	})
	WorkspaceFiles = define[FilesParams, FilesResult](Spec{
		Name: "workspace/files", Role: sessions.Operator, Route: AtHome, Profile: DrivesSession, Passive: true,
		Doc: "Finds files in a session's workspace, leaving out what git ignores.",
	})
	WorkspaceRead = define[PathParams, PathResult](Spec{
		Name: "workspace/read", Role: sessions.Operator, Route: AtHome, Passive: true,
		Doc: "Reads a file of a session's checkout, ignored or not, or lists a folder of it.",
	})
)

// BrowseParams names a folder.
type BrowseParams struct {
	Machine string `json:"machine,omitempty"`
	// If left out: the user's home, or the first folder that the machine allows.
	Path   string `json:"path,omitempty"`
	Cursor string `json:"cursor,omitempty"`
}

// Listing is a folder and the folders in it.
type Listing struct {
	Path string `json:"path"`
	// Absent at the top.
	Parent string `json:"parent,omitempty"`
	// The only folders that the machine lets this hub work in, if it has named any.
	Roots []string `json:"roots,omitempty"`
	// Names in order, hidden ones last.
	Folders []string `json:"folders"`
	// Whether another page follows. A page has up to 2,000.
	More bool `json:"more"`
	paging.Page
}

// WorkspaceParams names a workspace.
type WorkspaceParams struct {
	Machine   string `json:"machine,omitempty"`
	Workspace string `json:"workspace"`
}

// WorkspaceState describes a folder.
type WorkspaceState struct {
	// With `~` and symlinks resolved.
	Path string `json:"path"`
	Name string `json:"name"`
	// For a folder in a worktree that Switchboard made, the one that it stands for.
	Origin string `json:"origin,omitempty"`
	// Absent outside a repository, and on a detached head.
	Branch string `json:"branch,omitempty"`
	// The local branches, the one with the latest commit first. Empty outside a repository.
	Branches    []string      `json:"branches"`
	DefaultMode sessions.Mode `json:"defaultMode"`
	// The built-in agent's. An outside agent chooses its own.
	DefaultModel string `json:"defaultModel,omitempty"`
}

// FilesParams is a search among a session's files.
type FilesParams struct {
	SessionID string `json:"sessionId"`
	// Any part of a path, in any case.
	Query  string `json:"query,omitempty"`
	Cursor string `json:"cursor,omitempty"`
}

// FilesResult is a page of up to 50 paths, relative to the workspace.
type FilesResult struct {
	Files []string `json:"files"`
	paging.Page
}

// PathParams names a file or a folder of a session.
type PathParams struct {
	SessionID string `json:"sessionId"`
	// Absolute, or from the workspace. If left out: the workspace itself.
	Path string `json:"path,omitempty"`
	// Picks a page of a folder.
	Cursor string `json:"cursor,omitempty"`
}

// PathResult is a file or a folder.
type PathResult struct {
	// The top of the checkout, or else the workspace. Nothing outside it can be read.
	Root string `json:"root"`
	// From the root, with forward slashes. It is "." for the root itself.
	Path string `json:"path"`
	// Absent for a folder.
	File *FileContent `json:"file,omitempty"`
	// A folder's names, up to 2,000 on a page. Those of folders come first, and end in a slash.
	Names []string `json:"names,omitzero"`
	paging.Page
}

// FileContent is a file as text or as a picture. Any other has only its size.
type FileContent struct {
	Bytes int64 `json:"bytes"`
	// The first 1 MiB, with what is not UTF-8 replaced.
	Text *string `json:"text,omitempty"`
	// Set if the text is cut.
	Truncated bool `json:"truncated,omitempty"`
	// A PNG, JPEG, GIF or WebP of up to 4 MiB, as a `data:` URL.
	Image string `json:"image,omitempty"`
}
