package historycmd

import (
	"context"
	"fmt"
	"os"
	"slices"

	"github.com/google/uuid"
	"github.com/spf13/cobra"

	"switchboard/app/cli/cmdflag"
	"switchboard/app/cli/connection"
	"switchboard/app/cli/lookup"
	"switchboard/app/cli/output"
	"switchboard/app/cli/render"
	"switchboard/app/cli/terminal"
	"switchboard/hub/client"
	"switchboard/internal/fault"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

func importCommand(completeAgents cobra.CompletionFunc) *cobra.Command {
	var (
		params protocol.ImportParams
		from   string
		asJSON bool
	)
	cmd := &cobra.Command{
		Use:   "import {FILE | --from AGENT [ID]}",
		Short: "Make a session from a JSON export, or from one of an outside agent's own",
		Long: `Make a session from a JSON export, and print its id. A FILE of - is read from stdin.

With --from, list the sessions that an outside agent has from its own command line, or continue the one
with that ID here. --workspace then narrows the list; one that is not listed needs it, and its whole ID.
Importing the same thing again makes no duplicate.`,
		Args: cobra.MaximumNArgs(1),
		RunE: connection.Run(func(ctx context.Context, hub *connection.Hub, args []string) (err error) {
			params.Workspace, err = hub.GivenFolder(ctx, params.Machine, params.Workspace)
			if err != nil {
				return err
			}
			var result protocol.SessionResult
			source := protocol.KeptParams{Machine: params.Machine, Agent: from, Workspace: params.Workspace}
			switch {
			case from == "" && len(args) == 0:
				return fault.Invalid.Errorf("name a JSON export, or an agent with --from")
			case from == "":
				result, err = importFile(ctx, hub, args[0], params)
			case len(args) == 0:
				return printKept(ctx, hub, source, asJSON)
			default:
				result, err = importKept(ctx, hub, source, args[0])
			}
			if err != nil {
				return err
			}
			if asJSON {
				return output.JSON(result)
			}
			// A file chooses its own folder and mode.
			output.Remark("%s", render.Introduce(hub, result.Session))
			fmt.Println(terminal.Line(result.Session.ID))
			return nil
		}),
	}
	placeFlags(cmd, &params.Agent, &params.Machine, &params.Workspace, "the export's own")
	cmd.Flags().StringVar(&from, "from", "", "the `NAME` of the agent whose own sessions are meant")
	_ = cmd.RegisterFlagCompletionFunc("agent", completeAgents)
	_ = cmd.RegisterFlagCompletionFunc("from", completeAgents)
	cmd.Flags().BoolVar(&params.KeepMode, "keep-mode", false, "keep the file's mode even if it is auto or yolo, and looser than the default")
	cmd.MarkFlagsMutuallyExclusive("from", "agent")
	cmdflag.JSON(cmd, &asJSON)
	return cmd
}

func importFile(
	ctx context.Context, hub *connection.Hub, path string, params protocol.ImportParams,
) (protocol.SessionResult, error) {
	blobID, err := uploadExport(ctx, hub, path)
	if err != nil {
		return protocol.SessionResult{}, err
	}
	params.BlobID = blobID
	return client.Call(ctx, hub, protocol.SessionImport, params)
}

// uploadExport uploads a file, or with "-" stdin, and returns the id of its blob.
func uploadExport(ctx context.Context, hub *connection.Hub, path string) (string, error) {
	file := os.Stdin
	if path != "-" {
		opened, err := os.Open(path)
		if err != nil {
			return "", fault.Invalid.Errorf("%v", err)
		}
		defer opened.Close()
		file = opened
	}
	info, err := file.Stat()
	if err == nil && info.IsDir() {
		return "", fault.Invalid.Errorf("%s is a folder: name a JSON export", path)
	}
	if err == nil && info.Size() > sessions.ArchiveLimit {
		return "", fault.TooLarge.Errorf("the file is past the limit of %d MiB", sessions.ArchiveLimit>>20)
	}
	return hub.Upload(ctx, "application/json", file)
}

// listKept pages through an agent's own sessions.
func listKept(ctx context.Context, hub *connection.Hub, source protocol.KeptParams) ([]protocol.AgentSession, error) {
	list := []protocol.AgentSession{}
	seen := []string{""}
	for {
		page, err := client.Call(ctx, hub, protocol.AgentSessions, source)
		if err != nil {
			return nil, err
		}
		list = append(list, page.Sessions...)
		// An agent may give the same cursor again.
		if slices.Contains(seen, page.NextCursor) {
			return list, nil
		}
		source.Cursor = page.NextCursor
		seen = append(seen, page.NextCursor)
	}
}

func printKept(ctx context.Context, hub *connection.Hub, source protocol.KeptParams, asJSON bool) error {
	list, err := listKept(ctx, hub, source)
	if err != nil {
		return err
	}
	if asJSON {
		return output.JSON(protocol.KeptResult{Sessions: list})
	}
	if len(list) == 0 {
		output.Remark("It lists no sessions. Some agents list only those of the folder that --workspace names.")
		return nil
	}
	rows := output.Table{{"ID", "UPDATED", "SESSION", "TITLE", "WORKSPACE"}}
	for _, kept := range list {
		updated := ""
		if !kept.UpdatedAt.IsZero() {
			updated = output.Age(kept.UpdatedAt)
		}
		rows.Add(output.ShortID(kept.Ref), updated, output.ShortID(kept.SessionID),
			terminal.Summary(kept.Title, output.SummaryWidth), kept.Workspace)
	}
	return rows.Print()
}

func importKept(
	ctx context.Context, hub *connection.Hub, source protocol.KeptParams, part string,
) (protocol.SessionResult, error) {
	list, err := listKept(ctx, hub, source)
	if err != nil {
		return protocol.SessionResult{}, err
	}
	var candidates []lookup.Candidate[protocol.AgentSession]
	for _, kept := range list {
		candidates = append(candidates, lookup.Candidate[protocol.AgentSession]{
			ID:    kept.Ref,
			Title: kept.Title,
			Value: kept,
		})
	}
	kept, err := lookup.Pick("session of "+source.Agent, part, candidates)
	// Codex loads the sessions of `codex exec`, and does not list them.
	if fault.KindOf(err) == fault.NotFound && source.Workspace != "" && uuid.Validate(part) == nil {
		kept = protocol.AgentSession{Ref: part, Workspace: source.Workspace}
		err = nil
	}
	if err != nil {
		return protocol.SessionResult{}, err
	}
	return connection.CallRepeatable(ctx, hub, protocol.AgentImport,
		protocol.AdoptParams{Machine: source.Machine, Agent: source.Agent, Ref: kept.Ref, Workspace: kept.Workspace})
}
