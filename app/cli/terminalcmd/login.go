package terminalcmd

import (
	"context"

	"switchboard/app/cli/connection"
	"switchboard/hub/client"
	"switchboard/sessions/protocol"
)

// LogIn shows an agent's login on another machine, until that ends or the person leaves.
func LogIn(ctx context.Context, hub *connection.Hub, params protocol.LoginParams) error {
	params.TerminalSize = ownSize()
	offered, err := client.Call(ctx, hub, protocol.AgentLogin, params)
	if err != nil {
		return err
	}
	return withKeys(ctx, func(ctx context.Context, keys keyboard) error {
		return show(ctx, hub, offered, keys, func(protocol.TerminalSize) {})
	})
}
