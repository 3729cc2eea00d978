package protocol

import (
	"time"

	"switchboard/sessions"
)

// The methods about a machine's schedules.
var (
	ScheduleAdd = define[AddScheduleParams, ScheduleResult](Spec{
		Name: "schedule/add", Role: sessions.Operator, Route: OnMachine, Folders: OwnFolders, Profile: KeepsProfile,
		Doc: "Has a machine run a prompt or a workflow on a cron line, or once. Each run acts under the caller's role and " +
			"profile, and the schedule ends when the caller's device is revoked.",
	})
	ScheduleList = define[MachineParams, SchedulesResult](Spec{
		Name: "schedule/list", Role: sessions.Viewer, Route: OnMachine, Folders: OwnFolders,
		Doc: "Lists a machine's schedules, each with its next and its past runs.",
	})
	ScheduleUpdate = define[UpdateScheduleParams, ScheduleResult](Spec{
		Name: "schedule/update", Role: sessions.Operator, Route: OnMachine, Folders: OwnFolders, Profile: KeepsProfile,
		Doc: "Pauses a schedule, lets it go on, or replaces its plan. A caller under a profile can change only its own.",
	})
	ScheduleRunNow = define[RunScheduleParams, ScheduleResult](Spec{
		Name: "schedule/run", Role: sessions.Operator, Route: OnMachine, Folders: OwnFolders, Profile: KeepsProfile,
		Doc: "Runs a schedule now, beside its times. It is `busy` while its last run goes on.",
	})
	ScheduleRemove = define[ScheduleParams, None](Spec{
		Name: "schedule/remove", Role: sessions.Operator, Route: OnMachine, Folders: OwnFolders, Profile: KeepsProfile,
		Doc: "Removes a schedule. The sessions that it began stay.",
	})
)

// SchedulePlan says what a schedule runs, and when.
type SchedulePlan struct {
	// The name of each of its sessions. Without it they are named after the prompt.
	Name string `json:"name,omitempty"`
	// Either five fields as in a crontab, or @hourly, @daily, @weekly or @monthly.
	Cron string `json:"cron,omitempty"`
	// Or else the one time at which to run.
	At time.Time `json:"at,omitzero"`
	// The zone of the cron line, such as "Europe/Berlin". The machine's own, if left out.
	TimeZone string `json:"timeZone,omitempty"`
	// Report a run that the machine has missed, in place of running it late.
	SkipMissed bool `json:"skipMissed,omitempty"`
	// At most 32 KiB. For a workflow it is the task.
	Prompt    string `json:"prompt"`
	Workspace string `json:"workspace"`
	// A workflow takes its agents and their modes from the roster.
	Workflow string `json:"workflow,omitempty"`
	// These are as in `session/create`. The mode is the machine's default at the time of each run, if left out.
	Agent    string          `json:"agent,omitempty"`
	Mode     string          `json:"mode,omitempty"`
	Model    string          `json:"model,omitempty"`
	Profile  string          `json:"profile,omitempty"`
	Worktree bool            `json:"worktree,omitempty"`
	Budget   sessions.Budget `json:"budget,omitzero"`
}

// Schedule is a plan, with who made it and how it has gone.
type Schedule struct {
	ID   string       `json:"id"`
	Plan SchedulePlan `json:"plan"`
	// The device that made or last replaced the plan, and the profiles that restrict it.
	Device   string   `json:"device"`
	DeviceID string   `json:"deviceId"`
	Profiles []string `json:"profiles,omitempty"`
	Paused   bool     `json:"paused,omitempty"`
	// Why it runs no more, such as that its device was revoked. A new plan starts it again.
	Ended string `json:"ended,omitempty"`
	// Its next times, up to three.
	Next []time.Time `json:"next"`
	// Its last 20 runs, the latest first.
	Runs      []ScheduleRun `json:"runs"`
	CreatedAt time.Time     `json:"createdAt"`
}

// ScheduleRun is one time at which a schedule was due.
type ScheduleRun struct {
	DueAt   time.Time  `json:"dueAt"`
	At      time.Time  `json:"at"`
	Outcome RunOutcome `json:"outcome"`
	// Why it did not start.
	Problem string `json:"problem,omitempty"`
	// The session that it began, or that tells why it did not.
	SessionID string `json:"sessionId,omitempty"`
	// How that session stands now: "working", "waiting", "held", how its last turn ended, or "gone".
	State string `json:"state,omitempty"`
}

// RunOutcome is what became of a time at which a schedule was due.
type RunOutcome string

// What can become of it. A run is skipped while the last one goes on.
const (
	RunStarted RunOutcome = "started"
	RunSkipped RunOutcome = "skipped"
	RunMissed  RunOutcome = "missed"
	RunFailed  RunOutcome = "failed"
)

// AddScheduleParams describes a new schedule.
type AddScheduleParams struct {
	Machine string `json:"machine,omitempty"`
	// A UUID. Repeating it returns the schedule that the first call made.
	ScheduleID string `json:"scheduleId,omitempty"`
	SchedulePlan
	// Check everything and work out the next times, but keep nothing.
	DryRun bool `json:"dryRun,omitempty"`
}

// ScheduleParams names a schedule.
type ScheduleParams struct {
	Machine    string `json:"machine,omitempty"`
	ScheduleID string `json:"scheduleId"`
}

// UpdateScheduleParams changes what it names.
type UpdateScheduleParams struct {
	ScheduleParams
	// The times that pass while it is paused are not made up for.
	Paused *bool `json:"paused,omitempty"`
	// From now on it acts as the caller.
	Plan *SchedulePlan `json:"plan,omitempty"`
}

// RunScheduleParams asks for a run.
type RunScheduleParams struct {
	ScheduleParams
	// A UUID. Repeating it starts no second run.
	RunID string `json:"runId,omitempty"`
}

// ScheduleResult carries a schedule.
type ScheduleResult struct {
	Schedule Schedule `json:"schedule"`
	// What may keep its runs from going as planned.
	Warnings []string `json:"warnings"`
}

// SchedulesResult carries a machine's schedules, oldest first.
type SchedulesResult struct {
	Schedules []Schedule `json:"schedules"`
}
