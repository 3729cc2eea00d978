package entries

import (
	"encoding/json"
	"reflect"
	"slices"
	"strings"

	"switchboard/internal/jsonrpc"
	"switchboard/sessions"
)

// openCall is a tool call that has not finished.
type openCall struct {
	id    string
	entry sessions.Entry
	// whole is the call with nothing cut. It is nil for one that was left open by a crash.
	whole *sessions.Tool
}

func (w *Writer) findCall(matches func(*openCall) bool) *openCall {
	i := slices.IndexFunc(w.calls, matches)
	if i < 0 {
		return nil
	}
	return w.calls[i]
}

func (w *Writer) callWithID(id string) *openCall {
	return w.findCall(func(call *openCall) bool { return call.id == id })
}

// EntryOf returns the id of an open call's entry, or "" if there is no such call.
func (w *Writer) EntryOf(callID string) string {
	if call := w.callWithID(callID); call != nil {
		return call.entry.ID
	}
	return ""
}

// PutCall records the present state of a call, as a delta where only its output has grown. It returns its entry's id.
func (w *Writer) PutCall(callID string, whole sessions.Tool) string {
	next := w.preview(whole, whole.Finished())
	call := w.callWithID(callID)
	if call == nil {
		call = w.startCall(callID, next)
	}
	last := *call.entry.Tool
	added, grown := strings.CutPrefix(next.Output, last.Output)
	last.Output = next.Output
	call.entry.Tool = next
	call.whole = &whole
	switch {
	case whole.Finished():
		w.closeCall(call)
	case !grown || !reflect.DeepEqual(last, *next):
		w.emit(sessions.EntryUpdated, call.entry)
	case added != "":
		w.emitDelta(call.entry, added)
	}
	return call.entry.ID
}

func (w *Writer) startCall(id string, tool *sessions.Tool) *openCall {
	w.log.WentOn()
	entry := w.place(sessions.Entry{Kind: sessions.ToolEntry, Tool: tool, Opaque: sessions.CallMark(id)})
	call := &openCall{id: id, entry: entry}
	w.calls = append(w.calls, call)
	w.emit(sessions.EntryStarted, entry)
	return call
}

// Annotate sets what the entry of an open call will carry once it is next recorded.
func (w *Writer) Annotate(callID string, opaque json.RawMessage, images []sessions.Attachment, opaqueBlobs []string) {
	if call := w.callWithID(callID); call != nil {
		call.entry.Opaque = opaque
		call.entry.Attachments = images
		call.entry.OpaqueBlobs = opaqueBlobs
	}
}

// ShowDecision puts how an interaction ended on its entry, if that is still open.
func (w *Writer) ShowDecision(i sessions.Interaction, endsEntry bool) {
	call := w.findCall(func(call *openCall) bool { return call.entry.ID == i.EntryID })
	if call == nil {
		return
	}
	call.entry.Text = i.Plan
	call.entry.Decision = &sessions.Decision{
		InteractionID: i.ID, Kind: i.Kind, Status: i.Status, Questions: i.Questions, Resolution: *i.Resolution,
	}
	if !endsEntry {
		w.emit(sessions.EntryUpdated, call.entry)
		return
	}
	call.entry.Tool = new(*call.entry.Tool)
	call.entry.Tool.Status = statusAfter(i)
	w.closeCall(call)
}

// statusAfter returns how a call ends that consists of a request alone. What was not approved was not done.
func statusAfter(i sessions.Interaction) sessions.ToolStatus {
	switch {
	case i.Kind != sessions.ApprovalKind || i.Status == sessions.Approved:
		return sessions.ToolCompleted
	case i.Status == sessions.Rejected:
		return sessions.ToolFailed
	}
	return sessions.ToolStopped
}

func (w *Writer) closeCall(call *openCall) {
	if !call.entry.Tool.Finished() {
		call.entry.Tool = new(*call.entry.Tool)
		if call.whole != nil {
			call.entry.Tool = w.Preview(*call.whole)
		}
		call.entry.Tool.Status = sessions.ToolStopped
	}
	w.calls = slices.DeleteFunc(w.calls, func(other *openCall) bool { return other == call })
	w.emit(sessions.EntryCompleted, call.entry)
	if len(w.calls) == 0 {
		w.log.CallsEnded()
	}
}

// Preview returns a tool call that is small enough for an event. All that was cut goes to blobs.
func (w *Writer) Preview(tool sessions.Tool) *sessions.Tool { return w.preview(tool, true) }

// preview without keep only leaves out what is cut, which suits a call that is still changing.
func (w *Writer) preview(tool sessions.Tool, keep bool) *sessions.Tool {
	tool.Truncated = nil
	cut := func(field, text string) string {
		if keep && len(text) > sessions.PreviewLimit {
			w.KeepWhole(&tool, field, text)
		}
		return sessions.Cut(text, sessions.PreviewLimit)
	}
	tool.Name = sessions.Cut(tool.Name, sessions.NameLimit)
	tool.Title = cut("title", tool.Title)
	tool.Command = cut("command", tool.Command)
	tool.Description = sessions.Cut(tool.Description, sessions.ExcerptLimit)
	tool.Cwd = cut("cwd", tool.Cwd)
	tool.Diff = cut("diff", tool.Diff)
	tool.Output = cut("output", tool.Output)
	if len(tool.Input) == 0 {
		tool.Input = json.RawMessage("{}")
	}
	if len(tool.Input) > sessions.PreviewLimit {
		tool.Input, _ = jsonrpc.Marshal(cut("input", string(tool.Input)))
	}
	if paths := strings.Join(tool.Paths, "\n"); len(paths) > sessions.PreviewLimit {
		tool.Paths = strings.Split(cut("paths", paths), "\n")
	}
	return &tool
}

// KeepWhole stores the whole of a field that is cut.
func (w *Writer) KeepWhole(tool *sessions.Tool, field, text string) {
	if tool.Truncated == nil {
		tool.Truncated = map[string]string{}
	}
	tool.Truncated[field] = w.log.Keep(text)
}
