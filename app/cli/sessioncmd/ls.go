package sessioncmd

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"switchboard/app/cli/cmdflag"
	"switchboard/app/cli/connection"
	"switchboard/app/cli/output"
	"switchboard/app/cli/render"
	"switchboard/app/cli/terminal"
	"switchboard/hub/client"
	"switchboard/internal/paging"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

func lsCommand() *cobra.Command {
	var (
		filter   protocol.ListSessionsParams
		limit    uint16
		asJSON   bool
		archived bool
	)
	cmd := &cobra.Command{
		Use:   "ls",
		Short: "List sessions, newest first, with forks under their parents",
		Args:  cobra.NoArgs,
		RunE: connection.Run(func(ctx context.Context, hub *connection.Hub, _ []string) (err error) {
			filter.Workspace, err = hub.GivenFolder(ctx, filter.Machine, filter.Workspace)
			if err != nil {
				return err
			}
			if !filter.Trashed {
				filter.Archived = &archived
			}
			return PrintSessions(ctx, hub, filter, int(limit), asJSON)
		}),
	}
	flags := cmd.Flags()
	flags.StringVar((*string)(&filter.Status), "status", "",
		"only those whose `STATUS` is idle, working, waiting or closed")
	flags.StringVarP(&filter.Workspace, "workspace", "w", "", "only those in this `FOLDER`")
	flags.BoolVar(&filter.Trashed, "trashed", false, "those in the trash, in place of the others")
	flags.BoolVar(&archived, "archived", false, "those that are archived, in place of the others")
	cmd.MarkFlagsMutuallyExclusive("trashed", "archived")
	flags.Uint16VarP(&limit, "limit", "n", 50, "at most this `COUNT`; 0 for all")
	cmdflag.Machine(cmd, &filter.Machine, "only those on the machine with this `NAME`")
	cmdflag.JSON(cmd, &asJSON)
	return cmd
}

// PrintSessions lists the sessions that match, as `ls` does. A limit of 0 lists them all.
func PrintSessions(
	ctx context.Context, hub *connection.Hub, filter protocol.ListSessionsParams, limit int, asJSON bool,
) error {
	list, err := hub.ListSessions(ctx, filter, limit)
	if err != nil {
		return err
	}
	filter.Limit = 1
	all, err := client.Call(ctx, hub, protocol.SessionList, filter)
	if err != nil {
		return err
	}
	if asJSON {
		return output.JSON(protocol.SessionsResult{Sessions: list, Page: paging.Page{Total: all.Total}})
	}
	if len(list) == 0 && filter.Trashed {
		output.Remark("No sessions in the trash.")
		return nil
	}
	if len(list) == 0 && filter.Archived != nil && *filter.Archived {
		output.Remark("No session is archived.")
		return nil
	}
	if len(list) == 0 {
		output.Remark("No sessions. Start one with `switchboard run PROMPT`.")
		return nil
	}
	fleet, err := hub.Fleet(ctx)
	if err != nil {
		return err
	}
	reviews, err := hub.Unread(ctx)
	if err != nil {
		return err
	}
	withHeld, err := hub.WithHeldPrompts(ctx)
	if err != nil {
		return err
	}
	rows := output.Table{{"ID", "STATUS", "AGENT", "MACHINE", "MODE", "UPDATED", "NAME", "WORKSPACE"}}
	nest(list, func(s sessions.Session, depth int) {
		name := terminal.Summary(s.Name, output.SummaryWidth)
		if depth > 0 {
			name = strings.Repeat("  ", min(depth, 5)-1) + "└ " + name
		}
		s.Agent = render.UnderProfile(s.Agent, s.Persona, s.Profiles...)
		if s.HandedOff && !s.OnlyRetold {
			s.Agent += " (handed off)"
		}
		updated := fleet.Clock(s, s.UpdatedAt)
		unread := slices.ContainsFunc(reviews.Reviews, func(r protocol.Review) bool { return r.SessionID == s.ID })
		status := condition(s, updated, unread, withHeld[s.ID])
		rows.Add(output.ShortID(s.ID), status, s.Agent, fleet.Label(s), string(s.Mode), output.Age(updated), name,
			placeOf(s))
	})
	if all.Total > len(list) {
		defer output.Remark("These are the newest %d of %d: see --limit.", len(list), all.Total)
	}
	return fleet.Trim(rows).Print()
}

// nest visits each session once, after its parent if that is listed. A family comes where its first member is.
func nest(list []sessions.Session, visit func(s sessions.Session, depth int)) {
	byID := map[string]sessions.Session{}
	children := map[string][]sessions.Session{}
	done := map[string]bool{}
	for _, s := range list {
		byID[s.ID] = s
		children[s.ParentID] = append(children[s.ParentID], s)
	}
	var descend func(sessions.Session, int)
	descend = func(s sessions.Session, depth int) {
		if !done[s.ID] {
			done[s.ID] = true
			visit(s, depth)
			for _, child := range children[s.ID] {
				descend(child, depth+1)
			}
		}
	}
	for _, s := range list {
		// Imported files can name each other as parents, so the climb is bounded.
		for steps := 0; steps < len(list) && !done[s.ID] && byID[s.ParentID].ID != ""; steps++ {
			s = byID[s.ParentID]
		}
		descend(s, 0)
	}
}

// longSilence is how long a working session may have no event before that is pointed out.
const longSilence = 5 * time.Minute

// condition is a session's status, and whatever about it wants a look. updated is by this computer's clock.
func condition(s sessions.Session, updated time.Time, unread, hasHeldPrompt bool) string {
	var notes []string
	if s.Status == sessions.Idle && (s.LastTurn == sessions.Failed || s.LastTurn == sessions.Interrupted) {
		notes = append(notes, string(s.LastTurn))
	}
	if !s.InLineSince.IsZero() {
		notes = append(notes, "in line")
	} else if s.Status == sessions.Working && time.Since(updated) >= longSilence {
		notes = append(notes, "silent")
	}
	for _, kind := range []sessions.BackgroundKind{sessions.BackgroundCommand, sessions.BackgroundTimer} {
		if slices.ContainsFunc(s.Background, func(b sessions.Background) bool { return b.Kind == kind }) {
			notes = append(notes, "has a "+string(kind))
		}
	}
	if s.Hold != nil {
		notes = append(notes, "held")
	} else if hasHeldPrompt {
		notes = append(notes, "has a held prompt")
	}
	if state := render.PullState(s); state != "" {
		notes = append(notes, render.PullNumber(s)+" "+state)
	}
	if s.Pinned {
		notes = append(notes, "pinned")
	}
	if unread {
		notes = append(notes, "unread")
	}
	if notes == nil {
		return string(s.Status)
	}
	return string(s.Status) + " (" + strings.Join(notes, ", ") + ")"
}

// placeOf says where a session works: for one in a worktree, the folder that it stands for and its branch.
func placeOf(s sessions.Session) string {
	if s.Worktree == nil {
		return s.Workspace
	}
	return s.Origin() + " (" + s.Worktree.Branch + ")"
}
