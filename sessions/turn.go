package sessions

import (
	"strings"
	"time"

	"switchboard/internal/fault"
)

// Turn is one prompt and all the work that follows from it.
type Turn struct {
	ID        string     `json:"id"`
	SessionID string     `json:"sessionId"`
	Status    TurnStatus `json:"status"`
	Text      string     `json:"text"`
	Extras
	// Set on a local turn that runs a shell command.
	Shell *Shell `json:"shell,omitempty"`
	// Set if the agent began this work by itself, so that it has no prompt.
	ByAgent bool `json:"byAgent,omitempty"`
	// Set on a prompt that a team's member was sent while its run was not going on.
	OutsideRun bool `json:"outsideRun,omitempty"`
	// The turn that was cut short, and that this one takes up. It starts before the prompts that were queued earlier.
	Continues string `json:"continues,omitempty"`
	// Set in a list too long to carry every prompt whole. `turn/get` has all of it.
	TextCut     bool         `json:"textCut,omitempty"`
	Attachments []Attachment `json:"attachments,omitempty"`
	Behavior    Behavior     `json:"behavior,omitempty"`
	Options     *TurnOptions `json:"options,omitempty"`
	// A held turn stays queued until it is released or canceled.
	Held bool `json:"held,omitempty"`
	// Set if a usage limit, a budget or a loop holds it, so that it is released when that work goes on.
	HeldWithWork bool `json:"heldWithWork,omitempty"`
	// Set while a queued turn is being edited. It does not start, nor does any behind it but a `newTurn` sent since.
	PausedAt        time.Time `json:"pausedAt,omitzero"`
	CancelRequested bool      `json:"cancelRequested,omitempty"`
	// The turn that took this prompt in. Until the model is known to have had it, it is still `queued`, and is held
	// if that turn does not complete.
	SteeredInto string    `json:"steeredInto,omitempty"`
	Error       string    `json:"error,omitempty"`
	CreatedAt   time.Time `json:"createdAt"`
	StartedAt   time.Time `json:"startedAt,omitzero"`
	FinishedAt  time.Time `json:"finishedAt,omitzero"`
}

// Shell is a command line that no agent asked for. The turn's text is "!" and that line.
type Shell struct {
	// Who typed it. Without that, it waits for a person's approval.
	By *Decider `json:"by,omitempty"`
	// Set for the command that sets a worktree up.
	Setup bool `json:"setup,omitempty"`
}

// TurnOptions override a session's settings for one turn.
type TurnOptions struct {
	Model           string `json:"model,omitempty"`
	ReasoningEffort string `json:"reasoningEffort,omitempty"`
	// For the built-in agent: only these of the session's tools. An empty list means none.
	AllowedTools []string `json:"allowedTools,omitzero"`
	// For the built-in agent: none of these.
	DisabledTools []string `json:"disabledTools,omitempty"`
	// An execution profile that restricts this turn beyond the session's own.
	Profile string `json:"profile,omitempty"`
}

// TurnStatus says how far a turn is.
type TurnStatus string

// The statuses of a turn.
const (
	Queued      TurnStatus = "queued"
	Running     TurnStatus = "running"
	Completed   TurnStatus = "completed"
	Failed      TurnStatus = "failed"
	Canceled    TurnStatus = "canceled"
	Interrupted TurnStatus = "interrupted"
)

// Finished reports whether the turn has ended.
func (t Turn) Finished() bool { return t.Status != Queued && t.Status != Running }

// Ended returns the turn as it is once it has ended in some way, just now.
func (t Turn) Ended(status TurnStatus) Turn {
	t.Status = status
	t.FinishedAt = Now()
	t.Held = false
	t.HeldWithWork = false
	t.PausedAt = time.Time{}
	return t
}

// Paused reports whether the turn is being edited.
func (t Turn) Paused() bool { return !t.PausedAt.IsZero() }

// TurnLister returns a function that passes turns through until their text comes to 2 MiB, and cuts
// the text of later ones short, so that a list of them fits in one message.
func TurnLister() func(Turn) Turn {
	const budget, short = 2 << 20, 256
	total := 0
	return func(t Turn) Turn {
		if total += len(t.Text) + len(t.Sent); total > budget && len(t.Text)+len(t.Sent) > short {
			t.Text, t.TextCut = strings.Clone(Cut(t.Text, short)), true
			t.Sent, t.Context = "", nil
		}
		return t
	}
}

// Behavior says what a prompt does when a turn is running.
type Behavior string

// The behaviors of a prompt.
const (
	NewTurn  Behavior = "newTurn"
	FollowUp Behavior = "followUp"
	Steer    Behavior = "steer"
)

// Check refuses a behavior that does not exist.
func (b Behavior) Check() error {
	if b != NewTurn && b != FollowUp && b != Steer {
		return fault.Invalid.Errorf("there is no behavior %.40q: use newTurn, followUp or steer", b)
	}
	return nil
}

// RunGoesOn reports whether a team run takes up its interrupted turn after a restart. It does not for a shell
// command that was cut short, or if it was being canceled.
func (t Turn) RunGoesOn() bool { return !t.Local && !t.CancelRequested }
