package github

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"time"

	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

const (
	commentsLimit = 500
	commentsBytes = 2 << 20
	codeLines     = 8
	codeLimit     = 2 << 10
)

type user struct {
	Login string `json:"login"`
}

// name is GitHub's own for an account that was deleted, if need be.
func (u user) name() string { return cmp.Or(oneLine(u.Login, nameLimit), "ghost") }

// comment is an element of comments.
type comment struct {
	ID          string    `json:"id"`
	Author      user      `json:"author"`
	Body        string    `json:"body"`
	CreatedAt   time.Time `json:"createdAt"`
	URL         string    `json:"url"`
	IsMinimized bool      `json:"isMinimized"`
}

// review is an element of reviews.
type review struct {
	ID          string    `json:"id"`
	Author      user      `json:"author"`
	Body        string    `json:"body"`
	State       string    `json:"state"`
	SubmittedAt time.Time `json:"submittedAt"`
}

// lineComment is from the REST API, since gh pr view has none.
type lineComment struct {
	ID           int64     `json:"id"`
	InReplyToID  int64     `json:"in_reply_to_id"`
	User         user      `json:"user"`
	Body         string    `json:"body"`
	CreatedAt    time.Time `json:"created_at"`
	HTMLURL      string    `json:"html_url"`
	Path         string    `json:"path"`
	Line         int       `json:"line"`
	OriginalLine int       `json:"original_line"`
	DiffHunk     string    `json:"diff_hunk"`
}

// fromConversation leaves out what a maintainer has hidden, as spam for instance.
func fromConversation(comments []comment) (all []protocol.PullComment) {
	for _, c := range comments {
		if c.IsMinimized {
			continue
		}
		all = append(all, protocol.PullComment{
			ID: idOf("comment", c.ID), Kind: protocol.InConversation, Author: c.Author.name(),
			Text: prose(c.Body, textLimit), At: c.CreatedAt, Link: webLink(c.URL),
		})
	}
	return all
}

// fromReviews leaves out drafts, and the reviews that only hold comments on lines.
func fromReviews(reviews []review) (all []protocol.PullComment) {
	for _, r := range reviews {
		made := protocol.PullComment{
			ID: idOf("review", r.ID), Kind: protocol.InReview, Author: r.Author.name(),
			Text: prose(r.Body, textLimit), At: r.SubmittedAt, Verdict: verdictOf(r.State),
		}
		if r.State != "PENDING" && (made.Text != "" || made.Verdict != "") {
			all = append(all, made)
		}
	}
	return all
}

func verdictOf(word string) sessions.ReviewVerdict {
	switch word {
	case "APPROVED":
		return sessions.VerdictApproved
	case "CHANGES_REQUESTED":
		return sessions.VerdictChanges
	}
	return ""
}

func fromLines(comments []lineComment) (all []protocol.PullComment) {
	id := func(number int64) string { return idOf("line", strconv.FormatInt(number, 10)) }
	for _, c := range comments {
		// The hunk ends at the line that the comment is on.
		lines := strings.Split(c.DiffHunk, "\n")
		code := strings.Join(lines[max(0, len(lines)-codeLines):], "\n")
		made := protocol.PullComment{
			ID: id(c.ID), Kind: protocol.OnLine, Author: c.User.name(),
			Text: prose(c.Body, textLimit), At: c.CreatedAt, Link: webLink(c.HTMLURL),
			Path: sessions.Cut(c.Path, linkLimit), Line: cmp.Or(c.Line, c.OriginalLine), Code: End(code, codeLimit),
			Outdated: c.Line == 0 && c.OriginalLine != 0,
		}
		if c.InReplyToID != 0 {
			made.ReplyTo = id(c.InReplyToID)
		}
		all = append(all, made)
	}
	return all
}

// latest returns as many of the latest comments as fit, oldest first.
func latest(all []protocol.PullComment) []protocol.PullComment {
	slices.SortStableFunc(all, func(a, b protocol.PullComment) int { return a.At.Compare(b.At) })
	first, size := len(all), 0
	for first > 0 && len(all)-first < commentsLimit && size < commentsBytes {
		first--
		size += len(all[first].Text) + len(all[first].Code)
	}
	return append([]protocol.PullComment{}, all[first:]...)
}
