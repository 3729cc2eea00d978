package link

import (
	"slices"
	"testing"
)

func TestEachSessionHasTheLanesThatSuitIt(t *testing.T) {
	const connectedAt = 10
	all := []*backlog{
		{id: "old", seq: 1, news: 1, changed: 10},
		{id: "flooding", seq: 900, changed: 13, working: true, streamed: true, turn: 2},
		{id: "streaming", seq: 45, mirrored: 40, news: 30, changed: 5, working: true, streamed: true, turn: 3},
		{id: "ended", seq: 43, mirrored: 40, news: 43, changed: 11, streamed: true, turn: 1},
		{id: "large", seq: 43, mirrored: 42, news: 43, changed: 14, streamed: true, heavy: true, turn: 4},
		{id: "asking", seq: 5000, news: 5000, changed: 12, waiting: true, turn: 9},
	}
	inOrder(all, connectedAt)
	for l, want := range map[lane][]string{
		urgent: {"asking", "ended"}, text: {"ended", "streaming"}, long: {"asking", "flooding", "large", "old"},
	} {
		var got []string
		for _, b := range all {
			if b.suits(l, connectedAt) {
				got = append(got, b.id)
			}
		}
		if !slices.Equal(got, want) {
			t.Errorf("lane %d has %v, want %v", l, got, want)
		}
	}
}
