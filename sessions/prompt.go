package sessions

import "encoding/json"

// Extras is what a prompt has beside its text and attachments.
type Extras struct {
	// Set on `/clear`, after which an outside agent knows nothing of what came before.
	Clears bool `json:"clears,omitempty"`
	// What the agent is sent in place of the text: a template or skill expanded, and the editor's context added.
	Sent string `json:"sent,omitempty"`
	// What the sender's editor showed, with long texts cut.
	Context *EditorContext `json:"context,omitempty"`
	// Set on a command that runs with no model, and on the entries of its turn, which are no part of the agent's context.
	Local bool `json:"local,omitempty"`
	// Set on a prompt from which no memory is drawn: a program wrote it, or a profile forbade that when it was sent.
	Unremembered bool `json:"unremembered,omitempty"`
	// Set on the words with which Switchboard has an agent go on after its turn was cut short. They may quote the operator.
	Automatic bool `json:"automatic,omitempty"`
}

// EditorContext is what an editor shows when a prompt is sent from it. At most 256 KiB.
type EditorContext struct {
	ActiveFile  string       `json:"activeFile,omitempty"`
	OpenFiles   []string     `json:"openFiles,omitempty"`
	Selection   *Selection   `json:"selection,omitempty"`
	Diagnostics []Diagnostic `json:"diagnostics,omitempty"`
}

// Selection is selected text. It may also be given as just that text.
type Selection struct {
	Text string `json:"text"`
	// The active file, if left out. Lines count from 1.
	File      string `json:"file,omitempty"`
	StartLine int    `json:"startLine,omitempty"`
	EndLine   int    `json:"endLine,omitempty"`
}

// Diagnostic is a problem that an editor marks. It may also be given as just its message.
type Diagnostic struct {
	Message string `json:"message"`
	File    string `json:"file,omitempty"`
	Line    int    `json:"line,omitempty"`
	// Such as "error" or "warning".
	Severity string `json:"severity,omitempty"`
}

// UnmarshalJSON takes a text or an object.
func (s *Selection) UnmarshalJSON(data []byte) error {
	type object Selection
	return textOr(data, &s.Text, (*object)(s))
}

// UnmarshalJSON takes a text or an object.
func (d *Diagnostic) UnmarshalJSON(data []byte) error {
	type object Diagnostic
	return textOr(data, &d.Message, (*object)(d))
}

func textOr(data []byte, text *string, object any) error {
	if json.Unmarshal(data, text) == nil {
		return nil
	}
	return json.Unmarshal(data, object)
}

// Recall says which memories a turn was given.
type Recall struct {
	Memories []MemoryUse `json:"memories"`
	// How many core memories were in scope, but past the limit of 100, or of 12,000 characters together.
	CoreLeftOut int `json:"coreLeftOut"`
}

// MemoryUse is one of them.
type MemoryUse struct {
	MemoryID string `json:"memoryId"`
	Text     string `json:"text"`
	// Why it was chosen, as a sentence.
	Reason string `json:"reason"`
}
