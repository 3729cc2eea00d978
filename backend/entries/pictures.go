package entries

import "switchboard/sessions"

// OpenReply returns the images of the reply that is streaming, to which the caller may add. It is nil if there is no such reply.
func (w *Writer) OpenReply() *[]sessions.Attachment {
	if w.text == nil || w.text.entry.Kind != sessions.AssistantEntry {
		return nil
	}
	return &w.text.entry.Attachments
}

// OpenCall is OpenReply for a tool call that has not finished.
func (w *Writer) OpenCall(callID string) *[]sessions.Attachment {
	call := w.callWithID(callID)
	if call == nil {
		return nil
	}
	return &call.entry.Attachments
}
