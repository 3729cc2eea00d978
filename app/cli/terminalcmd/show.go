package terminalcmd

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"time"

	"golang.org/x/term"

	"switchboard/app/cli/connection"
	"switchboard/app/cli/input"
	"switchboard/app/cli/terminal"
	"switchboard/internal/fault"
	"switchboard/sessions/protocol"
)

const (
	// leaveKey is Ctrl-].
	leaveKey = 0x1d
	// tidy undoes what a full-screen program may have set, and goes to the last line.
	tidy = "\x1b[?1047l\x1b[?1;9;66;1000;1002;1003;1004;1006;2004l\x1b[?25h\x1b[m\x1b[r\x1b[999H\r\n"
	// lookEvery is how often the size is read, since not every system signals a change.
	lookEvery   = 200 * time.Millisecond
	typingPause = time.Second
)

func checkTerminal() error {
	if !terminal.IsTerminal(os.Stdin) || !terminal.IsTerminal(os.Stdout) {
		return fault.Invalid.Errorf("this needs a terminal")
	}
	return nil
}

func ownSize() protocol.TerminalSize {
	columns, rows, err := term.GetSize(int(os.Stdout.Fd()))
	if err != nil || min(columns, rows) < 2 {
		return protocol.TerminalSize{Columns: 80, Rows: 24}
	}
	return protocol.TerminalSize{Columns: min(columns, protocol.MostColumns), Rows: min(rows, protocol.MostRows)}
}

// keyboard gives what is typed.
type keyboard chan []byte

// withKeys lends every key to use, whose context ends when the person leaves.
func withKeys(ctx context.Context, use func(context.Context, keyboard) error) error {
	if err := checkTerminal(); err != nil {
		return err
	}
	ctx, leave := input.UntilSignal(ctx)
	defer leave()
	before, err := term.MakeRaw(int(os.Stdin.Fd()))
	if err != nil {
		return fmt.Errorf("reading the terminal: %w", err)
	}
	defer func() { _ = term.Restore(int(os.Stdin.Fd()), before) }()
	// A paste that the program is slow to read must not hide the key for leaving.
	keys := make(keyboard, 4096)
	go keys.read(leave)
	return use(ctx, keys)
}

// read lasts as long as the process, because a read of a terminal cannot be canceled portably.
func (k keyboard) read(leave func()) {
	defer leave()
	typed := make([]byte, 4<<10)
	for {
		length, err := os.Stdin.Read(typed)
		if err != nil || bytes.IndexByte(typed[:length], leaveKey) >= 0 {
			return
		}
		k <- bytes.Clone(typed[:length])
	}
}

// show connects this terminal to a stream. It returns nil when that has ended, for whatever reason.
func show(ctx context.Context, hub *connection.Hub, offered protocol.StreamResult, keys keyboard, resized func(protocol.TerminalSize)) error {
	stream, err := hub.Stream(ctx, offered)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	context.AfterFunc(ctx, func() { _ = stream.Close() })
	size := ownSize()
	go func() {
		var typedAt time.Time
		for look := time.Tick(lookEvery); ctx.Err() == nil; {
			select {
			case typed := <-keys:
				// Another window may have given it a size of its own. Whoever types gets the size back.
				if time.Since(typedAt) > typingPause {
					go resized(size)
				}
				typedAt = time.Now()
				_, _ = stream.Write(typed)
			case <-look:
				if now := ownSize(); now != size {
					size = now
					resized(size)
				}
			case <-ctx.Done():
			}
		}
	}()
	defer fmt.Print(tidy)
	return terminal.CopyScreen(os.Stdout, stream)
}
