package protocol

import (
	"time"

	"switchboard/sessions"
)

// The methods about a session's pull request.
var (
	PullGet = define[SessionParams, PullDetails](Spec{
		Name: "pull/get", Role: sessions.Viewer, Route: AtHome,
		Doc: "Lists the checks and comments of a session's pull request. It asks `gh` only if they were not read lately.",
	})
	PullRefresh = define[SessionParams, PullDetails](Spec{
		Name: "pull/refresh", Role: sessions.Operator, Route: AtHome, Profile: DrivesSession, Passive: true,
		Doc: "Does that, and asks `gh` in any case.",
	})
	PullLog = define[CheckLogParams, CheckLog](Spec{
		Name: "pull/log", Role: sessions.Viewer, Route: AtHome,
		Doc: "Returns the end of a failed check's log.",
	})
	PullHand = define[HandParams, HandResult](Spec{
		Name: "pull/hand", Role: sessions.Operator, Route: AtHome, Profile: DrivesSession,
		Doc: "Sends failed checks, with their logs, and comments to the agent as one prompt, and takes them out of the inbox.",
	})
	PullDismiss = define[DismissParams, CountResult](Spec{
		Name: "pull/dismiss", Role: sessions.Operator, Route: AtHome, Profile: DrivesSession,
		Doc: "Takes them out of the inbox for good, and counts them.",
	})
	PullWatch = define[WatchPullParams, SessionResult](Spec{
		Name: "pull/watch", Role: sessions.Operator, Route: AtHome, Profile: DrivesSession,
		Doc: "Has a session watch a pull request that exists already, or stop watching its own.",
	})
	SessionCreateFrom = define[CreateFromParams, CreateFromResult](Spec{
		Name: "session/createFrom", Role: sessions.Operator, Route: OnMachine, Folders: OwnFolders, Profile: KeepsProfile,
		Doc: "Makes a session from an issue or a pull request, and returns a first prompt, which it does not send.",
	})
)

// PullDetails is a pull request as it was last read. Its texts are untrusted, and its links are http or https.
type PullDetails struct {
	// The failed ones come first. At most 500.
	Checks []PullCheck `json:"checks"`
	// Oldest first: the latest 500, and about 2 MiB.
	Comments []PullComment `json:"comments"`
	// How many checks and comments did not fit.
	Omitted int       `json:"omitted,omitempty"`
	ReadAt  time.Time `json:"readAt"`
	// The session, whose `pull` has the state and the news.
	Session sessions.Session `json:"session"`
}

// PullCheck is one run of a check on a pull request's last commit.
type PullCheck struct {
	ID      string          `json:"id"`
	Name    string          `json:"name"`
	Outcome sessions.Checks `json:"outcome"`
	Link    string          `json:"link,omitempty"`
	// Set for a failed job of GitHub Actions. Other services keep their logs to themselves.
	HasLog bool `json:"hasLog,omitempty"`
}

// PullComment is a comment in the conversation, a review, or a review's comment on a line.
type PullComment struct {
	ID     string      `json:"id"`
	Kind   CommentKind `json:"kind"`
	Author string      `json:"author"`
	// Its first 16 KiB, as they were typed.
	Text string    `json:"text"`
	At   time.Time `json:"at"`
	Link string    `json:"link,omitempty"`
	// For a review.
	Verdict sessions.ReviewVerdict `json:"verdict,omitempty"`
	// For a comment on a line: where it is, and the lines of the diff that lead up to it. One on a whole file has no line.
	Path string `json:"path,omitempty"`
	Line int    `json:"line,omitempty"`
	Code string `json:"code,omitempty"`
	// Set if that line has changed since. Its number is then the old one.
	Outdated bool `json:"outdated,omitempty"`
	// The id of the comment that began its thread.
	ReplyTo string `json:"replyTo,omitempty"`
}

// CommentKind says where on a pull request something was written.
type CommentKind string

// The kinds of comment.
const (
	InConversation CommentKind = "conversation"
	InReview       CommentKind = "review"
	OnLine         CommentKind = "line"
)

// CheckLogParams names a failed check.
type CheckLogParams struct {
	SessionID string `json:"sessionId"`
	CheckID   string `json:"checkId"`
}

// CheckLog is the last 32 KiB of a log.
type CheckLog struct {
	Text string `json:"text"`
	// Set if its start was left out.
	Cut bool `json:"cut,omitempty"`
}

// HandParams picks what the agent is to be given.
type HandParams struct {
	SessionID string `json:"sessionId"`
	// A UUID for the prompt. Repeating it sends nothing more.
	TurnID string `json:"turnId,omitempty"`
	// Up to 50 failed checks and comments. Without it: all that waits in the inbox.
	IDs []string `json:"ids,omitempty"`
	// Also send those of `ids` that do not wait in the inbox. Otherwise they are left out, so that two devices cannot both send one.
	Again bool `json:"again,omitempty"`
}

// HandResult names the turn that has them.
type HandResult struct {
	TurnID string `json:"turnId"`
	// For a team run: the session of the member that has the turn.
	MemberID string `json:"memberId,omitempty"`
}

// DismissParams picks news.
type DismissParams struct {
	SessionID string `json:"sessionId"`
	// Without it: all.
	IDs []string `json:"ids,omitempty"`
}

// WatchPullParams names a pull request.
type WatchPullParams struct {
	SessionID string `json:"sessionId"`
	// Its number or its link. Without it: the session's own, or else that of the branch which is checked out.
	PullRequest string `json:"pullRequest,omitempty"`
	// Stop watching, and drop the news.
	Stop bool `json:"stop,omitempty"`
}

// CreateFromParams describes a new session, and what it begins from.
type CreateFromParams struct {
	CreateParams
	// The number or the link of an issue or a pull request. A pull request always gets a worktree, and takes no `base`.
	From string `json:"from"`
}

// CreateFromResult is the new session, and what its agent could be told first.
type CreateFromResult struct {
	Session sessions.Session `json:"session"`
	Prompt  string           `json:"prompt"`
	// What the operator should know about it. The transcript has these too.
	Warnings []string `json:"warnings"`
}
