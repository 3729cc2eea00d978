package acp

import (
	"bytes"
	"fmt"
	"io"
	"io/fs"
	"os"
	"syscall"
	"time"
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
	file   fs.FileInfo
	offset int64
	// lastID and lastAt keep a request from counting twice, also in a file that was written anew.
	lastID string
	lastAt time.Time
}

// ownLogPiece bounds what is read of it at once.
const ownLogPiece = 16 << 20

// readOwnLog returns the tokens of the requests that the agent has written there since the last call, in this turn.
func (c *conversation) readOwnLog() (tokens int64) {
	if c.program.RequestLog == nil {
		return 0
	}
	file, err := c.openOwnLog()
	if err != nil {
		return 0
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return 0
	}
	if c.ownLog.file == nil || !os.SameFile(info, c.ownLog.file) || info.Size() < c.ownLog.offset {
		c.ownLog.file = info
		c.ownLog.offset = 0
	}
	// A pipe gives an error.
	text, _ := io.ReadAll(io.NewSectionReader(file, c.ownLog.offset, ownLogPiece))
	whole := bytes.LastIndexByte(text, '\n') + 1
	c.ownLog.offset += int64(whole)
	if whole == 0 && len(text) == ownLogPiece {
		c.ownLog.offset += ownLogPiece
	}
	for line := range bytes.Lines(text[:whole]) {
		request, isRequest := c.program.RequestLog.Read(line)
		if !isRequest || request.ID == c.ownLog.lastID {
			continue
		}
		c.ownLog.lastID = request.ID
		if request.At.After(c.promptAt) && request.At.After(c.ownLog.lastAt) {
			c.ownLog.lastAt = request.At
			tokens += request.Tokens
		}
	}
	return tokens
}

// openOwnLog opens the one that was written last, if the conversation has several.
func (c *conversation) openOwnLog() (*os.File, error) {
	state, err := c.openState()
	if err != nil {
		return nil, err
	}
	defer state.Close()
	found, _ := fs.Glob(state.FS(), fmt.Sprintf(c.program.RequestLog.File, c.id))
	var newest string
	var writtenAt time.Time
	for _, name := range found {
		if info, err := state.Stat(name); err == nil && info.ModTime().After(writtenAt) {
			newest = name
			writtenAt = info.ModTime()
		}
	}
	return state.OpenFile(newest, os.O_RDONLY|syscall.O_NONBLOCK, 0)
}

func (c *conversation) openState() (*os.Root, error) {
	if c.options.Sandbox != nil {
		return c.options.Sandbox.Transcripts()
	}
	return os.OpenRoot(c.program.stateFolder())
}
