package acp

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"io/fs"
	"os"
	"syscall"

	"switchboard/sessions"
)

// Some agents tell of their requests, and of some calls, only in their own files of a conversation. The functions of this
// file are called with the conversation's mu held.

// ownLog is what has been read of those files.
type ownLog struct {
	places map[string]logPlace
	// counted has the ids of the requests, since a line may be repeated and a file written anew.
	counted map[string]bool
	// commands has those that have no result yet, by their call's id.
	commands map[string]sessions.Tool
	// reply is the last text that the model gave.
	reply string
}

type logPlace struct {
	file   fs.FileInfo
	offset int64
}

// ownLogPiece bounds what is read of a file at once.
const ownLogPiece = 16 << 20

// readOwnLog returns the tokens of the requests that the agent has written there since the last call, in this turn.
func (c *conversation) readOwnLog() (tokens int64) {
	if c.program.RequestLog == nil {
		return 0
	}
	state, err := c.openState()
	if err != nil {
		return 0
	}
	defer state.Close()
	if c.ownLog.places == nil {
		c.ownLog = ownLog{places: map[string]logPlace{}, counted: map[string]bool{}, commands: map[string]sessions.Tool{}}
	}
	for _, name := range c.ownLogFiles(state) {
		for line := range bytes.Lines(c.ownLog.readMore(state, name)) {
			tokens += c.countLogged(line)
			c.reportLogged(line)
			if read := c.program.RequestLog.ReadReply; read != nil {
				c.ownLog.reply = cmp.Or(read(line), c.ownLog.reply)
			}
		}
	}
	return tokens
}

func (c *conversation) openState() (*os.Root, error) {
	if c.options.Sandbox != nil {
		return c.options.Sandbox.Transcripts()
	}
	return os.OpenRoot(c.program.stateFolder())
}

func (c *conversation) ownLogFiles(state *os.Root) (names []string) {
	log := c.program.RequestLog
	globs := []string{fmt.Sprintf(log.File, c.id)}
	if log.Subagents != "" {
		globs = append(globs, fmt.Sprintf(log.Subagents, c.id))
	}
	for childID := range c.subagents {
		if c.children[childID] != nil {
			globs = append(globs, fmt.Sprintf(log.File, threadOf(childID)))
		}
	}
	for _, glob := range globs {
		// An id that is no glob names no file.
		found, _ := fs.Glob(state.FS(), glob)
		names = append(names, found...)
	}
	return names
}

// readMore returns the whole lines that a file has gained.
func (l *ownLog) readMore(state *os.Root, name string) []byte {
	file, err := state.OpenFile(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil
	}
	place := l.places[name]
	if place.file == nil || !os.SameFile(info, place.file) || info.Size() < place.offset {
		place = logPlace{file: info}
	}
	// A pipe gives an error.
	text, _ := io.ReadAll(io.NewSectionReader(file, place.offset, ownLogPiece))
	whole := bytes.LastIndexByte(text, '\n') + 1
	place.offset += int64(whole)
	if whole == 0 && len(text) == ownLogPiece {
		place.offset += ownLogPiece
	}
	l.places[name] = place
	return text[:whole]
}

func (c *conversation) countLogged(line []byte) (tokens int64) {
	request, isRequest := c.program.RequestLog.Read(line)
	if !isRequest || c.ownLog.counted[request.ID] {
		return 0
	}
	c.ownLog.counted[request.ID] = true
	if request.At.Before(c.promptAt) {
		return 0
	}
	return request.Tokens
}

// reportLogged shows a command that has run, and of which the agent has said nothing because its own sandbox stopped it.
func (c *conversation) reportLogged(line []byte) {
	if c.program.RequestLog.ReadCall == nil || !c.activity.inTurn {
		return
	}
	logged, isCall := c.program.RequestLog.ReadCall(line)
	if !isCall || logged.At.Before(c.promptAt) {
		return
	}
	if logged.Command != "" {
		c.ownLog.commands[logged.ID] = sessions.Tool{
			Name: logged.Name, Kind: sessions.ToolExecute, Title: logged.Command, Command: logged.Command, Input: logged.Input,
		}
		return
	}
	tool, isKnown := c.ownLog.commands[logged.ID]
	delete(c.ownLog.commands, logged.ID)
	if isKnown && logged.WasBlocked && c.calls[logged.ID] == nil {
		tool.Status = sessions.ToolFailed
		tool.Output = logged.Output
		c.calls[logged.ID] = &call{Tool: tool}
		c.report(logged.ID, c.calls[logged.ID])
	}
}
