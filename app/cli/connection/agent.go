package connection

import (
	"context"
	"errors"
)

// DefaultAgent returns a machine's default_agent, or else the first that is available there.
func (h *Hub) DefaultAgent(ctx context.Context, machine string) (string, error) {
	list, err := h.Agents(ctx, machine)
	if err != nil || list.DefaultAgent != "" {
		return list.DefaultAgent, err
	}
	for _, agent := range list.Agents {
		if agent.Available {
			return agent.Name, nil
		}
	}
	return "", errors.New("no agent is installed, and the built-in one has no model: " +
		"see `switchboard agents`, or run `switchboard providers add`")
}
