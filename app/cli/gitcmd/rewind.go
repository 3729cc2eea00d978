package gitcmd

import (
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"switchboard/app/cli/connection"
	"switchboard/app/cli/input"
	"switchboard/app/cli/lookup"
	"switchboard/app/cli/output"
	"switchboard/app/cli/terminal"
	"switchboard/hub/client"
	"switchboard/internal/fault"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

func rewindCommand() *cobra.Command {
	var (
		undo, yes bool
		skip      int
	)
	cmd := &cobra.Command{
		Use:   "rewind SESSION --undo",
		Short: "Put the files back as they were before the last rewind",
		Long: `Put the files back as they were before the last rewind, which navigate --files makes. The active branch
stays where it is. This is a rewind too, so doing it again undoes it.`,
	}
	cmd.Flags().BoolVar(&undo, "undo", false, "undo the last rewind")
	cmd.Flags().IntVar(&skip, "skip", 0, "go back over this `NUMBER` of later rewinds too")
	cmd.Flags().BoolVarP(&yes, "yes", "y", false, "change the files without asking")
	cmd.Args = func(cmd *cobra.Command, args []string) error {
		if !undo {
			return fault.Invalid.Errorf("add --undo, or rewind with `switchboard navigate SESSION ENTRY --files`")
		}
		return cobra.ExactArgs(1)(cmd, args)
	}
	body := func(ctx context.Context, hub *connection.Hub, session sessions.Session, _ []string) error {
		if err := ConfirmRewind(ctx, hub, protocol.RewindParams{SessionID: session.ID, Skip: skip}, yes); err != nil {
			return err
		}
		result, err := client.Call(ctx, hub, protocol.RewindUndo, protocol.UndoParams{SessionID: session.ID, Skip: skip})
		if err != nil {
			return err
		}
		RemarkOnRewind(session.ID, result.Kept)
		return nil
	}
	return lookup.OnSession(cmd, body)
}

// ConfirmRewind shows what a rewind would do, and returns nil if it is to go ahead.
func ConfirmRewind(ctx context.Context, hub *connection.Hub, to protocol.RewindParams, yes bool) error {
	preview, err := client.Call(ctx, hub, protocol.RewindPreview, to)
	if err != nil {
		return err
	}
	switch {
	case len(preview.SharedWith) > 0:
		return fault.Busy.Errorf("the files cannot be rewound while other sessions work in this checkout: "+
			"close %q, which `switchboard ls` lists, or use `switchboard fork --files`",
			strings.Join(preview.SharedWith, ", "))
	case preview.Total == 0:
		output.Remark("No file would change.")
	default:
		output.Remark("This changes %s in %s:", english.Plural(preview.Total, "file", ""), terminal.Line(preview.Root))
		fmt.Fprint(os.Stderr, output.Indent("  ", changeList(preview)))
	}
	if len(preview.LeftOut) > 0 {
		output.Remark("! These cannot be put back: %s", terminal.Line(sessions.Few(preview.LeftOut)))
	}
	return input.Consent{Question: "Rewind?", Otherwise: "nothing was changed", Flag: "--yes"}.Get(ctx, yes)
}

// RemarkOnRewind says how to undo a rewind, and lists the files that it left as they were.
func RemarkOnRewind(sessionID string, kept []string) {
	output.Remark("The files are rewound. Undo that with `switchboard rewind %s --undo`.", output.ShortID(sessionID))
	if len(kept) > 0 {
		output.Remark("! These are left as they were, because they were not recorded, or others have changed the same lines:")
	}
	for _, name := range kept {
		output.Remark("  %s", terminal.Line(name))
	}
}
