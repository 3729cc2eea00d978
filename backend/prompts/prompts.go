// Package prompts is the steps between what an operator types and what any agent is told: templates,
// skills, an editor's context, memories, and what profiles and plugins add.
package prompts

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"switchboard/backend/aside"
	"switchboard/backend/memory"
	"switchboard/backend/plugins"
	"switchboard/backend/skills"
	"switchboard/backend/workspace"
	"switchboard/internal/fault"
	"switchboard/internal/setting"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
	"switchboard/sessions/store"
)

const trustSetting = "trusted workspaces"

// Steps is safe for concurrent use.
type Steps struct {
	Memory  *memory.Store
	Library skills.Library
	Plugins *plugins.Host

	store     *store.Store
	log       *slog.Logger
	aside     Aside
	profiles  Profiles
	isForeign func(sessions.Session) bool
	ctx       context.Context
	stop      context.CancelFunc
	workers   sync.WaitGroup

	trusting sync.Mutex
	trusted  []string
}

// Aside puts side questions to a session's agent.
type Aside interface {
	Answer(ctx context.Context, s sessions.Session, question string) (string, error)
	Condense(ctx context.Context, a sessions.Archive, entries []sessions.Entry, consent aside.Consent) (string, error)
	CallersConsent(sessionID string, allowLarge bool) aside.Consent
}

// Profiles says what restricts a session.
type Profiles interface {
	Limits(names ...string) (protocol.Profile, error)
	TurnLimits(sessionID string) protocol.Profile
}

// Options configures the steps.
type Options struct {
	// Home is the daemon's folder.
	Home  string
	Store *store.Store
	// Env is the environment of the plugins.
	Env      []string
	Aside    Aside
	Profiles Profiles
	// IsForeign reports whether a session works on a stranger's code.
	IsForeign func(sessions.Session) bool
	Log       *slog.Logger
}

// Open returns the steps of a home folder. The caller must call Close.
func Open(ctx context.Context, o Options) (*Steps, error) {
	userHome, _ := os.UserHomeDir()
	s := &Steps{
		Library: skills.Library{Home: o.Home, UserHome: userHome},
		store:   o.Store, aside: o.Aside, profiles: o.Profiles, isForeign: o.IsForeign, log: o.Log,
	}
	if err := setting.Load(ctx, o.Store, trustSetting, &s.trusted); err != nil {
		return nil, fmt.Errorf("reading the trusted workspaces: %w", err)
	}
	s.Memory = memory.New(o.Home, time.Now)
	s.Plugins = plugins.New(o.Home, o.Env, o.Store)
	s.ctx, s.stop = context.WithCancel(ctx)
	return s, nil
}

// Close ends what runs in the background.
func (s *Steps) Close() {
	s.stop()
	s.workers.Wait()
	s.Plugins.Close()
	_ = s.Memory.Close()
}

// Trusted reports whether a workspace's own skills and templates are used.
func (s *Steps) Trusted(dir string) bool {
	s.trusting.Lock()
	defer s.trusting.Unlock()
	return slices.Contains(s.trusted, dir)
}

// Trusts is Trusted for a session. The trust in a folder does not reach a stranger's changes to it.
func (s *Steps) Trusts(session sessions.Session) bool {
	return s.Trusted(session.Origin()) && !s.isForeign(session)
}

// Trust says whether a workspace's own skills and templates are to be used.
func (s *Steps) Trust(dir string, trusted bool) error {
	s.trusting.Lock()
	defer s.trusting.Unlock()
	next := slices.DeleteFunc(slices.Clone(s.trusted), func(other string) bool { return other == dir })
	if trusted {
		next = append(next, dir)
	}
	err := setting.Save(s.store, trustSetting, next)
	if err == nil {
		s.trusted = next
	}
	return err
}

// gathered is what goes along with a prompt.
type gathered struct {
	// text is empty if there is nothing.
	text   string
	recall *sessions.Recall
	// problems are for the operator.
	problems []string
}

// gather asks every source. One that fails is left out.
func (s *Steps) gather(ctx context.Context, session sessions.Session, p protocol.Profile, prompt, more string) (g gathered) {
	parts := []string{p.Context, more}
	if status, err := s.Memory.Status(ctx); protocol.Allows(p.Memory) && (err != nil || status.Enabled) {
		recalled, err := s.Memory.Recall(ctx, workspace.Repository(ctx, session.Origin()), prompt)
		if err != nil {
			g.problems = append(g.problems, "This turn has no memories: "+fault.Text(err))
		}
		for _, r := range recalled.Memories {
			g.recall = cmp.Or(g.recall, &sessions.Recall{CoreLeftOut: recalled.CoreLeftOut})
			g.recall.Memories = append(g.recall.Memories, sessions.MemoryUse{MemoryID: r.Memory.ID, Text: r.Memory.Text, Reason: r.Reason})
		}
		parts = append(parts, memory.Render(recalled.Memories))
	}
	added, failures := s.Plugins.Context(ctx, session, prompt)
	for _, a := range added {
		parts = append(parts, "From the plugin "+a.Plugin+":\n"+a.Text)
	}
	for _, failure := range failures {
		g.problems = append(g.problems, failure.Message)
	}
	parts = slices.DeleteFunc(parts, func(part string) bool { return part == "" })
	if len(parts) > 0 {
		g.text = "<context>\n" + sessions.Cut(strings.Join(parts, "\n\n"), 512<<10) + "\n</context>\n\n"
	}
	return g
}
