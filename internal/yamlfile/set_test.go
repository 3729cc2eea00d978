package yamlfile

import "testing"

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
		`{"a":1}`:                            `{"mode": "auto", "a":1}`,
		`{"a":1,"mode":"ask"}`:               `{"a":1,"mode": "auto"}`,
		"a: [":                               "",
		"\xff\xfea\x00:\x00 \x001\x00\n\x00": "",
	} {
		if got, err := Set([]byte(before), "mode", "auto"); string(got) != want || (err != nil) != (want == "") {
			t.Errorf("%q became %q (%v), want %q", before, got, err, want)
		}
	}
}
