package teams

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/dustin/go-humanize/english"

	"switchboard/backend/agent"
	"switchboard/backend/lifecycle"
	"switchboard/internal/fault"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

const (
	attemptLimit = 500
	summaryBytes = 200
)

// conversation is the session of a run, as a live session sees it. Each of its turns takes the run as far as it goes.
type conversation struct {
	teams   *Teams
	host    agent.Host
	journal agent.Journal
}

// director is the agent of a run's session. It has nothing to start.
type director struct {
	agent.Agent
	teams *Teams
}

func (d director) Start(_ context.Context, options agent.Options, host agent.Host) (agent.Conversation, error) {
	return conversation{d.teams, host, options.Journal}, nil
}

func (conversation) Configure(context.Context, agent.Settings) error { return nil }
func (conversation) Ended() <-chan struct{}                          { return nil }
func (conversation) Close() error                                    { return nil }

// run is one turn of a run. It goes through the plan from the start, and takes each attempt that the log has already from there.
type run struct {
	conversation
	*Options
	ctx     context.Context
	session sessions.Session
	began   time.Time
	// plan is the state that it began with. Its attempts are out of date.
	plan    sessions.TeamRun
	workers roster
	// grants says who approved each gate.
	grants map[string]sessions.Decider
	// leg counts the turns that ended other than by a restart, so it stays the same when a run goes on by itself.
	leg int
	// replaying keeps it from making any attempt.
	replaying bool
	// told is when the last step began whose agents heard of the members' own work. It changes only between steps.
	told time.Time

	mu       sync.Mutex
	attempts []sessions.Attempt
	// counts holds how often each step has been reached, and last its latest result.
	counts map[[2]string]int
	last   map[string]result
	talk   talk
	// ownWork holds the turns that members have begun by themselves, until a step has waited for them.
	ownWork []*ownWork
	// followers has a goroutine for each of those that is running.
	followers sync.WaitGroup
}

// result is how an attempt ended.
type result struct{ step, outcome, output string }

func (done result) passed() bool { return done.outcome == pass }

func (c conversation) Run(ctx context.Context, _ agent.Prompt, steers <-chan *agent.Steer) error {
	t := c.teams
	session, err := c.journal.Session(ctx)
	state, _, unread := t.Store.State(ctx, session.ID)
	err = cmp.Or(err, unread)
	if err != nil || state.Team == nil || state.Team.Imported {
		return cmp.Or(err, fault.Invalid.Errorf("this run was imported, and cannot go on here: start a new one"))
	}
	turns, err := t.Store.Turns(ctx, session.ID, false)
	if err != nil {
		return err
	}
	if slices.ContainsFunc(turns, func(turn sessions.Turn) bool { return !turn.Local && turn.Status == sessions.Completed }) {
		c.host.Notice("This run has completed, and a prompt changes nothing. Start a new run, or prompt one of its members.")
		return nil
	}
	if failure := c.newRun(ctx, session, *state.Team).failedForGood(turns); failure != nil {
		c.host.Notice("This run has failed by outcomes that stand, and a prompt changes nothing. Start a new run, or prompt one of its members.")
		return failure
	}
	ctx, cancel := context.WithCancel(ctx)
	r := c.newRun(ctx, session, *state.Team)
	r.leg = countLegs(turns)
	defer agent.RefuseSteers(steers)()
	t.mu.Lock()
	t.runs[session.ID] = r
	t.mu.Unlock()
	err = r.perform()
	stopped := ctx.Err() != nil
	cancel()
	t.mu.Lock()
	delete(t.runs, session.ID)
	t.mu.Unlock()
	r.followers.Wait()
	if !r.Sessions.Stopping() {
		r.finish(err, stopped)
	}
	return err
}

func countLegs(turns []sessions.Turn) (count int) {
	for _, turn := range turns {
		wentOn := turn.Status == sessions.Interrupted && turn.RunGoesOn()
		if turn.Finished() && !wentOn {
			count++
		}
	}
	return count
}

func (c conversation) newRun(ctx context.Context, session sessions.Session, plan sessions.TeamRun) *run {
	return &run{
		conversation: c, Options: &c.teams.Options, ctx: ctx, session: session, began: time.Now(), plan: plan, workers: plan.Manifest.Workers,
		attempts: slices.Clone(plan.Attempts), counts: map[[2]string]int{}, last: map[string]result{}, talk: newTalk(),
	}
}

