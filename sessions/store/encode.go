package store

import (
	"fmt"
	"strconv"
	"time"

	"switchboard/internal/fault"
	"switchboard/internal/jsonrpc"
	"switchboard/sessions"
)

// Encode makes the record of a new event.
func Encode(e sessions.Event, epoch string) (Record, error) {
	data, isPlain := encodePlainDelta(&e)
	if !isPlain {
		var err error
		if data, err = jsonrpc.Marshal(e); err != nil {
			return Record{}, fmt.Errorf("encoding %s: %w", e.Type, err)
		}
	}
	if len(data) > sessions.EventLimit {
		return Record{}, fault.TooLarge.Errorf("a record of %d bytes is past the limit of 8 MiB", len(data))
	}
	return Record{Event: e, Data: data, Epoch: epoch, Own: true}, nil
}

// encodePlainDelta spares most streamed text the encoder's reflection, which costs a third as much as storing it.
// It takes only an event with nothing to escape.
func encodePlainDelta(e *sessions.Event) ([]byte, bool) {
	p := &e.Payload
	isPlain := e.Type == sessions.EntryDelta && e.Blobs == nil && p.EntryID != "" && p.Text != ""
	for _, text := range [...]string{e.SessionID, e.TurnID, p.EntryID, p.Text} {
		for i := 0; isPlain && i < len(text); i++ {
			isPlain = text[i] >= ' ' && text[i] < 0x7f && text[i] != '"' && text[i] != '\\'
		}
	}
	if !isPlain {
		return nil, false
	}
	data := make([]byte, 0, 150+len(e.SessionID)+len(e.TurnID)+len(p.EntryID)+len(p.Text))
	data = append(append(data, `{"sessionId":"`...), e.SessionID...)
	data = strconv.AppendInt(append(data, `","seq":`...), e.Seq, 10)
	data = e.Time.AppendFormat(append(data, `,"time":"`...), time.RFC3339Nano)
	if e.TurnID != "" {
		data = append(append(data, `","turnId":"`...), e.TurnID...)
	}
	data = append(append(data, `","type":"entry.delta","payload":{"entryId":"`...), p.EntryID...)
	data = append(append(data, `","text":"`...), p.Text...)
	return append(data, `"}}`...), true
}
