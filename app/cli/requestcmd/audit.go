package requestcmd

import (
	"bytes"
	"context"
	"time"

	"github.com/spf13/cobra"

	"switchboard/app/cli/cmdflag"
	"switchboard/app/cli/connection"
	"switchboard/app/cli/lookup"
	"switchboard/app/cli/output"
	"switchboard/app/cli/render"
	"switchboard/app/cli/terminal"
	"switchboard/hub/client"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

func auditCommand() *cobra.Command {
	var (
		filter        protocol.AuditFilterParams
		since         durationValue
		limit         uint16
		asJSON, asCSV bool
	)
	cmd := &cobra.Command{
		Use:   "audit",
		Short: "List every request, and who or what decided it, newest first",
		Long: `List every request, and who or what decided it, newest first. JSON and CSV have all that match, each with
its whole input. The CSV is safe to open in a spreadsheet.`,
		Args: cobra.NoArgs,
		RunE: connection.Run(func(ctx context.Context, hub *connection.Hub, _ []string) error {
			fleet, err := hub.Fleet(ctx)
			if err != nil {
				return err
			}
			if filter.SessionID != "" {
				session, err := lookup.Session(ctx, hub, filter.SessionID)
				if err != nil {
					return err
				}
				filter.SessionID = session.ID
			}
			if since > 0 {
				filter.Since = time.Now().Add(-time.Duration(since) - fleet.Skew)
			}
			if asJSON || asCSV {
				return exportAudit(ctx, hub, filter, asJSON)
			}
			return printAudit(ctx, hub, fleet, filter, int(limit))
		}),
	}
	flags := cmd.Flags()
	cmdflag.Machine(cmd, &filter.Machine, "only those on the machine with this `NAME`")
	flags.StringVar(&filter.SessionID, "session", "", "only those of the session with this `ID`")
	flags.StringVar(&filter.Decider, "decider", "",
		"only those decided by this `DECIDER`: person, rule, mode or system, or the name of a device, rule or mode")
	flags.StringVar((*string)(&filter.Outcome), "outcome", "",
		"only those whose `OUTCOME` is approved, rejected, expired, withdrawn or pending")
	flags.Var(&since, "since", "only those of the last so long, such as 2h or 7d")
	flags.Uint16VarP(&limit, "limit", "n", 50, "at most this `COUNT` in the table; 0 for all")
	flags.BoolVar(&asCSV, "csv", false, "print CSV")
	cmdflag.JSON(cmd, &asJSON)
	cmd.MarkFlagsMutuallyExclusive("json", "csv", "limit")
	return cmd
}

func exportAudit(ctx context.Context, hub *connection.Hub, filter protocol.AuditFilterParams, asJSON bool) error {
	params := protocol.AuditExportParams{AuditFilterParams: filter, Format: "csv"}
	if asJSON {
		params.Format = "json"
	}
	result, err := client.Call(ctx, hub, protocol.AuditExport, params)
	if err != nil {
		return err
	}
	data, err := hub.Download(ctx, result.BlobID)
	if err != nil {
		return err
	}
	if asJSON {
		data = []byte(terminal.JSON(data))
	}
	return output.WriteFile("-", bytes.NewReader(data))
}

// printAudit lists the newest records that match. A limit of 0 lists them all.
func printAudit(
	ctx context.Context, hub *connection.Hub, fleet connection.Fleet, filter protocol.AuditFilterParams, limit int,
) error {
	const largestPage = 1000
	rows := output.Table{{"ASKED", "SESSION", "AGENT", "MACHINE", "REQUEST", "WAITED", "OUTCOME"}}
	params := protocol.AuditParams{AuditFilterParams: filter, Limit: largestPage}
	var listed, total int
	for {
		if limit > 0 {
			params.Limit = min(limit-listed, largestPage)
		}
		page, err := client.Call(ctx, hub, protocol.AuditList, params)
		if err != nil {
			return err
		}
		for _, record := range page.Records {
			request := record.Interaction
			asked := fleet.Clock(sessions.Session{MachineID: record.MachineID}, request.CreatedAt)
			waited := "-"
			if request.Resolution != nil {
				waited = (time.Duration(record.WaitedMs) * time.Millisecond).Round(time.Second).String()
			}
			rows.Add(asked.Local().Format(time.DateTime), output.ShortID(request.SessionID), record.Agent, record.Machine,
				render.Gist(request), waited, terminal.Summary(render.Outcome(request), 2*output.SummaryWidth))
		}
		listed += len(page.Records)
		total = page.Total
		params.Cursor = page.NextCursor
		if params.Cursor == "" || limit > 0 && listed >= limit {
			break
		}
	}
	if listed == 0 {
		output.Remark("No request matches.")
		return nil
	}
	if params.Cursor != "" {
		defer output.Remark("There are older ones, %d in all: raise --limit.", total)
	}
	return fleet.Trim(rows).Print()
}
