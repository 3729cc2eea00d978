package terminals

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
)

func written(t *testing.T, columns, rows int, output string) *screen {
	s := newScreen(columns, rows)
	t.Cleanup(s.close)
	go func() { _, _ = io.Copy(io.Discard, s.answers()) }()
	s.write([]byte(output))
	return s
}

func numbered(count int) (lines string) {
	for i := range count {
		lines += fmt.Sprintf("\x1b[3%dmline %d\x1b[m\r\n", i%8, i)
	}
	return lines
}

func TestWhatIsDrawnGivesTheSameScreenAndCarriesOnAlike(t *testing.T) {
	for name, story := range map[string][2]string{
		"a prompt":              {"$ ech", "o\r\n"},
		"scrollback":            {numbered(30) + "$ 日本語", "\r\nmore"},
		"a full-screen program": {numbered(9) + "$ vi\r\n\x1b[?1049h\x1b[?1h\x1b[?25l\x1b[2;3Htext\x1b[6n", "\x1b[?1049l$ "},
		"a cleared screen":      {numbered(30) + "\x1b[H\x1b[Jtop\r\n\r\nbelow\x1b[1;2H", "\x1b[2;1Hbetween"},
		"a region":              {numbered(3) + "\x1b[2;4r\x1b[4;1H", "\n\nscrolled"},
	} {
		first := written(t, 20, 5, story[0])
		second := written(t, 20, 5, string(first.draw()))
		for _, next := range []string{"", story[1]} {
			first.write([]byte(next))
			second.write([]byte(next))
			if got, want := second.draw(), first.draw(); !slices.Equal(got, want) {
				t.Errorf("%s, then %q: got %q, want %q", name, next, got, want)
			}
		}
	}
}

func TestAViewerOfAnotherHeightSeesTheRowsInUseAndCarriesOnFromThem(t *testing.T) {
	source := written(t, 20, 10, "$ make\r\nbuilt\r\n$ ech")
	for _, rows := range []int{3, 7, 10, 30} {
		viewer := written(t, 20, rows, string(source.draw())+"o")
		if got := strings.TrimSpace(viewer.emulator.String()); got != "$ make\nbuilt\n$ echo" {
			t.Errorf("with %d rows it shows %q", rows, got)
		}
	}
}

func TestScrollbackIsBoundedAndCanBeCleared(t *testing.T) {
	s := written(t, 20, 5, numbered(scrollbackLines+100))
	if len(s.scrollback) != scrollbackLines || !strings.Contains(s.scrollback[0], "line 96") {
		t.Errorf("%d lines are kept, from %q", len(s.scrollback), s.scrollback[0])
	}
	s.write([]byte("\x1b[H\x1b[2J\x1b[3J"))
	if drawn := string(s.draw()); strings.Contains(drawn, "line") {
		t.Errorf("after clear it draws %.80q", drawn)
	}
}

func TestAShorterScreenKeepsItsNewestLines(t *testing.T) {
	s := written(t, 20, 10, numbered(8)+"$ ")
	s.resize(20, 3)
	if got := s.emulator.String(); got != "line 6\nline 7\n$" || len(s.scrollback) != 6 {
		t.Errorf("it shows %q under %d lines", got, len(s.scrollback))
	}
}

func TestTheSameSizeAgainChangesNothing(t *testing.T) {
	s := written(t, 20, 5, numbered(3)+"\x1b[2;4r")
	before := s.draw()
	s.resize(20, 5)
	if got := s.draw(); !slices.Equal(got, before) {
		t.Errorf("it draws %q, want %q", got, before)
	}
}

func TestANarrowerScreenWrapsItsLines(t *testing.T) {
	s := written(t, 20, 5, "0123456789abcdefg\r\n$ ")
	s.resize(10, 5)
	s.write([]byte("typed"))
	if got := strings.TrimSpace(s.emulator.String()); got != "0123456789\nabcdefg\n$ typed" {
		t.Errorf("it shows %q", got)
	}
}

func TestNumbersPastTheScreenDoNoHarm(t *testing.T) {
	output := "a\x1b[1;25r\x1b[?69h\x1b[1;99s"
	for _, command := range "bIZX@PLMST" {
		output += "\x1b[2000000000" + string(command)
	}
	s := written(t, 20, 5, output+numbered(30)+"\x1b[H\x1bMkept")
	if got := s.emulator.String(); !strings.HasPrefix(got, "kept\nline 26") {
		t.Errorf("it shows %q", got)
	}
}
