package acp

import (
	"cmp"

	sdk "github.com/coder/acp-go-sdk"

	"switchboard/backend/agents/presets"
	"switchboard/sessions"
)

// The functions of this file are called with the conversation's mu held.

// subagent is a helper of the agent's, which is shown by the call that started it.
type subagent struct {
	sessions.Subagent
	// detached is set while it runs apart from that call, which the agent reports as complete at once.
	detached bool
	// alias is the agent's own id for it, if that is not the call's.
	alias string
}

// hearOfSubagent takes in news that comes apart from the subagent's call.
func (c *conversation) hearOfSubagent(news presets.SubagentNews) {
	if news.Ended != "" {
		c.noteTelling(news)
	}
	news.CallID = cmp.Or(c.runningAs(news.Alias), news.CallID)
	t := c.calls[news.CallID]
	if t == nil || t.Finished() || !c.applyNews(news, t) {
		return
	}
	c.report(news.CallID, t)
	if news.Ended != "" && c.program.AnswersBeforeSubagents {
		c.endOwnTurnIfIdle()
	}
}

// readSubagent takes in what an update of a call says of the subagent that it starts, or of the end of another.
func (c *conversation) readSubagent(u sdk.ToolCallUpdate, t *call) {
	read := c.program.Dialect.Subagent
	if read == nil || c.options.Replay {
		return
	}
	news := read(u, t.Tool)
	if news.Ended != "" {
		c.hearOfSubagent(news)
		return
	}
	news.CallID = string(u.ToolCallId)
	c.applyNews(news, t)
}

// runningAs returns the id of the call that shows the running subagent with an alias, or "".
func (c *conversation) runningAs(alias string) string {
	for id, known := range c.subagents {
		if alias != "" && known.alias == alias && !c.calls[id].Finished() {
			return id
		}
	}
	return ""
}

// applyNews changes a subagent's call, and reports whether the call is one.
func (c *conversation) applyNews(news presets.SubagentNews, t *call) bool {
	if news.Task != "" && c.subagents[news.CallID] == nil {
		id := sessions.Cut(news.CallID, sessions.NameLimit)
		c.subagents[news.CallID] = &subagent{Subagent: sessions.Subagent{ID: id, Task: sessions.Cut(news.Task, titleLimit)}}
	}
	known := c.subagents[news.CallID]
	if known == nil {
		return false
	}
	if news.Task != "" && t.Status == sessions.ToolPending {
		t.Status = sessions.ToolRunning
	}
	known.detached = known.detached || news.Detached
	known.alias = cmp.Or(news.Alias, known.alias)
	known.Tokens = cmp.Or(news.Tokens, known.Tokens)
	t.Subagent = new(known.Subagent)
	if news.Log != "" {
		c.subagentLogs[news.Alias] = &subagentLog{path: news.Log}
	}
	if news.Ended != "" {
		known.detached = false
		t.Status = news.Ended
		t.Output = news.Report
		c.showRefusals(known, t)
	}
	return true
}

// countSubagent adds the tokens of one of a subagent's requests.
func (c *conversation) countSubagent(callID string, tokens int64) {
	if tokens > 0 {
		c.hearOfSubagent(presets.SubagentNews{CallID: callID, Tokens: c.subagents[callID].Tokens + tokens})
	}
}

// callOfAlias returns the id of the call that started a subagent, or "" if that cannot be told.
// An alias that is new belongs to the running subagent that has none, if there is only one.
func (c *conversation) callOfAlias(alias string) string {
	if alias == "" {
		return ""
	}
	var candidates []string
	for id, known := range c.subagents {
		if known.alias == alias {
			return id
		}
		if known.alias == "" && !c.calls[id].Finished() {
			candidates = append(candidates, id)
		}
	}
	if len(candidates) != 1 {
		return ""
	}
	c.subagents[candidates[0]].alias = alias
	return candidates[0]
}

// awaitsSubagent reports whether a subagent is at work that the agent's own word of its state leaves out.
func (c *conversation) awaitsSubagent() bool {
	if !c.program.AnswersBeforeSubagents {
		return false
	}
	for id, known := range c.subagents {
		if known.detached && !c.calls[id].Finished() {
			return true
		}
	}
	return false
}

// placeInTree names the subagent that makes a call, and keeps the call of a detached one open.
func (c *conversation) placeInTree(id string, t *call, parentID string) {
	if parent := c.subagents[parentID]; parent != nil {
		t.Caller = &sessions.Caller{ID: parent.ID, Task: parent.Task}
	}
	if own := c.subagents[id]; own != nil && own.detached && t.Status == sessions.ToolCompleted {
		t.Status = sessions.ToolRunning
		t.Output = ""
	}
}
