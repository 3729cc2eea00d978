package sessioncmd

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"switchboard/app/cli/connection"
	"switchboard/app/cli/output"
	"switchboard/app/cli/render"
	"switchboard/app/cli/terminal"
	"switchboard/hub/client"
	"switchboard/internal/fault"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

// lastPrompt returns the last prompt of the active branch that went to the agent, and the context
// that went with it. Either may be the zero entry.
func lastPrompt(ctx context.Context, hub *connection.Hub, sessionID string) (prompt, added sessions.Entry, _ error) {
	params := protocol.TranscriptParams{SessionID: sessionID, Limit: recentEntries}
	for {
		page, err := client.Call(ctx, hub, protocol.SessionTranscript, params)
		if err != nil {
			return prompt, added, err
		}
		for _, entry := range slices.Backward(page.Entries) {
			if entry.Kind == sessions.UserEntry && !entry.Local {
				return entry, added, nil
			}
			if entry.Kind == sessions.ContextEntry {
				added = entry
			}
			params.Before = entry.ID
		}
		if !page.HasMore {
			return prompt, added, nil
		}
	}
}

func addPromptRows(ctx context.Context, hub *connection.Hub, rows *output.Table, session sessions.Session) error {
	prompt, added, err := lastPrompt(ctx, hub, session.ID)
	if err != nil {
		return err
	}
	if prompt.Sent != "" {
		rows.Add("last prompt", terminal.Summary(prompt.Text, output.SummaryWidth)+" (expanded: see --sent)")
	}
	if added.ID != "" {
		rows.Add("last context", render.ContextBrief(added))
	}
	return nil
}

func showSent(ctx context.Context, hub *connection.Hub, sessionID string) error {
	prompt, added, err := lastPrompt(ctx, hub, sessionID)
	if err != nil {
		return err
	}
	if prompt.ID == "" {
		return fault.NotFound.Errorf("no prompt has gone to this session's agent yet")
	}
	fmt.Println(terminal.Text(added.Text + sessions.WithFiles(cmp.Or(prompt.Sent, prompt.Text), prompt.Attachments)))
	return nil
}
