package terminal

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"golang.org/x/term"
)

// settle is how long the keyboard must be still before a new request takes input.
const settle = 400 * time.Millisecond

// ErrInterrupted is the answer of a person who pressed Ctrl-C or Ctrl-D, or whose terminal is gone.
var ErrInterrupted = errors.New("interrupted")

// Keyboard takes answers from a person. It serves one dialog at a time.
type Keyboard struct {
	in, out *os.File
	listen  sync.Once
	keys    chan []byte
}

// keyboards has the one of each terminal. A second would lose keys to the first, which never stops reading.
var keyboards sync.Map

// NewKeyboard returns nil unless both files are terminals.
func NewKeyboard(in, out *os.File) *Keyboard {
	if !IsTerminal(in) || !IsTerminal(out) {
		return nil
	}
	one, _ := keyboards.LoadOrStore(in, &Keyboard{in: in, out: out, keys: make(chan []byte)})
	return one.(*Keyboard)
}

// IsTerminal reports whether a person is likely to be at the other end of f.
func IsTerminal(f *os.File) bool { return term.IsTerminal(int(f.Fd())) }

// Dialog is a run of prompts about one request. What is written to it appears between them.
type Dialog struct {
	io.Writer
	editor *term.Terminal
}

// Line prompts for one line.
func (d Dialog) Line(prompt string) (string, error) {
	d.editor.SetPrompt(prompt)
	return d.entered(d.editor.ReadLine())
}

// Secret prompts for a line that is neither shown nor remembered.
func (d Dialog) Secret(prompt string) (string, error) {
	return d.entered(d.editor.ReadPassword(prompt))
}

func (d Dialog) entered(line string, err error) (string, error) {
	if err != nil {
		fmt.Fprintln(d)
	}
	if errors.Is(err, io.EOF) {
		return "", ErrInterrupted
	}
	return line, err
}

// Ask runs a dialog, whose prompts fail once ctx ends. Whatever was typed before it is thrown away,
// and so is typing that was under way, so that no key meant for something else answers a request.
func (k *Keyboard) Ask(ctx context.Context, talk func(Dialog) error) error {
	// Raw mode also releases a line that was typed without its Enter.
	before, err := term.MakeRaw(int(k.in.Fd()))
	if err != nil {
		return fmt.Errorf("reading the terminal: %w", err)
	}
	defer func() { _ = term.Restore(int(k.in.Fd()), before) }()
	k.listen.Do(func() { go k.read() })
	if err := k.awaitStillness(ctx); err != nil {
		return err
	}

	var unread bytes.Buffer
	editor := term.NewTerminal(struct {
		io.Reader
		io.Writer
	}{readFunc(func(p []byte) (int, error) {
		if unread.Len() == 0 {
			select {
			case keys := <-k.keys:
				unread.Write(keys)
			case <-ctx.Done():
				return 0, ctx.Err()
			}
		}
		return unread.Read(p)
	}), k.out}, "")
	if width, height, err := term.GetSize(int(k.out.Fd())); err == nil && width > 0 {
		_ = editor.SetSize(width, height)
	}
	return talk(Dialog{Writer: lineWriter{k.out}, editor: editor})
}

func (k *Keyboard) awaitStillness(ctx context.Context) error {
	const ctrlC = 3
	for {
		select {
		case keys, open := <-k.keys:
			if !open || bytes.IndexByte(keys, ctrlC) >= 0 {
				return ErrInterrupted
			}
		case <-time.After(settle):
			return nil
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// read lasts as long as the process, because a read of a terminal cannot be canceled portably.
func (k *Keyboard) read() {
	defer close(k.keys)
	for {
		keys := make([]byte, 1024)
		n, err := k.in.Read(keys)
		// Between dialogs Ctrl-D reads as an end of file, though the terminal is still there.
		if err != nil && (!errors.Is(err, io.EOF) || !IsTerminal(k.in)) {
			return
		}
		if n > 0 {
			k.keys <- keys[:n]
		}
	}
}

type readFunc func([]byte) (int, error)

func (f readFunc) Read(p []byte) (int, error) { return f(p) }

// lineWriter ends lines as a terminal in raw mode needs.
type lineWriter struct{ out io.Writer }

func (w lineWriter) Write(p []byte) (int, error) {
	if _, err := w.out.Write(bytes.ReplaceAll(p, []byte("\n"), []byte("\r\n"))); err != nil {
		return 0, err
	}
	return len(p), nil
}
