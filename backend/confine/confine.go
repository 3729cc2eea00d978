// Package confine runs the agent of a session in the mode sandbox inside one: it chooses what that sees, puts its
// connections and its ways out to the approvals, and keeps git working there.
package confine

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"switchboard/backend/agents"
	"switchboard/backend/config"
	"switchboard/backend/live"
	"switchboard/backend/rules"
	"switchboard/backend/sandbox"
	"switchboard/backend/turns"
	"switchboard/internal/fault"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

// Options configures it.
type Options struct {
	// Home is the daemon's folder.
	Home string
	// DaemonURL is the daemon's address on loopback, which no rule opens to a sandbox.
	DaemonURL string
	Config    *config.Current
	Rules     *rules.Book
	Agents    agents.Finder
	// Env returns the environment of a command that runs outside.
	Env func() []string
	// Block says that one of a session's connections waits for an answer, until done is called.
	Block func(sessionID string) (done func())
	// SavedOutside is told of a hidden file that has changed, which is then no session's work.
	SavedOutside func(path string)
	Log          *slog.Logger
}

// Confine is safe for concurrent use.
type Confine struct {
	options      Options
	passed       atomic.Bool
	placeholders placeholders
	stagings     stagings
	lookouts     lookouts
	// noticed holds one signal, that a notice waits.
	noticed chan struct{}
	// exposed takes each cell that shows a denied file.
	exposed chan *cell

	mu sync.Mutex
	// cells has the sandbox of each session whose agent is in one now.
	cells map[string]*cell
	// wanted has, for each session whose agent has been started or given a turn, whether that is to be in a sandbox.
	wanted map[string]bool
	// renewals counts, for each session, the turns in a row that a renewal has ended.
	renewals map[string]int
}

// New tests nothing yet.
func New(options Options) *Confine {
	removeLeftovers(options.Home)
	c := &Confine{options: options, cells: map[string]*cell{}, wanted: map[string]bool{}, noticed: make(chan struct{}, 1)}
	c.exposed = make(chan *cell)
	c.renewals = map[string]int{}
	options.Rules.Listen(c.lookouts.followRules)
	c.stagings.folder = filepath.Join(options.Home, "sandbox", "staged")
	c.placeholders.recover(filepath.Join(options.Home, "sandbox", "placeholders.json"))
	return c
}

func (c *Confine) selfTest(ctx context.Context) error {
	if c.passed.Load() {
		return nil
	}
	err := sandbox.Check(ctx)
	c.passed.Store(err == nil)
	return err
}

// Status answers sandbox/status.
func (c *Confine) Status(ctx context.Context, _ sessions.Actor, _ protocol.MachineParams) (protocol.SandboxState, error) {
	if err := c.selfTest(ctx); err != nil {
		return protocol.SandboxState{Problem: fault.Text(err)}, ctx.Err()
	}
	return protocol.SandboxState{Ready: true}, nil
}

// Check says why a session cannot be in a sandbox, if it cannot.
func (c *Confine) Check(s sessions.Session) error {
	if err := checkWorkspace(s.Workspace); err != nil {
		return err
	}
	return c.selfTest(context.Background())
}

// Hooks starts an agent in a sandbox, and again whenever its mode moves it in or out.
func (c *Confine) Hooks(queue *turns.Turns) live.Hooks {
	observe := func(s *live.Session, e sessions.Event) {
		if e.Type == sessions.InteractionResolved {
			c.moveForPlan(s, *e.Payload.Interaction, queue)
		}
		if e.Payload.Session != nil {
			c.observe(s, e.Payload.Session)
		}
	}
	return live.Hooks{Begin: c.begin, Launch: c.launch, Prepare: c.prepare, Observe: observe}
}

// Requires reports whether a session's profiles, or one more, keep all that it runs in a sandbox.
func (c *Confine) Requires(s sessions.Session, more ...string) bool {
	// A session whose profile is not defined takes no prompt.
	limits, _ := c.options.Config.Get().Profiles.Combine(slices.Concat(s.Profiles, more)...)
	return limits.Sandbox
}

// Holds reports whether a session's agent belongs in a sandbox. One that plans stays where it was, or else begins where
// the default mode would put it, so that it can carry out its plan without being started again.
func (c *Confine) Holds(s sessions.Session) bool {
	c.mu.Lock()
	wanted, known := c.wanted[s.ID]
	c.mu.Unlock()
	switch {
	case s.Agent == sessions.TeamAgent:
		return false
	case c.Requires(s):
		return true
	case s.Mode != sessions.ModePlan:
		return s.Mode == sessions.ModeSandbox
	case known:
		return wanted
	}
	_, unmarked := os.Stat(c.markOf(s.ID))
	return unmarked == nil || c.options.Config.Get().DefaultMode == sessions.ModeSandbox
}

