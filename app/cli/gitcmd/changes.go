package gitcmd

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"switchboard/app/cli/cmdflag"
	"switchboard/app/cli/connection"
	"switchboard/app/cli/lookup"
	"switchboard/app/cli/output"
	"switchboard/app/cli/terminal"
	"switchboard/hub/client"
	"switchboard/internal/fault"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

func changesCommand() *cobra.Command {
	var (
		turn, inner, scope string
		diff, asJSON       bool
	)
	cmd := &cobra.Command{
		Use:   "changes SESSION [PATH]",
		Short: "List the files that a session has changed, or print their diff",
		Long: `List the files that a session has changed, or print their diff. In a worktree, that is all that its base lacks.
PATH keeps only one file or folder, and is given from the checkout's top folder. Put -- before one that starts with a dash.`,
		Args: cobra.RangeArgs(1, 2),
	}
	cmd.Flags().Var(cmdflag.NonEmpty(&turn), "turn",
		"only those of one `TURN`: last, its id, or that of an entry that tree lists")
	cmd.Flags().Var(cmdflag.NonEmpty(&inner), "inner",
		"those in the worktree at this `PATH` inside the checkout, such as one that the agent has made")
	cmd.Flags().Var(cmdflag.NonEmpty(&scope), "scope",
		"one `SIDE` of what is uncommitted: commit for what a commit takes, or others for what it leaves")
	cmd.Flags().BoolVar(&diff, "diff", false, "print a unified diff")
	cmdflag.JSON(cmd, &asJSON)
	cmd.MarkFlagsMutuallyExclusive("diff", "json")
	body := func(ctx context.Context, hub *connection.Hub, session sessions.Session, args []string) (err error) {
		params := protocol.ChangesParams{SessionID: session.ID, Inner: inner, Scope: protocol.ChangeScope(scope)}
		if turn != "" {
			params.TurnID, err = turnNamed(ctx, hub, session.ID, turn)
			if err != nil {
				return err
			}
		}
		changes, err := listChanges(ctx, hub, params)
		if err != nil {
			return err
		}
		if len(args) > 0 {
			changes.Files, err = changesUnder(changes, args[0])
			if err != nil {
				return err
			}
		}
		if len(changes.LeftOut) > 0 {
			output.Remark("! Snapshots leave out %s.", terminal.Line(sessions.Few(changes.LeftOut)))
		}
		if len(changes.SharedWith) > 0 {
			output.Remark("! Other sessions work in this checkout, and what they change during its turns shows too: %s",
				terminal.Line(strings.Join(changes.SharedWith, ", ")))
		}
		for _, worktree := range changes.Worktrees {
			if worktree.Path != inner {
				output.Remark("! A worktree inside this checkout is left out. To see its changes: --inner %s", terminal.Line(worktree.Path))
			}
		}
		switch {
		case asJSON:
			return output.JSON(changes)
		case len(changes.Files) == 0:
			output.Remark("No changes.")
		case diff:
			return printDiffs(ctx, hub, params, changes.Files)
		}
		fmt.Print(changeList(changes))
		return nil
	}
	return lookup.OnSession(cmd, body)
}

// changeList has a line for each file, escaped.
func changeList(changes protocol.ChangesResult) string {
	var list strings.Builder
	for _, file := range changes.Files {
		counts := fmt.Sprintf("+%d -%d", file.Additions, file.Deletions)
		name := file.Path
		if file.Binary {
			counts = "binary"
		}
		if file.Unrecorded {
			counts = "unrecorded"
		}
		if file.OldPath != "" {
			name = file.OldPath + " → " + name
		}
		if note := noteOn(file); note != "" {
			name += "  (" + note + ")"
		}
		if others := changes.AlsoEditedBy[file.Path]; len(others) > 0 {
			name += "  (also edited by " + strings.Join(others, ", ") + ")"
		}
		fmt.Fprintln(&list, terminal.Line(fmt.Sprintf("%-8s  %-11s  %s", file.Status, counts, name)))
	}
	return list.String()
}

func noteOn(file protocol.ChangedFile) string {
	switch {
	case file.Ignored:
		return "ignored by git"
	case file.Entangled:
		return "others changed the same lines"
	case file.Mixed:
		return "in part"
	case file.Required:
		return "part of the merge"
	case file.Denied:
		return "denied by a rule"
	}
	return ""
}

