// Package schedulecmd holds the commands that make, list and change schedules.
package schedulecmd

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"switchboard/app/cli/connection"
	"switchboard/app/cli/lookup"
	"switchboard/app/cli/output"
	"switchboard/app/cli/terminal"
	"switchboard/hub/client"
	"switchboard/sessions/protocol"
)

// options are the flags that all of the commands take.
type options struct {
	machine string
	asJSON  bool
}

// Command returns `schedule`. CompleteAgents offers the names of agents to the shell.
func Command(completeAgents cobra.CompletionFunc) *cobra.Command {
	o := &options{}
	cmd := &cobra.Command{
		Use:   "schedule",
		Short: "List a machine's schedules, which run prompts and workflows at set times",
		Args:  cobra.NoArgs,
		RunE: connection.Run(func(ctx context.Context, hub *connection.Hub, _ []string) error {
			all, err := o.list(ctx, hub)
			if err != nil {
				return err
			}
			if o.asJSON {
				return output.JSON(all)
			}
			return printList(all.Schedules)
		}),
	}
	cmd.PersistentFlags().StringVar(&o.machine, "machine", "", "the `NAME` of the machine that runs it (default: the hub's)")
	cmd.PersistentFlags().BoolVar(&o.asJSON, "json", false, "print JSON")
	_ = cmd.RegisterFlagCompletionFunc("machine", lookup.CompleteAnywhere(lookup.MachineNames))
	cmd.AddCommand(
		addCommand(o, completeAgents),
		o.onSchedule("show", "Show a schedule with its next and past runs", o.show),
		o.onSchedule("run", "Run a schedule now, and print the id of its session", o.runNow),
		o.onSchedule("pause", "Keep a schedule from running", o.setPaused(true)),
		o.onSchedule("resume", "Let a paused schedule run again", o.setPaused(false)),
		o.onSchedule("remove", "Remove a schedule; the sessions that it began stay", o.remove),
	)
	return cmd
}

func (o *options) list(ctx context.Context, hub *connection.Hub) (protocol.SchedulesResult, error) {
	return client.Call(ctx, hub, protocol.ScheduleList, protocol.MachineParams{Machine: o.machine})
}

type action func(context.Context, *connection.Hub, protocol.Schedule) error

func (o *options) onSchedule(verb, short string, do action) *cobra.Command {
	ids := func(ctx context.Context, hub *connection.Hub) (found []cobra.Completion, _ error) {
		all, err := o.list(ctx, hub)
		for _, s := range all.Schedules {
			found = append(found, cobra.CompletionWithDesc(output.ShortID(s.ID), title(s)))
		}
		return found, err
	}
	return &cobra.Command{
		Use: verb + " SCHEDULE", Short: short, Args: cobra.ExactArgs(1), ValidArgsFunction: lookup.Complete(ids),
		RunE: connection.Run(func(ctx context.Context, hub *connection.Hub, args []string) error {
			all, err := o.list(ctx, hub)
			if err != nil {
				return err
			}
			var candidates []lookup.Candidate[protocol.Schedule]
			for _, s := range all.Schedules {
				candidates = append(candidates, lookup.Candidate[protocol.Schedule]{ID: s.ID, Title: title(s), Value: s})
			}
			picked, err := lookup.Pick("schedule", args[0], candidates)
			if err != nil {
				return err
			}
			return do(ctx, hub, picked)
		}),
	}
}

func (o *options) params(s protocol.Schedule) protocol.ScheduleParams {
	return protocol.ScheduleParams{Machine: o.machine, ScheduleID: s.ID}
}

func (o *options) show(_ context.Context, _ *connection.Hub, s protocol.Schedule) error {
	if o.asJSON {
		return output.JSON(s)
	}
	return printSchedule(s)
}

func (o *options) runNow(ctx context.Context, hub *connection.Hub, s protocol.Schedule) error {
	params := protocol.RunScheduleParams{ScheduleParams: o.params(s), RunID: connection.NewID()}
	result, err := connection.CallRepeatable(ctx, hub, protocol.ScheduleRunNow, params)
	if err != nil {
		return err
	}
	if o.asJSON {
		return output.JSON(result)
	}
	_, err = fmt.Println(terminal.Line(result.Schedule.Runs[0].SessionID))
	return err
}

func (o *options) setPaused(paused bool) action {
	return func(ctx context.Context, hub *connection.Hub, s protocol.Schedule) error {
		params := protocol.UpdateScheduleParams{ScheduleParams: o.params(s), Paused: &paused}
		result, err := client.Call(ctx, hub, protocol.ScheduleUpdate, params)
		if err != nil {
			return err
		}
		if o.asJSON {
			return output.JSON(result)
		}
		output.Remark("Next: %s.", terminal.Line(nextTimes(result.Schedule)))
		return nil
	}
}

func (o *options) remove(ctx context.Context, hub *connection.Hub, s protocol.Schedule) error {
	_, err := client.Call(ctx, hub, protocol.ScheduleRemove, o.params(s))
	return err
}
