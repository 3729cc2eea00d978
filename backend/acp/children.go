package acp

import (
	"cmp"
	"encoding/json"
	"strings"

	sdk "github.com/coder/acp-go-sdk"

	"switchboard/sessions"
)

// In a draft of the protocol, each subagent is a session of its own, which its parent announces.
// The functions of this file are called with the conversation's mu held.

// child is such a session. It may be given more work after it has become idle.
type child struct {
	task, parentID    string
	hasBegun, running bool
	// replyID names its last message, which is its report.
	replyID string
}

type childUpdate struct {
	SessionID, Title string
	State            struct{ State, StopReason string }
}

// threadOf returns the id under which the agent itself knows a child. An adapter puts its parent's id before that.
func threadOf(childID string) string { return childID[strings.LastIndexByte(childID, ':')+1:] }

func (c *conversation) runningChildren() (ids []string) {
	for id, known := range c.children {
		if known.running {
			ids = append(ids, id)
		}
	}
	return ids
}

// hearOfChild takes in what a session says of one of its subagents.
func (c *conversation) hearOfChild(parentID string, u childUpdate) {
	known := c.children[u.SessionID]
	if known == nil {
		known = &child{parentID: parentID}
		c.children[u.SessionID] = known
	}
	known.task = cmp.Or(sessions.Cut(u.Title, titleLimit), known.task)
	switch u.State.State {
	case "":
	case "running", "requires_action":
		c.runChild(u.SessionID)
	default:
		known.hasBegun = true
		c.endChild(u.SessionID, u.State.StopReason)
	}
}

// childCall returns the call that shows a running subagent, and reports that if it is new.
func (c *conversation) childCall(id string) *call {
	if t := c.calls[id]; t != nil && !t.Finished() {
		return t
	}
	known := c.children[id]
	task := cmp.Or(known.task, "A subagent")
	shown := sessions.Subagent{ID: sessions.Cut(id, sessions.NameLimit), Task: task}
	c.subagents[id] = &subagent{Subagent: shown}
	t := &call{Tool: sessions.Tool{Name: "subagent", Kind: sessions.ToolThink, Title: task, Status: sessions.ToolRunning, Subagent: &shown}}
	c.calls[id] = t
	c.placeInTree(id, t, known.parentID)
	c.report(id, t)
	return t
}

func (c *conversation) endChild(id, stopReason string) {
	known := c.children[id]
	if !known.running {
		return
	}
	t := c.childCall(id)
	known.running = false
	statuses := map[string]sessions.ToolStatus{"end_turn": sessions.ToolCompleted, "cancelled": sessions.ToolStopped}
	t.Status = cmp.Or(statuses[stopReason], sessions.ToolFailed)
	c.report(id, t)
	c.endOwnTurnIfIdle()
}

type sessionMessage struct {
	RecipientSessionID string
	Content            []sdk.ContentBlock
}

// startChild takes a subagent's first message as its task. It counts as running from then on, since its parent's
// reply may end before it says so itself.
func (c *conversation) startChild(m sessionMessage) {
	known := c.children[m.RecipientSessionID]
	if known == nil || known.hasBegun {
		return
	}
	if len(m.Content) > 0 {
		known.task = cmp.Or(known.task, sessions.Cut(textOf(m.Content[0]), titleLimit))
	}
	c.runChild(m.RecipientSessionID)
}

func (c *conversation) runChild(id string) {
	known := c.children[id]
	known.hasBegun = true
	known.running = true
	c.noteWork()
	c.childCall(id)
}

// updateChild takes an update of a subagent's own session, whose words and settings are not the conversation's.
func (c *conversation) updateChild(id, kind string, data json.RawMessage) error {
	known := c.children[id]
	switch {
	case kind == "tool_call" || kind == "tool_call_update":
		return with(data, func(u sdk.ToolCallUpdate) { c.toolUpdate(u, kind == "tool_call", id) })
	case !known.running:
		return nil
	case kind == "agent_message_chunk":
		return with(data, func(u chunk) {
			t := c.childCall(id)
			if u.MessageID != known.replyID {
				known.replyID = u.MessageID
				t.Output = ""
			}
			t.Output = sessions.Cut(t.Output+textOf(u.Content), sessions.TextLimit)
		})
	case kind == "usage_update":
		return with(data, func(u sdk.SessionUsageUpdate) {
			t := c.childCall(id)
			// Each request is paid for whole.
			c.subagents[id].Tokens += u.Used
			t.Subagent = new(c.subagents[id].Subagent)
			c.report(id, t)
			c.countOwnLog()
		})
	}
	return nil
}
