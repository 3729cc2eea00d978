package agent

import (
	"context"
	"encoding/json"
)

// Equipment is tools that Switchboard gives an agent.
type Equipment struct {
	Tools []GivenTool
	// Call runs one. Its error is for the model.
	Call func(ctx context.Context, name string, arguments json.RawMessage) (string, error)
	// Command and Env start an MCP server that has the same tools.
	Command []string
	Env     map[string]string
}

// GivenTool describes one of them.
type GivenTool struct {
	Name, Description string
	Schema            json.RawMessage
}
