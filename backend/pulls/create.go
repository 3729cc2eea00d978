package pulls

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"switchboard/backend/checkouts"
	"switchboard/backend/git"
	"switchboard/backend/github"
	"switchboard/backend/lifecycle"
	"switchboard/backend/live"
	"switchboard/backend/shell"
	"switchboard/internal/fault"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

// fetchTime bounds the fetch of a pull request and the making of its worktree.
const fetchTime = 15 * time.Minute

// Create makes a session from an issue or a pull request. It sends no prompt.
func (p *Pulls) Create(
	ctx context.Context, actor sessions.Actor, params protocol.CreateFromParams,
) (protocol.CreateFromResult, error) {
	draft, err := p.draft(ctx, actor, params)
	if err != nil {
		return protocol.CreateFromResult{}, err
	}
	repo, err := p.options.Checkouts.Of(ctx, actor, sessions.Session{Workspace: draft.Origin()})
	if err != nil {
		return protocol.CreateFromResult{}, err
	}
	of, err := reference(ctx, actor, draft, repo, params.From)
	if err != nil {
		return protocol.CreateFromResult{}, err
	}
	gh := github.Client{Dir: repo.Root}
	if !of.Link.IsPull {
		issue, err := gh.Issue(ctx, of)
		if err != nil {
			return protocol.CreateFromResult{}, err
		}
		if !issue.Link.IsPull {
			return p.fromIssue(ctx, actor, draft, params.WorktreeParams, issue)
		}
	}
	if params.Base != "" {
		return protocol.CreateFromResult{}, fault.Invalid.Errorf("a pull request has its own base: leave the base out")
	}
	pull, err := gh.Pull(ctx, of)
	if err != nil {
		return protocol.CreateFromResult{}, err
	}
	return p.fromPull(ctx, actor, draft, repo, pull)
}

// draft returns the session that the params ask for, so that gh is not asked on behalf of one that would be refused.
func (p *Pulls) draft(ctx context.Context, actor sessions.Actor, params protocol.CreateFromParams) (sessions.Session, error) {
	if params.ResumeLast {
		return sessions.Session{}, fault.Invalid.Errorf("resumeLast does not go with from")
	}
	if params.Agent == "" {
		return sessions.Session{}, fault.Invalid.Errorf("the agent is missing: choose one")
	}
	id, err := sessions.ChosenID("sessionId", params.SessionID)
	if err != nil {
		return sessions.Session{}, err
	}
	params.Workspace, err = p.options.Lifecycle.WorkspaceFor(actor, params.CreateParams)
	if err != nil {
		return sessions.Session{}, err
	}
	return p.options.Lifecycle.Describe(ctx, actor, id, params.CreateParams)
}

func nameFor(issue github.Issue) string {
	return sessions.Cut(fmt.Sprintf("#%d %s", issue.Link.Number, issue.Title), sessions.NameLimit)
}

func (p *Pulls) fromIssue(
	ctx context.Context, actor sessions.Actor, draft sessions.Session, worktree protocol.WorktreeParams, issue github.Issue,
) (protocol.CreateFromResult, error) {
	draft.Name = cmp.Or(draft.Name, nameFor(issue))
	warnings := []string{}
	if issue.Closed {
		warnings = append(warnings, "The issue is closed.")
	}
	made, err := p.options.Lifecycle.Begin(ctx, actor, lifecycle.Beginning{
		ID: draft.ID, Worktree: worktree,
		Describe: func() (sessions.Session, error) { return draft, nil },
		Fill:     func(s *live.Session) { addNotices(s, warnings) },
	})
	return protocol.CreateFromResult{Session: made.Session, Prompt: issuePrompt(issue), Warnings: warnings}, err
}

func addNotices(s *live.Session, texts []string) {
	for _, text := range texts {
		s.Add(sessions.Notice(text))
	}
}

