package terminals

import (
	"fmt"
	"strings"
	"testing"
)

func TestAProgramGetsOneAnswerToAQueryHoweverManyWatch(t *testing.T) {
	const answers = "\x1b[12;1R\x1b[?1;2c\x1b[>0;276;0c\x1b[?2026;2$y\x1b]11;rgb:ffff/ffff/ffff\x1b\\"
	var all typists
	var got strings.Builder
	first, second := all.add(&got), all.add(&got)
	step := func(what, want string, from *typist, input string) {
		t.Helper()
		got.Reset()
		fmt.Fprint(from, input)
		if got.String() != want {
			t.Errorf("%s: got %q, want %q", what, got.String(), want)
		}
	}
	step("the answers of the earlier one", "", first, answers)
	step("those of the later one", answers, second, answers)
	step("the keys of the earlier one", "\x1b[Avim\r", first, "\x1b[Avim\r")
	step("its answers once it has typed", answers, first, answers)
	step("the other's from then on", "", second, answers)
	all.remove(first)
	step("the answers of the one that is left", answers, second, answers)
}
