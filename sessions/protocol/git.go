package protocol

import (
	"strings"

	"switchboard/sessions"
)

// The methods that commit and publish a session's work.
var (
	GitStatus = define[SessionParams, BranchStatus](Spec{
		Name: "git/status", Role: sessions.Viewer, Route: AtHome,
		Doc: "Says what is uncommitted and unpushed.",
	})
	GitDraft = define[DraftParams, CommitDraft](Spec{
		Name: "git/draft", Role: sessions.Operator, Route: AtHome, Profile: DrivesSession, Passive: true,
		Doc: "Has the session's agent draft a commit message, as a side question.",
	})
	GitCommit = define[CommitParams, BranchStatus](Spec{
		Name: "git/commit", Role: sessions.Operator, Route: AtHome, Profile: DrivesSession,
		Doc: "Commits the session's changes, or the files that are chosen, with the user's hooks. " +
			"Like the next three, it is `busy` during a turn.",
	})
	GitPush = define[SessionParams, BranchStatus](Spec{
		Name: "git/push", Role: sessions.Operator, Route: AtHome, Profile: DrivesSession,
		Doc: "Pushes the branch, never by force.",
	})
	GitPullRequest = define[PullRequestParams, SessionResult](Spec{
		Name: "git/pullRequest", Role: sessions.Operator, Route: AtHome, Profile: DrivesSession,
		Doc: "Opens a pull request through `gh`, and keeps its link on the session.",
	})
	GitMerge = define[MergeParams, MergeResult](Spec{
		Name: "git/merge", Role: sessions.Operator, Route: AtHome, Profile: DrivesSession,
		Doc: "Merges the branch into its base. A conflict changes nothing.",
	})
)

// BranchStatus is how far a checkout's work has come. It tells of remotes as they were at the last fetch or push.
type BranchStatus struct {
	GitHead
	// Upstream is the branch that this one follows, such as origin/main. It is empty if there is none, or it is gone.
	Upstream string `json:"upstream"`
	// Ahead counts the commits that the upstream lacks or, without one, that no remote has.
	Ahead int `json:"ahead"`
	// Behind counts the upstream's commits that this branch lacks.
	Behind int `json:"behind"`
	// Dirty counts the files with uncommitted changes, new ones included, and a renamed one once.
	Dirty int `json:"dirty"`
	// Own counts those of them that have the session's changes, and so what a commit takes.
	Own int `json:"own"`
	// Merging is set while a merge waits for its commit.
	Merging bool `json:"merging,omitempty"`
	// Remotes are the names of the repository's remotes.
	Remotes []string `json:"remotes"`
	// GH is set when the gh program, which opens pull requests, is installed.
	GH bool `json:"gh"`
}

// Pushed says what a push has sent, and where to if the branch has another name there.
func (s BranchStatus) Pushed() string {
	if s.Upstream == "" || strings.HasSuffix(s.Upstream, "/"+s.Branch) {
		return "pushed " + s.Branch
	}
	return "pushed " + s.Branch + " to " + s.Upstream
}

// GitHead is what a checkout stands on.
type GitHead struct {
	// Branch is empty when the head is detached.
	Branch string `json:"branch"`
	// Commit is empty when the branch has no commit yet.
	Commit string `json:"commit"`
}

// CommitDraft is a commit message to edit.
type CommitDraft struct {
	Message string `json:"message"`
}

// CommitChoice says what a commit takes. Without any of this, it is what `changes/list` gives in the scope `commit`.
type CommitChoice struct {
	// Only these files, or the files in these folders, from either scope. Of a mixed file, only the session's part is taken.
	Paths []string `json:"paths,omitzero"`
	// These files too, with all their changes, whoever made them.
	Whole []string `json:"whole,omitempty"`
	// In place of those, all that is not ignored.
	All bool `json:"all,omitempty"`
}

// DraftParams names a commit that is yet to be made.
type DraftParams struct {
	SessionID string `json:"sessionId"`
	CommitChoice
}

// CommitParams describes a commit.
type CommitParams struct {
	SessionID string `json:"sessionId"`
	Message   string `json:"message" empty:"ok"`
	CommitChoice
	// The `version` of each file that was reviewed, in either scope. If the commit would take any other, it is refused.
	Seen []string `json:"seen,omitzero"`
}

// PullRequestParams describes a pull request.
type PullRequestParams struct {
	SessionID string `json:"sessionId"`
	// The session's name, if left out.
	Title string `json:"title,omitempty"`
	Body  string `json:"body,omitempty"`
	// The worktree's base, or else the repository's default branch, if left out.
	Base string `json:"base,omitempty"`
}

// MergeParams merges a session's branch.
type MergeParams struct {
	SessionID string `json:"sessionId"`
	// The worktree's base, if left out.
	Base string `json:"base,omitempty"`
}

// MergeResult says how it went.
type MergeResult struct {
	// The branch that it was to be merged into.
	Base string `json:"base,omitempty"`
	// Empty if it was merged. Otherwise nothing has changed.
	Conflicts []string `json:"conflicts"`
	// Set if the base had all of the branch's commits already, so that nothing was merged.
	UpToDate bool `json:"upToDate,omitempty"`
	// With conflicts: a prompt that hands them to the agent.
	Prompt string `json:"prompt,omitempty"`
	// With a team run's conflicts: the session of the member to which `prompt` is to be sent.
	MemberID string `json:"memberId,omitempty"`
	// Set in its place if no member can take them, and says why.
	NoRecipient string `json:"noRecipient,omitempty"`
}