func (p *Pulls) fromPull(
	ctx context.Context, actor sessions.Actor, draft sessions.Session, repo git.Repo, pull github.Pull,
) (protocol.CreateFromResult, error) {
	noPush, err := p.whyNoPush(ctx, pull)
	if err != nil {
		return protocol.CreateFromResult{}, err
	}
	head := git.PullHead{
		Link: pull.Link.String(), Number: pull.Link.Number, Into: hosted(pull.Link.Repository), From: hosted(pull.Head),
		Base: pull.Base, Branch: pull.Branch, Commit: pull.Commit, NoPush: noPush,
	}
	draft.Name = cmp.Or(draft.Name, nameFor(pull.Issue))
	draft.WatchPull(head.Link)
	describe(draft.Pull, pull)
	draft.Pull.NoPush = noPush
	warnings := warningsOf(pull, noPush)

	var setup string
	prepare := func(ctx context.Context) (err error) {
		setup, err = p.checkOut(ctx, actor, &draft, repo, head, pull.FromFork)
		if err != nil {
			return err
		}
		return p.markCommentsTold(head.Link, pull)
	}
	made, err := p.options.Lifecycle.Begin(ctx, actor, lifecycle.Beginning{
		ID: draft.ID,
		Describe: func() (sessions.Session, error) {
			err := p.options.Sessions.Occupy(ctx, prepare)
			return draft, err
		},
		Fill: func(s *live.Session) {
			addNotices(s, warnings)
			if setup != "" {
				s.Queue(shell.SetupTurn(setup))
			}
		},
	})
	return protocol.CreateFromResult{Session: made.Session, Prompt: pullPrompt(pull, noPush), Warnings: warnings}, err
}

// checkOut moves a new session to a worktree on a pull request's head, and returns the command that sets that up, if any.
func (p *Pulls) checkOut(
	ctx context.Context, actor sessions.Actor, s *sessions.Session, repo git.Repo, head git.PullHead, fromFork bool,
) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, fetchTime)
	defer cancel()
	base, err := repo.FetchPull(ctx, head)
	if err != nil {
		return "", err
	}
	setup, err := p.options.Checkouts.Make(ctx, actor, s, base, "", checkouts.Files{Commit: head.Commit, Foreign: fromFork})
	if err != nil {
		return "", err
	}
	return setup, repo.TrackPull(ctx, s.Worktree.Branch, head)
}

// markCommentsTold keeps the comments that were there at the start out of the inbox. The first prompt has them.
func (p *Pulls) markCommentsTold(link string, pull github.Pull) error {
	var ids []string
	for _, comment := range pull.Comments {
		ids = append(ids, comment.ID)
	}
	p.inbox.Lock()
	defer p.inbox.Unlock()
	return p.told.add(link, ids)
}

// whyNoPush returns nothing if a push can go to the pull request, as far as gh can tell beforehand.
func (p *Pulls) whyNoPush(ctx context.Context, pull github.Pull) (string, error) {
	switch {
	case pull.State.Ended():
		return "it is " + string(pull.State), nil
	case pull.Head == github.Repository{}:
		return "its fork was deleted", nil
	}
	may, err := p.gh.MayPush(ctx, pull.Head)
	if err != nil || may {
		return "", err
	}
	if pull.FromFork && !pull.MaintainerCanModify {
		return "it comes from a fork whose owner does not allow edits by maintainers", nil
	}
	if pull.FromFork {
		may, err = p.gh.MayPush(ctx, pull.Link.Repository)
	}
	if err != nil || may {
		return "", err
	}
	return "the account that gh uses may not push to " + pull.Link.Path(), nil
}

func warningsOf(pull github.Pull, noPush string) []string {
	warnings := []string{}
	if pull.FromFork {
		warnings = append(warnings, "This pull request comes from a fork, so the worktree holds someone else's code, "+
			"and it got no copied files and no set-up command. Read its changes before you let anything run there.")
	}
	if noPush != "" {
		warnings = append(warnings, "Nothing can be pushed to this pull request, because "+noPush+".")
	}
	return warnings
}
