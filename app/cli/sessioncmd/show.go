package sessioncmd

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strings"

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

// recentEntries is how far back a session is searched for changes to its context.
const recentEntries = 200

func showCommand() *cobra.Command {
	var asJSON, wake, sent bool
	cmd := &cobra.Command{
		Use:               "show REQUEST|SESSION",
		Short:             "Show a request in full, or a session's settings, queue and usage",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: lookup.Complete(lookup.RequestIDs, lookup.SessionIDs),
		RunE: connection.Run(func(ctx context.Context, hub *connection.Hub, args []string) error {
			request, requestErr := lookup.Request(ctx, hub, args[0])
			if requestErr == nil {
				return showRequest(ctx, hub, request, asJSON)
			}
			session, err := lookup.Session(ctx, hub, args[0])
			if err != nil {
				return neitherFound(args[0], requestErr, err)
			}
			if sent {
				return showSent(ctx, hub, session.ID)
			}
			return showSession(ctx, hub, session.ID, wake, asJSON)
		}),
	}
	cmd.Flags().BoolVar(&wake, "wake", false, "start the session's agent first, to learn its models and commands")
	cmd.Flags().BoolVar(&sent, "sent", false, "print only the session's last prompt, as its agent got it")
	cmdflag.JSON(cmd, &asJSON)
	cmd.MarkFlagsMutuallyExclusive("sent", "json")
	return cmd
}

// neitherFound chooses the error that says most about an id that gave neither a request nor a session.
func neitherFound(part string, requestErr, sessionErr error) error {
	if fault.KindOf(sessionErr) != fault.NotFound {
		return sessionErr
	}
	if fault.KindOf(requestErr) != fault.NotFound {
		return requestErr
	}
	return fault.NotFound.Errorf("no session or pending request has %q in its id", part)
}

func showRequest(ctx context.Context, hub *connection.Hub, request sessions.Interaction, asJSON bool) error {
	request, err := hub.Whole(ctx, request)
	if err != nil {
		return err
	}
	if asJSON {
		return output.JSON(protocol.InteractionResult{Interaction: request})
	}
	session, err := hub.GetSession(ctx, request.SessionID)
	if err != nil {
		return err
	}
	fleet, err := hub.Fleet(ctx)
	if err != nil {
		return err
	}
	fmt.Print(render.Card(request, session, fleet))
	if session.Agent == sessions.TeamAgent {
		remarkOnStaleGates(ctx, hub, session.ID)
	}
	return nil
}

// remarkOnStaleGates says nothing if the run's machine cannot be asked.
func remarkOnStaleGates(ctx context.Context, hub *connection.Hub, runID string) {
	report, _ := client.Call(ctx, hub, protocol.TeamGet, protocol.SessionParams{SessionID: runID})
	if len(report.StalePasses) > 0 {
		output.Remark("! The files have changed since they passed %s.", terminal.Line(sessions.Few(report.StalePasses)))
	}
}

