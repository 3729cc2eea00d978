package historycmd

import (
	"cmp"
	"context"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"switchboard/app/cli/cmdflag"
	"switchboard/app/cli/connection"
	"switchboard/app/cli/lookup"
	"switchboard/app/cli/output"
	"switchboard/hub/client"
	"switchboard/internal/fault"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

func exportCommand() *cobra.Command {
	var path, format string
	cmd := &cobra.Command{
		Use:   "export SESSION",
		Short: "Write a session as Markdown, HTML or JSON",
		Long: `Write a session's active branch as Markdown or as one HTML page, or all of it as JSON for import.
Only you can read the file, since it holds whatever the agent saw.`,
	}
	cmd.Flags().StringVarP(&path, "output", "o", "-", "the `FILE` to write or replace; - for stdout")
	cmd.Flags().StringVar(&format, "format", "",
		"the `FORMAT`: markdown, html or json (default: by the file's extension; markdown on stdout)")
	cmdflag.OfferChoices(cmd, "format", "markdown", "html", "json")
	body := func(ctx context.Context, hub *connection.Hub, session sessions.Session, _ []string) error {
		if path == "-" {
			format = cmp.Or(format, "markdown")
		} else if path == "" || output.IsSpecialFile(path) {
			return fault.Invalid.Errorf("%q is not a plain file: name another, or leave out -o to write to stdout",
				path)
		}
		extension := strings.TrimPrefix(filepath.Ext(path), ".")
		format = strings.ToLower(cmp.Or(format, extension))
		switch format {
		case "":
			return fault.Invalid.Errorf("end the file's name in .md, .html or .json, or give --format")
		case "md":
			format = "markdown"
		case "htm":
			format = "html"
		}
		params := protocol.ExportParams{SessionID: session.ID, Format: format}
		result, err := client.Call(ctx, hub, protocol.SessionExport, params)
		if err != nil {
			return err
		}
		file, err := hub.OpenBlob(ctx, result.BlobID)
		if err != nil {
			return err
		}
		defer func() { _ = file.Close() }()
		return output.WriteFile(path, file)
	}
	return lookup.OnSession(cmd, body)
}
