package backend

import (
	"context"
	"encoding/json"
	"slices"

	"switchboard/internal/fault"
	"switchboard/sessions"
)

const journalPage = 500

// journal implements agent.Journal.
type journal struct {
	backend   *Backend
	sessionID string
	// do runs a function on the session's goroutine, and returns once what it did is durable.
	do func(func(*session) error) error
}

// journalOf returns a journal for a caller that is not the session's agent.
func (b *Backend) journalOf(sessionID string) journal {
	return journal{b, sessionID, func(fn func(*session) error) error {
		_, err := command(b, sessionID, func(s *session) (struct{}, error) { return struct{}{}, fn(s) })
		return err
	}}
}

func (j journal) Session(ctx context.Context) (sessions.Session, error) {
	head, err := j.backend.Store.Head(ctx, j.sessionID)
	return head.Session, err
}

func (j journal) Entries(ctx context.Context) (entries []sessions.Entry, _ error) {
	if err := j.do(func(*session) error { return nil }); err != nil {
		return nil, err
	}
	for before := ""; ; before = entries[0].ID {
		page, err := j.backend.Store.Transcript(ctx, j.sessionID, before, journalPage)
		if err != nil {
			return nil, err
		}
		for i, entry := range slices.Backward(page.Entries) {
			if entry.Snapshot != nil {
				return append(page.Entries[i:], entries...), nil
			}
		}
		if entries = append(page.Entries, entries...); !page.HasMore {
			return entries, nil
		}
	}
}

func (j journal) Append(entry sessions.Entry, leafID *string) error {
	return j.do(func(s *session) error {
		if leafID != nil && s.turn != nil {
			return errTurnRunning
		}
		if leafID != nil && *leafID != s.state.Session.LeafID {
			return fault.Invalid.Errorf("the context has changed since it was read: read it again")
		}
		place := s.newEntry(entry.Kind)
		entry.ID, entry.ParentID, entry.TurnID, entry.CreatedAt = place.ID, place.ParentID, place.TurnID, place.CreatedAt
		s.emitEntry(sessions.EntryCompleted, entry)
		return nil
	})
}

func (j journal) Reasoned(opaque json.RawMessage) error {
	return j.do(func(s *session) error {
		if s.text == nil || s.text.entry.Kind != sessions.ReasoningEntry {
			s.text = &openText{entry: s.newEntry(sessions.ReasoningEntry)}
		}
		// Without it the reasoning is not sent back, which every provider accepts.
		if len(opaque)+s.text.encoded <= textLimit {
			s.text.entry.Opaque = opaque
		}
		s.closeText()
		return nil
	})
}

func (j journal) Annotate(callID string, opaque json.RawMessage, images []sessions.Attachment, opaqueBlobs []string) error {
	return j.do(func(s *session) error {
		if t := s.findTool(func(t *openTool) bool { return t.callID == callID }); t != nil {
			t.entry.Opaque, t.entry.Attachments, t.entry.OpaqueBlobs = opaque, images, opaqueBlobs
		}
		return nil
	})
}

func (j journal) Emit(kind sessions.EventType, payload sessions.Payload) error {
	return j.do(func(s *session) error {
		s.emit(kind, s.state.RunningTurnID, payload)
		return nil
	})
}

func (j journal) Blob(id string) ([]byte, error)      { return j.backend.Blobs.Get(id) }
func (j journal) PutBlob(data []byte) (string, error) { return j.backend.Blobs.Put(data) }

func (j journal) PutImage(name string, data []byte) (sessions.Attachment, error) {
	j.backend.decoding.Lock()
	defer j.backend.decoding.Unlock()
	return j.backend.storeImage(sessions.Cut(name, nameLimit), data)
}
