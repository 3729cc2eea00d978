package terminals

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"github.com/charmbracelet/x/vt"
)

const scrollbackLines = 5000

// restoredModes change what keys and the mouse send, or how output is drawn.
var restoredModes = []ansi.DECMode{
	ansi.ModeCursorKeys, ansi.ModeNumericKeypad, ansi.ModeBracketedPaste, ansi.ModeFocusEvent,
	ansi.ModeMouseX10, ansi.ModeMouseNormal, ansi.ModeMouseButtonEvent, ansi.ModeMouseAnyEvent, ansi.ModeMouseExtSgr,
}

// screen follows a program's output, so that it can be drawn again for whoever comes later.
// What the program's queries are answered must be read from answers, or write blocks.
type screen struct {
	emulator *vt.Emulator
	// scrollback is kept as text, since the emulator takes a hundred bytes for a character.
	scrollback []string
	// beneath draws the ordinary screen as it was when a full-screen program covered it.
	beneath string
	// margins sets the region that scrolls.
	margins string
	modes   map[ansi.Mode]bool
}

func newScreen(columns, rows int) *screen {
	s := &screen{emulator: vt.NewEmulator(columns, rows), modes: map[ansi.Mode]bool{}}
	s.emulator.SetCallbacks(vt.Callbacks{
		EnableMode:  func(mode ansi.Mode) { s.setMode(mode, true) },
		DisableMode: func(mode ansi.Mode) { s.setMode(mode, false) },
	})
	s.before(ansi.Command('?', 0, 'h'), func(mode, _ int) {
		covers := mode == ansi.ModeAltScreen.Mode() || mode == ansi.ModeAltScreenSaveCursor.Mode()
		if covers && !s.emulator.IsAltScreen() {
			s.beneath = s.visible()
		}
	})
	s.before('J', func(what, _ int) {
		const eraseScrollback = 3
		if what == eraseScrollback {
			s.scrollback = nil
		}
	})
	s.before('r', func(top, bottom int) { s.margins = ansi.SetTopBottomMargins(top, bottom) })
	// The emulator takes these numbers on trust, and would loop for minutes or write past its screen.
	s.bound('r', s.emulator.Height)
	s.bound('s', s.emulator.Width)
	for _, repeated := range "bIZX@PLMST" {
		s.bound(int(repeated), func() int { return max(s.emulator.Width(), s.emulator.Height()) })
	}
	return s
}

// before shows the first two parameters of a control sequence to see, and then lets the emulator act on it.
func (s *screen) before(command int, see func(first, second int)) {
	s.emulator.RegisterCsiHandler(command, func(params ansi.Params) bool {
		first, _, _ := params.Param(0, 0)
		second, _, _ := params.Param(1, 0)
		see(first, second)
		return false
	})
}

// bound lowers the parameters of a control sequence before anything else sees them.
func (s *screen) bound(command int, most func() int) {
	s.emulator.RegisterCsiHandler(command, func(params ansi.Params) bool {
		for i, param := range params {
			if param.Param(0) > most() {
				params[i] = ansi.Param(most())
			}
		}
		return false
	})
}

func (s *screen) setMode(mode ansi.Mode, isSet bool) {
	if private, ok := mode.(ansi.DECMode); ok && slices.Contains(restoredModes, private) {
		s.modes[mode] = isSet
	}
}

func (s *screen) answers() io.Reader { return s.emulator }

// close ends answers. The emulator's own Close is not safe beside a read.
func (s *screen) close() { _ = s.emulator.InputPipe().(io.Closer).Close() }

func (s *screen) write(output []byte) {
	_, _ = s.emulator.Write(output)
	for _, line := range s.emulator.Scrollback().Lines() {
		s.scrollback = append(s.scrollback, line.Render())
	}
	s.emulator.ClearScrollback()
	s.scrollback = s.scrollback[max(0, len(s.scrollback)-scrollbackLines):]
}

// resize keeps the text that the emulator would cut off, which is the last lines and the ends of long ones.
func (s *screen) resize(columns, rows int) {
	// The program would not hear of that, and so not set its margins again.
	if columns == s.emulator.Width() && rows == s.emulator.Height() {
		return
	}
	at := s.emulator.CursorPosition()
	lines := strings.Split(s.emulator.Render(), "\n")[:at.Y+1]
	isTooWide := func(line string) bool { return ansi.StringWidth(line) > columns }
	fits := len(lines) <= rows && !slices.ContainsFunc(lines, isTooWide)
	s.emulator.Resize(columns, rows)
	s.margins = ""
	if !fits && !s.emulator.IsAltScreen() {
		s.write(fmt.Append(nil, ansi.CursorHomePosition, ansi.EraseScreenBelow, strings.Join(lines, "\r\n"), ansi.CursorHorizontalAbsolute(at.X%columns+1)))
	}
}

func (s *screen) cursor() string {
	at := s.emulator.CursorPosition()
	return ansi.CursorPosition(at.X+1, at.Y+1)
}

// visible makes room for the screen from wherever it begins, and draws the rows that are in use.
// It moves only relative to the cursor, so a viewer that has just changed its height still sees those rows.
func (s *screen) visible() string {
	at := s.emulator.CursorPosition()
	rows := strings.Split(s.emulator.Render(), "\n")
	room := strings.Repeat("\n", len(rows)-1) + up(len(rows)-1)
	for len(rows) > at.Y+1 && strings.TrimSpace(rows[len(rows)-1]) == "" {
		rows = rows[:len(rows)-1]
	}
	return room + strings.Join(rows, "\r\n") + up(len(rows)-1-at.Y) + ansi.CursorHorizontalAbsolute(at.X+1)
}

// up is needed because a terminal takes a move of no rows for a move of one.
func up(rows int) string {
	if rows == 0 {
		return ""
	}
	return ansi.CursorUp(rows)
}

func (s *screen) text() string {
	return strings.Join(append(slices.Clone(s.scrollback), s.emulator.Render()), "\n")
}

// draw returns what brings an empty terminal of the same size to this state.
func (s *screen) draw() []byte { return s.drawWithin(wholeHistory) }

// drawWithin is draw with only the newest bytes of the scrollback.
func (s *screen) drawWithin(history int) []byte {
	first := len(s.scrollback)
	for first > 0 && history > 0 {
		first--
		history -= len(s.scrollback[first]) + len("\r\n")
	}
	var out []byte
	for _, line := range s.scrollback[first:] {
		out = fmt.Append(out, line, "\r\n")
	}
	if s.emulator.IsAltScreen() {
		out = fmt.Append(out, s.beneath, ansi.SetModeAltScreenSaveCursor, ansi.CursorHomePosition)
	}
	out = append(out, s.visible()...)
	if s.margins != "" {
		// Setting them moves the cursor home.
		out = fmt.Append(out, s.margins, s.cursor())
	}
	for _, mode := range restoredModes {
		if s.modes[mode] {
			out = append(out, ansi.SetMode(mode)...)
		}
	}
	if s.emulator.CursorHidden() {
		out = append(out, ansi.HideCursor...)
	}
	return out
}
