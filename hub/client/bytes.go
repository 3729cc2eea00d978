package client

import (
	"context"
	"io"
	"net"

	"switchboard/internal/jsonrpc"
	"switchboard/sessions/protocol"
)

// Stream opens the byte stream that a method has offered. It ends with the connection, and the caller must close it.
func (c *Client) Stream(ctx context.Context, offered protocol.StreamResult) (net.Conn, error) {
	conn, err := c.connection(ctx)
	if err != nil {
		return nil, err
	}
	stream, err := conn.OpenStream()
	if err != nil {
		return nil, err
	}
	if _, err := io.WriteString(stream, offered.Ticket+"\n"); err != nil {
		_ = stream.Close()
		return nil, err
	}
	return stream, nil
}

// ConnectPort opens a connection to a port on which a session listens. The caller must close it.
func (c *Client) ConnectPort(ctx context.Context, port protocol.PortParams) (net.Conn, error) {
	offered, err := Call(ctx, c, protocol.PortConnect, protocol.ConnectPortParams{PortParams: port})
	if err != nil {
		return nil, err
	}
	return c.Stream(ctx, offered)
}

// ForwardPort joins a TCP connection to such a port, until both directions have ended. The caller must close it.
func (c *Client) ForwardPort(ctx context.Context, port protocol.PortParams, near net.Conn) error {
	offered, err := Call(ctx, c, protocol.PortConnect, protocol.ConnectPortParams{PortParams: port, Chunked: true})
	if err != nil {
		return err
	}
	stream, err := c.Stream(ctx, offered)
	if err != nil {
		return err
	}
	jsonrpc.SpliceHalves(stream, near)
	return nil
}
