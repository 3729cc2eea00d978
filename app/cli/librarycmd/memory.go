package librarycmd

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"switchboard/app/cli/cmdflag"
	"switchboard/app/cli/connection"
	"switchboard/app/cli/input"
	"switchboard/app/cli/lookup"
	"switchboard/app/cli/output"
	"switchboard/app/cli/terminal"
	"switchboard/hub/client"
	"switchboard/sessions/protocol"
)

// memoryFlags is what the commands about one machine's memories share.
type memoryFlags struct {
	machine, workspace string
	asJSON             bool
}

func memoryCommand() *cobra.Command {
	f := &memoryFlags{}
	cmd := f.status("memory", "Keep instructions and hints that reach every agent")
	cmd.AddCommand(
		f.status("status", "Say whether memory is on, and count the memories"),
		f.turn("on", "Give memories to agents, and allow adding them"),
		f.turn("off", "Give none to agents and add none; those there are stay"),
		f.autoSummary(), f.add(), f.list(), f.inspect(), f.forget(), f.promote(), f.relax(),
	)
	for _, each := range append([]*cobra.Command{cmd}, cmd.Commands()...) {
		cmdflag.Machine(each, &f.machine, "the `NAME` of the machine whose memory is meant (default: the hub's)")
	}
	cmd.AddCommand(whyCommand(), summarizeCommand())
	return cmd
}

func (f *memoryFlags) status(use, summary string) *cobra.Command {
	cmd := &cobra.Command{Use: use, Short: summary, Args: cobra.NoArgs}
	cmd.RunE = connection.Run(func(ctx context.Context, hub *connection.Hub, _ []string) error {
		status, err := client.Call(ctx, hub, protocol.GetMemoryStatus, protocol.MachineParams{Machine: f.machine})
		if err != nil {
			return err
		}
		if f.asJSON {
			return output.JSON(status)
		}
		rows := switchRows(status.MemorySwitches)
		rows.Add("memories", fmt.Sprintf("%d core, %d soft, %d inactive", status.Core, status.Soft, status.Inactive))
		return rows.Print()
	})
	cmdflag.JSON(cmd, &f.asJSON)
	return cmd
}

func switchRows(s protocol.MemorySwitches) output.Table {
	word := map[bool]string{true: "on", false: "off"}
	return output.Table{{"memory", word[s.Enabled]}, {"auto-summary", word[s.AutoSummary]}}
}

func (f *memoryFlags) configure(ctx context.Context, hub *connection.Hub, enabled, autoSummary *bool) error {
	params := protocol.ConfigureMemoryParams{Machine: f.machine, Enabled: enabled, AutoSummary: autoSummary}
	set, err := client.Call(ctx, hub, protocol.MemoryConfigure, params)
	if err != nil {
		return err
	}
	rows := switchRows(set)
	if set.AutoSummary && !set.Enabled {
		defer output.Remark("Auto-summary does nothing until `switchboard memory on`.")
	}
	return rows.Print()
}

func (f *memoryFlags) turn(word, summary string) *cobra.Command {
	return &cobra.Command{
		Use: word, Short: summary, Args: cobra.NoArgs,
		RunE: connection.Run(func(ctx context.Context, hub *connection.Hub, _ []string) error {
			return f.configure(ctx, hub, new(word == "on"), nil)
		}),
	}
}

func (f *memoryFlags) autoSummary() *cobra.Command {
	return &cobra.Command{
		Use:       "auto-summary on|off",
		Short:     "Have a model draw soft memories from each prompt, after its turn",
		Args:      cobra.MatchAll(cobra.ExactArgs(1), cobra.OnlyValidArgs),
		ValidArgs: []string{"on", "off"},
		RunE: connection.Run(func(ctx context.Context, hub *connection.Hub, args []string) error {
			return f.configure(ctx, hub, nil, new(args[0] == "on"))
		}),
	}
}

