package link

import (
	"slices"
	"testing"

	"switchboard/sessions"
	"switchboard/sessions/store"
)

func TestFastStreamsHoldUpNeitherARequestNorATurnsEnd(t *testing.T) {
	p := &pusher{connectedAt: 10, mirrored: map[string]int64{"ended": 40}, behind: map[string]store.Stamp{
		"old":       {SessionID: "old", Status: sessions.Idle, Seq: 1, Pos: 10},
		"streaming": {SessionID: "streaming", Status: sessions.Working, Seq: 900, Pos: 13},
		"ended":     {SessionID: "ended", Status: sessions.Idle, Seq: 43, Pos: 11},
		"asking":    {SessionID: "asking", Status: sessions.Waiting, Seq: 5000, Pos: 12},
	}}
	var got []string
	for _, stamp := range p.order() {
		got = append(got, stamp.SessionID)
	}
	if want := []string{"asking", "ended", "streaming", "old"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}
