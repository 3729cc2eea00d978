package presets

import (
	"encoding/json"
	"time"

	sdk "github.com/coder/acp-go-sdk"

	"switchboard/sessions"
)

// Dialect reads what a vendor adds to the protocol. Each is tried on every agent, since one that is not recognised
// may be built on a vendor's. Each gives its zero value for what is not that vendor's.
type Dialect struct {
	// ToolName returns the name of the tool that a request is for, with an MCP tool's as MCPName writes it. It reads only
	// what the agent's program writes: a model chooses the arguments and most titles.
	ToolName func(sdk.ToolCallUpdate) string
	// GuessToolName is tried only if a request names its tool in no way.
	GuessToolName func(sdk.ToolCallUpdate) string
	// Questions reads those that are put in a request for permission.
	Questions func(sdk.Meta) []sessions.Question
	// Hold reads the data of an error, and says whether the agent's account cannot work for now.
	Hold func(data json.RawMessage) sessions.HoldReason
	// Signal reads a notification that is not the protocol's, or an update of the session's information.
	Signal func(method string, params json.RawMessage) Signal
	// ListedRate finds the price of one input token for a model, given the description of each model that is offered.
	ListedRate func(model string, descriptions map[string]string) float64
	// Call reads an update of a tool call, given that call's input so far.
	Call func(meta sdk.Meta, input json.RawMessage) CallNews
	// FirstName finds a tool's name in the first report of its call, to show it. GuessFirstName is tried if none does.
	FirstName, GuessFirstName func(sdk.ToolCallUpdate) string
	// Subagent reads an update of a tool call, given that call as it now is. It is tried only on the vendor's own agent.
	Subagent func(sdk.ToolCallUpdate, sessions.Tool) SubagentNews
	// Refusals reads a part of a detached subagent's log, and describes each call that the agent refused without asking.
	// It is set for an agent whose detached subagents cannot ask for permission.
	Refusals func(log []byte) []string
	// Text reads a piece of the reply or the reasoning.
	Text func(text string, meta sdk.Meta) TextNews
	// Todos reads the to-do list from a call, if that sets it.
	Todos func(sessions.Tool) (_ []sdk.PlanEntry, isSet bool)
	// PlanFile returns the path of the plan, if a request for permission stands for the approval of one.
	PlanFile func(sessions.Tool) string
	// BeginsPlanning names the tool that switches the mode to planning, and so has no plan.
	BeginsPlanning string

	// OwnWordsSuffix ends the id of the field that follows a form's choice, for an answer in a person's own words.
	// OwnWordsOption has to be chosen with such an answer. FormBoilerplate ends a form's message that says nothing.
	OwnWordsSuffix, OwnWordsOption, FormBoilerplate string

	// The policy uses the rest on a request that is in the log, given its input.

	// NamelessTool names the tool of a call that has only a kind.
	NamelessTool func(call sessions.Tool, input Object) string
	// CommandFolder finds the folder in which a command runs, if no argument names it.
	CommandFolder func(input Object) string
	// MayQuoteCommand reports whether a command line may have come quoted as one word.
	MayQuoteCommand func(input Object) bool
}

// TextNews is what a piece of text says beyond the protocol. Any part may be absent.
type TextNews struct {
	// Mode is set if the text only announces that mode.
	Mode string
	// Signal is set if the text is the program's, and stands for that.
	Signal *Signal
	// Parent is the call that started the subagent whose text it is.
	Parent string
	// These count the tokens of the request that it ends.
	InputTokens, OutputTokens int64
}

// Signal is what an agent says of its own state, beyond the protocol. Any part may be absent.
type Signal struct {
	// Working and Idle say that it has begun or ended a stretch of work, with or without a prompt.
	Working, Idle bool
	// Cause is an event that may wake it.
	Cause string
	// Failing says that its work has failed, and that the text which follows is the error.
	Failing bool
	// Result ends one round of its work.
	Result *Result
	// Request is one that it has made to its model, if it reports their cost only with a result.
	Request *Request
	// Subagent is news of a subagent.
	Subagent *SubagentNews
}

// Result is how a round of an agent's work has ended.
type Result struct {
	// Error is empty unless it has failed.
	Error                     string
	Hold                      sessions.HoldReason
	InputTokens, OutputTokens int64
	// Rates holds, for each model that it has used, what one unit of a request's weight has cost.
	Rates map[string]float64
}

// Request is a part of a model's answer. Each part of one answer has the same ID and Input.
type Request struct {
	ID, Model string
	// Parent is the call that started the subagent which made it.
	Parent string
	// Input and Output are weights: the number of plain input tokens that would cost as much.
	Input, Output float64
	// InputTokens leaves out what was cached, as the agent's own report does.
	InputTokens, OutputTokens int64
}

// SubagentNews is what has changed about the subagent that a call has started.
type SubagentNews struct {
	// Alias is the agent's own id for it, if that is not CallID. News of its end may have only that.
	CallID, Alias string
	// Task is set as it starts, and Detached if it outlasts its call.
	Task     string
	Detached bool
	Tokens   int64
	// Log is the file in which the agent records its calls, if it reports none of them.
	Log string
	// Ended is set as it ends, with its Report.
	Ended  sessions.ToolStatus
	Report string
	// Untold is set if the agent has yet to tell its model of that end. It then gives the news again without this.
	Untold bool
}

// CallNews is what an update of a tool call says beyond the protocol. Any part may be absent.
type CallNews struct {
	// Parent is the call that started the subagent which makes this one. Without it, ParentAlias may name that subagent.
	Parent, ParentAlias string
	// SetTimer replaces any timer of the same id.
	SetTimer   *Timer
	ClearTimer string
}

// Timer is a time at which an agent will wake by itself.
type Timer struct {
	sessions.Background
	ID string
	// Expires is when one that repeats ends by itself, if it does.
	Expires time.Time
}