// failedForGood returns the failure to which the log leads with no new attempt, if one of the turns has ended with it already.
func (r *run) failedForGood(turns []sessions.Turn) error {
	r.replaying = true
	failure := r.follow()
	if failure != nil && slices.ContainsFunc(turns, func(turn sessions.Turn) bool {
		return turn.Error == sessions.Cut(fault.Text(failure), sessions.PreviewLimit)
	}) {
		return failure
	}
	return nil
}

func (r *run) perform() error {
	if err := r.approveRoster(); err != nil {
		return err
	}
	_, outsideGit := r.Checkouts.Of(r.ctx, sessions.System(), r.session)
	apart := r.plan.Manifest.WorkflowID == "" && len(r.plan.Members) > 1 && outsideGit == nil
	if apart && len(r.attempts) == 0 {
		r.tellOfUncommitted()
	}
	for _, w := range r.workers {
		if w.Kind != sessions.AgentStep {
			continue
		}
		if err := r.createMember(w, apart); err != nil {
			return fmt.Errorf("starting %s: %w", w.Name, err)
		}
	}
	return r.follow()
}

// tellOfUncommitted says what the members' worktrees lack.
func (r *run) tellOfUncommitted() {
	count, err := r.Checkouts.Uncommitted(r.ctx, r.session)
	if err == nil && count > 0 {
		r.host.Notice("Each agent works in a worktree that begins at the last commit, so the uncommitted changes in " +
			english.Plural(count, "file", "") + " are left out. To include them, commit them and start again.")
	}
}

func (r *run) createMember(w sessions.Worker, inWorktree bool) error {
	id := r.plan.Members[w.Name]
	describe := func() (sessions.Session, error) {
		s, err := r.Lifecycle.Describe(r.ctx, sessions.System(), id, sessionFor(w, r.session.Workspace))
		s.ParentID = r.session.ID
		s.Member = &sessions.Member{Worker: w.Name, Inputs: r.folder("inputs"), Outputs: r.folder("outputs")}
		return s, err
	}
	beginning := lifecycle.Beginning{ID: id, Describe: describe, Worktree: protocol.WorktreeParams{Worktree: inWorktree}}
	_, err := r.Lifecycle.Begin(r.ctx, sessions.System(), beginning)
	return err
}

func (r *run) follow() error {
	if r.plan.Manifest.WorkflowID == "" {
		return r.mix()
	}
	if err := r.workflow(); err != nil {
		return err
	}
	return r.confirmWorkflow()
}

func (r *run) folder(name string) string { return filepath.Join(r.plan.Manifest.AssetDir, name) }

// finish stops every member, and writes the retrospective.
func (r *run) finish(failure error, stopped bool) {
	ctx := context.WithoutCancel(r.ctx)
	r.closeMembers(stopped)
	status := sessions.Completed
	if stopped {
		status, failure = sessions.Canceled, nil
	} else if failure != nil {
		status = sessions.Failed
	}
	if err := r.lookBack(ctx, status, failure); err != nil {
		r.host.Notice("The retrospective was not written: " + fault.Text(err))
	}
}

// together does some work at once. The first failure stops nothing, and is returned once all have ended.
func together[T any](log *slog.Logger, items []T, work func(T) (result, error)) ([]result, error) {
	results, failures := make([]result, len(items)), make([]error, len(items))
	var all sync.WaitGroup
	for i, item := range items {
		all.Go(func() {
			failures[i] = fault.Catch(log, func() (err error) {
				results[i], err = work(item)
				return err
			})
		})
	}
	all.Wait()
	return results, cmp.Or(failures...)
}

// ask puts a request to a person, or to the deny rules if it is granted, and waits.
func (r *run) ask(ctx context.Context, request agent.Request) (agent.Answer, error) {
	request.Operators = true
	request.RepeatKey = sessions.DerivedID(r.session.ID, fmt.Sprint(r.leg), request.CallID, request.Title)
	select {
	case answer := <-r.host.Ask(ctx, request):
		if answer.Status == sessions.Withdrawn {
			return answer, errors.New("the run was stopped")
		}
		return answer, nil
	case <-ctx.Done():
		return agent.Answer{}, ctx.Err()
	}
}
