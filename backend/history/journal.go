package history

import (
	"context"
	"encoding/json"
	"slices"

	"switchboard/backend/live"
	"switchboard/internal/fault"
	"switchboard/sessions"
)

const journalPage = 500

// journal implements agent.Journal.
type journal struct {
	history   *History
	sessionID string
	change    live.Change
}

// journalOf returns a session's journal, for a caller that is not its running agent.
func (h *History) journalOf(sessionID string) journal {
	change := func(change func(*live.Session) error) error { return h.Sessions.Change(sessionID, change) }
	return journal{history: h, sessionID: sessionID, change: change}
}

func (j journal) Session(ctx context.Context) (sessions.Session, error) {
	head, err := j.history.Store.Head(ctx, j.sessionID)
	return head.Session, err
}

func (j journal) Entries(ctx context.Context) ([]sessions.Entry, error) {
	// This waits until all that was reported before is in the log.
	if err := j.change(func(*live.Session) error { return nil }); err != nil {
		return nil, err
	}
	var entries []sessions.Entry
	before := ""
	for {
		page, err := j.history.Store.Transcript(ctx, j.sessionID, before, journalPage)
		if err != nil {
			return nil, err
		}
		for i, entry := range slices.Backward(page.Entries) {
			if entry.Snapshot != nil {
				return append(page.Entries[i:], entries...), nil
			}
		}
		entries = append(page.Entries, entries...)
		if !page.HasMore {
			return entries, nil
		}
		before = entries[0].ID
	}
}

func (j journal) Append(entry sessions.Entry, leafID *string) error {
	return j.change(func(s *live.Session) error {
		state := s.State()
		if leafID != nil && state.RunningTurnID != "" {
			return live.ErrTurnRunning
		}
		if leafID != nil && *leafID != state.Session.LeafID {
			return fault.Invalid.Errorf("the context has changed since it was read: read it again")
		}
		s.Add(entry)
		return nil
	})
}

func (j journal) Reasoned(opaque json.RawMessage) error {
	return j.change(func(s *live.Session) error {
		s.Entries.EndReasoning(opaque)
		return nil
	})
}

func (j journal) Annotate(callID string, opaque json.RawMessage, images []sessions.Attachment, opaqueBlobs []string) error {
	return j.change(func(s *live.Session) error {
		s.Entries.Annotate(callID, opaque, images, opaqueBlobs)
		return nil
	})
}

func (j journal) Emit(kind sessions.EventType, payload sessions.Payload) error {
	return j.change(func(s *live.Session) error {
		s.Emit(kind, payload)
		return nil
	})
}

func (j journal) Blob(id string) ([]byte, error) { return j.history.Blobs.Get(id) }

func (j journal) PutBlob(data []byte) (string, error) { return j.history.Blobs.Put(data) }

func (j journal) PutImage(name string, data []byte) (sessions.Attachment, error) {
	return j.history.Images.Put(name, data)
}
