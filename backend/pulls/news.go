package pulls

import (
	"context"
	"errors"
	"slices"
	"strings"

	"switchboard/backend/github"
	"switchboard/internal/fault"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

const (
	// newsLimit bounds what waits on one session. The rest comes once there is room.
	newsLimit = 50
	gistLimit = 160
)

// newsOf returns all of a pull request that calls for the operator, whether or not it has been told.
func newsOf(pull github.Pull) (all []sessions.PullNews) {
	if pull.State.Ended() {
		return nil
	}
	for _, check := range pull.Checks {
		if check.Outcome == sessions.ChecksFailed {
			all = append(all, sessions.PullNews{ID: check.ID, Kind: sessions.CheckFailed, Gist: check.Name})
		}
	}
	for _, comment := range pull.Comments {
		// An approval without a word asks for nothing.
		if comment.Text != "" || comment.Verdict == sessions.VerdictChanges {
			all = append(all, sessions.PullNews{ID: comment.ID, Kind: sessions.NewComment, Gist: gistOf(comment)})
		}
	}
	return all
}

func gistOf(comment protocol.PullComment) string {
	if comment.Text == "" {
		return comment.Author + " requested changes"
	}
	words := strings.Fields(sessions.Cut(comment.Text, 2*gistLimit))
	return sessions.Cut(comment.Author+": "+strings.Join(words, " "), gistLimit)
}

func idsOf(news []sessions.PullNews) (ids []string) {
	for _, one := range news {
		ids = append(ids, one.ID)
	}
	return ids
}

// watcherOf returns the session that gets a pull request's news, among those that have its link.
func watcherOf(sharing []sessions.Session) (watcher sessions.Session, found bool) {
	for _, s := range sharing {
		if s.Pull == nil || s.Pull.WatchedAt.IsZero() {
			continue
		}
		if !found || s.Pull.WatchedAt.After(watcher.Pull.WatchedAt) {
			watcher, found = s, true
		}
	}
	return watcher, found
}

// record writes a reading on the sessions that have the link. One that is as it was gets no event.
//
// News goes on the session first, and in the ledger second. After a crash between the two, it is found on the session
// and goes in the ledger then, so it is neither lost nor brought twice.
func (p *Pulls) record(ctx context.Context, link string, pull github.Pull) error {
	p.inbox.Lock()
	defer p.inbox.Unlock()
	sharing, err := p.sharing(ctx, link)
	if err != nil {
		return err
	}
	for _, s := range sharing {
		if err := p.told.add(link, idsOf(s.PullNews())); err != nil {
			return err
		}
	}
	current := newsOf(pull)
	currentIDs := idsOf(current)
	untold := slices.DeleteFunc(current, func(news sessions.PullNews) bool { return p.told.has(link, news.ID) })
	watcher, _ := watcherOf(sharing)
	var failures []error
	for _, s := range sharing {
		var brought []sessions.PullNews
		err := p.update(s.ID, link, func(known *sessions.Pull, now sessions.Session) {
			describe(known, pull)
			// A check that has run again, and a comment that was deleted, need nobody any more.
			isOver := func(news sessions.PullNews) bool { return !slices.Contains(currentIDs, news.ID) }
			known.News = slices.DeleteFunc(known.News, isOver)
			if s.ID == watcher.ID && now.TrashedAt.IsZero() {
				brought = bring(known, untold, now.Seq+1)
			}
		})
		if err == nil {
			err = p.told.add(link, idsOf(brought))
		}
		failures = append(failures, err)
	}
	return errors.Join(failures...)
}

func describe(known *sessions.Pull, pull github.Pull) {
	known.Title = pull.Title
	known.State = pull.State
	known.Checks = pull.Outcome()
	known.Verdict = pull.Verdict
	known.Problem = ""
}

// bring adds as much news as there is room for, in the event with the number seq, and returns that.
func bring(known *sessions.Pull, untold []sessions.PullNews, seq int64) []sessions.PullNews {
	brought := untold[:min(len(untold), newsLimit-len(known.News))]
	for _, news := range brought {
		news.Seq = seq
		news.At = sessions.Now()
		known.News = append(known.News, news)
	}
	return brought
}

// recordProblem says on the sessions why their pull request cannot be read, and takes back what was known of its checks.
func (p *Pulls) recordProblem(ctx context.Context, link string, problem error) error {
	sharing, err := p.sharing(ctx, link)
	for _, s := range sharing {
		err = errors.Join(err, p.update(s.ID, link, func(known *sessions.Pull, _ sessions.Session) {
			known.Checks = sessions.ChecksUnknown
			known.Problem = sessions.Cut(fault.Text(problem), sessions.ExcerptLimit)
		}))
	}
	return err
}

// settle takes some checks and comments out of the inbox for good, whichever session they wait on. The caller holds inbox.
func (p *Pulls) settle(ctx context.Context, link string, ids []string) error {
	if err := p.told.add(link, ids); err != nil {
		return err
	}
	isSettled := func(news sessions.PullNews) bool { return slices.Contains(ids, news.ID) }
	sharing, err := p.sharing(ctx, link)
	for _, s := range sharing {
		if !slices.ContainsFunc(s.PullNews(), isSettled) {
			continue
		}
		err = errors.Join(err, p.update(s.ID, link, func(known *sessions.Pull, _ sessions.Session) {
			known.News = slices.DeleteFunc(known.News, isSettled)
		}))
	}
	return err
}

// waiting returns those of some ids that wait in the inbox on a session, or with no ids all that do.
func waiting(s sessions.Session, ids []string) []string {
	all := idsOf(s.PullNews())
	if len(ids) == 0 {
		return all
	}
	return slices.DeleteFunc(all, func(id string) bool { return !slices.Contains(ids, id) })
}

// Dismiss takes news out of the inbox, and tells the agent nothing.
func (p *Pulls) Dismiss(
	ctx context.Context, actor sessions.Actor, params protocol.DismissParams,
) (protocol.CountResult, error) {
	p.inbox.Lock()
	defer p.inbox.Unlock()
	s, err := p.session(ctx, actor, params.SessionID)
	if err != nil {
		return protocol.CountResult{}, err
	}
	ids := waiting(s, params.IDs)
	return protocol.CountResult{Count: len(ids)}, p.settle(ctx, s.PullRequest, ids)
}
