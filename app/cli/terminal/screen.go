package terminal

import (
	"bufio"
	"io"
	"unicode"
)

// CopyScreen passes on the output of a program that draws a screen, less the control strings in it. With those it could
// write the clipboard, send files or make links.
func CopyScreen(to io.Writer, from io.Reader) error {
	in, out := bufio.NewReader(from), bufio.NewWriter(to)
	var filter screenFilter
	for {
		r, _, err := in.ReadRune()
		if err != nil {
			return out.Flush()
		}
		_, _ = out.WriteString(filter.next(r))
		if in.Buffered() > 0 {
			continue
		}
		if err := out.Flush(); err != nil {
			return err
		}
	}
}

// screenFilter holds an escape back until it is known what that begins.
type screenFilter struct{ afterEscape, inString bool }

func (f *screenFilter) next(r rune) string {
	const escape, bell, cancel, substitute = 0x1b, 0x07, 0x18, 0x1a
	switch {
	case r == escape:
		*f = screenFilter{afterEscape: true}
		return ""
	case f.inString:
		f.inString = r != bell && r != cancel && r != substitute
		return ""
	case unicode.IsControl(r) && r > unicode.MaxASCII:
		return ""
	case !f.afterEscape || unicode.IsControl(r):
		return string(r)
	}
	f.afterEscape = false
	switch {
	case r == ']' || r == 'P' || r == '_' || r == '^' || r == 'X' || r == 'k':
		f.inString = true
		return ""
	case r == '\\' || r > unicode.MaxASCII:
		return ""
	}
	return string([]rune{escape, r})
}
