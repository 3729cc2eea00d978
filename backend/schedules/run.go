package schedules

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"switchboard/backend/lifecycle"
	"switchboard/backend/live"
	"switchboard/backend/profile"
	"switchboard/internal/clock"
	"switchboard/internal/fault"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

const (
	// missedAfter is how late a run may begin and not count as missed.
	missedAfter = 5 * time.Minute
	retryAfter  = time.Minute
)

// Run makes each run when it is due, until ctx ends.
func (s *Schedules) Run(ctx context.Context) {
	for ctx.Err() == nil {
		var next time.Time
		for _, k := range s.current() {
			if k.Paused || k.Due.IsZero() {
				continue
			}
			if clock.Now().Before(k.Due) {
				next = clock.Earlier(next, k.Due)
			} else if err := s.runDue(ctx, k.ID); err != nil && ctx.Err() == nil {
				s.options.Log.Warn("a schedule's run is put off", "schedule", k.ID, "error", err)
				next = clock.Earlier(next, clock.Now().Add(retryAfter))
			}
		}
		clock.Wait(ctx, next, s.changed, nil)
	}
}

// run is one run of a schedule.
type run struct {
	kept
	dueAt time.Time
	// sessionID is the same whenever the run is repeated, and so is teamID, which names a workflow's run.
	sessionID, teamID string
}

func (s *Schedules) newRun(k kept, key string, dueAt time.Time) run {
	r := run{kept: k, dueAt: dueAt, sessionID: sessions.DerivedID(k.ID, key)}
	if k.Plan.Workflow != "" {
		r.teamID = "scheduled-" + r.sessionID[:13]
		r.sessionID = s.options.Teams.RunID(k.Plan.Workspace, r.teamID)
	}
	return r
}

// runDue makes one run for all the times of a schedule that have come. After an error it is still due.
func (s *Schedules) runDue(ctx context.Context, id string) error {
	s.starting.Lock()
	defer s.starting.Unlock()
	k, err := s.find(id)
	if err != nil || k.Paused || k.Due.IsZero() || clock.Now().Before(k.Due) {
		return nil
	}
	maker, err := s.authorize(ctx, k)
	if err != nil {
		return err
	}
	r := s.newRun(k, k.Due.Format(time.RFC3339Nano), k.Due)
	made := s.attempt(ctx, maker, r)
	if made.Outcome == protocol.RunFailed && (ctx.Err() != nil || s.options.Stopping()) {
		return errors.New(made.Problem)
	}
	if r.needsTelling(made) {
		made.SessionID, err = s.tell(ctx, r, made)
		if err != nil {
			return err
		}
	}
	_, err = s.change(id, func(k *kept) {
		k.record(made)
		// Its plan may have been replaced meanwhile.
		if k.Due.Equal(r.dueAt) {
			k.Due = dueAfter(*k, clock.Now())
		}
	})
	return err
}

func (s *Schedules) attempt(ctx context.Context, maker sessions.Actor, r run) protocol.ScheduleRun {
	made := protocol.ScheduleRun{DueAt: r.dueAt, At: sessions.Now()}
	_, err := s.options.Store.Head(ctx, r.sessionID)
	// A crash came between its start and its record.
	hasBegun := err == nil
	switch {
	case hasBegun:
	case s.goesOn(ctx, r.LastSessionID):
		made.Outcome, made.Problem = protocol.RunSkipped, "its last run was still going on"
		return made
	case r.Plan.SkipMissed && !r.isDueSince(made.At.Add(-missedAfter)):
		made.Outcome, made.Problem = protocol.RunMissed, "the machine was off or asleep, or Switchboard was not running"
		return made
	}
	if err := s.start(ctx, maker, r); err != nil {
		made.Outcome, made.Problem = protocol.RunFailed, sessions.Cut(fault.Text(err), sessions.ExcerptLimit)
		return made
	}
	made.Outcome, made.SessionID = protocol.RunStarted, r.sessionID
	return made
}

// isDueSince reports whether one of the schedule's times lies between some time and now.
func (r run) isDueSince(since time.Time) bool {
	next := dueAfter(r.kept, since)
	return !next.IsZero() && !next.After(clock.Now())
}

func (k *kept) record(made protocol.ScheduleRun) {
	k.Runs = slices.Concat([]protocol.ScheduleRun{made}, k.Runs[:min(len(k.Runs), keptRuns-1)])
	if made.Outcome == protocol.RunStarted {
		k.LastSessionID = made.SessionID
	}
}

func createParams(plan protocol.SchedulePlan) protocol.CreateParams {
	return protocol.CreateParams{
		Agent: plan.Agent, Workspace: plan.Workspace, Name: plan.Name, Mode: plan.Mode, Model: plan.Model, Profile: plan.Profile,
		Budget: plan.Budget, WorktreeParams: protocol.WorktreeParams{Worktree: plan.Worktree},
		Topic: sessions.Cut(plan.Prompt, sessions.ExcerptLimit),
	}
}

