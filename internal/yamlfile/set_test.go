package yamlfile

import (
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestSettingAKeyLeavesTheRestOfTheFile(t *testing.T) {
	for before, want := range map[string]string{
		"":                                   "mode: auto\n",
		"# Mine.":                            "# Mine.\nmode: auto\n",
		"---\n":                              "---\nmode: auto\n",
		"\uFEFFa: 1\r\n\r\n# End.\r\n":       "\uFEFFa: 1\r\n\r\n# End.\r\nmode: auto\r\n",
		"mode: 'ask'  # Careful.\r\nb: 2":    "mode: auto  # Careful.\r\nb: 2",
		"mode:\nb: 2\n":                      "mode: auto\nb: 2\n",
		"# mode: ask\nb:\n  mode: plan\n":    "# mode: ask\nb:\n  mode: plan\nmode: auto\n",
		"b: {mode: plan}\nmode: ask\n":       "b: {mode: plan}\nmode: auto\n",
		`{"a":1}`:                            `{"a":1, "mode":"auto"}`,
		`{"a":1,"mode":"ask"}`:               `{"a":1,"mode":"auto"}`,
		"a: [":                               "",
		"\xff\xfea\x00:\x00 \x001\x00\n\x00": "",
	} {
		if got, err := Set([]byte(before), []string{"mode"}, "auto"); string(got) != want || (err != nil) != (want == "") {
			t.Errorf("%q became %q (%v), want %q", before, got, err, want)
		}
	}
}

type object = map[string]any

var edits = []struct {
	before, path string
	value        any
	// after is "!" for a refusal.
	after string
}{
	{"a: 1\n", "s.r", []any{"~/x", "a, b"}, "a: 1\ns:\n  r: [~/x, 'a, b']\n"},
	{"s:  # Mine.\nb: 2\n", "s.r", true, "s:  # Mine.\n  r: true\nb: 2\n"},
	{"s:\n    w: 1  # One.\n\n# Next.\nb: 2\n", "s.r", "5", "s:\n    w: 1  # One.\n    r: \"5\"\n\n# Next.\nb: 2\n"},
	{"s: {w: [é], e: []}  # Mine.\n", "s.e", []any{"A"}, "s: {w: [é], e: [A]}  # Mine.\n"},
	{"s: {}\n", "s.e", 2.0, "s: {e: 2}\n"},
	{"s:\n  t: |  # Said.\n    One\n\n    Two\n\nb: 2\n", "s.t", "A\nB", "s:\n  t: \"A\\nB\" # Said.\n\nb: 2\n"},
	{"s:\n  t: One\n    two\nb: 2\n", "s.u", 1, "s:\n  t: One\n    two\n  u: 1\nb: 2\n"},
	{"l:\n  # First.\n  - a  # A.\n  - b\n  - 'c'\n", "l", []any{"z", "a", "c", "d"}, "l:\n  - z\n  # First.\n  - a  # A.\n  - 'c'\n  - d\n"},
	{"l:  # All.\n- a\n- b  # B.\nb: 2\n", "l", []any{}, "l: []  # All.\n# B.\nb: 2\n"},
	{
		"p:\n  x:\n    # Why.\n    m: ask  # How.\n    t: [r]\n    u: 1\n", "p.x", object{"m": "plan", "t": []any{"r"}, "e": object{"K": "v"}},
		"p:\n  x:\n    # Why.\n    m: plan  # How.\n    t: [r]\n    e:\n      K: v\n",
	},
	{
		"e: {V: 1.10, D: 2027-01-01, 7: 0755}\n", "e", object{"V": "1.10", "D": "2027-01-01", "7": "0755", "N": "1.0"},
		"e: {V: 1.10, D: 2027-01-01, 7: 0755, N: \"1.0\"}\n",
	},

	{"# Above.\na: 1\nb: 2\n", "a", nil, "# Above.\nb: 2\n"},
	{"a: 1  # Beside.\nb: 2\n", "a", nil, "# Beside.\nb: 2\n"},
	{"a: 1\n", "a", nil, ""},
	{"a: 1\n", "s.r", nil, "a: 1\n"},
	{"p:  # All.\n  x:\n    m: ask\nb: 2\n", "p.x", nil, "p: {}  # All.\nb: 2\n"},
	{"s: {a: 1, b: 2}\n", "s.a", nil, "s: {b: 2}\n"},
	{"s: {a: 1, b: 2}\n", "s.b", nil, "s: {a: 1}\n"},
	{"{\n  \"a\": 1,\n  \"b\": 2\n}\n", "b", nil, "{\n  \"a\": 1\n}\n"},

	{"a: &both [x]\nb: *both\n", "a", []any{"y"}, "!"},
	{"a: &both {k: 1}\nb: *both\n", "a.k", 2, "!"},
	{"l: [\n  a,  # Mine.\n  b,\n]\n", "l", []any{"a"}, "!"},
}

func TestAnEditTouchesOnlyWhatDiffers(t *testing.T) {
	windows := func(text string) string { return "\uFEFF" + strings.ReplaceAll(text, "\n", "\r\n") }
	for _, edit := range edits {
		for _, saved := range []func(string) string{strings.Clone, windows} {
			got, err := Set([]byte(saved(edit.before)), strings.Split(edit.path, "."), edit.value)
			if refused := edit.after == "!"; refused != (err != nil) || !refused && string(got) != saved(edit.after) {
				t.Errorf("%s of %q became %q (%v), want %q", edit.path, saved(edit.before), got, err, edit.after)
			}
		}
	}
}

func FuzzSet(f *testing.F) {
	for _, edit := range edits {
		f.Add(edit.before, edit.path, "x: [y\n# z")
	}
	f.Fuzz(func(t *testing.T, before, keys, text string) {
		path := strings.Split(keys, ".")
		for _, value := range []any{nil, text, []any{text}, object{"k": text}} {
			after, err := Set([]byte(before), path, value)
			if err != nil || !utf8.ValidString(text) {
				continue
			}
			values, err := Values(after)
			if got := Lookup(values, path); err != nil || !reflect.DeepEqual(got, value) {
				t.Fatalf("%q says %#v (%v), want %#v", after, got, err, value)
			}
		}
	})
}
