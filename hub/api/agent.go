package api

import (
	"context"

	"switchboard/backend/agent"
	"switchboard/backend/builtin"
	"switchboard/hub"
	"switchboard/sessions"
)

// AgentsResult carries a machine's agents, and its defaults for new sessions and prompts.
type AgentsResult struct {
	Agents          []agent.Info      `json:"agents"`
	DefaultAgent    string            `json:"defaultAgent,omitempty"`
	DefaultMode     sessions.Mode     `json:"defaultMode"`
	DefaultBehavior sessions.Behavior `json:"defaultBehavior"`
	// How long a deleted session stays in its trash.
	TrashSeconds int `json:"trashSeconds,omitempty"`
}

// InstallParams names an agent to install.
type InstallParams struct {
	Machine string `json:"machine,omitempty"`
	Name    string `json:"name"`
	// The version that Switchboard was tested with, if left out.
	Version string `json:"version,omitempty"`
}

// AgentParams names an agent.
type AgentParams struct {
	Machine string `json:"machine,omitempty"`
	Name    string `json:"name"`
}

// AgentResult carries an agent.
type AgentResult struct {
	Agent agent.Info `json:"agent"`
}

// Agent finds any of the machine's agents, for the backend.
func (s Services) Agent(name string) (agent.Agent, error) {
	if name == builtin.Name {
		return s.Builtin, nil
	}
	if name == sessions.TeamAgent {
		return s.Teams, nil
	}
	return s.Agents.Agent(name)
}

func (s Services) agentMethods() []hub.Method {
	return []hub.Method{
		hub.Define("agent/list", sessions.Viewer, hub.OnMachine, "Lists a machine's agents, available or not.",
			func(context.Context, sessions.Actor, MachineParams) (AgentsResult, error) {
				config := s.Backend.Config()
				return AgentsResult{append(s.Agents.List(), s.Builtin.Info()), config.DefaultAgent, config.DefaultMode, config.DefaultBehavior, int(config.TrashTime.Seconds())}, nil
			}),
		hub.Define("agent/check", sessions.Operator, hub.OnMachine, "Starts an agent and ends it again, to learn whether it is logged in.", s.check),
		hub.Define("agent/install", sessions.Admin, hub.OnMachine, "Begins to install an agent from npm. `agent/list` shows the progress.",
			func(_ context.Context, _ sessions.Actor, p InstallParams) (AgentResult, error) {
				if p.Name == builtin.Name {
					return AgentResult{s.Builtin.Info()}, nil
				}
				info, err := s.Agents.Install(p.Name, p.Version, s.Hub.Store)
				return AgentResult{info}, err
			}),
	}
}

func (s Services) check(ctx context.Context, _ sessions.Actor, p AgentParams) (AgentResult, error) {
	info, err := s.Backend.CheckAgent(ctx, p.Name)
	return AgentResult{info}, err
}
