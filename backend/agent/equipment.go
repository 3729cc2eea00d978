package agent

import (
	"context"
	"encoding/json"
	"time"
)

// CallTime is how long every agent can be made to wait for one of the tools. Gemini CLI and Qwen Code set it.
const CallTime = 10 * time.Minute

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
