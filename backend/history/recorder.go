package history

import (
	"cmp"
	"encoding/json"
	"errors"
	"strings"
	"sync"

	"switchboard/backend/agent"
	"switchboard/backend/images"
	"switchboard/backend/live"
	"switchboard/sessions"
)

// entryBytes is the most text in one entry of a replay. It fits in an event however it is encoded.
const entryBytes = 1 << 20

// recorder keeps an agent's replay of a conversation until that is known to be whole. It is safe for concurrent use.
type recorder struct {
	agent.NoSession
	// Past is nil, since a replay only marks.
	agent.Past
	images *images.Store

	mu      sync.Mutex
	entries []*recorded
	// message is the entry that more text may belong to, and calls holds those of the unfinished tool calls.
	message     *recorded
	calls       map[string]*recorded
	firstPrompt string
	// ref names the conversation in which the session is to go on.
	ref string
}

type recorded struct {
	entry     sessions.Entry
	messageID string
	text      strings.Builder
}

func newRecorder(store *images.Store) *recorder {
	return &recorder{images: store, calls: map[string]*recorded{}}
}

// messageFor returns the entry of a message, which is new unless that message was the last thing said.
func (r *recorder) messageFor(kind sessions.EntryKind, messageID string) *recorded {
	// A prompt ends the calls of the turn before it.
	if kind == sessions.UserEntry {
		clear(r.calls)
	}
	if r.message == nil || r.message.entry.Kind != kind || r.message.messageID != messageID {
		r.message = &recorded{entry: sessions.Entry{Kind: kind}, messageID: messageID}
		r.entries = append(r.entries, r.message)
	}
	return r.message
}

func (r *recorder) Text(kind sessions.EntryKind, messageID, text string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if kind == sessions.UserEntry {
		r.firstPrompt = cmp.Or(r.firstPrompt, text)
	}
	for piece := range sessions.Pieces(text, entryBytes) {
		if r.message != nil && r.message.text.Len()+len(piece) > entryBytes {
			r.message = nil
		}
		r.messageFor(kind, messageID).text.WriteString(piece)
	}
}

// Image leaves words in the place of one that is past a limit.
func (r *recorder) Image(messageID string, data []byte) {
	image, err := r.images.Put("", data)
	r.mu.Lock()
	defer r.mu.Unlock()
	message := r.messageFor(sessions.UserEntry, messageID)
	if err != nil || len(message.entry.Attachments) >= sessions.AttachmentLimit {
		message.text.WriteString("[an image]")
		return
	}
	message.entry.Attachments = append(message.entry.Attachments, image)
}

func (r *recorder) ShowInCall(callID string, data []byte) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.show(r.calls[callID], data)
}

func (r *recorder) ShowInReply(data []byte) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.show(r.message, data)
}

func (r *recorder) show(in *recorded, data []byte) error {
	if in == nil || len(in.entry.Attachments) >= sessions.AttachmentLimit {
		return errors.New("there is no room for it")
	}
	image, err := r.images.Put("", data)
	if err != nil {
		return err
	}
	in.entry.Attachments = append(in.entry.Attachments, image)
	return nil
}

func (r *recorder) Tool(callID string, tool sessions.Tool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	call := r.calls[callID]
	if call == nil {
		call = &recorded{entry: sessions.Entry{Kind: sessions.ToolEntry, Opaque: sessions.CallMark(callID)}}
		r.calls[callID] = call
		r.entries = append(r.entries, call)
		r.message = nil
	}
	call.entry.Tool = &tool
	if tool.Finished() {
		delete(r.calls, callID)
	}
}

func (r *recorder) State(state sessions.AgentState) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.ref = cmp.Or(state.Ref, r.ref)
}

func (r *recorder) Mark(mark json.RawMessage) {
	r.mu.Lock()
	defer r.mu.Unlock()
	isReply := r.message != nil && r.message.entry.Kind == sessions.AssistantEntry
	if isReply && len(r.calls) == 0 && len(mark) <= sessions.MarkLimit {
		r.message.entry.Opaque = mark
		r.message = nil
	}
}

// writeTo writes the replay into a new log, and names the session after its first prompt.
func (r *recorder) writeTo(s *live.Session) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, one := range r.entries {
		entry := one.entry
		entry.Text = one.text.String()
		if entry.Tool != nil && !entry.Tool.Finished() {
			entry.Tool.Status = sessions.ToolStopped
		}
		s.Add(entry)
	}
	s.Update(func(session *sessions.Session) { session.Prompted(r.firstPrompt) })
}
