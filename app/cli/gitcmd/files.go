package gitcmd

import (
	"context"
	"fmt"
	"os"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"switchboard/app/cli/connection"
	"switchboard/app/cli/lookup"
	"switchboard/app/cli/output"
	"switchboard/app/cli/terminal"
	"switchboard/internal/fault"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

func filesCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "files SESSION [PATH]",
		Short: "List a folder of a session's workspace, or print a text file of it",
		Args:  cobra.RangeArgs(1, 2),
	}
	body := func(ctx context.Context, hub *connection.Hub, session sessions.Session, args []string) error {
		params := protocol.PathParams{SessionID: session.ID}
		if len(args) > 0 {
			params.Path = args[0]
		}
		var file *protocol.FileContent
		err := connection.EachPage(ctx, hub, protocol.WorkspaceRead, &params, &params.Cursor, func(page protocol.PathResult) {
			file = page.File
			for _, name := range page.Names {
				fmt.Println(terminal.Line(name))
			}
		})
		if err != nil || file == nil {
			return err
		}
		return printText(params.Path, *file)
	}
	return lookup.OnSession(cmd, body)
}

func printText(path string, file protocol.FileContent) error {
	if file.Text == nil {
		return fault.Invalid.Errorf("%q is no text: it is a binary file of %s", path, humanize.IBytes(uint64(file.Bytes)))
	}
	text := *file.Text
	if terminal.IsTerminal(os.Stdout) {
		text = terminal.Text(text)
	}
	_, err := fmt.Print(text)
	if file.Truncated {
		output.Remark("! That is the first 1 MiB of %s.", humanize.IBytes(uint64(file.Bytes)))
	}
	return err
}
