package protocol

import (
	"strings"
	"time"

	"github.com/dustin/go-humanize/english"

	"switchboard/sessions"
)

// The methods about worktrees.
var (
	WorktreeList = define[MachineParams, WorktreesResult](Spec{
		Name: "worktree/list", Role: sessions.Viewer, Route: OnMachine, Folders: OwnFolders,
		Doc: "Lists the worktrees that Switchboard has made, with their size and state.",
	})
	WorktreeRemove = define[RemoveWorktreeParams, RemoveWorktreeResult](Spec{
		Name: "worktree/remove", Role: sessions.Operator, Route: OnMachine, Folders: OwnFolders,
		Doc: "Removes one, and closes its sessions. Without `force`, it is `forbidden` if that would lose anything, " +
			"and says what. Its teardown command runs first, and the worktree stays if that is not approved or fails.",
	})
)

// WorktreesResult carries worktrees, oldest first.
type WorktreesResult struct {
	Worktrees []ListedWorktree `json:"worktrees"`
}

// ListedWorktree is a worktree that Switchboard made.
type ListedWorktree struct {
	Path   string `json:"path"`
	Branch string `json:"branch"`
	Base   string `json:"base"`
	// The checkout that it was made from.
	Source     string    `json:"source"`
	CreatedAt  time.Time `json:"createdAt"`
	SessionIDs []string  `json:"sessionIds"`
	// Absent if it could not be read, and `problem` then says why.
	State   *WorktreeState `json:"state,omitempty"`
	Problem string         `json:"problem,omitempty"`
	// What runs before it is removed.
	Teardown *Script `json:"teardown,omitempty"`
	// Set if a schedule starts its runs there, so that only force removes it.
	Scheduled bool `json:"scheduled,omitempty"`
	// Set if all its sessions are archived or deleted, its removal would lose nothing, and it has no lock, schedule, teardown command
	// or command in a terminal.
	Finished bool `json:"finished,omitempty"`
}

// WorktreeState is a worktree's size, and all that its removal would lose.
type WorktreeState struct {
	// Branch is the one checked out now. It is empty when the head is detached.
	Branch string `json:"branch"`
	// Missing is set when the folder is gone.
	Missing bool `json:"missing"`
	// Dirty counts the files with uncommitted changes, new ones included, and a renamed one once.
	Dirty int `json:"dirty"`
	// SomeDirty names the first few of them.
	SomeDirty []string `json:"someDirty,omitempty"`
	// Unmerged counts the commits that are not in the base, in the main checkout's branch or on a remote.
	Unmerged int `json:"unmerged"`
	// Ignored lists the ignored files, and folders with a slash at the end, that removal would erase.
	// Folders of installed packages and caches are left out.
	Ignored []string `json:"ignored"`
	// Submodules is set when it has checked out submodules, whose own commits would go with it.
	Submodules bool `json:"submodules"`
	// Locked is set if somebody has locked it with git, so that it cannot be removed.
	Locked bool `json:"locked,omitempty"`
	// Bytes is the size of its files.
	Bytes int64 `json:"bytes"`
}

// Losses says in words what removing the worktree would lose.
func (s WorktreeState) Losses() (all []string) {
	if s.Dirty > 0 {
		all = append(all, "uncommitted changes in "+english.Plural(s.Dirty, "file", "")+s.dirtyNames())
	}
	if s.Unmerged > 0 {
		all = append(all, english.Plural(s.Unmerged, "commit", "")+" neither merged nor pushed")
	}
	if len(s.Ignored) > 0 {
		all = append(all, "ignored files ("+sessions.Few(s.Ignored)+")")
	}
	if s.Submodules {
		all = append(all, "submodules, which may hold commits of their own")
	}
	return all
}

func (s WorktreeState) dirtyNames() string {
	switch names := strings.Join(s.SomeDirty, ", "); {
	case names == "":
		return ""
	case len(s.SomeDirty) < s.Dirty:
		return " (" + names + " and more)"
	default:
		return " (" + names + ")"
	}
}

// RemoveWorktreeParams names a worktree.
type RemoveWorktreeParams struct {
	Machine string `json:"machine,omitempty"`
	Path    string `json:"path"`
	// Remove it even if that loses work.
	Force bool `json:"force,omitempty"`
	// The teardown command as a person saw and approved it.
	Approve string `json:"approve,omitempty"`
	// Remove it without running that.
	SkipTeardown bool `json:"skipTeardown,omitempty"`
	// Refuse it unless it is still `finished`.
	IfFinished bool `json:"ifFinished,omitempty"`
}

// RemoveWorktreeResult says what went.
type RemoveWorktreeResult struct {
	// Only a branch whose commits are all in its base is deleted.
	BranchDeleted bool `json:"branchDeleted"`
}

// WorktreeParams asks for a new session to have a checkout of its own.
type WorktreeParams struct {
	// Make a git worktree for it, on a new branch.
	Worktree bool `json:"worktree,omitempty"`
	// The branch or commit to begin from. Without it: what the workspace has checked out.
	// With `files`, the worktree begins from the commit that those were on, and this is only what it is merged into.
	Base string `json:"base,omitempty"`
}
