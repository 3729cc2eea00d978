package agents

import (
	"context"

	"switchboard/backend/agent"
	"switchboard/internal/fault"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

// team answers for the agent of a team run wherever that is not running one. A run's session is launched by its feature.
type team struct{}

// Info keeps a session from being created with it.
func (team) Info() protocol.AgentInfo {
	return protocol.AgentInfo{
		Name: sessions.TeamAgent, Title: "Team",
		Problem: "a team run is started with New team run or `switchboard team start`, and a copy of one needs another agent",
	}
}

func (team) Start(context.Context, agent.Options, agent.Host) (agent.Conversation, error) {
	return nil, fault.Unsupported.Errorf("a team run has no model of its own: use one of its members")
}
