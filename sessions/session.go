// Package sessions defines a session's log: its events, the objects they carry, and the pure fold
// that turns the one into the other. It does no I/O.
package sessions

import (
	"strings"
	"time"

	"switchboard/internal/fault"
)

// Session is one conversation with one agent in one workspace.
type Session struct {
	ID string `json:"id"`
	// The number of the last event that this object reflects.
	Seq int64 `json:"seq"`
	// The name of its home machine.
	Machine   string `json:"machine"`
	MachineID string `json:"machineId"`
	Agent     string `json:"agent"`
	// An absolute folder with no symlinks in it.
	Workspace string `json:"workspace"`
	// Set if the workspace is in a worktree that Switchboard made.
	Worktree *SessionWorktree `json:"worktree,omitempty"`
	// The link of the pull request that was opened from it, that it began from, or that it was told to watch.
	PullRequest string `json:"pullRequest,omitempty"`
	// What is known of that. A session that only took the link along from another may have none.
	Pull *Pull `json:"pull,omitempty"`
	// Empty until it is named or gets its first prompt.
	Name string `json:"name"`
	// Absent if the name was given, and then nothing but a person replaces it.
	NamedFrom NameSource `json:"namedFrom,omitempty"`
	// Absent outside a git repository, until a turn changes files.
	Checkout *Checkout `json:"checkout,omitempty"`
	Pinned   bool      `json:"pinned,omitempty"`
	// Set while it is archived, which a prompt ends.
	ArchivedAt time.Time `json:"archivedAt,omitzero"`
	Mode       Mode      `json:"mode"`
	// Absent while the agent's own default is used.
	Model           string `json:"model,omitempty"`
	ReasoningEffort string `json:"reasoningEffort,omitempty"`
	// How long an interaction waits before it expires, such as "300s". Absent: for ever.
	ApprovalTimeout string `json:"approvalTimeout,omitempty"`
	// For the built-in agent: the only tools that it has, and what replaces its usual instructions.
	Tools        []string `json:"tools,omitzero"`
	SystemPrompt string   `json:"systemPrompt,omitempty"`
	// The execution profiles that restrict it, for life, and the label that they give it.
	Profiles []string `json:"profiles,omitempty"`
	Persona  string   `json:"persona,omitempty"`
	Status   Status   `json:"status"`
	// How the last turn that ran has ended. Absent while one runs, or once the branch has moved from one that stopped. For a team run it is how the run has ended, so local turns do not count.
	LastTurn TurnStatus `json:"lastTurn,omitempty"`
	// Set while its prompts are held because its agent cannot work, until a turn starts or they are released.
	Hold *Hold `json:"hold,omitempty"`
	// Its own budget. `budget/get` has the one in force, with the machine's default and its profiles'.
	Budget Budget `json:"budget,omitzero"`
	// What a person has raised its profiles' budget to. A fork does not take this along.
	Raised Amounts `json:"raised,omitzero"`
	// What counts against its budget beside its usage: the time that it has worked under one, and what its original had spent.
	Counted Amounts `json:"counted,omitzero"`
	// Set while its agent waits to start, because the machine runs as many as `max_agents` allows.
	InLineSince time.Time `json:"inLineSince,omitzero"`
	// Set if a schedule began it.
	Scheduled *Scheduled `json:"scheduled,omitempty"`
	// The timers that its agent has set, and the commands that it has left running. They keep the agent from being ended
	// as idle, and a restart waits for them.
	Background []Background `json:"background,omitempty"`
	// Those that were ended with the agent's process, until the agent has been told so.
	EndedBackground []Background `json:"endedBackground,omitempty"`
	// The start of the first prompt.
	FirstPrompt string `json:"firstPrompt,omitempty"`
	// Set while it has had no prompt, and a client holds an unsent one for it.
	HasDraft bool `json:"hasDraft,omitempty"`
	// Completed user and assistant entries.
	MessageCount int `json:"messageCount"`
	// The last entry of the active branch.
	LeafID string `json:"leafId,omitempty"`
	// The session that it was forked or cloned from, which may be gone.
	ParentID string `json:"parentId,omitempty"`
	// Set on a child of a team run, which is its parent.
	Member *Member `json:"member,omitempty"`
	// Set once its agent has taken over a conversation that it did not hold itself, or could not go back in.
	HandedOff bool `json:"handedOff,omitempty"`
	// Set with `handedOff` if the conversation was only retold, and has kept its agent, its machine and its origin.
	// That happens after going back, or in a fork or a clone.
	OnlyRetold bool      `json:"onlyRetold,omitempty"`
	CreatedAt  time.Time `json:"createdAt"`
	UpdatedAt  time.Time `json:"updatedAt"`
	// Set while it is in the trash.
	TrashedAt time.Time `json:"trashedAt,omitzero"`
}

