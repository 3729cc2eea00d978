package checkouts

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"switchboard/backend/agent"
	"switchboard/internal/fault"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

// Comment sends comments on lines as one prompt.
func (c *Commands) Comment(ctx context.Context, actor sessions.Actor, p protocol.CommentParams) (protocol.StartTurnResult, error) {
	incomplete := func(c protocol.LineComment) bool { return c.Path == "" || strings.TrimSpace(c.Text) == "" }
	if len(p.Comments) == 0 || slices.ContainsFunc(p.Comments, incomplete) {
		return protocol.StartTurnResult{}, fault.Invalid.Errorf("give at least one comment, each with a path and a text")
	}
	parts := []string{strings.TrimSpace("I have reviewed your changes. Address these comments. " + p.Text)}
	for _, comment := range p.Comments {
		parts = append(parts, agent.EscapeMentions(placeOf(comment))+"\n"+strings.TrimSpace(comment.Text))
	}
	text := strings.Join(parts, "\n\n")
	return c.Prompt(ctx, actor, protocol.StartTurnParams{SessionID: p.SessionID, TurnID: p.TurnID, Text: text, Behavior: sessions.NewTurn})
}

func placeOf(c protocol.LineComment) string {
	place := c.Path
	if c.Line > 0 {
		place += fmt.Sprintf(":%d", c.Line)
	}
	if c.Removed {
		place += " (a line that was removed)"
	}
	if c.Code != "" {
		place += "\n> " + strings.ReplaceAll(strings.TrimRight(c.Code, "\r\n"), "\n", "\n> ")
	}
	return place
}
