package github

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"switchboard/internal/fault"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

const (
	issueFields = "url,title,body,author,state,comments"
	pullFields  = issueFields + ",isDraft,reviewDecision,reviews,statusCheckRollup," +
		"baseRefName,headRefName,headRefOid,headRepository,headRepositoryOwner,isCrossRepository,maintainerCanModify"
	checksLimit = 500
	bodyLimit   = 64 << 10
)

// Issue is an issue, or as much of a pull request as an issue has.
type Issue struct {
	Link                Link
	Title, Body, Author string
	Closed              bool
	Comments            []protocol.PullComment
	// Omitted counts the comments and checks that did not fit.
	Omitted int
}

// Pull is a pull request.
type Pull struct {
	Issue
	State   sessions.PullState
	Verdict sessions.ReviewVerdict
	Checks  []protocol.PullCheck
	// Branch is to be merged into Base, and Commit is its last.
	Base, Branch, Commit string
	// Head is where Branch is. It is the zero value if that repository was deleted.
	Head                          Repository
	FromFork, MaintainerCanModify bool
}

// view is what gh prints for those fields.
type view struct {
	URL      string    `json:"url"`
	Title    string    `json:"title"`
	Body     string    `json:"body"`
	Author   user      `json:"author"`
	State    string    `json:"state"`
	Comments []comment `json:"comments"`

	IsDraft           bool          `json:"isDraft"`
	ReviewDecision    string        `json:"reviewDecision"`
	Reviews           []review      `json:"reviews"`
	StatusCheckRollup []rollupEntry `json:"statusCheckRollup"`
	BaseRefName       string        `json:"baseRefName"`
	HeadRefName       string        `json:"headRefName"`
	HeadRefOid        string        `json:"headRefOid"`
	HeadRepository    struct {
		Name string `json:"name"`
	} `json:"headRepository"`
	HeadRepositoryOwner user `json:"headRepositoryOwner"`
	IsCrossRepository   bool `json:"isCrossRepository"`
	MaintainerCanModify bool `json:"maintainerCanModify"`
}

func (c Client) view(ctx context.Context, kind string, of Reference, fields string) (view, Link, error) {
	args := slices.Concat([]string{kind, "view"}, of.arguments(), []string{"--json", fields})
	views, err := values[view](ctx, c, args...)
	if err != nil {
		return view{}, Link{}, err
	}
	link, err := ParseLink(views[0].URL)
	if err != nil || views[0].State == "" {
		return view{}, Link{}, errUnreadable
	}
	return views[0], link, nil
}

func (v view) issue(link Link, more ...protocol.PullComment) Issue {
	all := append(fromConversation(v.Comments), more...)
	kept := latest(all)
	return Issue{
		Link: link, Title: oneLine(v.Title, nameLimit), Body: prose(v.Body, bodyLimit), Author: v.Author.name(),
		Closed: v.State != "OPEN", Comments: kept, Omitted: len(all) - len(kept),
	}
}

func (v view) pull(link Link, lines []lineComment) Pull {
	checks := checksOf(link, v.HeadRefOid, v.StatusCheckRollup)
	p := Pull{
		Issue: v.issue(link, append(fromReviews(v.Reviews), fromLines(lines)...)...),
		State: v.pullState(), Verdict: verdictOf(v.ReviewDecision), Checks: checks[:min(len(checks), checksLimit)],
		Base: v.BaseRefName, Branch: v.HeadRefName, Commit: v.HeadRefOid,
		FromFork: v.IsCrossRepository, MaintainerCanModify: v.MaintainerCanModify,
	}
	p.Omitted += len(checks) - len(p.Checks)
	if nameForm.MatchString(v.HeadRepositoryOwner.Login) && nameForm.MatchString(v.HeadRepository.Name) {
		p.Head = Repository{Host: link.Host, Owner: v.HeadRepositoryOwner.Login, Name: v.HeadRepository.Name}
	}
	return p
}

func (v view) pullState() sessions.PullState {
	switch {
	case strings.EqualFold(v.State, "merged"):
		return sessions.PullMerged
	case strings.EqualFold(v.State, "closed"):
		return sessions.PullClosed
	case v.IsDraft:
		return sessions.PullDraft
	}
	return sessions.PullOpen
}

// Issue reads an issue. A number may turn out to be a pull request's, which its link then shows.
func (c Client) Issue(ctx context.Context, of Reference) (Issue, error) {
	v, link, err := c.view(ctx, "issue", of, issueFields)
	if err != nil {
		return Issue{}, err
	}
	return v.issue(link), nil
}

// Pull reads a pull request, with its checks and all kinds of comments. It returns all of that or an error.
func (c Client) Pull(ctx context.Context, of Reference) (Pull, error) {
	v, link, err := c.view(ctx, "pr", of, pullFields)
	if err != nil {
		return Pull{}, err
	}
	path := fmt.Sprintf("repos/%s/pulls/%d/comments?per_page=100", link.Path(), link.Number)
	pages, err := values[[]lineComment](ctx, c, "api", path, "--hostname", link.Host, "--paginate")
	if err != nil {
		return Pull{}, err
	}
	return v.pull(link, slices.Concat(pages...)), nil
}

// MayPush reports whether gh's account may push to a repository. Where GitHub does not say, a push is worth trying.
func (c Client) MayPush(ctx context.Context, to Repository) (bool, error) {
	type repository struct {
		Permissions *struct {
			Push bool `json:"push"`
		} `json:"permissions"`
	}
	found, err := values[repository](ctx, c, "api", "repos/"+to.Path(), "--hostname", to.Host)
	if fault.KindOf(err) == fault.NotFound {
		return false, nil
	}
	if err != nil {
		return false, err
	}
	return found[0].Permissions == nil || found[0].Permissions.Push, nil
}
