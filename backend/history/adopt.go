package history

import (
	"context"
	"slices"
	"strings"

	"switchboard/backend/agent"
	"switchboard/backend/aside"
	"switchboard/backend/lifecycle"
	"switchboard/backend/live"
	"switchboard/backend/workspace"
	"switchboard/internal/fault"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

var errNotKept = fault.NotFound.Errorf("the agent has no such session in that folder")

func (h *History) keeper(name string) (agent.Keeper, error) {
	found, err := h.Agents.Agent(name)
	if err != nil {
		return nil, err
	}
	keeper, keeps := found.(agent.Keeper)
	if !keeps {
		return nil, fault.Unsupported.Errorf("%s has no sessions outside Switchboard", name)
	}
	return keeper, nil
}

// Kept lists the sessions that an outside agent has, in the folders that the actor sees.
func (h *History) Kept(ctx context.Context, actor sessions.Actor, p protocol.KeptParams) (protocol.KeptResult, error) {
	result := protocol.KeptResult{Sessions: []protocol.AgentSession{}}
	keeper, err := h.keeper(p.Agent)
	if err != nil {
		return result, err
	}
	if p.Workspace != "" {
		p.Workspace, err = workspace.ResolveFor(actor, p.Workspace)
		if err != nil {
			return result, err
		}
	}
	kept, next, err := keeper.Kept(ctx, h.Store, p.Workspace, p.Cursor)
	if err != nil {
		return result, err
	}
	result.NextCursor = next
	for _, k := range kept {
		dir, _ := workspace.Resolve(k.Workspace)
		elsewhere := p.Workspace != "" && dir != p.Workspace
		if elsewhere || !actor.Sees(dir) || strings.Contains(k.Workspace, aside.FolderPrefix) {
			continue
		}
		k.SessionID, err = h.Store.Holding(ctx, h.MachineID, k.Ref)
		if err != nil {
			return result, err
		}
		result.Sessions = append(result.Sessions, k)
	}
	return result, nil
}

// Adopt makes a session that continues a copy of one of an outside agent's, or returns the one that does so already.
func (h *History) Adopt(ctx context.Context, actor sessions.Actor, p protocol.AdoptParams) (protocol.SessionResult, error) {
	keeper, err := h.keeper(p.Agent)
	if err != nil {
		return protocol.SessionResult{}, err
	}
	holder, err := h.Store.Holding(ctx, h.MachineID, p.Ref)
	if err != nil {
		return protocol.SessionResult{}, err
	}
	if holder != "" {
		return h.restoreAdopted(ctx, actor, holder)
	}
	id := sessions.DerivedID(h.MachineID, p.Agent, p.Ref)
	created, err := h.Lifecycle.Describe(ctx, actor, id, protocol.CreateParams{Agent: p.Agent, Workspace: p.Workspace, Name: p.Name})
	if err != nil {
		return protocol.SessionResult{}, err
	}
	if err := h.checkKept(ctx, actor, p); err != nil {
		return protocol.SessionResult{}, err
	}
	replay := newRecorder(h.Images)
	conversation, err := keeper.Start(ctx, agent.Options{
		Workspace: created.Workspace, Ref: p.Ref, Replay: true, Past: replay, Gallery: replay,
		Shows: agent.ShowsNothing, Ledger: h.Store, Log: h.Log,
	}, replay)
	if err != nil {
		return protocol.SessionResult{}, err
	}
	_ = conversation.Close()
	return h.Lifecycle.Begin(ctx, actor, lifecycle.Beginning{
		ID:       id,
		Describe: func() (sessions.Session, error) { return created, nil },
		Fill: func(s *live.Session) {
			replay.writeTo(s)
			s.Emit(sessions.AgentUpdated, sessions.Payload{Agent: &sessions.AgentState{Ref: p.Ref}})
			goOnInCopy(s, p.Ref, replay.ref)
		},
	})
}

// goOnInCopy leaves an imported conversation to the terminal that may still have it open. Two programs that write
// to one conversation each lose what the other adds. Without a copy of the agent's own, the conversation is retold.
func goOnInCopy(s *live.Session, original, copied string) {
	notice := "This session goes on in a copy of the conversation, so the original can stay open in a terminal. " +
		"Neither sees what is added to the other."
	if copied == original {
		copied = ""
		notice += " This agent cannot make a copy, so it is given the conversation as text."
	}
	s.Emit(sessions.AgentUpdated, sessions.Payload{Agent: &sessions.AgentState{Ref: copied}})
	s.Add(sessions.Notice(notice))
}

func (h *History) restoreAdopted(ctx context.Context, actor sessions.Actor, id string) (protocol.SessionResult, error) {
	head, err := h.Store.Head(ctx, id)
	if err != nil {
		return protocol.SessionResult{}, err
	}
	if !actor.Sees(head.Session.Origin()) {
		return protocol.SessionResult{}, errNotKept
	}
	return h.Lifecycle.Restore(ctx, actor, protocol.SessionParams{SessionID: id})
}

// checkKept refuses a confined actor a session from another folder, which an agent would load all the same.
func (h *History) checkKept(ctx context.Context, actor sessions.Actor, p protocol.AdoptParams) error {
	if !actor.Confined() {
		return nil
	}
	which := protocol.KeptParams{Agent: p.Agent, Workspace: p.Workspace}
	for {
		page, err := h.Kept(ctx, actor, which)
		if err != nil {
			return err
		}
		if slices.ContainsFunc(page.Sessions, func(k protocol.AgentSession) bool { return k.Ref == p.Ref }) {
			return nil
		}
		if page.NextCursor == "" {
			return errNotKept
		}
		which.Cursor = page.NextCursor
	}
}
