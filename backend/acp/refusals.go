package acp

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/dustin/go-humanize/english"

	"switchboard/backend/agent"
	"switchboard/sessions"
)

const (
	subagentLogLimit = 32 << 20
	listedRefusals   = 10
)

// subagentLog is the file in which an agent records the calls of a subagent.
type subagentLog struct {
	path string
	// offset is how much of it has been read.
	offset int64
}

// readOn returns what has been added since it was last called. The log may be nil.
func (l *subagentLog) readOn(options agent.Options) ([]byte, error) {
	if l == nil {
		return nil, errors.New("the agent has not said where it is")
	}
	file, info, err := openOwn(options, l.path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	added := info.Size() - l.offset
	if added < 0 || added > subagentLogLimit {
		return nil, errors.New("it is too large, or has shrunk")
	}
	data, err := io.ReadAll(io.NewSectionReader(file, l.offset, added))
	l.offset += int64(len(data))
	return data, err
}

// showRefusals tells of the calls that the agent refused to a subagent which has ended, and fails its call if there are any.
// The caller holds mu.
func (c *conversation) showRefusals(ended *subagent, t *call) {
	read := c.program.Dialect.Refusals
	if read == nil {
		return
	}
	const advice = "A subagent in the background cannot ask for permission. Ask for one in the foreground, which can."
	log, err := c.subagentLogs[ended.alias].readOn(c.options)
	if err != nil {
		c.complain("the log of a subagent was not read", "error", err)
		c.host.Notice(fmt.Sprintf("%s may have refused calls of its subagent %q. %s", c.program.Title, ended.Task, advice))
		return
	}
	refused := read(log)
	if len(refused) == 0 {
		return
	}
	var listed []string
	for _, call := range refused[:min(len(refused), listedRefusals)] {
		listed = append(listed, "`"+sessions.Cut(call, titleLimit)+"`")
	}
	notice := fmt.Sprintf("%s refused %s of its subagent %q: %s. %s",
		c.program.Title, english.Plural(len(refused), "call", ""), ended.Task, strings.Join(listed, ", "), advice)
	c.host.Notice(notice)
	t.Output = notice
	if t.Status == sessions.ToolCompleted {
		t.Status = sessions.ToolFailed
	}
}
