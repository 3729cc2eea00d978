// Package entries turns what an agent streams into the entries of a session's transcript.
package entries

import (
	"encoding/json"
	"strings"

	"switchboard/internal/jsonrpc"
	"switchboard/sessions"
)

// Log is the session whose entries are written.
type Log struct {
	// State has every event that was emitted.
	State *sessions.State
	Emit  func(kind sessions.EventType, turnID string, payload sessions.Payload)
	// Keep stores the whole of a text that is cut, and returns the id of its blob.
	Keep func(text string) string
	// WentOn is called before the agent's next reply or call begins, and CallsEnded when its last open call has ended.
	WentOn, CallsEnded func()
}

// Writer holds the entries that are open. It is used only on its session's goroutine.
type Writer struct {
	log   Log
	text  *openText
	calls []*openCall
}

// openText is the reply or reasoning that is streaming.
type openText struct {
	entry     sessions.Entry
	messageID string
	text      strings.Builder
	// encoded is the size of the text in JSON.
	encoded int
}

// NewWriter returns a writer that has nothing open.
func NewWriter(log Log) *Writer { return &Writer{log: log} }

// Reopen takes over the entries that the log shows as open.
func (w *Writer) Reopen(open []sessions.Entry) {
	for _, entry := range open {
		if entry.Tool != nil {
			w.calls = append(w.calls, &openCall{entry: entry})
			continue
		}
		w.closeText()
		w.text = &openText{entry: entry}
		w.text.text.WriteString(entry.Text)
	}
}

// place gives an entry its ids and its time, at the end of the active branch.
// Text that streams after it belongs to a later entry.
func (w *Writer) place(entry sessions.Entry) sessions.Entry {
	w.closeText()
	state := w.log.State
	turn, _ := state.Unfinished(state.RunningTurnID)
	entry.ID = sessions.NewID()
	entry.ParentID = state.Session.LeafID
	entry.TurnID = turn.ID
	entry.Local = entry.Local || turn.Local
	entry.CreatedAt = sessions.Now()
	return entry
}

// Add puts a complete entry at the end of the active branch. It fills in its ids and times, and cuts a long tool call.
func (w *Writer) Add(entry sessions.Entry) {
	entry = w.place(entry)
	if entry.Tool != nil {
		entry.Tool = w.Preview(*entry.Tool)
	}
	w.emit(sessions.EntryCompleted, entry)
}

func (w *Writer) emit(kind sessions.EventType, entry sessions.Entry) {
	if kind == sessions.EntryCompleted {
		entry.CompletedAt = sessions.Now()
	}
	w.log.Emit(kind, entry.TurnID, sessions.Payload{Entry: &entry})
}

func (w *Writer) emitDelta(entry sessions.Entry, text string) {
	w.log.Emit(sessions.EntryDelta, entry.TurnID, sessions.Payload{EntryID: entry.ID, Text: text})
}

// AddText adds to the reply or the reasoning. Another kind or messageID begins a new entry.
func (w *Writer) AddText(kind sessions.EntryKind, messageID, text string) {
	encoded, _ := jsonrpc.Marshal(text)
	size := len(encoded) - len(`""`)
	if !w.text.goesOn(kind, messageID, size) {
		w.log.WentOn()
		entry := w.place(sessions.Entry{Kind: kind})
		w.text = &openText{entry: entry, messageID: messageID}
		w.emit(sessions.EntryStarted, entry)
	}
	w.text.text.WriteString(text)
	w.text.encoded += size
	w.emitDelta(w.text.entry, text)
}

// goesOn reports whether more text belongs in this entry, and fits. The receiver may be nil.
func (t *openText) goesOn(kind sessions.EntryKind, messageID string, size int) bool {
	return t != nil && t.entry.Kind == kind && t.messageID == messageID && t.encoded+size <= sessions.TextLimit
}

// Mark completes the reply that is streaming with an agent's own note, if that reply is the last entry.
func (w *Writer) Mark(mark json.RawMessage) {
	isReply := w.text != nil && w.text.entry.Kind == sessions.AssistantEntry
	if isReply && len(w.calls) == 0 && len(mark) <= sessions.MarkLimit {
		w.text.entry.Opaque = mark
		w.closeText()
	}
}

// EndReasoning completes the reasoning that is streaming, or adds some with no text, with its provider's own form of it.
func (w *Writer) EndReasoning(opaque json.RawMessage) {
	if w.text == nil || w.text.entry.Kind != sessions.ReasoningEntry {
		entry := w.place(sessions.Entry{Kind: sessions.ReasoningEntry})
		w.text = &openText{entry: entry}
	}
	// Without it the reasoning is not sent back, which every provider accepts.
	if len(opaque)+w.text.encoded <= sessions.TextLimit {
		w.text.entry.Opaque = opaque
	}
	w.closeText()
}

func (w *Writer) closeText() {
	if w.text == nil {
		return
	}
	entry := w.text.entry
	entry.Text = w.text.text.String()
	w.text = nil
	w.emit(sessions.EntryCompleted, entry)
}

// CloseAll completes every open entry. A call that has not finished shows as stopped.
func (w *Writer) CloseAll() {
	w.closeText()
	for len(w.calls) > 0 {
		w.closeCall(w.calls[0])
	}
}