func showSession(ctx context.Context, hub *connection.Hub, id string, wake, asJSON bool) error {
	if wake {
		if _, err := client.Call(ctx, hub, protocol.SessionWake, protocol.SessionParams{SessionID: id}); err != nil {
			return err
		}
	}
	state, err := hub.Transcript(ctx, id, 1)
	if err != nil {
		return err
	}
	if asJSON {
		return output.JSON(state)
	}
	fleet, err := hub.Fleet(ctx)
	if err != nil {
		return err
	}
	session := state.Session
	agent := state.Agent
	var rows output.Table
	rows.Field("session", session.ID)
	rows.Field("name", session.Name)
	rows.Field("status", string(session.Status))
	rows.Field("agent", session.Agent+" on "+fleet.Label(session))
	rows.Field("workspace", session.Workspace)
	render.AddWorktreeRows(&rows, session)
	rows.Field("mode", string(session.Mode))
	rows.Field("persona", session.Persona)
	rows.Field("profile", strings.Join(session.Profiles, ", "))
	rows.Field("approval timeout", session.ApprovalTimeout)
	rows.Field("model", cmp.Or(session.Model, agent.Model))
	rows.Field("models", modelsText(agent.Models))
	rows.Field("effort", cmp.Or(session.ReasoningEffort, agent.Effort))
	rows.Field("efforts", choiceIDs(agent.Efforts))
	rows.Field("usage", render.UsageText(state.Usage))
	if session.Tools != nil {
		rows.Add("tools", cmp.Or(strings.Join(session.Tools, ", "), "none"))
	}
	rows.Field("system prompt", terminal.Summary(session.SystemPrompt, output.SummaryWidth))
	if err := addHistoryRows(ctx, hub, &rows, session); err != nil {
		return err
	}
	if err := addPromptRows(ctx, hub, &rows, session); err != nil {
		return err
	}
	if agent.Capabilities != nil && agent.Capabilities.Context {
		if err := addContextRows(ctx, hub, &rows, session); err != nil {
			return err
		}
	}
	for _, command := range agent.Commands {
		rows.Add("command", terminal.Summary("/"+command.Name+" "+command.Description, output.SummaryWidth))
	}
	for _, todo := range state.Todos {
		rows.Add("to-do", fmt.Sprintf("%s (%s)", todo.Text, todo.Status))
	}
	for _, turn := range state.Turns {
		status := string(turn.Status)
		if turn.Held {
			status = "held"
		} else if turn.Paused() {
			status = "paused"
		}
		rows.Add(status+" turn", turn.ID+"  "+terminal.Summary(turn.Text, output.SummaryWidth))
	}
	for _, request := range state.Interactions {
		rows.Add(string(request.Kind), render.PendingLine(request))
	}
	return rows.Print()
}

// addHistoryRows says where a session came from, and what is off its active branch.
func addHistoryRows(ctx context.Context, hub *connection.Hub, rows *output.Table, session sessions.Session) error {
	rows.Field("made from", session.ParentID)
	if session.OnlyRetold {
		rows.Add("retold", "its agent was given the earlier conversation as text")
	} else if session.HandedOff {
		rows.Add("handed off", "its agent gets the earlier conversation as text")
	}
	if !session.TrashedAt.IsZero() {
		rows.Add("in the trash", "see `switchboard restore`")
	}
	nodes, err := hub.Nodes(ctx, session.ID)
	if err != nil {
		return err
	}
	left := 0
	for _, n := range nodes {
		if !n.Active {
			left++
		} else if n.Kind == sessions.BranchSummaryEntry {
			rows.Add("branch summary", n.Text)
		}
	}
	if left > 0 {
		rows.Add("other branches", fmt.Sprintf("%d of its %d entries: see `switchboard tree`", left, len(nodes)))
	}
	return nil
}

// addContextRows adds the recent compactions and checkpoints, and a retry or a compaction that is under way.
func addContextRows(ctx context.Context, hub *connection.Hub, rows *output.Table, session sessions.Session) error {
	recent, err := client.Call(ctx, hub, protocol.SessionTranscript, protocol.TranscriptParams{
		SessionID: session.ID,
		Limit:     recentEntries,
	})
	if err != nil {
		return err
	}
	for _, entry := range recent.Entries {
		rows.Field(string(entry.Kind), render.ContextChange(entry))
	}
	if session.Status != sessions.Working {
		return nil
	}
	params := protocol.EventsParams{SessionID: session.ID, AfterSeq: session.Seq - 1}
	log, err := client.Call(ctx, hub, protocol.SessionEvents, params)
	if err != nil || len(log.Events) == 0 {
		return err
	}
	var last sessions.Event
	if err := json.Unmarshal(log.Events[len(log.Events)-1], &last); err != nil {
		return fmt.Errorf("reading the session's last event: %w", err)
	}
	rows.Field("now", render.Activity(last))
	return nil
}

func choiceIDs(choices []sessions.Choice) string {
	var ids []string
	for _, choice := range choices {
		ids = append(ids, choice.ID)
	}
	return strings.Join(ids, ", ")
}

// modelsText leaves out a provider's whole catalogue.
func modelsText(models []sessions.Choice) string {
	const most = 30
	if len(models) > most {
		return fmt.Sprintf("%s and %d more: see --json", choiceIDs(models[:most]), len(models)-most)
	}
	return choiceIDs(models)
}
