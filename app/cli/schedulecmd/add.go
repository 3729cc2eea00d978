package schedulecmd

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"switchboard/app/cli/cmdflag"
	"switchboard/app/cli/connection"
	"switchboard/app/cli/input"
	"switchboard/app/cli/output"
	"switchboard/internal/fault"
	"switchboard/sessions/protocol"
)

func addCommand(o *options, completeAgents cobra.CompletionFunc) *cobra.Command {
	var (
		params protocol.AddScheduleParams
		at     string
	)
	cmd := &cobra.Command{
		Use:   "add (--cron LINE | --at TIME) PROMPT",
		Short: "Run a prompt or a workflow at set times",
		Long: `Run a prompt or a workflow at set times. A PROMPT of - is read from stdin.

Each run is a new session, and its result comes to the inbox. The machine runs it by itself, with your role and profile.`,
		Example: `  switchboard schedule add --cron "30 2 * * 1-5" --mode sandbox --worktree --max-cost 3 "Update the dependencies"
  switchboard schedule add --at 06:00 --workflow review "Review what was merged yesterday"`,
		Args:              cobra.MinimumNArgs(1),
		ValidArgsFunction: cobra.NoFileCompletions,
	}
	cmd.RunE = connection.Run(func(ctx context.Context, hub *connection.Hub, args []string) (err error) {
		params.Machine = o.machine
		params.ScheduleID = connection.NewID()
		params.Workspace, err = hub.NeededFolder(ctx, o.machine, params.Workspace)
		if err != nil {
			return err
		}
		params.Prompt, err = input.TextOrStdin(strings.Join(args, " "))
		if err == nil && at != "" {
			params.At, err = parseTime(at, params.TimeZone, time.Now())
		}
		if err == nil && params.Agent == "" && params.Workflow == "" {
			params.Agent, err = hub.DefaultAgent(ctx, o.machine)
		}
		if err != nil {
			return err
		}
		added, err := connection.CallRepeatable(ctx, hub, protocol.ScheduleAdd, params)
		if err != nil {
			return err
		}
		if o.asJSON {
			return output.JSON(added)
		}
		output.Warn(added.Warnings)
		output.Remark("It runs at %s.", nextTimes(added.Schedule))
		if !params.DryRun {
			fmt.Println(added.Schedule.ID)
		}
		return nil
	})
	flags := cmd.Flags()
	flags.Var(cmdflag.NonEmpty(&params.Cron), "cron", "a cron `LINE`: minute, hour, day, month and weekday, or such as @daily")
	flags.Var(cmdflag.NonEmpty(&at), "at", "run once, at this `TIME`: 06:00, \"2031-03-01 06:00\", or in RFC 3339")
	flags.Var(cmdflag.NonEmpty(&params.TimeZone), "time-zone",
		"the `ZONE` of either, such as Europe/Berlin (default: the machine's for --cron, and yours for --at)")
	flags.BoolVar(&params.SkipMissed, "skip-missed", false, "report a run that the machine has missed, and do not run it late")
	flags.StringVar(&params.Name, "name", "", "the `NAME` of the schedule, and of a prompt's sessions (default: from the prompt)")
	cmdflag.Workspace(cmd, &params.Workspace, "the `FOLDER` to work in (default: this one)")
	flags.Var(cmdflag.NonEmpty(&params.Workflow), "workflow", "follow .switchboard/workflows/`NAME`.yaml, with PROMPT as its task")
	flags.StringVar(&params.Agent, "agent", "", "the agent's `NAME` (default: default_agent, or the first available)")
	cmdflag.Mode(cmd, &params.Mode, "ask, auto, sandbox, yolo or plan (default: default_mode, or ask)")
	flags.StringVar(&params.Model, "model", "", "one of the agent's models, by `ID`")
	cmdflag.Profile(cmd, &params.Profile, "restrict each run by the execution profile with this `NAME`")
	flags.BoolVar(&params.Worktree, "worktree", false, "give each run a new git worktree, on a branch of its own")
	cmdflag.Budget(cmd, &params.Budget)
	flags.BoolVar(&params.DryRun, "dry-run", false, "check everything and print the next times, but keep nothing")
	cmd.MarkFlagsOneRequired("cron", "at")
	cmd.MarkFlagsMutuallyExclusive("cron", "at")
	_ = cmd.RegisterFlagCompletionFunc("agent", completeAgents)
	return cmd
}

// parseTime takes a time of day for its next occurrence.
func parseTime(text, zoneName string, now time.Time) (time.Time, error) {
	if zoneName != "" {
		zone, err := time.LoadLocation(zoneName)
		if err != nil {
			return now, fault.Invalid.Errorf("there is no time zone %.64q: write one such as Europe/Berlin or UTC, in that letter case", zoneName)
		}
		now = now.In(zone)
	}
	if exact, err := time.Parse(time.RFC3339, text); err == nil {
		return exact, nil
	}
	if dated, err := time.ParseInLocation("2006-01-02 15:04", text, now.Location()); err == nil {
		return dated, nil
	}
	read, err := time.Parse("15:04", text)
	if err != nil {
		return now, fault.Invalid.Errorf(`%.40q is not a time: write one such as 06:00 or "2031-03-01 06:00"`, text)
	}
	today := time.Date(now.Year(), now.Month(), now.Day(), read.Hour(), read.Minute(), 0, 0, now.Location())
	if today.After(now) {
		return today, nil
	}
	return time.Date(now.Year(), now.Month(), now.Day()+1, read.Hour(), read.Minute(), 0, 0, now.Location()), nil
}
