package render

import (
	"path"

	"switchboard/sessions"
)

// PullNumber returns the number of a session's pull request, as in #7.
func PullNumber(s sessions.Session) string { return "#" + path.Base(s.PullRequest) }

// PullState says in a few words how far a session's pull request has come. It is empty if nothing is known of one.
func PullState(s sessions.Session) string {
	pull := s.Pull
	switch {
	case pull == nil:
		return ""
	case pull.State.Ended(), pull.Checks == sessions.ChecksNone:
		return string(pull.State)
	case pull.State == sessions.PullDraft:
		return "draft, checks " + string(pull.Checks)
	}
	return "checks " + string(pull.Checks)
}

// Verdict words what a review has decided.
func Verdict(verdict sessions.ReviewVerdict) string {
	if verdict == sessions.VerdictChanges {
		return "changes requested"
	}
	return string(verdict)
}
