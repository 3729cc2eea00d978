package terminalcmd

import (
	"bytes"
	"context"
	"fmt"
	"net"
	"os"
	"time"

	"golang.org/x/term"

	"switchboard/app/cli/connection"
	"switchboard/app/cli/input"
	"switchboard/app/cli/output"
	"switchboard/app/cli/terminal"
	"switchboard/hub/client"
	"switchboard/internal/fault"
	"switchboard/sessions/protocol"
)

const (
	// leaveKey is Ctrl-].
	leaveKey = 0x1d
	// tidy undoes what a full-screen program may have set, and goes to the last line.
	tidy = "\x1b[?1047l\x1b[?1;9;66;1000;1002;1003;1004;1006;2004l\x1b[?25h\x1b[m\x1b[r\x1b[999H\r\n"
	// lookEvery is how often the size is read, since not every system signals a change.
	lookEvery  = 200 * time.Millisecond
	retryEvery = time.Second
)

func ownSize() protocol.TerminalSize {
	columns, rows, err := term.GetSize(int(os.Stdout.Fd()))
	if err != nil || min(columns, rows) < 2 {
		return protocol.TerminalSize{Columns: 80, Rows: 24}
	}
	return protocol.TerminalSize{Columns: min(columns, protocol.TerminalSizeLimit), Rows: min(rows, protocol.TerminalSizeLimit)}
}

// attachment is this terminal, showing one of a session's.
type attachment struct {
	hub    *connection.Hub
	chosen protocol.TerminalParams
	keys   chan []byte
}

// attach lasts until the shell ends or the person leaves. It waits out a dropped connection.
func attach(ctx context.Context, hub *connection.Hub, chosen protocol.TerminalParams) error {
	ctx, leave := input.UntilSignal(ctx)
	defer leave()
	output.Remark("Ctrl-] leaves this terminal running.")
	before, err := term.MakeRaw(int(os.Stdin.Fd()))
	if err != nil {
		return fmt.Errorf("reading the terminal: %w", err)
	}
	defer func() { _ = term.Restore(int(os.Stdin.Fd()), before) }()
	a := attachment{hub: hub, chosen: chosen, keys: make(chan []byte)}
	go a.readKeys(leave)
	for isWaiting := false; ctx.Err() == nil; {
		err := a.showOnce(ctx)
		switch {
		case ctx.Err() != nil || fault.KindOf(err) == fault.NotFound:
			return nil
		case err != nil && !connection.OutOfReach(err):
			return err
		case err != nil && !isWaiting:
			output.Remark("The terminal is out of reach. Waiting for it; Ctrl-] gives up.\r")
		}
		isWaiting = err != nil
		if isWaiting {
			a.dropKeys(ctx)
		}
	}
	return nil
}

// readKeys lasts as long as the process, because a read of a terminal cannot be canceled portably.
func (a attachment) readKeys(leave func()) {
	defer leave()
	for {
		typed := make([]byte, 4<<10)
		length, err := os.Stdin.Read(typed)
		if err != nil || bytes.IndexByte(typed[:length], leaveKey) >= 0 {
			return
		}
		a.keys <- typed[:length]
	}
}

// dropKeys pauses. What is typed blindly meanwhile must not run later.
func (a attachment) dropKeys(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, retryEvery)
	defer cancel()
	for ctx.Err() == nil {
		select {
		case <-a.keys:
		case <-ctx.Done():
		}
	}
}

func (a attachment) resize(ctx context.Context, size protocol.TerminalSize) error {
	params := protocol.ResizeTerminalParams{SessionID: a.chosen.SessionID, TerminalID: a.chosen.TerminalID, TerminalSize: size}
	_, err := client.Call(ctx, a.hub, protocol.TerminalResize, params)
	return err
}

// showOnce returns nil when a stream has ended, for whatever reason.
func (a attachment) showOnce(ctx context.Context) error {
	size := ownSize()
	if err := a.resize(ctx, size); err != nil {
		return err
	}
	offered, err := client.Call(ctx, a.hub, protocol.TerminalAttach, a.chosen)
	if err != nil {
		return err
	}
	stream, err := a.hub.Stream(ctx, offered)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	context.AfterFunc(ctx, func() { _ = stream.Close() })
	go a.send(ctx, stream, size)
	defer fmt.Print(tidy)
	return terminal.CopyScreen(os.Stdout, stream)
}

// send passes on keys and changes of size.
func (a attachment) send(ctx context.Context, stream net.Conn, size protocol.TerminalSize) {
	look := time.Tick(lookEvery)
	for {
		select {
		case typed := <-a.keys:
			_, _ = stream.Write(typed)
		case <-look:
			if now := ownSize(); now != size && a.resize(ctx, now) == nil {
				size = now
			}
		case <-ctx.Done():
			return
		}
	}
}
