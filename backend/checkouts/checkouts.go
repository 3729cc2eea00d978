// Package checkouts knows which checkout each session works in: it keeps their worktrees, records
// their files around each turn, and notices when two get in each other's way. Commands reviews, rewinds and publishes them.
package checkouts

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"maps"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"switchboard/backend/authorship"
	"switchboard/backend/git"
	"switchboard/backend/snapshots"
	"switchboard/backend/workspace"
	"switchboard/internal/fault"
	"switchboard/internal/setting"
	"switchboard/sessions"
	"switchboard/sessions/store"
)

const (
	settingName = "checkouts"
	// liveTime is how long after its last use an idle session still counts as working in its checkout.
	liveTime = 24 * time.Hour
)

// Checkouts is safe for concurrent use.
type Checkouts struct {
	// IsScheduled reports whether a schedule starts its runs in a folder, or below it. It is set before any command.
	IsScheduled func(folder string) bool

	edits     *edits
	quiet     quietTimes
	snapshots *snapshots.Stores
	dir       string
	store     *store.Store
	machineID string
	denied    Denied
	log       *slog.Logger
	// changing lets one worktree at a time be made or removed.
	changing sync.Mutex
	// removing has the path of each worktree that is being removed as a key.
	removing sync.Map
	branches branchLocks
	// pauses has a *pause for each session that has had one.
	pauses sync.Map

	mu   sync.Mutex
	kept kept
}

// Denied returns a test for whether the rules keep a session from reading a file.
type Denied func(sessions.Session) func(path string) bool

// kept is what is stored.
type kept struct {
	Worktrees []made `json:"worktrees"`
	// Setups holds the set-up command that was last approved for each folder.
	Setups map[string]approval `json:"setups"`
	// ForeignBranches has each branch with a stranger's code that has outlived its worktree, with that one's Trusted.
	ForeignBranches map[string]string `json:"foreignBranches,omitempty"`
}

type made struct {
	git.Worktree
	// Source is the top of the checkout that it was made from.
	Source    string    `json:"source"`
	CreatedAt time.Time `json:"createdAt"`
	// Subfolder is the folder of that checkout which was chosen, and whose worktree.yaml counts.
	Subfolder string `json:"subfolder,omitempty"`
	// Given is nil for a worktree of format 1, until that is first used.
	Given authorship.Given `json:"given"`
	// Foreign is set if it began from a stranger's code.
	Foreign bool `json:"foreign,omitempty"`
	// Trusted is the branch that a stranger's code was to be merged into.
	Trusted string `json:"trusted,omitempty"`
}

type approval struct {
	Command string `json:"command"`
	By      string `json:"by"`
}

// Open returns the checkouts of a machine, whose worktrees and snapshots go in its home. The caller must call Close.
func Open(ctx context.Context, home string, logs *store.Store, machineID string, denied Denied, log *slog.Logger) (*Checkouts, error) {
	home, err := filepath.EvalSymlinks(home)
	if err != nil {
		return nil, fmt.Errorf("finding the home: %w", err)
	}
	stored := kept{Setups: map[string]approval{}, ForeignBranches: map[string]string{}}
	if err := setting.Load(ctx, logs, settingName, &stored); err != nil {
		return nil, fmt.Errorf("reading the worktrees: %w", err)
	}
	return &Checkouts{
		dir: filepath.Join(home, "worktrees"), snapshots: snapshots.New(home, log),
		edits: openEdits(filepath.Join(home, "edits"), log), store: logs, machineID: machineID, denied: denied, log: log, kept: stored,
	}, nil
}

// Close ends the packing of snapshots.
func (c *Checkouts) Close() { c.snapshots.Close() }

func (c *Checkouts) change(edit func(*kept)) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	next := kept{
		Worktrees: slices.Clone(c.kept.Worktrees), Setups: maps.Clone(c.kept.Setups), ForeignBranches: maps.Clone(c.kept.ForeignBranches),
	}
	edit(&next)
	err := setting.Save(c.store, settingName, next)
	if err == nil {
		c.kept = next
	}
	return err
}

func (c *Checkouts) current() kept {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.kept
}

// holding returns the worktree that a real path is in.
func (c *Checkouts) holding(path string) (made, bool) {
	all := c.current().Worktrees
	if i := slices.IndexFunc(all, func(w made) bool { return sessions.Within(w.Path, path) }); i >= 0 {
		return all[i], true
	}
	return made{}, false
}

