package api

import (
	"context"
	"fmt"
	"net"

	"switchboard/hub"
	"switchboard/internal/fault"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

func (s Services) openPreview(ctx context.Context, actor sessions.Actor, p protocol.PortParams) (none protocol.PreviewLink, _ error) {
	if actor.Remote {
		return none, fault.Unsupported.Errorf("a browser on another machine than the hub cannot be given a preview: "+
			"use the desktop window, or run `switchboard forward %.64s %d`", p.SessionID, p.Port)
	}
	life, err := hub.CallerOf(ctx).UntilRevoked(actor.DeviceID)
	if err != nil {
		return none, err
	}
	dial := func(ctx context.Context) (net.Conn, error) {
		offered, err := hub.Call(ctx, s.Hub, actor, protocol.PortConnect, protocol.ConnectPortParams{PortParams: p})
		if err != nil {
			return nil, err
		}
		return s.Hub.Stream(life, offered), nil
	}
	url, err := s.Previews.Open(ctx, life, fmt.Sprint(actor.DeviceID, p), dial)
	return protocol.PreviewLink{URL: url}, err
}