// Scheduled says which run of a schedule a session is.
type Scheduled struct {
	ScheduleID string    `json:"scheduleId"`
	DueAt      time.Time `json:"dueAt"`
	// Set if the run was missed or could not start. The session then only tells of that.
	NotRun bool `json:"notRun,omitempty"`
}

// SessionWorktree is a checkout made for a session, which its forks may share.
type SessionWorktree struct {
	// Its top folder.
	Path   string `json:"path"`
	Branch string `json:"branch"`
	// The branch that it began from, or else the commit.
	Base string `json:"base"`
	// The folder that the workspace stands for. Rules, trust, profiles and allowed folders go by it.
	Origin string `json:"origin"`
	// Set while the branch is still to be named after the session's title.
	Provisional bool `json:"provisional,omitempty"`
}

// Checkout is what a list says of a session's files, as of its start, its last turn or the last command that changed them.
// It is replaced and never changed, since copies of the session share it.
type Checkout struct {
	// The host and the path of the repository's first remote, such as "github.com/acme/shop". It is the same on every machine.
	Remote string `json:"remote,omitempty"`
	// The repository's main folder.
	Root   string `json:"root,omitempty"`
	Branch string `json:"branch,omitempty"`
	// The totals of `changes/list`.
	Files     int `json:"files,omitempty"`
	Additions int `json:"additions,omitempty"`
	Deletions int `json:"deletions,omitempty"`
}

// NameSource says where a name came from that nobody chose.
type NameSource string

// The sources of a name.
const (
	NameFromPrompt NameSource = "prompt"
	NameFromAgent  NameSource = "agent"
)

// Origin returns the folder that was chosen for the session.
func (s Session) Origin() string {
	if s.Worktree != nil {
		return s.Worktree.Origin
	}
	return s.Workspace
}

// CheckNotTrashed refuses a session that is in the trash.
func (s Session) CheckNotTrashed() error {
	if !s.TrashedAt.IsZero() {
		return fault.Invalid.Errorf("this session is in the trash: restore it first")
	}
	return nil
}

// Prompted reopens a closed or archived session, and names one after its first prompt. The text may be empty.
func (s *Session) Prompted(text string) {
	if s.Status == Closed {
		s.Status = Idle
	}
	s.ArchivedAt = time.Time{}
	if text != "" {
		s.HasDraft = false
	}
	text = strings.TrimSpace(text)
	if s.FirstPrompt != "" || text == "" {
		return
	}
	s.FirstPrompt = Cut(text, ExcerptLimit)
	if s.Name == "" {
		s.Name = nameFrom(s.FirstPrompt)
		s.NamedFrom = NameFromPrompt
	}
}

// nameFrom returns the start of a prompt's first line, in whole words if it can.
func nameFrom(prompt string) string {
	const length = 60
	line, _, _ := strings.Cut(prompt, "\n")
	line = strings.Join(strings.Fields(line), " ")
	short := Cut(line, length)
	if short == line {
		return line
	}
	if space := strings.LastIndexByte(short, ' '); space > length/2 {
		short = short[:space]
	}
	return short + "…"
}

// Hold says why an agent cannot work on a machine for now.
type Hold struct {
	Reason HoldReason `json:"reason"`
	// The error, as the turn failed with it.
	Message string `json:"message"`
	// When the limit ends, in the agent's own words, if it said.
	Resets string `json:"resets,omitempty"`
	// The time at which its work can go on, if that could be told.
	ResetsAt time.Time `json:"resetsAt,omitzero"`
	// Set if its work goes on by itself at that time.
	Resumes bool      `json:"resumes,omitempty"`
	At      time.Time `json:"at"`
	// The turn of this session that failed, if it was one of this session's.
	TurnID string `json:"turnId,omitempty"`
}

// HoldReason is why an agent cannot work.
type HoldReason string

// The reasons for a hold.
const (
	UsageLimit HoldReason = "usageLimit"
	LoggedOut  HoldReason = "login"
)

// Status says what a session is doing.
type Status string

// The statuses of a session.
const (
	Idle    Status = "idle"
	Working Status = "working"
	Waiting Status = "waiting"
	Closed  Status = "closed"
)

// Mode says which requests are decided without a person.
type Mode string

// The modes.
const (
	ModeAsk  Mode = "ask"
	ModeAuto Mode = "auto"
	// ModeSandbox runs the agent in a sandbox, and asks only about what reaches beyond that.
	ModeSandbox Mode = "sandbox"
	ModeYolo    Mode = "yolo"
	ModePlan    Mode = "plan"
)

