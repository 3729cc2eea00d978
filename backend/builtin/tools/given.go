package tools

import (
	"context"
	"encoding/json"

	"switchboard/backend/agent"
	"switchboard/backend/builtin/model"
	"switchboard/sessions"
)

// Given returns the tools of some equipment, which ask nobody.
func Given(e *agent.Equipment) (all []Tool) {
	for _, given := range e.Tools {
		all = append(all, Tool{
			Tool: model.Tool{Name: given.Name, Description: given.Description, InputSchema: given.Schema},
			Prepare: func(_ context.Context, _ *Box, arguments json.RawMessage) (Step, error) {
				return Step{
					Shown: sessions.Tool{Kind: sessions.ToolOther, Title: given.Name},
					Run:   func(ctx context.Context, _ Running) (string, error) { return e.Call(ctx, given.Name, arguments) },
				}, nil
			},
		})
	}
	return all
}
