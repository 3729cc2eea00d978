package store

import (
	"testing"
	"time"

	"switchboard/internal/jsonrpc"
	"switchboard/sessions"
)

func FuzzADeltaIsEncodedAsAnyEvent(f *testing.F) {
	for _, text := range []string{"plain <b>& ", "", `"quoted" \`, "two\nlines", "日本語", "\x7f", "\xff"} {
		f.Add(text, "turn", int64(1_800_000_000_120_000_000))
		f.Add("word", text, int64(0))
	}
	f.Fuzz(func(t *testing.T, text, turnID string, nanoseconds int64) {
		e := sessions.Event{
			SessionID: "s", Seq: 7, Time: time.Unix(0, nanoseconds).UTC(), TurnID: turnID, Type: sessions.EntryDelta,
			Payload: sessions.Payload{EntryID: "e", Text: text},
		}
		same(t, "the encoding", string(must(Encode(e, "epoch")).Data), string(must(jsonrpc.Marshal(e))))
	})
}
