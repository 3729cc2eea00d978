package acp

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
)

// An agent reports its tokens only as a turn ends, which is too late for a budget. Until then a turn counts as the larger
// of two guesses. The functions of this file are called with the conversation's mu held.

// guess is what the present turn may have used.
type guess struct {
	// grown is the growth of the context, and requested the sum of the requests that are known.
	grown, requested int64
	// unreported is the part of the usage's unreported tokens that the turn has added, and counted all that it ever has.
	unreported, counted int64
}

func (c *conversation) addGuess(grown, requested int64) {
	if !c.activity.inTurn || c.isMetered {
		return
	}
	g := &c.guess
	g.grown += grown
	g.requested += requested
	more := max(g.grown, g.requested) - g.counted
	g.counted += more
	g.unreported += more
	c.usage.UnreportedTokens += more
}

// ownLog is how far the agent's own file of the conversation has been read.
type ownLog struct {
	offset int64
	// total is its last running total, which is repeated where no request was made.
	total int64
}

// ownLogPiece bounds what is read of it at once.
const ownLogPiece = 16 << 20

// readOwnLog returns the tokens of the requests that the agent has written there since the last call, in this turn.
func (c *conversation) readOwnLog() (tokens int64) {
	if c.program.ReadRequest == nil {
		return 0
	}
	file, err := c.openOwnLog()
	if err != nil {
		return 0
	}
	defer file.Close()
	// A pipe gives an error.
	text, _ := io.ReadAll(io.NewSectionReader(file, c.ownLog.offset, ownLogPiece))
	whole := bytes.LastIndexByte(text, '\n') + 1
	c.ownLog.offset += int64(whole)
	if whole == 0 && len(text) == ownLogPiece {
		c.ownLog.offset += ownLogPiece
	}
	for line := range bytes.Lines(text[:whole]) {
		request, isRequest := c.program.ReadRequest(line)
		if !isRequest || request.Total == c.ownLog.total {
			continue
		}
		c.ownLog.total = request.Total
		if request.At.After(c.promptAt) {
			tokens += request.Tokens
		}
	}
	return tokens
}

func (c *conversation) openOwnLog() (*os.File, error) {
	if c.options.Sandbox != nil {
		return c.options.Sandbox.OpenConversation(c.id)
	}
	// The glob is well formed.
	found, _ := filepath.Glob(filepath.Join(c.program.stateFolder(), fmt.Sprintf(c.program.Sandbox.Conversation, c.id)))
	if len(found) == 0 {
		return nil, os.ErrNotExist
	}
	return os.Open(found[0])
}
