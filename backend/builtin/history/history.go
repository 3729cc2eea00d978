// Package history derives the built-in agent's context from a session's log, and says which edits of it are valid.
package history

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"switchboard/backend/agent"
	"switchboard/backend/builtin/model"
	"switchboard/sessions"
)

// The authors of messages that neither the operator's prompts nor the model's replies are.
const (
	ByModel    = "model"
	ByOperator = "operator"
	BySystem   = "system"
)

// Message is a message of the context, and where it came from.
type Message struct {
	model.Message
	// EntryID is its first entry, if it came from the log.
	EntryID string `json:"entryId,omitempty"`
	// Author is set if it came from an edit, or from Switchboard.
	Author string `json:"author,omitempty"`
}

// Context is what a model is told after its system prompt. Until its next snapshot it only grows.
type Context struct {
	Messages []Message
	// SnapshotID is the entry that it starts from, if there is one, and LeafID the last entry of the branch.
	SnapshotID, LeafID string
}

// CallNote is the opaque part of a tool's entry.
type CallNote struct {
	CallID string `json:"callId"`
	// Batch is the same for the calls that a model made at once.
	Batch string `json:"batch,omitempty"`
	// Result is what the model was told, where that is not the tool's output.
	Result string `json:"result,omitempty"`
}

// ForModel is the opaque part of a notice that the model is told too.
const ForModel = `{"forModel":true}`

// Derive reads a branch from its last snapshot on. Whatever became of its turns, the result is valid.
func Derive(entries []sessions.Entry, blob func(id string) ([]byte, error)) (c Context, _ error) {
	var (
		// reply is the index of the assistant's message that further entries join, or -1.
		reply = -1
		batch string
	)
	join := func(entry sessions.Entry, fresh bool) *Message {
		if fresh || reply < 0 {
			reply = len(c.Messages)
			c.Messages = append(c.Messages, Message{Message: model.Message{Role: model.Assistant}, EntryID: entry.ID})
		}
		return &c.Messages[reply]
	}
	called := func() bool { return reply >= 0 && len(c.Messages[reply].Calls) > 0 }
	for _, entry := range sessions.WithoutUnread(entries) {
		c.LeafID = entry.ID
		switch {
		case entry.Snapshot != nil:
			data, err := blob(entry.Snapshot.BlobID)
			if err == nil {
				c.Messages = nil
				err = json.Unmarshal(data, &c.Messages)
			}
			if err != nil {
				return c, fmt.Errorf("reading the context: %w", err)
			}
			c.SnapshotID, reply = entry.ID, -1
		case entry.Local:
		case entry.Kind == sessions.ContextEntry:
			// It follows its prompt in the log, and no request is made between the two.
			at := len(c.Messages)
			if at > 0 && c.Messages[at-1].Role == model.User {
				at--
			}
			c.Messages, reply = slices.Insert(c.Messages, at, Message{model.Message{Role: model.User, Text: entry.Text}, entry.ID, BySystem}), -1
		case entry.Kind == sessions.UserEntry && !agent.IsCompact(entry.Text):
			text := sessions.WithFiles(cmp.Or(entry.Sent, entry.Text), entry.Attachments)
			prompt := model.Message{Role: model.User, Text: text + sliceNotes(entry), Images: imagesOf(entry)}
			c.Messages, reply = append(c.Messages, Message{Message: prompt, EntryID: entry.ID}), -1
		case entry.Kind == sessions.NoticeEntry && string(entry.Opaque) == ForModel:
			c.Messages, reply = append(c.Messages, Message{model.Message{Role: model.User, Text: entry.Text}, entry.ID, BySystem}), -1
		case entry.Kind == sessions.BranchSummaryEntry:
			text := "<summary-of-a-branch-that-was-abandoned>\n" + entry.Text + "\n</summary-of-a-branch-that-was-abandoned>"
			c.Messages, reply = append(c.Messages, Message{model.Message{Role: model.User, Text: text}, entry.ID, BySystem}), -1
		case entry.Kind == sessions.AssistantEntry && strings.TrimSpace(entry.Text) != "":
			join(entry, called()).Text += entry.Text
		case entry.Kind == sessions.ReasoningEntry && entry.Opaque != nil:
			m := join(entry, called())
			m.Reasoning = append(m.Reasoning, entry.Opaque)
		case entry.Tool != nil:
			var note CallNote
			// An entry with no note is still a call.
			_ = json.Unmarshal(entry.Opaque, &note)
			note.CallID = cmp.Or(note.CallID, entry.ID)
			arguments, err := argumentsOf(*entry.Tool, blob)
			if err != nil {
				return c, err
			}
			m := join(entry, called() && note.Batch != "" && note.Batch != batch)
			m.Calls, batch = append(m.Calls, model.Call{ID: note.CallID, Name: entry.Tool.Name, Arguments: arguments}), cmp.Or(note.Batch, batch)
			c.Messages = append(c.Messages, resultOf(entry, note))
		}
	}
	// Reasoning that led to nothing, because its turn was stopped, cannot be sent back alone.
	c.Messages = slices.DeleteFunc(c.Messages, func(m Message) bool { return m.Role == model.Assistant && m.Text == "" && m.Calls == nil })
	return c, nil
}