func (w made) forSession(dir string) *sessions.SessionWorktree {
	return &sessions.SessionWorktree{Path: w.Path, Branch: w.Branch, Base: w.Base, Origin: w.Source + dir[len(w.Path):]}
}

// Locate returns the real path of a folder that is open to an actor, and the worktree that it is in, if any.
func (c *Checkouts) Locate(actor sessions.Actor, path string) (string, *sessions.SessionWorktree, error) {
	dir, _ := workspace.Resolve(path)
	if w, found := c.holding(dir); found && actor.Sees(w.Source) {
		return dir, w.forSession(dir), nil
	}
	dir, err := workspace.ResolveFor(actor, path)
	return dir, nil, err
}

// Of returns the checkout of a session, if all of it is open to the actor.
func (c *Checkouts) Of(ctx context.Context, actor sessions.Actor, s sessions.Session) (git.Repo, error) {
	if err := workspace.CheckPresent(s); err != nil {
		return git.Repo{}, err
	}
	repo, err := git.OpenWorkspace(ctx, s.Workspace)
	if err != nil {
		return repo, err
	}
	return repo, c.checkSees(actor, repo.Root)
}

func (c *Checkouts) checkSees(actor sessions.Actor, root string) error {
	if w, _ := c.holding(root); !actor.Sees(cmp.Or(w.Source, root)) {
		return fault.Forbidden.Errorf("the repository reaches beyond the folders that this machine lets the hub see")
	}
	return nil
}

// Branches lists those of the repository that a folder is in, if it is in one.
func Branches(ctx context.Context, dir string) (names []string) {
	if repo, err := git.OpenWorkspace(ctx, dir); err == nil {
		names, _ = repo.Branches(ctx)
	}
	return append([]string{}, names[:min(len(names), 1000)]...)
}

// sharers returns the names of the other live sessions that work in a checkout or a plain folder.
// A run's members are no others to it.
func (c *Checkouts) sharers(ctx context.Context, root, sessionID string) ([]string, error) {
	others, err := c.store.Unclosed(ctx, c.machineID)
	names := []string{}
	for _, s := range others {
		isOwn := s.ID == sessionID || s.Member != nil && s.ParentID == sessionID
		if isOwn || !sessions.Within(root, s.Workspace) || !c.isLive(ctx, s) {
			continue
		}
		theirs, err := git.OpenWorkspace(ctx, s.Workspace)
		if err == nil && theirs.Root == root || err != nil && s.Workspace == root {
			names = append(names, cmp.Or(s.Name, "a new session"))
		}
	}
	return names, err
}

// isLive reports whether a session may go on at any moment. A team run and its members do so only while the run goes on.
func (c *Checkouts) isLive(ctx context.Context, s sessions.Session) bool {
	switch {
	case s.Status != sessions.Idle || len(s.Background) > 0:
		return true
	case s.Agent == sessions.TeamAgent:
		return false
	case s.Member != nil:
		run, err := c.store.Head(ctx, s.ParentID)
		return err == nil && (run.Session.Status == sessions.Working || run.Session.Status == sessions.Waiting)
	}
	return sessions.Now().Sub(c.lastUsed(ctx, s)) < liveTime
}

// lastUsed goes by the turns of a session in a worktree, since the work of the others there updates it too.
func (c *Checkouts) lastUsed(ctx context.Context, s sessions.Session) time.Time {
	if s.Worktree == nil {
		return s.UpdatedAt
	}
	turns, err := c.store.Turns(ctx, s.ID, false)
	if err != nil {
		return s.UpdatedAt
	}
	times := []time.Time{s.CreatedAt}
	for _, turn := range turns {
		times = append(times, turn.CreatedAt, turn.FinishedAt)
	}
	return slices.MaxFunc(times, time.Time.Compare)
}

// ApprovedSetup returns who approved a command as the one that sets up worktrees of a folder, if that is still the last.
func (c *Checkouts) ApprovedSetup(origin, command string) (by string, ok bool) {
	last, known := c.current().Setups[origin]
	return last.By, known && last.Command == command
}

// ApproveSetup records who has approved a command as the one that sets up the worktrees of a folder.
func (c *Checkouts) ApproveSetup(origin, command, by string) error {
	return c.change(func(k *kept) { k.Setups[origin] = approval{command, by} })
}
