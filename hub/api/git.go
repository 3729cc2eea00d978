package api

import (
	"context"

	"switchboard/backend"
	"switchboard/hub"
	"switchboard/sessions"
)

func (s Services) gitMethods() []hub.Method {
	return []hub.Method{
		hub.Define("worktree/list", sessions.Viewer, hub.OnMachine, "Lists the worktrees that Switchboard has made, with their size and state.",
			func(ctx context.Context, actor sessions.Actor, _ MachineParams) (backend.WorktreesResult, error) {
				all, err := s.Backend.Checkouts.List(ctx, actor)
				return backend.WorktreesResult{Worktrees: all}, err
			}),
		hub.Define("worktree/remove", sessions.Operator, hub.OnMachine, "Removes one, and closes its sessions. Without `force`, it is `forbidden` "+
			"if that would lose anything, and says what.", s.Backend.RemoveWorktree),
		hub.Define("changes/list", sessions.Viewer, hub.AtHome, "Lists the files that a session, or one turn, has changed. Outside a repository it is `not_found`.", s.Backend.Changes),
		hub.Define("changes/diff", sessions.Viewer, hub.AtHome, "Returns the diff of one of them, as of the last list.", s.Backend.Diff),
		hub.Define("changes/comment", sessions.Operator, hub.AtHome, "Sends comments on lines as the next prompt.", s.Backend.Comment),
		hub.Define("rewind/preview", sessions.Operator, hub.AtHome, "Lists what `session/navigate` with `files`, or `rewind/undo`, would do to the files.", s.Backend.PreviewRewind),
		hub.Define("rewind/undo", sessions.Operator, hub.AtHome, "Puts the files back as they were before the last rewind. Doing it again undoes that.", s.Backend.UndoRewind),
		hub.Define("git/status", sessions.Viewer, hub.AtHome, "Says what is uncommitted and unpushed.", s.Backend.GitStatus),
		hub.Define("git/draft", sessions.Operator, hub.AtHome, "Has the session's agent draft a commit message, as a side question.", s.Backend.DraftCommit),
		hub.Define("git/commit", sessions.Operator, hub.AtHome, "Commits all that is not ignored, with the user's hooks. Like the next three, it is `busy` during a turn.", s.Backend.Commit),
		hub.Define("git/push", sessions.Operator, hub.AtHome, "Pushes the branch, never by force.", s.Backend.Push),
		hub.Define("git/pullRequest", sessions.Operator, hub.AtHome, "Opens a pull request through `gh`, and keeps its link on the session.", s.Backend.OpenPullRequest),
		hub.Define("git/merge", sessions.Operator, hub.AtHome, "Merges the branch into its base. A conflict changes nothing.", s.Backend.Merge),
		hub.Define("shell/run", sessions.Operator, hub.AtHome, "Runs a command line in the session's workspace, as a turn that needs no agent. "+
			"Deny rules and profiles hold, and the agent is told of it with its next prompt. `turn/start` never runs a text as a command.", s.Backend.RunShell),
	}
}
