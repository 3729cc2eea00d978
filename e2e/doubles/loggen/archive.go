package loggen

import (
	"bytes"

	"switchboard/sessions"
)

// ReadArchive checks an export, and returns it whole.
func ReadArchive(data []byte) (sessions.Archive, error) {
	lists := sessions.Archive{
		Entries: []sessions.Entry{}, Turns: []sessions.Turn{}, Interactions: []sessions.Interaction{}, Blobs: map[string][]byte{},
	}
	a, err := sessions.CheckArchive(bytes.NewReader(data), sessions.Visitor{
		Entry: appendTo(&lists.Entries), Turn: appendTo(&lists.Turns), Interaction: appendTo(&lists.Interactions),
		Blob: func(id string, data []byte) error {
			lists.Blobs[id] = data
			return nil
		},
	})
	a.Entries, a.Turns, a.Interactions, a.Blobs = lists.Entries, lists.Turns, lists.Interactions, lists.Blobs
	return a, err
}

func appendTo[T any](list *[]T) func(T) error {
	return func(item T) error {
		*list = append(*list, item)
		return nil
	}
}
