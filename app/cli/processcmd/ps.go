package processcmd

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"switchboard/app/cli/cmdflag"
	"switchboard/app/cli/connection"
	"switchboard/app/cli/lookup"
	"switchboard/app/cli/output"
	"switchboard/app/cli/terminal"
	"switchboard/hub/client"
	"switchboard/internal/fault"
	"switchboard/sessions/protocol"
)

type psFlags struct {
	stop, log int
	asJSON    bool
}

func psCommand() *cobra.Command {
	var f psFlags
	cmd := &cobra.Command{
		Use:               "ps [SESSION]",
		Short:             "List what sessions have running, with its ports, or stop a process or read its log",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: lookup.Complete(lookup.SessionIDs),
		RunE:              connection.Run(f.run),
	}
	cmd.Flags().IntVar(&f.stop, "stop", 0, "end the session's process with this `PID`, and all that it has started")
	cmd.Flags().IntVar(&f.log, "log", 0, "print the end of the output of the session's process with this `PID`")
	cmdflag.JSON(cmd, &f.asJSON)
	cmd.MarkFlagsMutuallyExclusive("stop", "log", "json")
	return cmd
}

func (f *psFlags) run(ctx context.Context, hub *connection.Hub, args []string) error {
	pid := f.stop + f.log
	if len(args) == 0 && pid != 0 {
		return fault.Invalid.Errorf("name the session too, since each machine has pids of its own")
	}
	if len(args) == 0 {
		return f.listAll(ctx, hub)
	}
	session, err := lookup.Session(ctx, hub, args[0])
	if err != nil {
		return err
	}
	list, err := client.Call(ctx, hub, protocol.ProcessList, protocol.SessionParams{SessionID: session.ID})
	if err != nil {
		return err
	}
	if pid == 0 {
		return f.print(list)
	}
	for _, p := range list.Processes {
		if p.PID == pid {
			return f.act(ctx, hub, protocol.ProcessParams{SessionID: session.ID, ProcessID: p.ID})
		}
	}
	return fault.NotFound.Errorf("this session has no process %d", pid)
}

func (f *psFlags) act(ctx context.Context, hub *connection.Hub, chosen protocol.ProcessParams) error {
	if f.stop != 0 {
		_, err := client.Call(ctx, hub, protocol.ProcessStop, chosen)
		return err
	}
	log, err := client.Call(ctx, hub, protocol.ProcessLog, chosen)
	if err == nil {
		fmt.Println(terminal.Text(log.Text))
	}
	return err
}

// listAll says which machines it could not ask, and lists the others'.
func (f *psFlags) listAll(ctx context.Context, hub *connection.Hub) error {
	fleet, err := hub.Fleet(ctx)
	if err != nil {
		return err
	}
	all := protocol.ProcessesResult{Processes: []protocol.Process{}}
	for _, machine := range fleet.Machines {
		list, err := client.Call(ctx, hub, protocol.ProcessListAll, protocol.MachineParams{Machine: machine.Name})
		if err != nil && (len(fleet.Machines) == 1 || machine.Local) {
			return err
		}
		if err != nil {
			output.Remark("%s is left out: %s", terminal.Line(machine.Name), terminal.Line(err.Error()))
		}
		all.Processes = append(all.Processes, list.Processes...)
	}
	return f.print(all)
}

func (f *psFlags) print(list protocol.ProcessesResult) error {
	if f.asJSON {
		return output.JSON(list)
	}
	if len(list.Processes) == 0 {
		output.Remark("Nothing is running.")
		return nil
	}
	rows := output.Table{{"SESSION", "PID", "FROM", "PORTS", "MEMORY", "AGE", "COMMAND"}}
	for _, p := range list.Processes {
		from := strings.TrimSpace(string(p.Source) + " " + p.Script)
		rows.Add(output.ShortID(p.SessionID), strconv.Itoa(p.PID), from, portsOf(p), humanize.IBytes(uint64(p.Memory)),
			output.Age(p.StartedAt), terminal.Summary(p.Command, output.SummaryWidth))
	}
	return rows.Print()
}

func portsOf(p protocol.Process) string {
	if len(p.Ports) == 0 {
		return "-"
	}
	var ports []string
	for _, port := range p.Ports {
		ports = append(ports, strconv.Itoa(port))
	}
	return strings.Join(ports, ",")
}
