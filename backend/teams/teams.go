// Package teams runs a roster's agents and gates on a task. A run is a session whose agent is this
// package; its members are ordinary sessions, which it drives by commands that can be repeated.
package teams

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"switchboard/backend/agent"
	"switchboard/backend/agents"
	"switchboard/backend/checkouts"
	"switchboard/backend/config"
	"switchboard/backend/lifecycle"
	"switchboard/backend/live"
	"switchboard/backend/sandbox"
	"switchboard/backend/turns"
	"switchboard/internal/fault"
	"switchboard/internal/proc"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
	"switchboard/sessions/store"
)

const (
	taskLimit   = 32 << 10
	workerLimit = 20
)

// Sessions is what teams need of the machine's sessions, beside the commands that any client has.
type Sessions interface {
	Reserve(ctx context.Context, id string, work func(context.Context, live.Change) error) error
	Change(id string, change func(*live.Session) error) error
	Stopping() bool
}

// Sandboxes runs commands as a session's agent would be run.
type Sandboxes interface {
	Holds(sessions.Session) bool
	Enclose(context.Context, sessions.Session, agent.Asker, proc.Ledger) (sandbox.Room, error)
}

// Access is how an outside agent reaches its tools as a member.
type Access struct {
	// Program is Switchboard's own, which serves them. URL is the hub's, which that calls.
	Program, URL string
	Credentials  Credentials
}

// Options configures teams.
type Options struct {
	Access
	MachineID string
	Sessions  Sessions
	Store     *store.Store
	Config    *config.Current
	Agents    *agents.Registry
	Checkouts *checkouts.Checkouts
	Lifecycle *lifecycle.Lifecycle
	Turns     *turns.Turns
	Sandboxes Sandboxes
	Prompts   Prompts
	// Urge lets a session's agent start however many are running, until done is called.
	Urge func(sessionID string) (done func())
	// HaltReason says why Switchboard is stopping a session's turn, if it is.
	HaltReason func(sessionID string) (reason string, isHalted bool)
	// Env returns the environment of the gates.
	Env func() []string
	Log *slog.Logger
}

// Teams is safe for concurrent use.
type Teams struct {
	Options
	// approving guards the stored approvals.
	approving sync.Mutex

	mu   sync.Mutex
	runs map[string]*run
}

// New returns the teams of a machine.
func New(options Options) *Teams { return &Teams{Options: options, runs: map[string]*run{}} }

// Recover continues the runs that the daemon's last end interrupted. It is given the sessions whose set-up has begun again.
func (t *Teams) Recover(ctx context.Context, settingUp []sessions.Session) {
	interrupted, err := t.Store.InterruptedRuns(ctx, t.MachineID)
	for _, s := range settingUp {
		if s.Agent == sessions.TeamAgent {
			_, failure := t.Turns.Release(ctx, sessions.System(), protocol.SessionParams{SessionID: s.ID})
			err = errors.Join(err, failure)
		}
	}
	for _, s := range interrupted {
		err = errors.Join(err, t.takeUp(ctx, s.ID))
	}
	if err != nil {
		t.Log.Error("a team run was not continued", "error", err)
	}
}

func (t *Teams) takeUp(ctx context.Context, sessionID string) error {
	state, _, err := t.Store.State(ctx, sessionID)
	if err != nil || state.Team.Imported {
		return err
	}
	all, err := t.Store.Turns(ctx, sessionID, false)
	if err != nil {
		return err
	}
	interrupted := slices.DeleteFunc(all, func(turn sessions.Turn) bool { return turn.Status != sessions.Interrupted })
	last := interrupted[len(interrupted)-1]
	if !last.RunGoesOn() {
		return nil
	}
	_, err = t.Turns.Continue(ctx, sessions.System(), protocol.ContinueParams{SessionID: sessionID, TurnID: last.ID})
	return err
}

var idForm = regexp.MustCompile(`^[A-Za-z0-9]([A-Za-z0-9._-]{0,62}[A-Za-z0-9])?$`)

// Begin checks a run whole, and then starts it.
func (t *Teams) Begin(ctx context.Context, actor sessions.Actor, p protocol.StartTeamParams) (result protocol.StartTeamResult, _ error) {
	dir, worktree, err := t.Checkouts.Locate(actor, p.Workspace)
	if err != nil {
		return result, err
	}
	plan, err := plan(dir, p, actor.Remote)
	if err != nil {
		return result, err
	}
	result = protocol.StartTeamResult{Manifest: plan.Manifest, Warnings: t.unrunnable(ctx, dir, plan.Manifest.Workers)}
	result.Warnings = append(result.Warnings, t.lacking(sessions.Session{Workspace: dir, Worktree: worktree}, plan.Task, plan.Steps)...)
	id := t.RunID(dir, plan.Manifest.ID)
	earlier, _, err := t.Store.State(ctx, id)
	isRepeat := err == nil && earlier.Team != nil && earlier.Team.Task == plan.Task && sameSteps(earlier.Team.Steps, plan.Steps)
	if isRepeat && !p.DryRun {
		return protocol.StartTeamResult{Manifest: earlier.Team.Manifest, Session: &earlier.Session, Warnings: []string{}}, nil
	} else if err == nil || taken(dir, plan.Manifest.ID) {
		return result, errTaken(plan.Manifest.ID)
	}
	if p.DryRun {
		return result, nil
	}
	if len(result.Warnings) > 0 {
		return result, fault.ConfigInvalid.Errorf("%s", result.Warnings[0])
	}
	for _, w := range plan.Manifest.Workers {
		if w.Kind == sessions.AgentStep {
			plan.Members[w.Name] = sessions.DerivedID(id, plan.Manifest.CreatedAt.String(), w.Name)
		}
	}
	begun, err := t.create(ctx, actor, id, dir, plan, p)
	result.Session = &begun.Session
	return result, err
}

