// Package pulls follows sessions' pull requests. It keeps their state on the sessions, brings each failed check and
// each comment to the inbox once, hands those to the agent when told to, and starts sessions from issues and pull requests.
package pulls

import (
	"context"
	"log/slog"
	"slices"
	"strings"
	"sync"

	"switchboard/backend/checkouts"
	"switchboard/backend/config"
	"switchboard/backend/github"
	"switchboard/backend/handover"
	"switchboard/backend/lifecycle"
	"switchboard/backend/live"
	"switchboard/internal/fault"
	"switchboard/sessions"
	"switchboard/sessions/store"
)

// Sessions is what pull requests need of the machine's sessions.
type Sessions interface {
	Change(id string, change func(*live.Session) error) error
	Occupy(ctx context.Context, work func(context.Context) error) error
}

// Turns sends a prompt that a program wrote, with its mentions escaped.
type Turns interface {
	Tell(ctx context.Context, sessionID, turnID, text string) error
}

// Options configures pull requests.
type Options struct {
	// Home is the daemon's folder, where gh runs when it needs no repository.
	Home      string
	MachineID string
	Sessions  Sessions
	Store     *store.Store
	Config    *config.Current
	Checkouts *checkouts.Checkouts
	Lifecycle *lifecycle.Lifecycle
	Turns     Turns
	// Recipients says whose agent is given the news.
	Recipients handover.Recipients
	Log        *slog.Logger
}

// Pulls is safe for concurrent use.
type Pulls struct {
	options Options
	gh      github.Client

	// inbox is held while news is added to a session or taken from one, and guards told. It never waits for gh.
	inbox sync.Mutex
	told  ledger

	mu sync.Mutex
	// readers has one for each link that is watched, or was asked about lately.
	readers map[string]*reader
}

// Open returns the pull requests of a machine. Nothing is watched until Follow is called.
func Open(ctx context.Context, options Options) (*Pulls, error) {
	linked, err := options.Store.WithPullRequest(ctx, options.MachineID)
	if err != nil {
		return nil, err
	}
	told, err := openLedger(ctx, options.Store, linked)
	if err != nil {
		return nil, err
	}
	return &Pulls{options: options, gh: github.Client{Dir: options.Home}, told: told, readers: map[string]*reader{}}, nil
}

// Hooks keeps a prompt that quotes GitHub out of the memories, also when a client sends it as its own.
func (p *Pulls) Hooks() live.Hooks {
	return live.Hooks{Admit: func(_ sessions.Session, turn *sessions.Turn) error {
		turn.Unremembered = turn.Unremembered || strings.Contains(turn.Text, othersWords)
		return nil
	}}
}

// sharing returns the sessions outside the trash that may know of a pull request. An imported file can name any link,
// so a session that has only that counts if it is in the same folder as one that was given the pull request here.
func (p *Pulls) sharing(ctx context.Context, link string) ([]sessions.Session, error) {
	all, err := p.options.Store.WithPullRequest(ctx, p.options.MachineID)
	all = slices.DeleteFunc(all, func(s sessions.Session) bool { return s.PullRequest != link })
	folders := map[string]bool{}
	for _, s := range all {
		if s.Pull != nil {
			folders[s.Origin()] = true
		}
	}
	return slices.DeleteFunc(all, func(s sessions.Session) bool { return !folders[s.Origin()] || !s.TrashedAt.IsZero() }), err
}

// session returns one that is outside the trash, and whose whole repository is open to the actor.
func (p *Pulls) session(ctx context.Context, actor sessions.Actor, id string) (sessions.Session, error) {
	head, err := p.options.Store.Head(ctx, id)
	if err != nil {
		return head.Session, err
	}
	if err := head.Session.CheckNotTrashed(); err != nil {
		return head.Session, err
	}
	if actor.Confined() {
		// The origin is still there when the worktree is gone.
		_, err = p.options.Checkouts.Of(ctx, actor, sessions.Session{Workspace: head.Session.Origin()})
	}
	return head.Session, err
}

// withPull is session for one whose pull request may be read.
func (p *Pulls) withPull(ctx context.Context, actor sessions.Actor, id string) (sessions.Session, error) {
	s, err := p.session(ctx, actor, id)
	if err != nil || s.Pull != nil {
		return s, err
	}
	if s.PullRequest == "" {
		return s, fault.NotFound.Errorf("this session has no pull request: open one, or have it watch one that exists")
	}
	others, err := p.sharing(ctx, s.PullRequest)
	if err != nil {
		return s, err
	}
	if !slices.ContainsFunc(others, func(other sessions.Session) bool { return other.ID == s.ID }) {
		return s, fault.NotFound.Errorf("that pull request was never watched from this folder: have the session watch it")
	}
	return s, nil
}

// update replaces what a session knows of its pull request, unless it has another by now.
func (p *Pulls) update(id, link string, edit func(pull *sessions.Pull, s sessions.Session)) error {
	return p.options.Sessions.Change(id, func(s *live.Session) error {
		s.Update(func(session *sessions.Session) {
			if session.PullRequest != link {
				return
			}
			pull := sessions.Pull{State: sessions.PullOpen}
			if session.Pull != nil {
				pull = *session.Pull
			}
			pull.News = slices.Clone(pull.News)
			edit(&pull, *session)
			if len(pull.News) == 0 {
				pull.News = nil
			}
			session.Pull = &pull
		})
		return nil
	})
}
