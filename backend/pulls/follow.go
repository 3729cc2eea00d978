package pulls

import (
	"context"
	"errors"
	"maps"
	"time"

	"switchboard/sessions"
)

const (
	// quietTime is how long nothing must have happened for a pull request to be read less often.
	quietTime = time.Hour
	// quietSteps and failedSteps are the most intervals between two readings of a quiet one, and of one that fails.
	quietSteps  = 5
	failedSteps = 16
	// perRound keeps a machine with very many pull requests far below GitHub's hourly limit.
	perRound = 15
	// keepTime is how long the reading of a pull request that is not watched stays in memory.
	keepTime = 30 * time.Minute
)

func (p *Pulls) interval() time.Duration {
	return max(p.options.Config.Get().PullInterval, 100*time.Millisecond)
}

// Follow reads the watched pull requests as they fall due, one at a time, until ctx ends.
func (p *Pulls) Follow(ctx context.Context) {
	for {
		if err := p.round(ctx); err != nil && ctx.Err() == nil {
			p.options.Log.Warn("what was read of a pull request was not recorded", "error", err)
		}
		select {
		case <-time.After(p.interval()):
		case <-ctx.Done():
			return
		}
	}
}

func (p *Pulls) round(ctx context.Context) error {
	watched, err := p.watched(ctx)
	if err != nil {
		return err
	}
	p.forgetReaders(watched)
	var failures []error
	for range perRound {
		link, after := p.mostOverdue(watched)
		if link == "" {
			break
		}
		delete(watched, link)
		_, err := p.read(ctx, link, after)
		failures = append(failures, err)
	}
	return errors.Join(failures...)
}

// watched returns the link of each open pull request that a session watches, with that session.
func (p *Pulls) watched(ctx context.Context) (map[string]sessions.Session, error) {
	all, err := p.options.Store.WithPullRequest(ctx, p.options.MachineID)
	sharing := map[string][]sessions.Session{}
	for _, s := range all {
		if s.TrashedAt.IsZero() {
			sharing[s.PullRequest] = append(sharing[s.PullRequest], s)
		}
	}
	watched := map[string]sessions.Session{}
	for link, those := range sharing {
		if watcher, found := watcherOf(those); found && !watcher.Pull.State.Ended() {
			watched[link] = watcher
		}
	}
	return watched, err
}

// mostOverdue returns the link that has been due for longest, if any is, and when its last reading began.
func (p *Pulls) mostOverdue(watched map[string]sessions.Session) (link string, began time.Time) {
	earliest := time.Now()
	for candidate, watcher := range watched {
		last := p.reader(candidate).latest()
		due := last.began.Add(time.Duration(steps(watcher, last.failures)) * p.interval())
		if due.Before(earliest) {
			link, began, earliest = candidate, last.began, due
		}
	}
	return link, began
}

// steps returns how many intervals lie between two readings. A turn, a push and any change on GitHub all update the session.
func steps(watcher sessions.Session, failures int) int {
	switch {
	case failures > 0:
		return min(1<<min(failures-1, 8), failedSteps)
	case time.Since(watcher.UpdatedAt) > quietTime:
		return quietSteps
	}
	return 1
}

func (p *Pulls) forgetReaders(watched map[string]sessions.Session) {
	p.mu.Lock()
	defer p.mu.Unlock()
	maps.DeleteFunc(p.readers, func(link string, r *reader) bool {
		_, isWatched := watched[link]
		return !isWatched && len(r.turn) == 0 && time.Since(r.latest().began) > keepTime
	})
}