func teamParams(plan protocol.SchedulePlan) protocol.StartTeamParams {
	return protocol.StartTeamParams{
		Workspace: plan.Workspace, Task: plan.Prompt, Workflow: plan.Workflow, Budget: plan.Budget, Worktree: plan.Worktree,
	}
}

// start can be repeated, and then does only what is missing.
func (s *Schedules) start(ctx context.Context, maker sessions.Actor, r run) error {
	mark := &sessions.Scheduled{ScheduleID: r.ID, DueAt: r.dueAt}
	if r.Plan.Workflow != "" {
		params := teamParams(r.Plan)
		params.ID, params.Scheduled = r.teamID, mark
		if err := protocol.TeamStart.Check(maker); err != nil {
			return err
		}
		_, err := s.options.Teams.Begin(ctx, maker, params)
		return err
	}
	params := createParams(r.Plan)
	params.SessionID, params.Scheduled = r.sessionID, mark
	if err := protocol.SessionCreate.Check(maker); err != nil {
		return err
	}
	if _, err := s.options.Lifecycle.Create(ctx, maker, params); err != nil {
		return err
	}
	_, err := s.options.Turns.Start(ctx, maker, protocol.StartTurnParams{
		SessionID: r.sessionID, TurnID: sessions.DerivedID(r.sessionID, "prompt"), Text: r.Plan.Prompt, Behavior: sessions.NewTurn,
	})
	return err
}

// needsTelling keeps a schedule that fails every minute from filling the inbox.
func (r run) needsTelling(made protocol.ScheduleRun) bool {
	switch made.Outcome {
	case protocol.RunStarted:
		return false
	case protocol.RunSkipped:
		// The run that goes on reaches the inbox itself, but a schedule with one time has now lost that.
		return r.Plan.Cron == ""
	case protocol.RunMissed:
		return true
	}
	return len(r.Runs) == 0 || r.Runs[0].Problem != made.Problem
}

// tell brings a run that did not start to the inbox, as a session whose one turn has failed.
func (s *Schedules) tell(ctx context.Context, r run, made protocol.ScheduleRun) (sessionID string, _ error) {
	id := sessions.DerivedID(r.sessionID, "not run")
	title, _, _ := strings.Cut(strings.TrimSpace(cmp.Or(r.Plan.Name, r.Plan.Prompt)), "\n")
	describe := func() (sessions.Session, error) {
		session, err := s.options.Lifecycle.Draft(id, protocol.CreateParams{
			Agent: cmp.Or(r.Plan.Agent, sessions.BuiltinAgent), Name: "Not run: " + sessions.Cut(title, 120), Mode: string(sessions.ModeAsk),
			Scheduled: &sessions.Scheduled{ScheduleID: r.ID, DueAt: r.dueAt, NotRun: true},
		})
		session.Workspace = r.Origin
		session.Profiles = profile.Names([]string{r.Plan.Profile}, r.Maker.Profiles)
		return session, err
	}
	// A plan that is kept has its times.
	when, _ := timesOf(r.Plan)
	notice := sessions.Notice(fmt.Sprintf("The scheduled run of %s did not start: %s.",
		r.dueAt.In(when.zone).Format("Mon 2 Jan 15:04 MST"), strings.TrimSuffix(made.Problem, ".")))
	notice.Error = true
	fail := func(session *live.Session) {
		now := sessions.Now()
		turn := sessions.Turn{ID: sessions.NewID(), SessionID: id, Status: sessions.Running, CreatedAt: now, StartedAt: now}
		session.Emit(sessions.TurnStarted, sessions.Payload{Turn: new(turn)})
		session.Add(notice)
		turn.Error = notice.Text
		session.Emit(sessions.TurnFinished, sessions.Payload{Turn: new(turn.Ended(sessions.Failed))})
	}
	_, err := s.options.Lifecycle.Begin(ctx, sessions.System(), lifecycle.Beginning{ID: id, Describe: describe, Fill: fail})
	return id, err
}

// What a run's session can be, beside working, waiting and how its last turn ended.
const (
	stateHeld = "held"
	stateGone = "gone"
)

func (s *Schedules) stateOf(ctx context.Context, sessionID string) string {
	head, err := s.options.Store.Head(ctx, sessionID)
	session := head.Session
	switch {
	case err != nil:
		return stateGone
	case session.Status == sessions.Working || session.Status == sessions.Waiting:
		return string(session.Status)
	case session.Hold != nil:
		return stateHeld
	}
	// A prompt may wait for a commit or the like.
	queued, _ := s.options.Store.Turns(ctx, sessionID, true)
	if slices.ContainsFunc(queued, func(turn sessions.Turn) bool { return !turn.Held }) {
		return string(sessions.Working)
	}
	return string(cmp.Or(session.LastTurn, sessions.Canceled))
}

func (s *Schedules) goesOn(ctx context.Context, sessionID string) bool {
	return slices.Contains([]string{string(sessions.Working), string(sessions.Waiting), stateHeld}, s.stateOf(ctx, sessionID))
}
