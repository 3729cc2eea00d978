package snapshots

import (
	"io/fs"
	"reflect"
	"strings"
	"testing"
)

// FuzzChanges puts any file names in what git writes around them.
func FuzzChanges(f *testing.F) {
	f.Add(":a b", "1\t2\tc\n")
	f.Fuzz(func(t *testing.T, from, to string) {
		if from == "" || to == "" || strings.Contains(from+to, "\x00") {
			return
		}
		records := []string{":000000 100644 0 a A", to, ":100644 100755 b c R90", from, to, "1\t0\t" + to, "2\t3\t", from, to, ""}
		all := parseChanges(strings.Join(records, "\x00"))
		got := []any{len(all), all[0].Path, all[0].File.Additions, all[1].OldPath, all[1].Path, all[1].File.Deletions}
		if want := []any{2, to, 1, from, to, 3}; !reflect.DeepEqual(got, want) {
			t.Fatalf("got %q, want %q", got, want)
		}
	})
}

func FuzzNotes(f *testing.F) {
	f.Add("ignored 0 \"build\"\nusual 644 \"100644\"\n", "a \"b\"\n\xff", uint16(0o750))
	f.Add("unusual 1777 \"a\"\nskipped 0 b\n", "", uint16(0))
	f.Fuzz(func(t *testing.T, text, name string, perm uint16) {
		n := parseNotes(text)
		n.ignored[name] = true
		n.nested[name] = true
		n.unusual[name] = fs.FileMode(perm).Perm()
		if again := parseNotes(n.text()); !reflect.DeepEqual(again, n) {
			t.Fatalf("got %v, want %v", again, n)
		}
	})
}

func FuzzJournal(f *testing.F) {
	f.Add(`{"name":"cut sho`)
	f.Fuzz(func(t *testing.T, debris string) {
		points := parseJournal([]byte(debris + "\n" + `{"name":"last","files":"a"}`))
		if last := points[len(points)-1]; last.Name != "last" {
			t.Fatalf("the last point is %v", last)
		}
	})
}
