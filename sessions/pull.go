package sessions

import "time"

// Pull is what a session's home has last learned of its pull request. Its texts come from GitHub, and are untrusted.
// A Pull is replaced and never changed, since copies of the session share it.
type Pull struct {
	Title  string    `json:"title,omitempty"`
	State  PullState `json:"state"`
	Checks Checks    `json:"checks"`
	// Absent unless the reviews have decided one way or the other.
	Verdict ReviewVerdict `json:"verdict,omitempty"`
	// Why it could not be read the last time. The checks are then `unknown`.
	Problem string `json:"problem,omitempty"`
	// Why a push cannot go to it, for a session that began from it.
	NoPush string `json:"noPush,omitempty"`
	// Set if this session watches it. Of several that do, the latest gets the news.
	WatchedAt time.Time `json:"watchedAt,omitzero"`
	// The failed checks and the comments that wait in the inbox, oldest first.
	News []PullNews `json:"news,omitempty"`
}

// PullState says how far a pull request has come.
type PullState string

// The states of a pull request.
const (
	PullOpen   PullState = "open"
	PullDraft  PullState = "draft"
	PullMerged PullState = "merged"
	PullClosed PullState = "closed"
)

// Ended reports whether the pull request was merged or closed.
func (s PullState) Ended() bool { return s == PullMerged || s == PullClosed }

// Checks is the outcome of one check, or of all those of a pull request's last commit.
type Checks string

// The outcomes. Only a whole pull request has the first two.
const (
	ChecksUnknown  Checks = "unknown"
	ChecksNone     Checks = "none"
	ChecksPending  Checks = "pending"
	ChecksPassed   Checks = "passed"
	ChecksFailed   Checks = "failed"
	ChecksCanceled Checks = "canceled"
	ChecksSkipped  Checks = "skipped"
)

// ReviewVerdict is what a review has decided.
type ReviewVerdict string

// The verdicts.
const (
	VerdictApproved ReviewVerdict = "approved"
	VerdictChanges  ReviewVerdict = "changesRequested"
)

// PullNews is a failed check or a comment that nobody has handed to the agent or dismissed.
type PullNews struct {
	// The id of the check or the comment in `pull/get`.
	ID   string   `json:"id"`
	Kind NewsKind `json:"kind"`
	// The check's name, or the comment's author and its start.
	Gist string `json:"gist"`
	// The number and the time of the event that brought it.
	Seq int64     `json:"seq"`
	At  time.Time `json:"at"`
}

// NewsKind says what has happened on a pull request.
type NewsKind string

// The kinds of news.
const (
	CheckFailed NewsKind = "checkFailed"
	NewComment  NewsKind = "comment"
)

// WatchPull makes a pull request the session's, and has its home watch it.
func (s *Session) WatchPull(link string) {
	link = Cut(link, ExcerptLimit)
	pull := Pull{State: PullOpen, Checks: ChecksUnknown}
	if s.Pull != nil && s.PullRequest == link {
		pull = *s.Pull
	}
	pull.WatchedAt = Now()
	s.PullRequest = link
	s.Pull = &pull
}

// PullNews returns what waits in the inbox about the session's pull request. Nothing does while it is in the trash.
func (s Session) PullNews() []PullNews {
	if s.Pull == nil || !s.TrashedAt.IsZero() {
		return nil
	}
	return s.Pull.News
}
