package checkouts

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"switchboard/backend/agent"
	"switchboard/backend/handover"
	"switchboard/internal/fault"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

// Comment sends comments on lines as one prompt.
func (c *Commands) Comment(ctx context.Context, actor sessions.Actor, p protocol.CommentParams) (none protocol.HandedTurn, _ error) {
	incomplete := func(c protocol.LineComment) bool { return c.Path == "" || strings.TrimSpace(c.Text) == "" }
	if len(p.Comments) == 0 || slices.ContainsFunc(p.Comments, incomplete) {
		return none, fault.Invalid.Errorf("give at least one comment, each with a path and a text")
	}
	parts := []string{strings.TrimSpace("I have reviewed your changes. Address these comments. " + p.Text)}
	for _, comment := range p.Comments {
		parts = append(parts, agent.EscapeMentions(placeOf(comment))+"\n"+strings.TrimSpace(comment.Text))
	}
	text := strings.Join(parts, "\n\n")
	turnID, err := sessions.ChosenID("turnId", p.TurnID)
	if err != nil {
		return none, err
	}
	head, err := c.store.Head(ctx, p.SessionID)
	if err != nil {
		return none, err
	}
	recipient, err := c.Recipients.OfTurn(ctx, head.Session, turnID)
	if err != nil {
		return none, err
	}
	prompt := protocol.StartTurnParams{SessionID: recipient.ID, TurnID: turnID, Text: text, Behavior: sessions.NewTurn}
	started, err := c.Prompt(ctx, actor, prompt)
	return protocol.HandedTurn{StartTurnResult: started, MemberID: handover.MemberID(head.Session, recipient)}, err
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
