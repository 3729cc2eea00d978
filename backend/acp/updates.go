package acp

import (
	"cmp"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	sdk "github.com/coder/acp-go-sdk"

	"switchboard/backend/agents/presets"
	"switchboard/internal/jsonrpc"
	"switchboard/sessions"
)

// update passes a session/update on to the host. The caller holds mu.
func (c *conversation) update(r *jsonrpc.Request) error {
	var params struct {
		SessionID string
		Update    json.RawMessage
	}
	var kind struct{ SessionUpdate string }
	if err := json.Unmarshal(r.Params, &params); err != nil {
		return err
	}
	if err := json.Unmarshal(params.Update, &kind); err != nil {
		return err
	}
	if c.replayed || !c.opened && !c.options.Replay && kind.SessionUpdate != "available_commands_update" {
		return nil
	}
	switch {
	case kind.SessionUpdate == "subagent_update":
		return with(params.Update, func(u childUpdate) { c.hearOfChild(params.SessionID, u) })
	case kind.SessionUpdate == "session_message":
		return with(params.Update, c.startChild)
	case c.children[params.SessionID] != nil:
		return c.updateChild(params.SessionID, kind.SessionUpdate, params.Update)
	}
	if slices.Contains([]string{"agent_message_chunk", "agent_thought_chunk", "tool_call"}, kind.SessionUpdate) {
		c.noteWork()
		c.releaseDoubtful()
	}
	if kind.SessionUpdate == "tool_call" {
		c.noteCall()
	}
	switch data := params.Update; kind.SessionUpdate {
	case "session_info_update":
		c.hear(signalIn(r.Method, r.Params))
		return with(data, c.titled)
	case "agent_message_chunk":
		return with(data, func(u chunk) { c.said(r, sessions.AssistantEntry, u) })
	case "user_message_chunk":
		return with(data, c.replayPrompt)
	case "agent_thought_chunk":
		return with(data, func(u chunk) { c.said(r, sessions.ReasoningEntry, u) })
	case "tool_call", "tool_call_update":
		return with(data, func(u sdk.ToolCallUpdate) { c.toolUpdate(u, kind.SessionUpdate == "tool_call", "") })
	case "plan":
		return with(data, c.todos)
	case "usage_update":
		return with(data, c.used)
	case "available_commands_update":
		return with(data, c.listCommands)
	case "notice":
		return with(data, func(u struct{ Title, Description string }) { c.host.Notice(paragraphs(u.Title, u.Description)) })
	case "current_mode_update":
		return with(data, func(u sdk.SessionCurrentModeUpdate) {
			c.changeSettings(r, func() { c.settings.mode.current = string(u.CurrentModeId) })
		})
	case "config_option_update":
		return with(data, func(u sdk.SessionConfigOptionUpdate) {
			c.changeSettings(r, func() { c.settings.read(u.ConfigOptions) })
		})
	}
	return nil
}

func with[T any](data json.RawMessage, use func(T)) error {
	var value T
	err := json.Unmarshal(data, &value)
	if err == nil {
		use(value)
	}
	return err
}

type chunk struct {
	MessageID string
	Content   sdk.ContentBlock
	Meta      sdk.Meta `json:"_meta"`
}

func (c *conversation) said(r *jsonrpc.Request, kind sessions.EntryKind, u chunk) {
	text := textOf(u.Content)
	news := textNewsIn(text, u.Meta)
	tokens := news.InputTokens + news.OutputTokens
	if tokens > 0 {
		c.addTokens(news.InputTokens, news.OutputTokens)
	}
	switch {
	case news.Mode != "" && c.settings.mode.offers(news.Mode):
		c.changeSettings(r, func() { c.settings.mode.current = news.Mode })
		return
	case news.Signal != nil:
		c.hear(*news.Signal)
		return
	case c.subagents[news.Parent] != nil:
		// A subagent's words are not the conversation's, and its report comes with the end of its call.
		c.countSubagent(news.Parent, tokens)
		return
	}
	isNotice := slices.ContainsFunc(c.program.NoticeLeads, func(lead string) bool { return strings.HasPrefix(text, lead) })
	if kind == sessions.AssistantEntry && isNotice && !c.options.Replay {
		c.host.Notice(text)
		return
	}
	if kind == sessions.AssistantEntry && c.keepAsError(u.MessageID, text) {
		return
	}
	if kind == sessions.AssistantEntry {
		c.lastReply = u.MessageID
	}
	if kind == sessions.AssistantEntry && text != "" {
		c.refusals.last = ""
	}
	c.say(kind, cmp.Or(u.MessageID, strconv.Itoa(c.prompts)), u.Content)
}

func textOf(block sdk.ContentBlock) string {
	switch {
	case block.Text != nil:
		return block.Text.Text
	case block.ResourceLink != nil:
		return block.ResourceLink.Uri
	case block.Resource != nil && block.Resource.Resource.TextResourceContents != nil:
		return block.Resource.Resource.TextResourceContents.Text
	case block.Image != nil:
		return "[an image]"
	}
	return ""
}

// changeSettings applies a change that the agent made by itself.
func (c *conversation) changeSettings(r *jsonrpc.Request, change func()) {
	before := c.settings.mode.current
	change()
	c.publish()
	if c.opened && c.settings.loose() && c.settings.mode.current != before {
		// Leaving a plan for another mode is how some agents carry out its approval, which is dealt with anyway.
		if !isPlanMode(before) {
			c.host.Notice(c.program.Title + " put itself in its mode " + c.settings.mode.current +
				", in which it may not ask. It is being put back: check what it does next.")
		}
		c.inBackground(r, c.restrain)
	}
}

func (c *conversation) todos(u sdk.SessionUpdatePlan) {
	todos := make([]sessions.Todo, len(u.Entries))
	for i, entry := range u.Entries {
		todos[i] = sessions.Todo{Text: entry.Content, Status: sessions.TodoPending}
		if status := sessions.TodoStatus(entry.Status); status == sessions.TodoInProgress || status == sessions.TodoCompleted {
			todos[i].Status = status
		}
	}
	c.host.Todos(todos)
}

// todosOf reports the to-do list, if a call sets it.
func (c *conversation) todosOf(t *call) {
	for _, preset := range presets.All() {
		if preset.Dialect.Todos == nil {
			continue
		}
		if entries, isSet := preset.Dialect.Todos(t.Tool); isSet {
			c.todos(sdk.SessionUpdatePlan{Entries: entries})
		}
	}
}
