package checkouts

import (
	"bufio"
	"context"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"switchboard/backend/agent"
	"switchboard/backend/git"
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
	parts := []string{strings.TrimSpace("I have reviewed your changes. Address these comments. " + p.Text)}
	top := recipient.Workspace
	if repo, err := git.OpenWorkspace(ctx, top); err == nil {
		top = repo.Root
	}
	for _, comment := range p.Comments {
		parts = append(parts, agent.EscapeMentions(placeOf(followLine(top, comment)))+"\n"+strings.TrimSpace(comment.Text))
	}
	text := strings.Join(parts, "\n\n")
	prompt := protocol.StartTurnParams{SessionID: recipient.ID, TurnID: turnID, Text: text, Behavior: sessions.NewTurn}
	started, err := c.Prompt(ctx, actor, prompt)
	return protocol.HandedTurn{StartTurnResult: started, MemberID: handover.MemberID(head.Session, recipient)}, err
}

// followLine gives a comment the present number of its line, which may have moved since the comment was written.
func followLine(top string, comment protocol.LineComment) protocol.LineComment {
	if comment.Line == 0 || comment.Removed || comment.Code == "" {
		return comment
	}
	// A pipe would never open.
	if info, err := os.Lstat(filepath.Join(top, comment.Path)); err != nil || !info.Mode().IsRegular() {
		return comment
	}
	file, err := os.OpenInRoot(top, comment.Path)
	if err != nil {
		return comment
	}
	defer file.Close()
	code, _, _ := strings.Cut(comment.Code, "\n")
	written := comment.Line
	nearest := math.MaxInt
	lines := bufio.NewScanner(file)
	for number := 1; lines.Scan() && number-written < nearest; number++ {
		distance := max(number-written, written-number)
		if lines.Text() == strings.TrimSuffix(code, "\r") && distance < nearest {
			nearest = distance
			comment.Line = number
		}
	}
	return comment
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
