package link

import (
	"context"
	"net"
	"net/http"

	"switchboard/hub/client"
	"switchboard/internal/fault"
)

// blobRoutes returns a hub's routes for blobs, reached through the byte streams of a link. So a blob is bulk, which approvals
// pass. A request needs no time limit, since it ends with the link.
func blobRoutes(conn *client.Connection) client.Endpoint {
	open := func(context.Context, string, string) (net.Conn, error) {
		if !conn.Hello.Pieces {
			return nil, fault.Unsupported.Errorf("the hub is older than this machine: upgrade it")
		}
		return conn.OpenStream()
	}
	transport := &http.Transport{DialContext: open, DisableKeepAlives: true}
	return client.Endpoint{URL: "ws://hub/ws", Token: conn.Endpoint.Token, HTTP: &http.Client{Transport: transport}}
}
