package git

import (
	"fmt"
	"io/fs"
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

func FuzzNotes(f *testing.F) {
	f.Add("ignored 0 \"build\"\nusual 644 \"100644\"\n", "a \"b\"\n\xff", uint16(0o750))
	f.Add("unusual 1777 \"a\"\nskipped 0 b\n", tagHeader, uint16(0))
	f.Fuzz(func(t *testing.T, body, name string, perm uint16) {
		n, ok := parseNotes(tagHeader + body)
		if !ok {
			n = newNotes()
		}
		n.ignored[name], n.skipped[name], n.unusual[name] = true, true, fs.FileMode(perm).Perm()
		again, ok := parseNotes("object 0\n" + tagHeader + n.text())
		equal(t, []any{again, ok}, []any{n, true})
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