// RunID returns the id of the session of a run, given its workspace's real path and the run's own id.
func (t *Teams) RunID(dir, name string) string { return sessions.DerivedID(t.MachineID, dir, name) }

func sameSteps(a, b []sessions.Step) bool {
	return slices.EqualFunc(a, b, func(a, b sessions.Step) bool { return a.Name == b.Name && a.Kind == b.Kind })
}

// create makes a run's session, with its manifest, and starts its turn.
func (t *Teams) create(
	ctx context.Context, actor sessions.Actor, id, dir string, plan sessions.TeamRun, p protocol.StartTeamParams,
) (protocol.SessionResult, error) {
	describe := func() (sessions.Session, error) {
		s, err := t.Lifecycle.Draft(id, protocol.CreateParams{
			Agent: sessions.TeamAgent, Mode: string(sessions.ModeAsk), Budget: p.Budget, Scheduled: p.Scheduled,
		})
		if err != nil {
			return s, err
		}
		s.Workspace, s.Worktree, err = t.Checkouts.Locate(actor, dir)
		if err != nil {
			return s, err
		}
		return s, writeManifest(dir, plan.Manifest)
	}
	fill := func(s *live.Session) {
		s.Emit(sessions.TeamUpdated, sessions.Payload{Team: &plan})
		s.Queue(sessions.Turn{ID: sessions.NewID(), Text: plan.Task})
	}
	return t.Lifecycle.Begin(ctx, actor, lifecycle.Beginning{
		ID: id, Describe: describe, Fill: fill, Worktree: protocol.WorktreeParams{Worktree: p.Worktree}, Topic: plan.Task,
	})
}

func plan(dir string, p protocol.StartTeamParams, remote bool) (r sessions.TeamRun, _ error) {
	now := time.Now().UTC().Truncate(time.Millisecond)
	m := sessions.Manifest{
		Schema: "switchboard.session.v1", Host: "local", Mode: "mix", CreatedAt: now,
		ID: cmp.Or(p.ID, now.Format("20060102-150405-")+strings.ToLower(rand.Text()[:4])),
	}
	r = sessions.TeamRun{Task: p.Task, Members: map[string]string{}, Attempts: []sessions.Attempt{}}
	switch {
	case (len(p.Mix) == 0) == (p.Workflow == ""):
		return r, fault.Invalid.Errorf("give either the names of a mix or a workflow")
	case !idForm.MatchString(m.ID):
		return r, fault.Invalid.Errorf("%.70q cannot be a run's id: use up to 64 letters and digits, "+
			"with dots, dashes or underscores between them", m.ID)
	case len(p.Task) > taskLimit:
		return r, fault.TooLarge.Errorf("the task is past the limit of 32 KiB: put it in a file, and name that")
	case strings.TrimSpace(p.Task) == "":
		return r, fault.Invalid.Errorf("the task is empty")
	case p.Worktree && p.Workflow == "":
		return r, fault.Invalid.Errorf("only a workflow takes a worktree: each agent of a mix has one anyway")
	}
	if _, err := p.Budget.Check(); err != nil {
		return r, err
	}
	all, err := readRoster(dir)
	if err != nil {
		return r, err
	}
	m.AssetDir = filepath.Join(dir, assets, "sessions", m.ID)
	if p.Workflow == "" {
		r.Steps, m.Workers, err = all.planMix(p.Mix)
	} else {
		var w workflow
		w, err = all.readWorkflow(dir, p.Workflow)
		r.Steps = w.steps
		m.Workers = append(roster{}, w.workers...)
		m.Mode = "workflow"
		m.WorkflowID = w.name
		m.AssetDir = filepath.Join(dir, assets, "workflows", w.name)
	}
	if err == nil && len(m.Workers) > workerLimit {
		err = fault.TooLarge.Errorf("a run is limited to %d agents and gates", workerLimit)
	}
	if remote {
		m.Host = "hub"
	}
	r.Manifest = m
	return r, err
}

// unrunnable says of each worker that could not do its part why.
func (t *Teams) unrunnable(ctx context.Context, dir string, workers []sessions.Worker) []string {
	problems := []string{}
	for _, w := range workers {
		var err error
		if w.Kind == sessions.AgentStep {
			_, err = t.Lifecycle.Describe(ctx, sessions.System(), "", sessionFor(w, dir))
		} else if len(w.Command)+len(w.Artifacts) == 0 {
			err = errors.New("it has nothing to run: give it a command or artifacts")
		}
		if err != nil {
			problems = append(problems, fmt.Sprintf("%s: row %d (%s): %v", w.File, w.Row, w.Name, err))
		}
	}
	return problems
}

func sessionFor(w sessions.Worker, dir string) protocol.CreateParams {
	return protocol.CreateParams{
		Agent: w.Agent, Workspace: dir, Name: w.Name, Mode: string(w.Mode), Model: w.Model, ReasoningEffort: w.Thinking,
	}
}
