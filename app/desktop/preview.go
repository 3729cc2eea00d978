//go:build production || dev || bindings

package desktop

import (
	"context"
	"fmt"
	"net"
	"sync"

	"switchboard/hub/client"
	"switchboard/hub/preview"
	"switchboard/sessions/protocol"
)

// previews shows those of the saved hubs' sessions, for as long as the window is open. The daemon shows its own.
type previews struct {
	server preview.Server

	mu sync.Mutex
	// hubs has a connection to each hub that has had one, by its name and credential.
	hubs map[[2]string]*client.Client
}

// PreviewLink returns where this computer's browser finds what a session of a saved hub serves on a port.
func (n *Native) PreviewLink(hubName, sessionID string, port int) (string, error) {
	dial := func(ctx context.Context) (net.Conn, error) {
		hub, err := n.previewHub(hubName)
		if err != nil {
			return nil, err
		}
		return hub.ConnectPort(ctx, protocol.PortParams{SessionID: sessionID, Port: port})
	}
	return n.previews.server.Open(n.window(), n.window(), fmt.Sprintf("%q %q %d", hubName, sessionID, port), dial)
}

// previewHub looks the hub up each time, since it may have been forgotten.
func (n *Native) previewHub(name string) (*client.Client, error) {
	saved, err := n.saved.Find(name)
	if err != nil {
		return nil, err
	}
	n.previews.mu.Lock()
	defer n.previews.mu.Unlock()
	key := [2]string{name, saved.Token}
	if hub := n.previews.hubs[key]; hub != nil {
		return hub, nil
	}
	hub, err := n.dial(name)
	if err != nil {
		return nil, err
	}
	if n.previews.hubs == nil {
		n.previews.hubs = map[[2]string]*client.Client{}
	}
	n.previews.hubs[key] = hub
	return hub, nil
}
