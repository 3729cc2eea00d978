package git

import (
	"strings"
	"testing"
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

// FuzzRawChanges puts any file names in what git writes around them.
func FuzzRawChanges(f *testing.F) {
	f.Add(":a b", "1\t2\tc\n")
	f.Fuzz(func(t *testing.T, from, to string) {
		if from == "" || to == "" || strings.Contains(from+to, "\x00") {
			return
		}
		counts := []string{"1\t0\t" + to, "0\t0\t", from, to}
		rows, rest := parseRaw(records(strings.Join(append([]string{":000000 100644 0 a A", to, ":100644 100755 b c R90", from, to}, counts...), "\x00")))
		equal(t, rows, []rawChange{{path: to, oldMode: "000000", mode: "100644", id: "a"}, {path: to, oldPath: from, oldMode: "100644", mode: "100755", id: "c"}})
		equal(t, rest, counts)
	})
}
