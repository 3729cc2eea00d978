package processes

import (
	"context"
	"io"
	"os"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"switchboard/internal/fault"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

const logLimit = 64 << 10

func (p process) hasLog() bool {
	file, err := p.Output()
	if err == nil {
		file.Close()
	}
	return err == nil || p.terminal.Text != nil
}

// Log reads the end of a process's output.
func (ps *Processes) Log(ctx context.Context, actor sessions.Actor, params protocol.ProcessParams) (none protocol.LogResult, _ error) {
	p, err := ps.find(ctx, actor, params)
	if err != nil {
		return none, err
	}
	text, err := p.readLog()
	text = strings.TrimRight(ansi.Strip(text), " \r\n")
	text = text[max(0, len(text)-logLimit):]
	return protocol.LogResult{Text: strings.ToValidUTF8(text, "\uFFFD")}, err
}

// readLog takes the terminal for a script, in which any one process may write to a file of its own.
func (p process) readLog() (string, error) {
	if p.terminal.Script != "" {
		return p.terminal.Text(), nil
	}
	if file, err := p.Output(); err == nil {
		defer file.Close()
		return readEnd(file)
	}
	if p.terminal.Text != nil {
		return p.terminal.Text(), nil
	}
	return "", fault.NotFound.Errorf("this process writes neither to a file nor to a terminal, so only whoever started it has its output")
}

func readEnd(file *os.File) (string, error) {
	info, err := file.Stat()
	if err != nil {
		return "", err
	}
	end, err := io.ReadAll(io.NewSectionReader(file, max(0, info.Size()-logLimit), logLimit))
	return string(end), err
}
