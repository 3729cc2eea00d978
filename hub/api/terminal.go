package api

import (
	"context"

	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

func (m Machine) attachTerminal(ctx context.Context, actor sessions.Actor, p protocol.TerminalParams) (protocol.StreamResult, error) {
	serve, err := m.Terminals.Attach(ctx, actor, p)
	if err != nil {
		return protocol.StreamResult{}, err
	}
	return m.Hub.Offer(serve), nil
}
