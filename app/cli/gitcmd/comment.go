package gitcmd

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"switchboard/app/cli/cmdflag"
	"switchboard/app/cli/connection"
	"switchboard/app/cli/follow"
	"switchboard/app/cli/input"
	"switchboard/app/cli/lookup"
	"switchboard/internal/fault"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

func commentCommand() *cobra.Command {
	var wait, verbose bool
	cmd := &cobra.Command{
		Use:   "comment SESSION PATH[:LINE] TEXT",
		Short: "Send a comment on a changed file, or on one of its lines, as the next prompt",
		Long: `Send a comment on a changed file, or on one of its lines, as the next prompt. PATH is as changes lists it,
and LINE counts in the file as it is now. A TEXT of - is read from stdin.`,
		Args: cobra.MinimumNArgs(3),
	}
	cmd.Flags().BoolVar(&wait, "wait", false, "stream the turn and exit by its status, as run does")
	cmdflag.Verbose(cmd, &verbose)
	body := func(ctx context.Context, hub *connection.Hub, session sessions.Session, args []string) error {
		comment, err := commentAt(ctx, hub, session.ID, args[0])
		if err != nil {
			return err
		}
		comment.Text, err = input.TextOrStdin(strings.Join(args[1:], " "))
		if err != nil {
			return err
		}
		params := protocol.CommentParams{
			SessionID: session.ID,
			TurnID:    connection.NewID(),
			Comments:  []protocol.LineComment{comment},
		}
		send := func() (protocol.HandedTurn, error) {
			return connection.CallRepeatable(ctx, hub, protocol.ChangesComment, params)
		}
		if wait {
			return follow.HandOver(ctx, hub, session.ID, verbose, send)
		}
		result, err := send()
		if err != nil {
			return err
		}
		fmt.Println(result.Status, result.TurnID)
		follow.RemarkOnMember(result.MemberID)
		return nil
	}
	return lookup.OnSession(cmd, body)
}

// commentAt returns a comment on PATH or PATH:LINE, which quotes the line if the diff has it.
func commentAt(
	ctx context.Context, hub *connection.Hub, sessionID, place string,
) (comment protocol.LineComment, err error) {
	of := protocol.ChangesParams{SessionID: sessionID}
	changes, err := listChanges(ctx, hub, of)
	if err != nil {
		return comment, err
	}
	find := func(given string) int {
		wanted := inCheckout(changes.Root, given)
		return slices.IndexFunc(changes.Files, func(file protocol.ChangedFile) bool { return file.Path == wanted })
	}
	// A file's name may hold a colon.
	if i := find(place); i >= 0 {
		return protocol.LineComment{Path: changes.Files[i].Path}, nil
	}
	colon := strings.LastIndexByte(place, ':')
	if colon < 0 {
		return comment, errUnchanged(changes, place)
	}
	i := find(place[:colon])
	if i < 0 {
		return comment, errUnchanged(changes, place[:colon])
	}
	comment.Path = changes.Files[i].Path
	comment.Line, err = strconv.Atoi(place[colon+1:])
	if err != nil || comment.Line < 1 {
		return comment, fault.Invalid.Errorf("%q is no line number: write PATH:LINE, counting from 1", place[colon+1:])
	}
	patch, err := diffOf(ctx, hub, of, changes.Files[i])
	if err != nil {
		return comment, err
	}
	comment.Code = sessions.Cut(lineOf(patch.Text, comment.Line), sessions.PreviewLimit)
	return comment, nil
}

var hunkHeader = regexp.MustCompile(`^@@ -\S+ \+(\d+)`)

// lineOf returns what a line of the new file says, or "" if the patch does not show it.
func lineOf(patch string, number int) string {
	next := 0
	for line := range strings.Lines(patch) {
		if header := hunkHeader.FindStringSubmatch(line); header != nil {
			next, _ = strconv.Atoi(header[1])
		} else if next > 0 && (line[0] == '+' || line[0] == ' ') {
			if next == number {
				return line[1:]
			}
			next++
		}
	}
	return ""
}