// RunsUnasked reports whether it lets an agent change files with neither a question nor a sandbox.
func (m Mode) RunsUnasked() bool { return m == ModeAuto || m == ModeYolo }

// ParseMode accepts a mode in any of its spellings.
func ParseMode(name string) (Mode, error) {
	switch strings.ToLower(name) {
	case "ask", "on_request", "build", "edit":
		return ModeAsk, nil
	case "auto":
		return ModeAuto, nil
	case "sandbox":
		return ModeSandbox, nil
	case "yolo", "never", "off":
		return ModeYolo, nil
	case "plan":
		return ModePlan, nil
	}
	return "", fault.Invalid.Errorf("there is no mode %q: use ask, auto, sandbox, yolo or plan", name)
}

// BuiltinAgent is the name of the agent inside the daemon.
const BuiltinAgent = "builtin"

// AgentState is what a session's agent has said about itself. It is empty until the agent first starts.
type AgentState struct {
	// The agent's own name for this conversation, with which it is resumed.
	Ref string `json:"ref,omitempty"`
	// The model and the effort in use.
	Model    string         `json:"model,omitempty"`
	Effort   string         `json:"effort,omitempty"`
	Models   []Choice       `json:"models,omitempty"`
	Efforts  []Choice       `json:"efforts,omitempty"`
	Commands []SlashCommand `json:"commands,omitempty"`
	// Absent until the agent first starts.
	Capabilities *Capabilities `json:"capabilities,omitempty"`
}

// Capabilities lists what an agent can do beyond taking text prompts.
type Capabilities struct {
	Images bool `json:"images"`
	Plan   bool `json:"plan"`
	Steer  bool `json:"steer"`
	Resume bool `json:"resume"`
	// Its tools, system prompt and context can be set and seen. Only the built-in agent's can.
	Context bool `json:"context,omitempty"`
}

// Choice is one value of a setting.
type Choice struct {
	ID   string `json:"id"`
	Name string `json:"name"`
}

// SlashCommand is one of an agent's own commands, run by a prompt that starts with "/" and its name.
type SlashCommand struct {
	Name        string `json:"name"`
	Description string `json:"description,omitempty"`
	Hint        string `json:"hint,omitempty"`
}

// Todo is one item of an agent's to-do list.
type Todo struct {
	Text   string     `json:"text"`
	Status TodoStatus `json:"status"`
}

// TodoStatus says how far a to-do item is.
type TodoStatus string

// The statuses of a to-do item.
const (
	TodoPending    TodoStatus = "pending"
	TodoInProgress TodoStatus = "in_progress"
	TodoCompleted  TodoStatus = "completed"
)

// Usage is what a session has consumed so far, where its agent reports it.
type Usage struct {
	// Tokens in the context now, and how many fit.
	ContextUsed  int64   `json:"contextUsed,omitempty"`
	ContextSize  int64   `json:"contextSize,omitempty"`
	InputTokens  int64   `json:"inputTokens,omitempty"`
	OutputTokens int64   `json:"outputTokens,omitempty"`
	Cost         float64 `json:"cost,omitempty"`
	Currency     string  `json:"currency,omitempty"`
	// Set on a subscription, where the cost is only what the tokens would have cost without it.
	Notional bool `json:"notional,omitempty"`
	// The part of the cost that was spent before the session was imported.
	ImportedCost float64 `json:"importedCost,omitempty"`
	// The part of the cost that is Switchboard's estimate, for requests whose cost the agent has not reported yet.
	EstimatedCost float64 `json:"estimatedCost,omitempty"`
	// By how many tokens the context has grown beyond those that the agent reported. A budget counts them too.
	UnreportedTokens int64 `json:"unreportedTokens,omitempty"`
	// The part of the tokens and the cost that went to side questions and summaries.
	Side Spending `json:"side,omitzero"`
}

// Spending is what some requests to a model have taken.
type Spending struct {
	InputTokens  int64   `json:"inputTokens,omitempty"`
	OutputTokens int64   `json:"outputTokens,omitempty"`
	Cost         float64 `json:"cost,omitempty"`
}

// WithSide returns the usage with more that was spent on the side.
func (u Usage) WithSide(more Spending) Usage {
	u.InputTokens += more.InputTokens
	u.OutputTokens += more.OutputTokens
	u.Cost += more.Cost
	u.Side.InputTokens += more.InputTokens
	u.Side.OutputTokens += more.OutputTokens
	u.Side.Cost += more.Cost
	return u
}

// WithoutSide returns the usage of the conversation alone, which is what its agent counts.
func (u Usage) WithoutSide() Usage {
	u.InputTokens -= u.Side.InputTokens
	u.OutputTokens -= u.Side.OutputTokens
	u.Cost -= u.Side.Cost
	u.Side = Spending{}
	return u
}
