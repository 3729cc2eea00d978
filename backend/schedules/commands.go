package schedules

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"switchboard/internal/clock"
	"switchboard/internal/fault"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

// Add keeps a new schedule, if a run of it could start now.
func (s *Schedules) Add(ctx context.Context, actor sessions.Actor, p protocol.AddScheduleParams) (none protocol.ScheduleResult, _ error) {
	id, err := sessions.ChosenID("scheduleId", p.ScheduleID)
	if err != nil {
		return none, err
	}
	if earlier, err := s.find(id); err == nil {
		if !actor.Sees(earlier.Origin) {
			return none, fault.Invalid.Errorf("this scheduleId is taken: pick another")
		}
		return s.result(ctx, earlier), nil
	}
	added, err := s.check(ctx, actor, p.SchedulePlan)
	if err != nil {
		return none, err
	}
	added.ID = id
	added.CreatedAt = sessions.Now()
	if p.DryRun {
		return s.result(ctx, added), nil
	}
	err = s.changeAll(func(all []kept) ([]kept, error) {
		if slices.ContainsFunc(all, func(k kept) bool { return k.ID == id }) {
			return all, nil
		}
		if len(all) >= scheduleLimit {
			return nil, fault.TooLarge.Errorf("this machine has reached the limit of %d schedules: remove one", scheduleLimit)
		}
		return append(all, added), nil
	})
	return s.result(ctx, added), err
}

// check returns a schedule of an actor's that has no id yet.
func (s *Schedules) check(ctx context.Context, actor sessions.Actor, plan protocol.SchedulePlan) (kept, error) {
	plan.Name = strings.TrimSpace(plan.Name)
	k := kept{Plan: plan, Maker: actor, HubID: actor.HubID, Remote: actor.Remote}
	when, err := timesOf(plan)
	if err != nil {
		return k, err
	}
	k.Due = when.next(clock.Now())
	switch {
	case k.Due.IsZero() && plan.Cron != "":
		return k, fault.Invalid.Errorf("the cron line %.80q names no day that will come", plan.Cron)
	case k.Due.IsZero():
		return k, fault.Invalid.Errorf("that time has passed: choose a later one")
	case strings.TrimSpace(plan.Prompt) == "":
		return k, fault.Invalid.Errorf("the prompt is empty")
	case len(plan.Prompt) > promptLimit:
		return k, fault.TooLarge.Errorf("a schedule's prompt is limited to 32 KiB: put the text in a file, and name that")
	}
	if err := sessions.CheckNames(plan.Name); err != nil {
		return k, err
	}
	trial, err := s.try(ctx, actor, plan)
	if err != nil {
		return k, err
	}
	if plan.Worktree {
		if _, err := s.options.Lifecycle.Checkouts.Of(ctx, actor, trial); err != nil {
			return k, fault.Invalid.Errorf("no worktree can be made: %v", err)
		}
	}
	k.Plan.Workspace = trial.Workspace
	k.Plan.Agent = trial.Agent
	k.Origin = trial.Origin()
	return k, nil
}

// try returns the agent and the folders of the session that a run would have, or why it could not start.
func (s *Schedules) try(ctx context.Context, actor sessions.Actor, plan protocol.SchedulePlan) (sessions.Session, error) {
	life := s.options.Lifecycle
	if plan.Workflow == "" {
		plan.Agent = cmp.Or(plan.Agent, life.Config.Get().DefaultAgent)
		if plan.Agent == "" {
			return sessions.Session{}, fault.Invalid.Errorf("the agent is missing: choose one")
		}
		trial, err := life.Describe(ctx, actor, "", createParams(plan))
		if err != nil {
			return trial, err
		}
		return trial, s.checkPrompt(ctx, trial, plan.Prompt)
	}
	if plan.Agent != "" || plan.Mode != "" || plan.Model != "" || plan.Profile != "" {
		return sessions.Session{}, fault.Invalid.Errorf("a workflow takes its agents, modes and models from the roster, and no profile")
	}
	if err := protocol.TeamStart.Check(actor); err != nil {
		return sessions.Session{}, err
	}
	params := teamParams(plan)
	params.DryRun = true
	checked, err := s.options.Teams.Begin(ctx, actor, params)
	if err != nil {
		return sessions.Session{}, err
	}
	if len(checked.Warnings) > 0 {
		return sessions.Session{}, fault.ConfigInvalid.Errorf("%s", checked.Warnings[0])
	}
	var trial sessions.Session
	trial.Workspace, trial.Worktree, err = life.Checkouts.Locate(actor, plan.Workspace)
	return trial, err
}

// checkPrompt refuses a prompt with which every run would fail, or do nothing.
func (s *Schedules) checkPrompt(ctx context.Context, trial sessions.Session, prompt string) error {
	turn, err := s.options.TryPrompt(ctx, trial, prompt)
	if turn.Clears {
		return fault.Invalid.Errorf("each run is a new session, so there is nothing to clear: give only the task as the prompt")
	}
	return err
}

// List returns the schedules that an actor sees.
func (s *Schedules) List(ctx context.Context, actor sessions.Actor, _ protocol.MachineParams) (protocol.SchedulesResult, error) {
	for _, k := range s.current() {
		// Only its effect is wanted: none is shown as going on after its device was revoked.
		_, _ = s.authorize(ctx, k)
	}
	result := protocol.SchedulesResult{Schedules: []protocol.Schedule{}}
	for _, k := range s.current() {
		if actor.Sees(k.Origin) {
			result.Schedules = append(result.Schedules, s.describe(ctx, k))
		}
	}
	return result, nil
}

