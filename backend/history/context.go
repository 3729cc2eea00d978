package history

import (
	"cmp"
	"context"
	"strings"

	"switchboard/backend/agent"
	"switchboard/backend/agents"
	"switchboard/internal/fault"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

func (h *History) contextKeeper(ctx context.Context, sessionID string) (agent.ContextKeeper, error) {
	head, err := h.Store.Head(ctx, sessionID)
	if err != nil {
		return nil, err
	}
	return agents.Need[agent.ContextKeeper](h.Agents, head.Session.Agent)
}

// Context returns what the built-in agent would send its model next.
func (h *History) Context(ctx context.Context, _ sessions.Actor, p protocol.SessionParams) (protocol.LiveContext, error) {
	keeper, err := h.contextKeeper(ctx, p.SessionID)
	if err != nil {
		return protocol.LiveContext{}, err
	}
	return keeper.Context(ctx, h.journalOf(p.SessionID))
}

// EditContext replaces it, between turns.
func (h *History) EditContext(ctx context.Context, _ sessions.Actor, p protocol.EditContextParams) (protocol.LiveContext, error) {
	keeper, err := h.contextKeeper(ctx, p.SessionID)
	if err != nil {
		return protocol.LiveContext{}, err
	}
	journal := h.journalOf(p.SessionID)
	if err := keeper.EditContext(ctx, journal, p.Version, []byte(p.Content)); err != nil {
		return protocol.LiveContext{}, err
	}
	return keeper.Context(ctx, journal)
}

// Compact runs an agent's compact command as a turn, which can be stopped like any other, and waits for it.
func (h *History) Compact(ctx context.Context, _ sessions.Actor, p protocol.CompactParams) (protocol.CompactResult, error) {
	before, err := h.Store.Transcript(ctx, p.SessionID, "", 1)
	if err != nil {
		return protocol.CompactResult{}, err
	}
	command, err := h.compactCommand(before.Session.Agent, before.Agent.Commands)
	if err != nil {
		return protocol.CompactResult{}, err
	}
	started, err := h.Turns.StartBetweenTurns(ctx, p.SessionID, strings.TrimSpace(command+" "+p.Instructions))
	if err != nil {
		return protocol.CompactResult{}, err
	}
	turn, err := h.Turns.Await(ctx, p.SessionID, started.TurnID)
	if err != nil {
		return protocol.CompactResult{}, err
	}
	if turn.Status != sessions.Completed {
		return protocol.CompactResult{}, fault.Invalid.Errorf("nothing was compacted: %s", cmp.Or(turn.Error, "it was "+string(turn.Status)))
	}
	return h.compacted(ctx, turn, before.Usage.ContextUsed)
}

func (h *History) compactCommand(agentName string, offered []sessions.SlashCommand) (string, error) {
	if _, isOurs := agents.As[agent.ContextKeeper](h.Agents, agentName); isOurs {
		return agent.CompactCommand, nil
	}
	for _, command := range offered {
		if command.Name == "compact" || command.Name == "compress" {
			return "/" + command.Name, nil
		}
	}
	return "", fault.Unsupported.Errorf("%s has offered no command that compacts its context", agentName)
}

// compacted describes what a turn has compacted. Of an outside agent's compaction, only its reply is known.
func (h *History) compacted(ctx context.Context, turn sessions.Turn, tokensBefore int64) (protocol.CompactResult, error) {
	const lookBack = 500
	result := protocol.CompactResult{TokensBefore: tokensBefore}
	after, err := h.Store.Transcript(ctx, turn.SessionID, "", lookBack)
	for _, entry := range after.Entries {
		switch {
		case entry.TurnID != turn.ID:
		case entry.Kind == sessions.CompactionEntry:
			snapshot := entry.Snapshot
			return protocol.CompactResult{Summary: entry.Text, FirstKeptEntryID: snapshot.FirstKeptEntryID, TokensBefore: snapshot.TokensBefore}, nil
		case entry.Kind == sessions.AssistantEntry:
			result.Summary += entry.Text
		}
	}
	return result, err
}