// HoldsAny reports whether an agent of a team works in the sandbox mode.
func (c *Confine) HoldsAny(workers []sessions.Worker) bool {
	usual := c.options.Config.Get().DefaultMode
	return slices.ContainsFunc(workers, func(w sessions.Worker) bool {
		return w.Kind == sessions.AgentStep && cmp.Or(w.Mode, usual) == sessions.ModeSandbox
	})
}

// markOf is an empty file that says, after a restart too, that a session's agent was last in a sandbox.
func (c *Confine) markOf(sessionID string) string {
	return filepath.Join(c.options.Home, "sandbox", "inside", sessionID)
}

func (c *Confine) want(sessionID string, inside bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if was, known := c.wanted[sessionID]; known && was == inside {
		return
	}
	c.wanted[sessionID] = inside
	mark := c.markOf(sessionID)
	if !inside {
		// Most sessions have none.
		_ = os.Remove(mark)
	} else if err := errors.Join(os.MkdirAll(filepath.Dir(mark), 0o700), os.WriteFile(mark, nil, 0o600)); err != nil {
		c.options.Log.Warn("it was not noted that an agent is in a sandbox", "session", sessionID, "error", err)
	}
}

// turnRequires adds the turn's own profile to the session's.
func (c *Confine) turnRequires(s sessions.Session, turn sessions.Turn) bool {
	if turn.Options == nil {
		return c.Requires(s)
	}
	return c.Requires(s, turn.Options.Profile)
}

func (c *Confine) wants(sessionID string) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.wanted[sessionID]
}

func (c *Confine) cellOf(sessionID string) *cell {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.cells[sessionID]
}

func (c *Confine) setCell(sessionID string, next *cell) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.cells[sessionID] = next
	if next == nil {
		delete(c.cells, sessionID)
	}
}

func (c *Confine) begin(s *live.Session, run *live.Run) error {
	session := s.State().Session
	required := c.turnRequires(session, run.Turn) && session.Agent != sessions.TeamAgent
	c.want(session.ID, required || c.Holds(session))
	return c.checkRenewals(session.ID)
}

func (c *Confine) launch(s sessions.Session, host live.Host, launch *live.Launch) {
	// Once the session has ended, nothing is started.
	_ = host.Change(func(now *live.Session) error {
		// A turn has made the choice as it began.
		if now.State().RunningTurnID == "" {
			c.want(s.ID, c.Holds(now.State().Session))
		}
		return nil
	})
	inside := c.wants(s.ID)
	otherwise := launch.Outdated
	launch.Outdated = func() bool {
		cell := c.cellOf(s.ID)
		return c.wants(s.ID) != inside || cell != nil && cell.isOutdated() || otherwise != nil && otherwise()
	}
	launch.Contained = inside
	if inside {
		launch.Agent = confinedAgent{Agent: launch.Agent, confine: c, session: s}
	}
}

func (c *Confine) observe(s *live.Session, session *sessions.Session) {
	if cell := c.cellOf(session.ID); cell != nil {
		cell.setActivity(func(a *activity) { a.HasBackground = slices.ContainsFunc(session.Background, isCommand) })
	}
	c.announceMove(s, session)
}

// briefing is what an agent is told with its first prompt in a sandbox.
const briefing = `You are in Switchboard's sandbox. You can write only the workspace, /tmp and a private home, and the user's keys and ` +
	`other files are hidden. "Read-only file system", "Permission denied" or a missing file elsewhere is the sandbox, so do not work ` +
	`around it. The network goes through the proxy in HTTPS_PROXY, and the operator may be asked about a new host: if a connection ` +
	`hangs or is refused, say which host you need. git add, commit and branch work. For what needs the user's keys or the machine, ` +
	`such as git push, deleting a branch, gh or docker, run "switchboard outside COMMAND..." as a command by itself. It runs in the ` +
	`workspace's folder once the operator approves.`

func (c *Confine) prepare(_ context.Context, run *live.Run) (func(context.Context), error) {
	cell := c.cellOf(run.Session.ID)
	if cell == nil && run.Work == nil && c.turnRequires(run.Session, run.Turn) {
		return nil, fault.Forbidden.Errorf("the profile requires a sandbox, and the agent is outside one with work in the background: " +
			"close the session, and send the prompt again")
	}
	if cell == nil {
		return nil, nil
	}
	if run.Work == nil && !cell.briefed.Swap(true) {
		run.Notes = append(run.Notes, briefing)
	}
	cell.earlier()
	cell.settle()
	cell.setActivity(func(a *activity) { a.TurnBegan, a.IsInTurn = time.Now(), true })
	cell.hasAnswered.Store(false)
	// A rule may have expired.
	cell.lookout.followRules()
	cell.lookout.check()
	return func(context.Context) {
		cell.hasAnswered.Store(true)
		if !cell.isRenewed.Load() {
			c.forgetRenewals(run.Session.ID)
		}
		cell.settle()
		cell.setActivity(func(a *activity) { a.IsInTurn = false })
		cell.lookout.turnEnded()
		cell.disarm()
		cell.network.endTurn()
		cell.grants.Clear()
	}, nil
}
