package pulls

import (
	"context"
	"slices"
	"sync"
	"time"

	"switchboard/backend/github"
	"switchboard/internal/fault"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

// reader lets one caller at a time ask gh about a pull request, and keeps the answer for the others.
type reader struct {
	turn chan struct{}

	mu   sync.Mutex
	last reading
	// logs are by the id of their check. That of a run never changes.
	logs map[string]protocol.CheckLog
}

// reading is one answer of gh's. The zero value is none yet.
type reading struct {
	began time.Time
	// pull is the last that could be read, and is older than began if err is set.
	pull github.Pull
	err  error
	// failures counts those in a row.
	failures int
}

func (p *Pulls) reader(link string) *reader {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.readers[link] == nil {
		p.readers[link] = &reader{turn: make(chan struct{}, 1), logs: map[string]protocol.CheckLog{}}
	}
	return p.readers[link]
}

func (r *reader) latest() reading {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.last
}

func (r *reader) keep(began time.Time, pull github.Pull, err error) reading {
	r.mu.Lock()
	defer r.mu.Unlock()
	if began.Before(r.last.began) {
		return r.last
	}
	if err != nil {
		r.last = reading{began: began, pull: r.last.pull, err: err, failures: r.last.failures + 1}
		return r.last
	}
	r.last = reading{began: began, pull: pull}
	for id := range r.logs {
		if _, found := checkIn(pull, id); !found {
			delete(r.logs, id)
		}
	}
	return r.last
}

// read returns a reading that began after a time, and has recorded it. The error is not gh's: that is in the reading.
func (p *Pulls) read(ctx context.Context, link string, after time.Time) (reading, error) {
	r := p.reader(link)
	select {
	case r.turn <- struct{}{}:
		defer func() { <-r.turn }()
	case <-ctx.Done():
		return reading{}, ctx.Err()
	}
	last := r.latest()
	if !last.began.After(after) {
		began := time.Now()
		pull, err := p.ask(ctx, link)
		if ctx.Err() != nil {
			return reading{}, ctx.Err()
		}
		last = r.keep(began, pull, err)
	}
	// A reading that was kept is recorded too, since a session may have got the link after it.
	if last.err != nil {
		return last, p.recordProblem(ctx, link, last.err)
	}
	return last, p.record(ctx, link, last.pull)
}

func (p *Pulls) ask(ctx context.Context, link string) (github.Pull, error) {
	of, err := github.ParseReference(link)
	if err != nil {
		return github.Pull{}, err
	}
	return p.gh.Pull(ctx, of)
}

// Get lists a pull request's checks and comments. However many clients ask, gh is asked once in each interval.
func (p *Pulls) Get(ctx context.Context, actor sessions.Actor, params protocol.SessionParams) (protocol.PullDetails, error) {
	return p.details(ctx, actor, params.SessionID, time.Now().Add(-p.interval()))
}

// Refresh is Get with a new reading.
func (p *Pulls) Refresh(
	ctx context.Context, actor sessions.Actor, params protocol.SessionParams,
) (protocol.PullDetails, error) {
	return p.details(ctx, actor, params.SessionID, time.Now())
}

func (p *Pulls) details(ctx context.Context, actor sessions.Actor, id string, after time.Time) (protocol.PullDetails, error) {
	s, err := p.withPull(ctx, actor, id)
	if err != nil {
		return protocol.PullDetails{}, err
	}
	last, err := p.read(ctx, s.PullRequest, after)
	if err != nil {
		return protocol.PullDetails{}, err
	}
	if last.err != nil {
		return protocol.PullDetails{}, last.err
	}
	head, err := p.options.Store.Head(ctx, id)
	return protocol.PullDetails{
		Checks: last.pull.Checks, Comments: last.pull.Comments, Omitted: last.pull.Omitted,
		ReadAt: last.began.UTC(), Session: head.Session,
	}, err
}

// shown returns the pull request as the operator was last shown it, and reads it only if it has not been read.
func (p *Pulls) shown(ctx context.Context, link string) (github.Pull, error) {
	if last := p.reader(link).latest(); last.pull.State != "" {
		return last.pull, nil
	}
	last, err := p.read(ctx, link, time.Now().Add(-p.interval()))
	if err != nil {
		return github.Pull{}, err
	}
	return last.pull, last.err
}

func checkIn(pull github.Pull, id string) (protocol.PullCheck, bool) {
	at := slices.IndexFunc(pull.Checks, func(check protocol.PullCheck) bool { return check.ID == id })
	if at < 0 {
		return protocol.PullCheck{}, false
	}
	return pull.Checks[at], true
}

func commentIn(pull github.Pull, id string) (protocol.PullComment, bool) {
	at := slices.IndexFunc(pull.Comments, func(comment protocol.PullComment) bool { return comment.ID == id })
	if at < 0 {
		return protocol.PullComment{}, false
	}
	return pull.Comments[at], true
}

// Log returns the end of a failed check's log.
func (p *Pulls) Log(ctx context.Context, actor sessions.Actor, params protocol.CheckLogParams) (protocol.CheckLog, error) {
	s, err := p.withPull(ctx, actor, params.SessionID)
	if err != nil {
		return protocol.CheckLog{}, err
	}
	pull, err := p.shown(ctx, s.PullRequest)
	if err != nil {
		return protocol.CheckLog{}, err
	}
	check, found := checkIn(pull, params.CheckID)
	if !found {
		return protocol.CheckLog{}, fault.NotFound.Errorf("the pull request has no check %.40q: it may have run again", params.CheckID)
	}
	return p.log(ctx, s.PullRequest, pull, check)
}

func (p *Pulls) log(ctx context.Context, link string, pull github.Pull, check protocol.PullCheck) (protocol.CheckLog, error) {
	r := p.reader(link)
	r.mu.Lock()
	log, known := r.logs[check.ID]
	r.mu.Unlock()
	if known {
		return log, nil
	}
	log, err := p.gh.Log(ctx, pull.Link, check)
	if err != nil {
		return log, err
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.logs[check.ID] = log
	return log, nil
}
