package pictures

import (
	"slices"
	"strings"
	"testing"
)

func TestLinksAreFoundHoweverAReplyIsCutUp(t *testing.T) {
	const reply = `See ![a](shots/a.png), [b](<my shot.JPG> "After"), [c](c%20(1).svg), [the code](main.go) and d.png (too).` +
		" Run `make`, and open `out/e%20.png` or `e.go`."
	want := []string{"shots/a.png", "my shot.JPG", "c (1).svg", "out/e%20.png"}
	for size := 1; size <= len(reply); size++ {
		var finder linkFinder
		var got []string
		for piece := range slices.Chunk([]byte(reply), size) {
			got = append(got, finder.add("one", string(piece))...)
		}
		if !slices.Equal(got, want) {
			t.Fatalf("in pieces of %d bytes it found %q, want %q", size, got, want)
		}
	}
}

func FuzzAFinderHoldsLittle(f *testing.F) {
	f.Add("![a](a.png)", 300)
	f.Add("](", 3000)
	f.Fuzz(func(t *testing.T, text string, times int) {
		var finder linkFinder
		found := finder.add("one", strings.Repeat(text, min(max(times, 0), 3000)))
		if len(found) > mostTries || len(finder.rest) > linkBytes {
			t.Errorf("it found %d paths, and holds %d bytes", len(found), len(finder.rest))
		}
	})
}