func (f *memoryFlags) add() *cobra.Command {
	var (
		params protocol.AddMemoryParams
		soft   bool
	)
	cmd := &cobra.Command{
		Use: "add TEXT",
		Short: "Keep a standing instruction, or with --soft a hint, and print its id; " +
			"a TEXT of - is read from stdin",
		Example: "  switchboard memory add \"Never push to main\"\n" +
			"  switchboard memory add --soft -w . --tag ci \"The scheduler test is flaky\"",
		Args:              cobra.MinimumNArgs(1),
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE: connection.Run(func(ctx context.Context, hub *connection.Hub, args []string) (err error) {
			params.Machine = f.machine
			params.Layer = protocol.CoreMemory
			if soft {
				params.Layer = protocol.SoftMemory
			}
			params.Text = strings.Join(args, " ")
			if params.Text == "-" {
				params.Text, err = input.ReadText("-")
				if err != nil {
					return err
				}
			}
			params.Workspace, err = hub.GivenFolder(ctx, f.machine, f.workspace)
			if err != nil {
				return err
			}
			added, err := client.Call(ctx, hub, protocol.MemoryAdd, params)
			if err != nil {
				return err
			}
			fmt.Println(terminal.Line(added.Memory.ID))
			output.Remark("It is %s.", describeMemory(added.Memory))
			return nil
		}),
	}
	cmd.Flags().BoolVar(&soft, "soft", false, "give it only to turns whose prompt it is relevant to")
	cmd.Flags().StringSliceVar(&params.Tags, "tag", nil, "more `WORDS` that make it relevant, separated by commas")
	cmdflag.Workspace(cmd, &f.workspace, "keep it for this `FOLDER` only, and a core one also for those below it (default: for all)")
	return cmd
}

func describeMemory(m protocol.Memory) string {
	return terminal.Line(fmt.Sprintf("a %s memory for %s", m.Layer, cmp.Or(m.Workspace, "every workspace")))
}

func (f *memoryFlags) list() *cobra.Command {
	var params protocol.ListMemoriesParams
	cmd := &cobra.Command{Use: "list", Short: "List the memories, the last updated first", Args: cobra.NoArgs}
	cmd.RunE = connection.Run(func(ctx context.Context, hub *connection.Hub, _ []string) (err error) {
		params.Machine = f.machine
		params.Workspace, err = hub.GivenFolder(ctx, f.machine, f.workspace)
		if err != nil {
			return err
		}
		list, err := listMemories(ctx, hub, params)
		if err != nil {
			return err
		}
		return printMemories(list, f.asJSON, "No memories. Add one with `switchboard memory add TEXT`.")
	})
	cmd.Flags().BoolVar(&params.Inactive, "inactive", false, "also the soft ones that have gone unused for 60 days")
	cmdflag.Workspace(cmd, &f.workspace, "only those that apply in this `FOLDER`, with the global ones")
	cmdflag.JSON(cmd, &f.asJSON)
	return cmd
}

func printMemories(list protocol.MemoriesResult, asJSON bool, ifNone string) error {
	if asJSON {
		return output.JSON(list)
	}
	if len(list.Memories) == 0 {
		output.Remark("%s", ifNone)
		return nil
	}
	rows := output.Table{{"ID", "LAYER", "TEXT", "SCOPE"}}
	for _, m := range list.Memories {
		rows.Add(output.ShortID(m.ID), layerText(m), terminal.Summary(m.Text, output.SummaryWidth),
			cmp.Or(m.Workspace, "global"))
	}
	return rows.Print()
}

func layerText(m protocol.Memory) string {
	if !m.Active {
		return string(m.Layer) + " (inactive)"
	}
	return string(m.Layer)
}

func (f *memoryFlags) candidates(
	ctx context.Context, hub *connection.Hub,
) (all []lookup.Candidate[protocol.Memory], _ error) {
	list, err := listMemories(ctx, hub, protocol.ListMemoriesParams{Machine: f.machine, Inactive: true})
	for _, m := range list.Memories {
		all = append(all, lookup.Candidate[protocol.Memory]{ID: m.ID, Title: m.Text, Value: m})
	}
	return all, err
}

// memoryFunc is the body of a command whose argument is a memory.
type memoryFunc func(ctx context.Context, hub *connection.Hub, m protocol.Memory) error