// findFor returns a schedule that an actor may change.
func (s *Schedules) findFor(actor sessions.Actor, id string) (kept, error) {
	k, err := s.find(id)
	if err != nil || !actor.Sees(k.Origin) {
		return k, errUnknown(id)
	}
	isOwn := k.Maker.DeviceID == actor.DeviceID && k.HubID == actor.HubID
	if len(actor.Profiles) > 0 && !isOwn {
		return k, fault.Forbidden.Errorf("a device under a profile can change only its own schedules, and this one is %s's", k.Maker.Device)
	}
	return k, nil
}

// Update pauses a schedule, lets it go on, or replaces its plan.
func (s *Schedules) Update(ctx context.Context, actor sessions.Actor, p protocol.UpdateScheduleParams) (none protocol.ScheduleResult, _ error) {
	if _, err := s.findFor(actor, p.ScheduleID); err != nil {
		return none, err
	}
	var next kept
	if p.Plan != nil {
		checked, err := s.check(ctx, actor, *p.Plan)
		if err != nil {
			return none, err
		}
		next = checked
	}
	changed, err := s.change(p.ScheduleID, func(k *kept) {
		if p.Plan != nil {
			next.ID, next.CreatedAt, next.Paused = k.ID, k.CreatedAt, k.Paused
			next.Runs, next.LastSessionID = k.Runs, k.LastSessionID
			*k = next
		}
		if p.Paused != nil && *p.Paused != k.Paused {
			k.Paused = *p.Paused
			// One time that has passed meanwhile counts as missed.
			if k.Plan.Cron != "" {
				k.Due = dueAfter(*k, clock.Now())
			}
		}
	})
	return s.result(ctx, changed), err
}

// dueAfter returns the zero time for a schedule that has no run to come.
func dueAfter(k kept, after time.Time) time.Time {
	when, err := timesOf(k.Plan)
	if err != nil || k.Ended != "" {
		return time.Time{}
	}
	return when.next(after)
}

// RunNow makes a run beside a schedule's times.
func (s *Schedules) RunNow(ctx context.Context, actor sessions.Actor, p protocol.RunScheduleParams) (none protocol.ScheduleResult, _ error) {
	runID, err := sessions.ChosenID("runId", p.RunID)
	if err != nil {
		return none, err
	}
	s.starting.Lock()
	defer s.starting.Unlock()
	k, err := s.findFor(actor, p.ScheduleID)
	if err != nil {
		return none, err
	}
	maker, err := s.authorize(ctx, k)
	if err != nil {
		return none, err
	}
	now := sessions.Now()
	r := s.newRun(k, runID, now)
	if slices.ContainsFunc(k.Runs, func(earlier protocol.ScheduleRun) bool { return earlier.SessionID == r.sessionID }) {
		return s.result(ctx, k), nil
	}
	if s.goesOn(ctx, k.LastSessionID) {
		return none, fault.Busy.Errorf("this schedule's last run is still going on: wait for it, or stop it")
	}
	// Once begun, it is recorded even if the caller goes.
	ctx = context.WithoutCancel(ctx)
	if err := s.start(ctx, maker, r); err != nil {
		return none, err
	}
	k, err = s.change(k.ID, func(k *kept) {
		k.record(protocol.ScheduleRun{DueAt: now, At: now, Outcome: protocol.RunStarted, SessionID: r.sessionID})
	})
	return s.result(ctx, k), err
}

// Remove drops a schedule.
func (s *Schedules) Remove(_ context.Context, actor sessions.Actor, p protocol.ScheduleParams) (protocol.None, error) {
	if _, err := s.findFor(actor, p.ScheduleID); err != nil {
		return protocol.None{}, err
	}
	return protocol.None{}, s.changeAll(func(all []kept) ([]kept, error) {
		return slices.DeleteFunc(all, func(k kept) bool { return k.ID == p.ScheduleID }), nil
	})
}

func (s *Schedules) result(ctx context.Context, k kept) protocol.ScheduleResult {
	return protocol.ScheduleResult{Schedule: s.describe(ctx, k), Warnings: s.options.Budgets.CostWarnings(k.Plan.Budget, s.workers(ctx, k))}
}

func (s *Schedules) workers(ctx context.Context, k kept) []sessions.Worker {
	if k.Plan.Workflow == "" {
		return []sessions.Worker{{Agent: k.Plan.Agent, Model: k.Plan.Model}}
	}
	params := teamParams(k.Plan)
	params.DryRun = true
	// A workflow that can no longer be read has no workers, and its next run says why.
	checked, _ := s.options.Teams.Begin(ctx, k.maker(), params)
	return checked.Manifest.Workers
}

func (s *Schedules) describe(ctx context.Context, k kept) protocol.Schedule {
	described := protocol.Schedule{
		ID: k.ID, Plan: k.Plan, Device: k.Maker.Device, DeviceID: k.Maker.DeviceID, Profiles: k.Maker.Profiles,
		Paused: k.Paused, Ended: k.Ended, Next: []time.Time{}, Runs: []protocol.ScheduleRun{}, CreatedAt: k.CreatedAt,
	}
	if when, err := timesOf(k.Plan); err == nil && !k.Paused {
		described.Next = when.from(k.Due)
	}
	for _, run := range k.Runs {
		if run.SessionID != "" {
			run.State = s.stateOf(ctx, run.SessionID)
		}
		described.Runs = append(described.Runs, run)
	}
	return described
}
