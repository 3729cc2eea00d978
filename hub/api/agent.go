package api

import (
	"context"

	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

func (m Machine) listAgents(context.Context, sessions.Actor, protocol.MachineParams) (protocol.AgentsResult, error) {
	config := m.Config.Get()
	return protocol.AgentsResult{
		Agents: m.Agents.List(), DefaultAgent: config.DefaultAgent, DefaultMode: config.DefaultMode,
		DefaultBehavior: config.DefaultBehavior, TrashSeconds: int(config.TrashTime.Seconds()), ModeUnchosen: config.ModeUnchosen,
	}, nil
}

func (m Machine) checkAgent(ctx context.Context, _ sessions.Actor, p protocol.AgentParams) (protocol.AgentResult, error) {
	info, err := m.Agents.Check(ctx, p.Name)
	return protocol.AgentResult{Agent: info}, err
}

func (m Machine) installAgent(_ context.Context, _ sessions.Actor, p protocol.InstallParams) (protocol.AgentResult, error) {
	info, err := m.Agents.Install(p.Name, p.Version)
	return protocol.AgentResult{Agent: info}, err
}

func (m Machine) listTools(ctx context.Context, _ sessions.Actor, _ protocol.MachineParams) (protocol.ToolsResult, error) {
	return m.Agents.Builtin.Tools(ctx, m.Hub.Store), nil
}

func (m Machine) memberCall(ctx context.Context, actor sessions.Actor, p protocol.MemberCallParams) (protocol.OutputResult, error) {
	output, err := m.Teams.Call(ctx, actor.MemberOf, p.Tool, p.Arguments)
	return protocol.OutputResult{Output: output}, err
}

func (m Machine) addAccount(_ context.Context, _ sessions.Actor, p protocol.AccountParams) (protocol.AgentResult, error) {
	if err := m.Agents.AddAccount(p.Preset, p.Name); err != nil {
		return protocol.AgentResult{}, err
	}
	if _, err := m.Settings.Reload(); err != nil {
		return protocol.AgentResult{}, err
	}
	added, err := m.Agents.Agent(p.Name)
	if err != nil {
		return protocol.AgentResult{}, err
	}
	return protocol.AgentResult{Agent: added.Info()}, nil
}
