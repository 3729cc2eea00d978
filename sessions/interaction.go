package sessions

import "time"

// Interaction is something an agent waits on a person for.
type Interaction struct {
	ID        string `json:"id"`
	SessionID string `json:"sessionId"`
	TurnID    string `json:"turnId,omitempty"`
	// The tool entry that made the request.
	EntryID string            `json:"entryId,omitempty"`
	Kind    InteractionKind   `json:"kind"`
	Status  InteractionStatus `json:"status"`
	Title   string            `json:"title"`
	// The call, as it stood when the agent asked.
	Tool *Tool `json:"tool,omitempty"`
	// Markdown. When cut, `tool.truncated.plan` holds all of it.
	Plan string `json:"plan,omitempty"`
	// A unified diff from the session's last plan, if that was not approved.
	PlanDiff  string     `json:"planDiff,omitempty"`
	Questions []Question `json:"questions,omitempty"`
	// Set if the question is Switchboard's own, about a budget or a loop.
	Halt *Halt `json:"halt,omitempty"`
	// Set if a team run asks it. If a restart withdraws it, the run asks again under a new id and with the same key.
	RepeatKey string `json:"repeatKey,omitempty"`
	// For a command: which of its parts rules cover.
	Coverage *Coverage `json:"coverage,omitempty"`
	// The rules that put it to a person, whatever the mode.
	AskedBy    *Decider    `json:"askedBy,omitempty"`
	CreatedAt  time.Time   `json:"createdAt"`
	ExpiresAt  time.Time   `json:"expiresAt,omitzero"`
	Resolution *Resolution `json:"resolution,omitempty"`
	// Set if it came in an imported file, and so is known only by that file's word.
	Imported bool `json:"imported,omitempty"`
}

// InteractionKind says what an agent is asking for.
type InteractionKind string

// The kinds of interaction.
const (
	ApprovalKind InteractionKind = "approval"
	PlanKind     InteractionKind = "plan"
	QuestionKind InteractionKind = "question"
	// PurgeKind is only in the audit, where it stands for a session that was purged.
	PurgeKind InteractionKind = "purge"
)

// InteractionStatus says how an interaction ended. An answered question is approved.
type InteractionStatus string

// The statuses of an interaction.
const (
	Pending   InteractionStatus = "pending"
	Approved  InteractionStatus = "approved"
	Rejected  InteractionStatus = "rejected"
	Expired   InteractionStatus = "expired"
	Withdrawn InteractionStatus = "withdrawn"
)

// Question is one thing that an agent wants to know.
type Question struct {
	ID   string `json:"id"`
	Text string `json:"text"`
	// Empty when the answer is free text.
	Options  []Option `json:"options"`
	Multiple bool     `json:"multiple,omitempty"`
	Required bool     `json:"required,omitempty"`
	// One answer in the person's own words is taken, beside the options or in their place.
	FreeText bool `json:"freeText,omitempty"`
	// The answer must be a "number" or an "integer".
	Format string `json:"format,omitempty"`
}

// Option is one possible answer to a question.
type Option struct {
	Label       string `json:"label"`
	Description string `json:"description,omitempty"`
}

// Resolution records who ended an interaction, and with what.
type Resolution struct {
	By       Decider `json:"by"`
	Feedback string  `json:"feedback,omitempty"`
	// Question id to the labels chosen or the text typed.
	Answers map[string][]string `json:"answers,omitempty"`
	// For an approved plan, the mode in which the session went on.
	Mode Mode      `json:"mode,omitempty"`
	At   time.Time `json:"at"`
}

// NoteLead comes before a decision's note where that is added to a call's result.
const NoteLead = "\nThe operator says: "

// Decider is who or what made a decision.
type Decider struct {
	Kind DeciderKind `json:"kind"`
	// A person's device, a mode, what the rules say, or the system's reason.
	Name     string   `json:"name"`
	DeviceID string   `json:"deviceId,omitempty"`
	RuleIDs  []string `json:"ruleIds,omitempty"`
}

// DeciderKind is the sort of thing that made a decision.
type DeciderKind string

// The kinds of decider.
const (
	ByPerson DeciderKind = "person"
	ByRule   DeciderKind = "rule"
	ByMode   DeciderKind = "mode"
	BySystem DeciderKind = "system"
)

// Decision is the outcome of an interaction, as the transcript shows it.
type Decision struct {
	InteractionID string            `json:"interactionId"`
	Kind          InteractionKind   `json:"kind"`
	Status        InteractionStatus `json:"status"`
	Questions     []Question        `json:"questions,omitempty"`
	Resolution    Resolution        `json:"resolution"`
}

// SystemDecider returns Switchboard itself as the one who decided, for a reason.
func SystemDecider(reason string) Decider { return Decider{Kind: BySystem, Name: reason} }
