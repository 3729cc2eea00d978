package api

import (
	"cmp"
	"context"
	"slices"

	"switchboard/backend/workspace"
	"switchboard/internal/fault"
	"switchboard/internal/paging"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

const memoryPage = 1000

func memoryScope(ctx context.Context, actor sessions.Actor, folder string) (string, error) {
	if folder == "" {
		return "", nil
	}
	dir, err := workspace.Resolve(folder)
	if err != nil && !actor.Confined() {
		return "", err
	}
	return workspace.ResolveFor(actor, workspace.Repository(ctx, cmp.Or(dir, folder)))
}

func (m Machine) addMemory(ctx context.Context, actor sessions.Actor, p protocol.AddMemoryParams) (result protocol.MemoryResult, _ error) {
	scope, err := memoryScope(ctx, actor, p.Workspace)
	if p.Workspace == "" {
		err = actor.CheckWholeMachine()
	}
	if err == nil {
		result.Memory, err = m.Prompts.Memory.Add(ctx, p.Text, p.Layer, scope, p.Tags)
	}
	return result, err
}

func hiddenFrom(actor sessions.Actor, m protocol.Memory) bool {
	return m.Workspace != "" && !actor.Sees(m.Workspace)
}

// memoryStatus counts only the memories that the caller may list.
func (m Machine) memoryStatus(ctx context.Context, actor sessions.Actor, _ protocol.MachineParams) (protocol.MemoryStatus, error) {
	whole, err := m.Prompts.Memory.Status(ctx)
	if err != nil || !actor.Confined() {
		return whole, err
	}
	all, err := m.Prompts.Memory.List(ctx, "", true)
	seen := protocol.MemoryStatus{MemorySwitches: whole.MemorySwitches}
	for _, one := range all {
		switch {
		case hiddenFrom(actor, one):
		case !one.Active:
			seen.Inactive++
		case one.Layer == protocol.CoreMemory:
			seen.Core++
		default:
			seen.Soft++
		}
	}
	return seen, err
}

func (m Machine) listMemories(
	ctx context.Context, actor sessions.Actor, p protocol.ListMemoriesParams,
) (result protocol.MemoriesResult, _ error) {
	scope, err := memoryScope(ctx, actor, p.Workspace)
	if err != nil {
		return result, err
	}
	all, err := m.Prompts.Memory.List(ctx, scope, p.Inactive)
	if err != nil {
		return result, err
	}
	all = slices.DeleteFunc(all, func(m protocol.Memory) bool { return hiddenFrom(actor, m) })
	result.Memories, result.Page, err = paging.Of(all, p.Cursor, memoryPage)
	return result, err
}

func (m Machine) configureMemory(ctx context.Context, _ sessions.Actor, p protocol.ConfigureMemoryParams) (protocol.MemorySwitches, error) {
	return m.Prompts.Memory.Configure(ctx, p.Enabled, p.AutoSummary)
}

func (m Machine) getMemory(ctx context.Context, actor sessions.Actor, p protocol.MemoryParams) (protocol.MemoryResult, error) {
	found, err := m.Prompts.Memory.Get(ctx, p.MemoryID)
	if err != nil {
		return protocol.MemoryResult{}, err
	}
	if hiddenFrom(actor, found) {
		return protocol.MemoryResult{}, fault.NotFound.Errorf("there is no memory %.64q: it may have been forgotten", p.MemoryID)
	}
	return protocol.MemoryResult{Memory: found}, nil
}

func (m Machine) forgetMemory(ctx context.Context, actor sessions.Actor, p protocol.MemoryParams) (protocol.MemoryResult, error) {
	result, err := m.getMemory(ctx, actor, p)
	if err == nil && result.Memory.Workspace == "" {
		err = actor.CheckWholeMachine()
	}
	if err != nil {
		return result, err
	}
	return result, m.Prompts.Memory.Forget(ctx, result.Memory.ID)
}

func (m Machine) promoteMemory(ctx context.Context, actor sessions.Actor, p protocol.MemoryParams) (protocol.MemoryResult, error) {
	result, err := m.getMemory(ctx, actor, p)
	endsGlobal := result.Memory.Workspace == "" || result.Memory.Layer == protocol.CoreMemory
	if err == nil && endsGlobal {
		err = actor.CheckWholeMachine()
	}
	if err != nil {
		return result, err
	}
	result.Memory, err = m.Prompts.Memory.Promote(ctx, result.Memory.ID)
	return result, err
}

func (m Machine) relaxMemory(ctx context.Context, actor sessions.Actor, p protocol.RelaxParams) (protocol.MemoryResult, error) {
	scope, err := memoryScope(ctx, actor, p.Workspace)
	if err != nil {
		return protocol.MemoryResult{}, err
	}
	relaxed, err := m.Prompts.Memory.Relax(ctx, p.MemoryID, scope)
	return protocol.MemoryResult{Memory: relaxed}, err
}

func (m Machine) summarize(ctx context.Context, _ sessions.Actor, p protocol.SessionParams) (protocol.MemoriesResult, error) {
	added, err := m.Prompts.Summarize(ctx, p.SessionID)
	return protocol.MemoriesResult{Memories: append([]protocol.Memory{}, added...), Page: paging.Page{Total: len(added)}}, err
}

func (s Services) why(ctx context.Context, _ sessions.Actor, p protocol.WhyParams) (sessions.Recall, error) {
	none := sessions.Recall{Memories: []sessions.MemoryUse{}}
	a, err := s.Hub.Store.Archive(ctx, p.SessionID)
	if p.TurnID == "" {
		a.Entries = sessions.Path(a.Entries, a.Session.LeafID)
	}
	for _, entry := range slices.Backward(a.Entries) {
		if entry.Recall != nil && cmp.Or(p.TurnID, entry.TurnID) == entry.TurnID {
			return *entry.Recall, nil
		}
		if p.TurnID == "" && entry.Kind == sessions.UserEntry && !entry.Local {
			p.TurnID = entry.TurnID
		}
	}
	if err == nil && p.TurnID != "" && !slices.ContainsFunc(a.Entries, func(e sessions.Entry) bool { return e.TurnID == p.TurnID }) {
		err = fault.NotFound.Errorf("no turn %.64q has run in this session", p.TurnID)
	}
	return none, err
}
