package terminal

import (
	"strings"
	"testing"
	"testing/iotest"
)

func TestAScreenKeepsItsColoursAndLosesItsControlStrings(t *testing.T) {
	for given, want := range map[string]string{
		"\x1b[1;31mé\x1b[m\r\n\x1b7\x1b(B":                  "\x1b[1;31mé\x1b[m\r\n\x1b7\x1b(B",
		"a\x1b]52;c;aGk=\ab":                                "ab",
		"\x1b]8;;https://x.test\x1b\\link\x1b]8;;\x1b\\":    "link",
		"\x1bPtmux;\x1b\x1b]52;c;aGk=\a\x1b\\after":         "after",
		"\x1b\r]52;c;aGk=\aa":                               "\ra",
		"\x1b\x7f]52;c;aGk=\aa":                             "\x7fa",
		"\u009d52;c;aGk=":                                   "52;c;aGk=",
		"\x9d52":                                            "\uFFFD52",
		"\x1b_Gf=100;AAAA\x1b\\\x1b]0;title\x1b[32mcut off": "\x1b[32mcut off",
	} {
		var got strings.Builder
		if err := CopyScreen(&got, iotest.OneByteReader(strings.NewReader(given))); err != nil || got.String() != want {
			t.Errorf("%q became %q, %v; want %q", given, got.String(), err, want)
		}
	}
}
