package acp

import (
	"cmp"
	"context"
	"encoding/base64"
	"encoding/json"
	"log/slog"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	sdk "github.com/coder/acp-go-sdk"

	"switchboard/backend/agent"
	"switchboard/internal/fault"
	"switchboard/internal/proc"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

const methodFork = "session/fork"

// mark names the reply with which a turn ended. Codex forks only at such a one.
type mark struct {
	Ref       string `json:"ref"`
	MessageID string `json:"messageId"`
}

// atLeast compares versions. An older adapter ignores where it is asked to fork, and copies everything.
func atLeast(version, least string) bool {
	numbers := func(version string) (parts []int) {
		for part := range strings.SplitSeq(version, ".") {
			n, _ := strconv.Atoi(part)
			parts = append(parts, n)
		}
		return parts
	}
	return slices.Compare(numbers(version), numbers(least)) >= 0
}

// forkOrBegin opens a conversation that has as much of the branch as the agent can copy by itself.
func (c *conversation) forkOrBegin(ctx context.Context) error {
	if c.forks && c.options.Past != nil {
		data, err := c.options.Past.LastMark(ctx)
		if at := (mark{}); err == nil && json.Unmarshal(data, &at) == nil && at.MessageID != "" {
			if c.bring(at.Ref, at.MessageID) && c.program.Sandbox.IndexesOnResume {
				c.index(ctx, at.Ref)
			}
			// Both adapters know this extension, which was made for JetBrains Air.
			place := object{"version": 1, "messageId": at.MessageID}
			err = c.openSession(ctx, methodFork, at.Ref, object{"jetbrains": object{"air": object{"fork": place}}})
			if refusalIn(err) == nil {
				return err
			}
			c.options.Log.Warn("the agent could not fork its conversation", "error", err)
		} else if err != nil {
			return err
		}
	}
	return c.openSession(ctx, sdk.AgentMethodSessionNew, "", nil)
}

// index has the agent open and close a conversation that was copied in, so that it can find a message there.
func (c *conversation) index(ctx context.Context, ref string) {
	err := c.peer.Call(ctx, sdk.AgentMethodSessionResume, object{"sessionId": ref, "cwd": c.options.Workspace, "mcpServers": []object{}}, nil)
	if err == nil {
		err = c.peer.Call(ctx, sdk.AgentMethodSessionClose, object{"sessionId": ref}, nil)
	}
	if err != nil {
		c.options.Log.Warn("the agent could not read a copied conversation", "error", err)
	}
}

// catchUp returns what the agent must be told before a prompt. With nothing to tell, its conversation is the branch's.
func (c *conversation) catchUp(ctx context.Context) (earlier *agent.Prompt, err error) {
	if c.untold {
		earlier, err = c.options.Past.Retell(ctx, c.forked)
		if err != nil {
			return nil, err
		}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.untold, c.resumable = earlier != nil, earlier == nil
	c.publish()
	if earlier != nil && !c.capabilities.Images {
		earlier.Images = nil
	}
	return earlier, nil
}

// together returns the prompts to send. A command of the agent's is one only at the very start of a prompt.
func (c *conversation) together(earlier *agent.Prompt, prompt agent.Prompt) [][]sdk.ContentBlock {
	switch {
	case earlier == nil:
		return [][]sdk.ContentBlock{blocksOf(prompt)}
	case c.isCommand(prompt.Text):
		first := agent.Prompt{Text: earlier.Text + "\nFor now, do nothing and answer only: Ready.", Images: earlier.Images}
		return [][]sdk.ContentBlock{blocksOf(first), blocksOf(prompt)}
	}
	return [][]sdk.ContentBlock{append(blocksOf(*earlier), blocksOf(prompt)...)}
}

// conclude ends a turn. An agent that was cut short while it was being told the past may or may not
// have kept that, so it is ended, and the next one is told again.
func (c *conversation) conclude(told, completed bool) {
	if told && !completed {
		c.peer.Close()
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.untold, c.resumable = false, true
	c.publish()
	if completed {
		c.markReply(c.id)
	}
}

// markReply is called with mu held.
func (c *conversation) markReply(ref string) {
	if c.forks && c.lastReply != "" && c.options.Past != nil {
		data, _ := json.Marshal(mark{ref, c.lastReply})
		c.options.Past.Mark(data)
	}
	c.lastReply = ""
}

// replay has the host told a conversation, and then of a copy of it if the agent can make one.
func (c *conversation) replay(ctx context.Context, can sdk.AgentCapabilities) error {
	if !can.LoadSession {
		return fault.Unsupported.Errorf("%s cannot show what was said in its sessions, so they cannot be imported", c.program.Title)
	}
	err := c.openSession(ctx, sdk.AgentMethodSessionLoad, c.options.Ref, nil)
	if refusal := refusalIn(err); refusal != nil {
		return fault.NotFound.Errorf("nothing was imported, because %s could not load that session: %.500s", c.program.Title, refusal.Message)
	}
	if err != nil {
		return err
	}
	c.mu.Lock()
	c.markReply(c.options.Ref)
	// Some agents replay the copy too.
	c.replayed = true
	c.mu.Unlock()
	if can.SessionCapabilities.Fork == nil {
		return nil
	}
	var copied opened
	params := object{"sessionId": c.options.Ref, "cwd": c.options.Workspace, "mcpServers": c.mcpServers()}
	if err := c.peer.Call(ctx, methodFork, params, &copied); err != nil {
		return err
	}
	c.host.State(sessions.AgentState{Ref: copied.SessionID})
	return nil
}

// replayPrompt is called with mu held. Outside a replay, a prompt is in the log before the agent has it.
func (c *conversation) replayPrompt(u chunk) {
	if c.options.Replay {
		c.markReply(c.options.Ref)
		if viewer, ok := c.host.(agent.Viewer); ok && u.Content.Image != nil {
			if data, err := base64.StdEncoding.DecodeString(u.Content.Image.Data); err == nil && len(data) > 0 {
				viewer.Image(u.MessageID, data)
				return
			}
		}
		c.host.Text(sessions.UserEntry, u.MessageID, textOf(u.Content))
	}
}

// Kept starts the agent, to ask it.
func (p *program) Kept(
	ctx context.Context, ledger proc.Ledger, folder, cursor string,
) (kept []protocol.AgentSession, next string, _ error) {
	ctx, cancel := context.WithTimeout(ctx, startTime)
	defer cancel()
	options := agent.Options{Workspace: cmp.Or(folder, os.TempDir()), Ledger: ledger, Log: slog.New(slog.DiscardHandler)}
	c := p.newConversation(options, agent.NoSession{})
	if err := c.launch(ctx); err != nil {
		return nil, "", err
	}
	var page struct {
		Sessions   []struct{ SessionID, Cwd, Title, UpdatedAt string }
		NextCursor string
	}
	hello, err := c.shakeHands(ctx)
	if err == nil && (hello.AgentCapabilities.SessionCapabilities.List == nil || !hello.AgentCapabilities.LoadSession) {
		err = fault.Unsupported.Errorf("%s does not list its sessions", p.Title)
	}
	if err == nil {
		err = c.peer.Call(ctx, "session/list", struct {
			Cwd    string `json:"cwd,omitempty"`
			Cursor string `json:"cursor,omitempty"`
		}{folder, cursor}, &page)
	}
	if ended := c.Close(); err != nil {
		return nil, "", cmp.Or(ended, c.explain(err))
	}
	for _, s := range page.Sessions {
		// A time that is missing stays zero.
		updated, _ := time.Parse(time.RFC3339, s.UpdatedAt)
		kept = append(kept, protocol.AgentSession{
			Ref: s.SessionID, Title: sessions.Cut(s.Title, 200), Workspace: s.Cwd, UpdatedAt: updated.UTC(),
		})
	}
	return kept, page.NextCursor, nil
}
