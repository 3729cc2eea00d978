//go:build unix

package git

import (
	"fmt"
	"testing"
	"unicode/utf8"
)

func FuzzWorktreeConfig(f *testing.F) {
	for _, text := range []string{"copy: [.env, 'a/**']\nsetup: npm ci\n---\n", "!!null [copy]", "copy: &a [*a]"} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var config WorktreeConfig
		if config.parse([]byte(text)) == nil {
			for _, glob := range config.Copy {
				check(t, checkGlob(glob))
			}
		}
	})
}

// FuzzNames shows any file name as text, and reads it back.
func FuzzNames(f *testing.F) {
	f.Add("caf\xe9 \"x\"")
	f.Add(`"quoted"`)
	f.Fuzz(func(t *testing.T, name string) {
		shown := Shown(name)
		equal(t, utf8.ValidString(shown), true)
		// A name that itself looks like the text for another is the one case that cannot be told apart.
		if Named(name) == name {
			equal(t, Named(shown), name)
		}
	})
}

func FuzzBranchStatus(f *testing.F) {
	f.Add("3\t14", " D a\x00?? b c\n/\x00")
	f.Add("-1", "M\x00")
	f.Fuzz(func(t *testing.T, counts, status string) {
		if ahead, behind, err := parseCounts(counts); err == nil {
			a, b, err := parseCounts(fmt.Sprintf("%d\t%d", ahead, behind))
			equal(t, []any{a, b, err, min(a, b) >= 0}, []any{ahead, behind, error(nil), true})
		}
		differences, err := parseDifferences(status)
		rows := []string{}
		for _, d := range differences {
			rows = append(rows, d.code+" "+d.path)
		}
		if err == nil {
			equal(t, rows, records(status))
		}
	})
}
