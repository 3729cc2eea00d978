package pulls

import (
	"cmp"
	"context"
	"time"

	"switchboard/backend/git"
	"switchboard/backend/github"
	"switchboard/backend/live"
	"switchboard/internal/fault"
	"switchboard/internal/line"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

// Watch has a session watch a pull request that exists, or stop watching its own.
func (p *Pulls) Watch(
	ctx context.Context, actor sessions.Actor, params protocol.WatchPullParams,
) (protocol.SessionResult, error) {
	s, err := p.session(ctx, actor, params.SessionID)
	if err != nil {
		return protocol.SessionResult{}, err
	}
	switch {
	case params.Stop && params.PullRequest != "":
		err = fault.Invalid.Errorf("stop takes no pullRequest")
	case params.Stop:
		err = p.stopWatching(ctx, s)
	default:
		// A Stop that follows must not wait for GitHub.
		line.Leave(ctx)
		err = p.beginWatching(ctx, actor, s, params.PullRequest)
	}
	if err != nil {
		return protocol.SessionResult{}, err
	}
	head, err := p.options.Store.Head(ctx, s.ID)
	return protocol.SessionResult{Session: head.Session}, err
}

func (p *Pulls) stopWatching(ctx context.Context, s sessions.Session) error {
	if s.Pull == nil {
		return nil
	}
	p.inbox.Lock()
	defer p.inbox.Unlock()
	if err := p.settle(ctx, s.PullRequest, waiting(s, nil)); err != nil {
		return err
	}
	return p.update(s.ID, s.PullRequest, func(known *sessions.Pull, _ sessions.Session) {
		known.WatchedAt = time.Time{}
		known.News = nil
	})
}

func (p *Pulls) beginWatching(ctx context.Context, actor sessions.Actor, s sessions.Session, named string) error {
	began := time.Now()
	pull, err := p.find(ctx, actor, s, named)
	if err != nil {
		return err
	}
	link := pull.Link.String()
	err = p.options.Sessions.Change(s.ID, func(s *live.Session) error {
		s.Update(func(session *sessions.Session) { session.WatchPull(link) })
		return nil
	})
	if err != nil {
		return err
	}
	p.reader(link).keep(began, pull, nil)
	_, err = p.read(ctx, link, time.Time{})
	return err
}

// find reads the pull request that was named, or else the session's own, or else that of its branch.
func (p *Pulls) find(ctx context.Context, actor sessions.Actor, s sessions.Session, named string) (github.Pull, error) {
	if named == "" && s.Pull != nil {
		return p.ask(ctx, s.PullRequest)
	}
	repo, err := p.options.Checkouts.Of(ctx, actor, s)
	if err != nil {
		return github.Pull{}, err
	}
	var of github.Reference
	if named = cmp.Or(named, s.PullRequest); named != "" {
		of, err = reference(ctx, actor, s, repo, named)
	}
	if err != nil {
		return github.Pull{}, err
	}
	if of.IsLink() && !of.Link.IsPull {
		return github.Pull{}, fault.Invalid.Errorf("that is an issue: name a pull request")
	}
	return github.Client{Dir: repo.Root}.Pull(ctx, of)
}

// reference reads a number or a link. The machine's gh can read other repositories than the session's, so whoever
// is held to some folders or by a profile may name only that.
func reference(
	ctx context.Context, actor sessions.Actor, s sessions.Session, repo git.Repo, named string,
) (github.Reference, error) {
	of, err := github.ParseReference(named)
	restricted := actor.Confined() || len(actor.Profiles) > 0 || len(s.Profiles) > 0
	if err != nil || !of.IsLink() || !restricted {
		return of, err
	}
	own, err := repo.HasRemote(ctx, hosted(of.Link.Repository))
	if err == nil && !own {
		err = fault.Forbidden.Errorf("%s is not a remote of this repository, and only those are open here: "+
			"give a number in place of the link", of.Link.Path())
	}
	return of, err
}

func hosted(r github.Repository) git.Hosted { return git.Hosted{Host: r.Host, Path: r.Path()} }
