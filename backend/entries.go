package backend

import (
	"encoding/json"
	"iter"
	"reflect"
	"slices"
	"strings"

	"switchboard/internal/jsonrpc"
	"switchboard/sessions"
)

const (
	deltaLimit = 256 << 10
	// textLimit is the encoded size at which text continues in another entry. The rest is for the envelope.
	textLimit = sessions.EventLimit - 64<<10
)

// openText is the reply or reasoning that is streaming.
type openText struct {
	entry     sessions.Entry
	messageID string
	text      strings.Builder
	encoded   int
}

// openTool is a tool call that has not finished.
type openTool struct {
	callID string
	entry  sessions.Entry
	// whole is the call with nothing cut. It is nil for one that was left open by a crash.
	whole *sessions.Tool
}

// reopen takes over the entries that the log shows as open.
func (s *session) reopen(open []sessions.Entry) {
	for _, entry := range open {
		if entry.Tool != nil {
			s.tools = append(s.tools, &openTool{entry: entry})
			continue
		}
		s.closeText()
		s.text = &openText{entry: entry}
		s.text.text.WriteString(entry.Text)
	}
}

// newEntry returns an entry that follows all others. Text that streams after it belongs to a later one.
func (s *session) newEntry(kind sessions.EntryKind) sessions.Entry {
	s.closeText()
	turn, _ := s.unfinished(s.state.RunningTurnID)
	return sessions.Entry{ID: newID(), ParentID: s.state.Session.LeafID, TurnID: turn.ID, Kind: kind, Extras: sessions.Extras{Local: turn.Local}, CreatedAt: now()}
}

func (s *session) emitEntry(kind sessions.EventType, entry sessions.Entry) {
	if kind == sessions.EntryCompleted {
		entry.CompletedAt = now()
	}
	s.emit(kind, entry.TurnID, sessions.Payload{Entry: &entry})
}

func (s *session) emitDelta(entry sessions.Entry, text string) {
	s.emit(sessions.EntryDelta, entry.TurnID, sessions.Payload{EntryID: entry.ID, Text: text})
}

func (s *session) addPrompt(turn sessions.Turn) {
	entry := s.newEntry(sessions.UserEntry)
	entry.Text, entry.Attachments, entry.Extras = turn.Text, turn.Attachments, turn.Extras
	s.emitEntry(sessions.EntryCompleted, entry)
}

func (s *session) notice(text string, failure bool) {
	entry := s.newEntry(sessions.NoticeEntry)
	entry.Text, entry.Error = sessions.Cut(text, sessions.PreviewLimit), failure
	s.emitEntry(sessions.EntryCompleted, entry)
}

// pieces splits a text into deltas.
func pieces(text string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for text != "" {
			piece := sessions.Cut(text, deltaLimit)
			if text = text[len(piece):]; !yield(piece) {
				return
			}
		}
	}
}

func (s *session) addText(kind sessions.EntryKind, messageID, text string) {
	encoded, _ := jsonrpc.Marshal(text)
	size := len(encoded) - len(`""`)
	if t := s.text; t == nil || t.entry.Kind != kind || t.messageID != messageID || t.encoded+size > textLimit {
		entry := s.newEntry(kind)
		s.text = &openText{entry: entry, messageID: messageID}
		s.emitEntry(sessions.EntryStarted, entry)
	}
	s.text.text.WriteString(text)
	s.text.encoded += size
	s.emitDelta(s.text.entry, text)
}

func (s *session) closeText() {
	if t := s.text; t != nil {
		s.text, t.entry.Text = nil, t.text.String()
		s.emitEntry(sessions.EntryCompleted, t.entry)
	}
}

func (s *session) findTool(match func(*openTool) bool) *openTool {
	if i := slices.IndexFunc(s.tools, match); i >= 0 {
		return s.tools[i]
	}
	return nil
}

// putTool records the present state of a call, as a delta where only its output has grown.
func (s *session) putTool(callID string, whole sessions.Tool) *openTool {
	t := s.findTool(func(t *openTool) bool { return t.callID == callID })
	next := s.preview(whole, whole.Finished())
	if t == nil {
		t = &openTool{callID: callID, entry: s.newEntry(sessions.ToolEntry), whole: &whole}
		t.entry.Tool = next
		t.entry.Opaque, _ = json.Marshal(map[string]string{"callId": sessions.Cut(callID, nameLimit)})
		s.tools = append(s.tools, t)
		s.emitEntry(sessions.EntryStarted, t.entry)
	}
	last := *t.entry.Tool
	added, grown := strings.CutPrefix(next.Output, last.Output)
	last.Output = next.Output
	t.entry.Tool, t.whole = next, &whole
	switch {
	case whole.Finished():
		s.closeTool(t)
	case !grown || !reflect.DeepEqual(last, *next):
		s.emitEntry(sessions.EntryUpdated, t.entry)
	case added != "":
		s.emitDelta(t.entry, added)
	}
	return t
}

func (s *session) closeTool(t *openTool) {
	if !t.entry.Tool.Finished() {
		t.entry.Tool = new(*t.entry.Tool)
		if t.whole != nil {
			t.entry.Tool = s.preview(*t.whole, true)
		}
		t.entry.Tool.Status = sessions.ToolStopped
	}
	s.tools = slices.DeleteFunc(s.tools, func(other *openTool) bool { return other == t })
	s.emitEntry(sessions.EntryCompleted, t.entry)
	if s.turn != nil && t.whole != nil {
		s.noteEdit(*t.whole)
	}
}

func (s *session) closeEntries() {
	s.closeText()
	s.closeTools()
}

func (s *session) closeTools() {
	for len(s.tools) > 0 {
		s.closeTool(s.tools[0])
	}
}

// preview returns a tool call that is small enough for an event. With keep, all that was cut goes to
// blobs; without, it is only left out, which suits a call that is still changing.
func (s *session) preview(tool sessions.Tool, keep bool) *sessions.Tool {
	tool.Truncated = nil
	cut := func(field, text string) string {
		if keep && len(text) > sessions.PreviewLimit {
			s.spill(&tool, field, text)
		}
		return sessions.Cut(text, sessions.PreviewLimit)
	}
	tool.Name = sessions.Cut(tool.Name, nameLimit)
	for field, text := range map[string]*string{
		"title": &tool.Title, "command": &tool.Command, "cwd": &tool.Cwd, "diff": &tool.Diff, "output": &tool.Output,
	} {
		*text = cut(field, *text)
	}
	if len(tool.Input) == 0 {
		tool.Input = json.RawMessage("{}")
	} else if len(tool.Input) > sessions.PreviewLimit {
		tool.Input, _ = jsonrpc.Marshal(cut("input", string(tool.Input)))
	}
	if paths := strings.Join(tool.Paths, "\n"); len(paths) > sessions.PreviewLimit {
		tool.Paths = strings.Split(cut("paths", paths), "\n")
	}
	return &tool
}

// spill stores the whole of a field that is cut.
func (s *session) spill(tool *sessions.Tool, field, text string) {
	id, err := s.backend.Blobs.Put([]byte(text))
	if err != nil {
		s.broken = err
	}
	if tool.Truncated == nil {
		tool.Truncated = map[string]string{}
	}
	tool.Truncated[field] = id
}