// inCheckout spells a path that a person gave as a list of changes does.
func inCheckout(root, given string) string {
	return strings.TrimPrefix(path.Clean(filepath.ToSlash(given)), filepath.ToSlash(root)+"/")
}

// isUnder reports whether a file is at one of some paths that a person gave, or below one.
func isUnder(root string, file protocol.ChangedFile, given ...string) bool {
	return slices.ContainsFunc(given, func(one string) bool {
		wanted := inCheckout(root, one)
		return wanted == "." || strings.HasPrefix(file.Path+"/", wanted+"/") || strings.HasPrefix(file.OldPath+"/", wanted+"/")
	})
}

func changesUnder(changes protocol.ChangesResult, given string) ([]protocol.ChangedFile, error) {
	files := slices.DeleteFunc(changes.Files, func(file protocol.ChangedFile) bool { return !isUnder(changes.Root, file, given) })
	if len(files) == 0 && inCheckout(changes.Root, given) != "." {
		return nil, errUnchanged(changes, given)
	}
	return files, nil
}

func errUnchanged(changes protocol.ChangesResult, given string) error {
	return fault.NotFound.Errorf("%q is not among the changes: give a path as `switchboard changes` lists it, from %s",
		given, changes.Root)
}

func diffOf(
	ctx context.Context, hub *connection.Hub, of protocol.ChangesParams, file protocol.ChangedFile,
) (protocol.FilePatch, error) {
	params := protocol.DiffParams{
		SessionID: of.SessionID, TurnID: of.TurnID, Inner: of.Inner, Scope: of.Scope, Path: file.Path, OldPath: file.OldPath,
	}
	return client.Call(ctx, hub, protocol.ChangesDiff, params)
}

func printDiffs(ctx context.Context, hub *connection.Hub, of protocol.ChangesParams, files []protocol.ChangedFile) error {
	for _, file := range files {
		// A patch is passed on, and such a file often holds a secret.
		if file.Ignored && len(files) > 1 {
			output.Remark("! %s is ignored by git. To see its diff, name it alone.", terminal.Line(file.Path))
			continue
		}
		patch, err := diffOf(ctx, hub, of, file)
		if fault.KindOf(err) == fault.Forbidden && len(files) > 1 {
			output.Remark("! %s: %s.", terminal.Line(file.Path), terminal.Line(err.Error()))
			continue
		}
		if err != nil {
			return err
		}
		// In a file or a pipe it has to stay a patch.
		if terminal.IsTerminal(os.Stdout) {
			patch.Text = terminal.Text(patch.Text)
		}
		if _, err := fmt.Print(patch.Text); err != nil {
			return err
		}
		if patch.Truncated {
			output.Remark("! The diff of %s is cut at 512 KiB.", terminal.Line(file.Path))
		}
	}
	return nil
}

// turnNamed returns the id of a turn that has begun, given "last", one of its entries, or its own id.
func turnNamed(ctx context.Context, hub *connection.Hub, sessionID, name string) (string, error) {
	const most = 5000
	page := protocol.TranscriptParams{SessionID: sessionID, Limit: most}
	entryID, err := lookup.Entry(ctx, hub, sessionID, name)
	if err == nil {
		page.LeafID = entryID
		page.Limit = 1
	} else if fault.KindOf(err) != fault.NotFound {
		return "", err
	}
	branch, err := client.Call(ctx, hub, protocol.SessionTranscript, page)
	if err != nil {
		return "", err
	}
	turns := map[string]lookup.Candidate[string]{}
	for _, entry := range slices.Backward(branch.Entries) {
		if entry.TurnID != "" && (name == "last" || entryID != "") {
			return entry.TurnID, nil
		}
		turns[entry.TurnID] = lookup.Candidate[string]{ID: entry.TurnID, Title: entry.Text, Value: entry.TurnID}
	}
	if name == "last" {
		return "", fault.NotFound.Errorf("the session's active branch has no turn")
	}
	return lookup.Pick("turn of this session, or entry of one,", name, slices.Collect(maps.Values(turns)))
}

func listChanges(
	ctx context.Context, hub *connection.Hub, params protocol.ChangesParams,
) (all protocol.ChangesResult, err error) {
	err = connection.EachPage(ctx, hub, protocol.ChangesList, &params, &params.Cursor, func(page protocol.ChangesResult) {
		if params.Cursor == "" {
			all = page
			return
		}
		all.Files = append(all.Files, page.Files...)
		maps.Copy(all.AlsoEditedBy, page.AlsoEditedBy)
		all.Page = page.Page
	})
	return all, err
}
