// Package agent is the interface between a live session and whatever does its work.
package agent

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"switchboard/backend/skills"
	"switchboard/internal/proc"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

// ErrUnresponsive, as the cause of the end of a conversation's context, says that the agent has had
// its time to stop, and is to be killed at once.
var ErrUnresponsive = errors.New("the agent did not stop when asked")

// ErrLimited is wrapped by the error of an agent that says that its account may use no more for now.
var ErrLimited = errors.New("has reached a usage limit")

// ErrUnauthorized is wrapped by the error of an agent whose login or key was refused.
var ErrUnauthorized = errors.New("has no valid login or key")

// Agent starts conversations. It is safe for concurrent use.
type Agent interface {
	Info() protocol.AgentInfo
	// Start begins or resumes a conversation, which lasts until ctx ends or it is closed.
	Start(ctx context.Context, options Options, host Host) (Conversation, error)
}

// Options is what a conversation starts from.
type Options struct {
	Workspace string
	// Origin is the folder that the workspace stands for, if that is in a worktree.
	Origin string
	// Shows reports whether a file may be copied into the log before a request about it is decided.
	Shows func(path string) bool
	// Rules returns those in force for the session, which tell an agent what it must not do unasked.
	// It is nil unless it works for a session.
	Rules func() []sessions.Rule
	// Ruling says whether those deny a call, want a person asked, or else have nothing against it. It is set with Rules.
	Ruling func(_ sessions.Tool, isSandboxed bool) sessions.RuleAction
	// Hidden returns a test for whether those keep it from reading a file. It is set with Rules.
	Hidden func() func(path string) bool
	// NamesPrivate reports whether a call names one of the user's own files outside the workspace. It is set with Rules.
	NamesPrivate func(sessions.Tool) bool
	// Journal is nil unless it works for a session.
	Journal Journal
	// Gallery is nil unless there is a transcript.
	Gallery Gallery
	// Past is nil for a probe and for an aside.
	Past Past
	// Skills returns those that the session has now. It is nil unless it works for a session.
	Skills func() []skills.Skill
	// Attached is the folder in which the session's attached files appear. It is empty unless it works for a session.
	Attached string
	// Titled is told each title that the agent gives the conversation. It is nil unless it works for a session.
	Titled func(title string)
	// Equipment is set for a team's member.
	Equipment *Equipment
	// Ref resumes the conversation that an earlier AgentState named. Empty begins a new one.
	Ref string
	// Replay has the host told all that was said and done in that conversation, which must be possible.
	Replay bool
	// Aside is set if it is started to answer one question, with no tools, and to keep no record of that.
	Aside bool
	// Probe is set if it is started only to bring its Info up to date, which Start then waits for.
	Probe bool
	// Sandbox is set if all that is started with the ledger runs in one.
	Sandbox Sandbox
	// Usage is what the session has consumed before.
	Usage  sessions.Usage
	Ledger proc.Ledger
	Log    *slog.Logger
}

// Settings are the session's choices that the agent has to know. An empty one is the agent's default.
type Settings struct {
	Plan bool
	// PlanOnly is set if a profile keeps the turn in plan mode, whatever becomes of the session's.
	PlanOnly bool
	Model    string
	Effort   string
	// AllowedTools, unless nil, and DisabledTools narrow the session's tools for one turn.
	AllowedTools, DisabledTools []string
}

// Conversation is a running agent. Configure, Run and Close are called one at a time.
type Conversation interface {
	// Configure applies settings. It is called before every Run.
	Configure(ctx context.Context, settings Settings) error
	// Run does one turn, taking in what steers it can. The end of ctx asks the agent to stop; Run
	// returns once it has, or the conversation has ended.
	Run(ctx context.Context, prompt Prompt, steers <-chan *Steer) error
	// Ended is closed when the agent has ended by itself.
	Ended() <-chan struct{}
	// Close ends the agent and all that it started. If it had ended by itself, the error says how.
	Close() error
}

// Titler is an agent that may give its conversations titles by itself.
type Titler interface {
	GivesTitles() bool
}

// Priced is an agent whose cost is known only for some models.
type Priced interface {
	// KnowsPrice takes "" for the default model.
	KnowsPrice(model string) bool
}

// Perishable is a conversation that may have to be started again before a turn.
type Perishable interface {
	// Outdated may be called at any time.
	Outdated() bool
	// LacksRules reports whether it would do unasked what a rule, which is new since it started, forbids.
	LacksRules() bool
}

// Prompt is what a person says to an agent.
type Prompt struct {
	// Context is what the agent is told before it.
	Context string
	Text    string
	Images  []Image
	// PlaceImages, if set, is for an agent that takes no images. It puts them in files, and returns a Text that names those.
	PlaceImages func() (text string, err error)
}

// Image is a picture that is fit for a model.
type Image struct {
	MimeType string
	Data     []byte
	// Caption is what the model has to be told just before it.
	Caption string
}

// Gallery puts the images that an agent returns in the transcript. Its errors say why one was left out.
type Gallery interface {
	// ShowInCall adds one to a call that has been reported, and has not finished.
	ShowInCall(callID string, data []byte) error
	// ShowInReply adds one to the reply that is streaming.
	ShowInReply(data []byte) error
}

// Host is the session, as its agent sees it. Its methods are safe for concurrent use, and block while
// the log is behind, which is what slows a fast agent.
type Host interface {
	Asker
	// Text adds to the agent's reply or reasoning. Another kind or messageID begins a new entry.
	Text(kind sessions.EntryKind, messageID, text string)
	// Tool reports the whole present state of a call, with nothing cut.
	Tool(callID string, tool sessions.Tool)
	Todos(todos []sessions.Todo)
	Usage(usage sessions.Usage)
	State(state sessions.AgentState)
	// Background reports all that the agent keeps going between its turns.
	Background(all []sessions.Background)
	// BeginTurn makes a turn of work that the agent has begun by itself. It waits while anything but the agent has the
	// session, and reports false if the agent has a prompt, whose turn covers the work.
	// wait is called once, and returns when that work is over. The end of its context asks the agent to stop.
	BeginTurn(wait func(context.Context) error) bool
}

// Asker is the part of a Host that a sandbox needs.
type Asker interface {
	// Ask puts a request to the policy or a person. The channel gives one answer, once that is
	// durable, unless the conversation ends first. The end of ctx withdraws the request.
	Ask(ctx context.Context, request Request) <-chan Answer
	Notice(text string)
}

// Request is something that an agent waits on.
type Request struct {
	Kind sessions.InteractionKind
	// CallID names the open tool call that asks, if there is one.
	CallID    string
	Title     string
	Tool      *sessions.Tool
	Plan      string
	Questions []sessions.Question
	// Operators is set if the command is no agent's, so that only deny rules bear on it.
	Operators bool
	// Granted approves what neither a rule nor the mode decides.
	Granted *sessions.Decider
	// Lasting is set if it belongs to no turn, and so waits on when the one that is running ends.
	Lasting bool
	// SkipsHidden is set on a search that passes over the files in Options.Hidden.
	SkipsHidden bool
	// Patience, unless zero, is how long the agent can wait for the answer.
	Patience time.Duration
	// RepeatKey is set if it is asked again after a restart, and is then the same.
	RepeatKey string
	// Sandbox is set if the agent is in one.
	Sandbox *Containment
}

// Answer is how a request ended.
type Answer struct {
	Status   sessions.InteractionStatus
	By       sessions.Decider
	Feedback string
	Answers  map[string][]string
}