func imagesOf(entry sessions.Entry) (images []model.Image) {
	for _, a := range entry.Attachments {
		for _, id := range a.ModelBlobs() {
			images = append(images, model.Image{BlobID: id})
		}
	}
	return images
}

// sliceNotes tells which of an entry's pictures are the slices of one image.
func sliceNotes(entry sessions.Entry) string {
	var notes strings.Builder
	first := 1
	for _, a := range entry.Attachments {
		count := len(a.ModelBlobs())
		if count > 1 {
			fmt.Fprintf(&notes, "\n[Pictures %d to %d are overlapping slices, in order, of one image of %d × %d pixels.]",
				first, first+count-1, a.Width, a.Height)
		}
		first += count
	}
	return notes.String()
}

// argumentsOf gives an empty object for arguments that were malformed or are lost, since providers take nothing but an object.
func argumentsOf(tool sessions.Tool, blob func(id string) ([]byte, error)) (arguments json.RawMessage, err error) {
	if arguments = tool.Input; tool.Truncated["input"] != "" {
		arguments, err = blob(tool.Truncated["input"])
	}
	if !isObject(arguments) {
		arguments = json.RawMessage("{}")
	}
	return arguments, err
}

func isObject(data json.RawMessage) bool {
	return strings.HasPrefix(strings.TrimSpace(string(data)), "{") && json.Valid(data)
}

func resultOf(entry sessions.Entry, note CallNote) Message {
	tool := entry.Tool
	text := cmp.Or(note.Result, tool.Output)
	// Only a person who looks at the context during a turn sees an open call.
	if !tool.Finished() {
		text = "[This call is still waiting or running.]"
	} else if tool.Status == sessions.ToolStopped {
		text = strings.TrimSpace(text + "\n[The turn was stopped before this call finished. It may have done part of its work, or none.]")
	}
	return Message{EntryID: entry.ID, Message: model.Message{
		Role: model.Result, CallID: note.CallID, Tool: tool.Name, Text: cmp.Or(text, "(no output)") + sliceNotes(entry),
		Failed: tool.Finished() && tool.Status != sessions.ToolCompleted, Images: imagesOf(entry),
	}}
}

const (
	// BytesPerToken is fewer than prose has, so that code and other scripts are not underestimated by much.
	BytesPerToken = 3
	imageTokens   = 1600
	// messageTokens is what a provider wraps each message in.
	messageTokens = 8
)

// Tokens estimates the size of messages.
func Tokens(messages []Message) (tokens int64) {
	for _, m := range messages {
		size := len(m.Text) + len(m.CallID)
		for _, call := range m.Calls {
			size += len(call.ID) + len(call.Name) + len(call.Arguments)
		}
		for _, block := range m.Reasoning {
			size += len(block)
		}
		tokens += int64(size/BytesPerToken + len(m.Images)*imageTokens + messageTokens)
	}
	return tokens
}

// Split returns where the last messages begin that come to at most keep tokens, without parting a call
// from its result. What the model has not yet answered is kept beyond that: a prompt whatever its size,
// and the last calls with their results if they come to at most most.
func Split(messages []Message, keep, most int64) int {
	split, size := len(messages), int64(0)
	for i := split - 1; i >= 0; i-- {
		size += Tokens(messages[i : i+1])
		last := messages[len(messages)-1].Role
		unanswered := split == len(messages) && (last == model.User || last == model.Result && size <= most)
		if size > keep && !unanswered {
			break
		}
		if messages[i].Role != model.Result {
			split = i
		}
	}
	return split
}
