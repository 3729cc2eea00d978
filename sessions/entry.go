package sessions

import (
	"cmp"
	"encoding/json"
	"strings"
	"time"
)

// PreviewLimit is how many bytes of a tool's input, output or diff an event carries.
const PreviewLimit = 16 << 10

// Entry is one node of a session's transcript tree.
type Entry struct {
	ID       string    `json:"id"`
	ParentID string    `json:"parentId,omitempty"`
	TurnID   string    `json:"turnId,omitempty"`
	Kind     EntryKind `json:"kind"`
	// For a tool entry, the plan that it proposed, if any.
	Text        string       `json:"text"`
	Attachments []Attachment `json:"attachments,omitempty"`
	Extras
	// Set on a context entry that holds memories.
	Recall *Recall `json:"recall,omitempty"`
	Tool   *Tool   `json:"tool,omitempty"`
	Label  string  `json:"label,omitempty"`
	// How the last request that this tool call made was decided.
	Decision *Decision `json:"decision,omitempty"`
	// On a prompt that joined a running turn, the id of its own turn. On a notice, it says that the agent was stopped before it
	// had read that prompt, which is then no part of the conversation.
	SteerID string `json:"steerId,omitempty"`
	// Set on a notice that reports a failure.
	Error bool `json:"error,omitempty"`
	// Set on a compaction or a checkpoint of the built-in agent.
	Snapshot *Snapshot `json:"snapshot,omitempty"`
	// What the agent needs to rebuild its context, such as a call id. Clients ignore it.
	Opaque json.RawMessage `json:"opaque,omitempty"`
	// The blobs that the opaque part refers to.
	OpaqueBlobs []string  `json:"opaqueBlobs,omitempty"`
	CreatedAt   time.Time `json:"createdAt"`
	// Absent while the entry is open.
	CompletedAt time.Time `json:"completedAt,omitzero"`
}

// EntryKind says what an entry holds.
type EntryKind string

// The kinds of entry.
const (
	UserEntry      EntryKind = "user"
	AssistantEntry EntryKind = "assistant"
	ReasoningEntry EntryKind = "reasoning"
	ToolEntry      EntryKind = "tool"
	NoticeEntry    EntryKind = "notice"
	// CompactionEntry has a summary as its text. CheckpointEntry is an edit of the context.
	CompactionEntry EntryKind = "compaction"
	CheckpointEntry EntryKind = "checkpoint"
	// ContextEntry is what the agent was told along with the prompt before it: memories, and what profiles and plugins add.
	ContextEntry EntryKind = "context"
	// BranchSummaryEntry tells of a branch that was left.
	BranchSummaryEntry EntryKind = "branchSummary"
)

// Snapshot is a context that takes the place of all the entries before it. They stay in the transcript.
type Snapshot struct {
	// The blob that holds its messages.
	BlobID string `json:"blobId"`
	// Who asked for it: "operator", "model", or "system" for a compaction that happened by itself.
	By string `json:"by"`
	// For a compaction, the first entry that stayed as it was. Absent if all were summarised.
	FirstKeptEntryID string `json:"firstKeptEntryId,omitempty"`
	// The context's size. Tokens are partly estimated.
	MessagesBefore int   `json:"messagesBefore"`
	MessagesAfter  int   `json:"messagesAfter"`
	TokensBefore   int64 `json:"tokensBefore"`
	TokensAfter    int64 `json:"tokensAfter"`
}

// Tool is one call of a tool.
type Tool struct {
	Name   string     `json:"name"`
	Kind   ToolKind   `json:"kind"`
	Title  string     `json:"title"`
	Status ToolStatus `json:"status"`
	// The arguments. When cut, a string holding the start of their JSON.
	Input   json.RawMessage `json:"input"`
	Command string          `json:"command,omitempty"`
	// What the agent says that its command is for. Nothing checks that.
	Description string `json:"description,omitempty"`
	// The folder that the command runs in, where the agent says.
	Cwd   string   `json:"cwd,omitempty"`
	Paths []string `json:"paths,omitempty"`
	// Set if a sandbox asks to connect to this host and port.
	Host string `json:"host,omitempty"`
	// Set if the command is to run outside the session's sandbox.
	Outside bool `json:"outside,omitempty"`
	// A unified diff, of one file or several.
	Diff   string `json:"diff,omitempty"`
	Output string `json:"output,omitempty"`
	// Set on a call that starts a subagent.
	Subagent *Subagent `json:"subagent,omitempty"`
	// Set on a call that a subagent makes.
	Caller *Caller `json:"caller,omitempty"`
	// In a team run, the place of the attempt that this shows among the run's attempts, from 1.
	Attempt int `json:"attempt,omitempty"`
	// The name of each field that was cut, to the blob that holds all of it as text (`paths`: one a line).
	Truncated map[string]string `json:"truncated,omitempty"`
}

// ToolKind says what sort of thing a tool does.
type ToolKind string

// The kinds of tool.
const (
	ToolRead       ToolKind = "read"
	ToolSearch     ToolKind = "search"
	ToolEdit       ToolKind = "edit"
	ToolDelete     ToolKind = "delete"
	ToolMove       ToolKind = "move"
	ToolExecute    ToolKind = "execute"
	ToolFetch      ToolKind = "fetch"
	ToolThink      ToolKind = "think"
	ToolSwitchMode ToolKind = "switch_mode"
	ToolOther      ToolKind = "other"
)

// ToolStatus says how far a tool call is.
type ToolStatus string

// The statuses of a tool call.
const (
	ToolPending   ToolStatus = "pending"
	ToolRunning   ToolStatus = "running"
	ToolCompleted ToolStatus = "completed"
	ToolFailed    ToolStatus = "failed"
	// ToolStopped is a call whose turn ended before the agent said how it went.
	ToolStopped ToolStatus = "stopped"
)

// Finished reports whether the call has ended.
func (t Tool) Finished() bool { return t.Status != ToolPending && t.Status != ToolRunning }

// Searchable returns what a search looks at: prompts, replies, plans, summaries, commands and paths.
func (e Entry) Searchable() string {
	switch {
	case e.Kind == ReasoningEntry || e.Kind == NoticeEntry || e.Kind == CheckpointEntry || e.Kind == ContextEntry:
		return ""
	case e.Tool == nil:
		return e.Text
	}
	return strings.Join(append([]string{e.Text, e.Tool.Command}, e.Tool.Paths...), "\n")
}

// Gist returns the start of an entry, on one line.
func (e Entry) Gist() string {
	const length = 120
	text := e.Text
	if e.Tool != nil {
		text = cmp.Or(e.Tool.Command, e.Tool.Title, e.Tool.Name)
	}
	return Cut(strings.Join(strings.Fields(Cut(text, 4*length)), " "), length)
}

// Extend returns the entry with a delta added to its text, or to its tool's output.
func (e Entry) Extend(delta string) Entry {
	if e.Tool == nil {
		e.Text += delta
		return e
	}
	tool := *e.Tool
	tool.Output += delta
	e.Tool = &tool
	return e
}

// Notice returns an entry in which Switchboard itself tells of something.
func Notice(text string) Entry { return Entry{Kind: NoticeEntry, Text: Cut(text, PreviewLimit)} }

// CallMark returns the opaque part of a tool call's entry, which holds the agent's own id for the call.
func CallMark(callID string) json.RawMessage {
	mark, _ := json.Marshal(map[string]string{"callId": Cut(callID, NameLimit)})
	return mark
}