// onMemory makes such a command.
func (f *memoryFlags) onMemory(verb, summary string, run memoryFunc) *cobra.Command {
	return &cobra.Command{
		Use: verb + " MEMORY", Short: summary, Args: cobra.ExactArgs(1),
		ValidArgsFunction: lookup.Complete(func(ctx context.Context, hub *connection.Hub) ([]cobra.Completion, error) {
			all, err := f.candidates(ctx, hub)
			return lookup.Completions(all), err
		}),
		RunE: connection.Run(func(ctx context.Context, hub *connection.Hub, args []string) error {
			all, err := f.candidates(ctx, hub)
			if err != nil {
				return err
			}
			m, err := lookup.Pick("memory", args[0], all)
			if err != nil {
				return err
			}
			return run(ctx, hub, m)
		}),
	}
}

func (f *memoryFlags) inspect() *cobra.Command {
	run := func(_ context.Context, _ *connection.Hub, m protocol.Memory) error {
		if f.asJSON {
			return output.JSON(protocol.MemoryResult{Memory: m})
		}
		rows := output.Table{{"memory", m.ID}, {"layer", layerText(m)}, {"scope", cmp.Or(m.Workspace, "global")}}
		rows.Field("tags", strings.Join(m.Tags, ", "))
		rows.Add("confidence", strconv.FormatFloat(m.Confidence, 'g', 2, 64))
		rows.Field("from session", m.SessionID)
		rows.Add("added", output.Age(m.CreatedAt)+" ago")
		if m.Uses > 0 {
			rows.Add("used",
				fmt.Sprintf("by %s, the last %s ago", english.Plural(m.Uses, "turn", ""), output.Age(m.UsedAt)))
		}
		defer fmt.Println("\n" + terminal.Text(m.Text))
		return rows.Print()
	}
	cmd := f.onMemory("inspect", "Show all of a memory, where it came from and how it was used", run)
	cmdflag.JSON(cmd, &f.asJSON)
	return cmd
}

func (f *memoryFlags) forget() *cobra.Command {
	run := func(ctx context.Context, hub *connection.Hub, m protocol.Memory) error {
		params := protocol.MemoryParams{Machine: f.machine, MemoryID: m.ID}
		if _, err := client.Call(ctx, hub, protocol.MemoryForget, params); err != nil {
			return err
		}
		fmt.Println("forgot", output.ShortID(m.ID), terminal.Summary(m.Text, output.SummaryWidth))
		return nil
	}
	return f.onMemory("forget", "Erase a memory; sessions that were given it still have it", run)
}

func (f *memoryFlags) promote() *cobra.Command {
	run := func(ctx context.Context, hub *connection.Hub, m protocol.Memory) error {
		return move(ctx, hub, protocol.MemoryPromote, protocol.MemoryParams{Machine: f.machine, MemoryID: m.ID})
	}
	return f.onMemory("promote", "Make a soft memory core, or a workspace's core memory global", run)
}

func (f *memoryFlags) relax() *cobra.Command {
	run := func(ctx context.Context, hub *connection.Hub, m protocol.Memory) error {
		folder, err := hub.NeededFolder(ctx, f.machine, f.workspace)
		if err != nil {
			return err
		}
		params := protocol.RelaxParams{Machine: f.machine, MemoryID: m.ID, Workspace: folder}
		return move(ctx, hub, protocol.MemoryRelax, params)
	}
	cmd := f.onMemory("relax", "Confine a global core memory to one workspace", run)
	cmdflag.Workspace(cmd, &f.workspace, "the `FOLDER` that keeps it (default: this one)")
	return cmd
}

// move calls a method that changes a memory's layer or scope, and says what the memory is now.
func move[P any](
	ctx context.Context, hub *connection.Hub, method protocol.Method[P, protocol.MemoryResult], params P,
) error {
	moved, err := client.Call(ctx, hub, method, params)
	if err != nil {
		return err
	}
	fmt.Println(output.ShortID(moved.Memory.ID), "is now", describeMemory(moved.Memory))
	return nil
}

func listMemories(
	ctx context.Context, hub *connection.Hub, params protocol.ListMemoriesParams,
) (protocol.MemoriesResult, error) {
	all := protocol.MemoriesResult{Memories: []protocol.Memory{}}
	err := connection.EachPage(ctx, hub, protocol.MemoryList, &params, &params.Cursor, func(page protocol.MemoriesResult) {
		all.Memories = append(all.Memories, page.Memories...)
		all.Page = page.Page
	})
	return all, err
}
