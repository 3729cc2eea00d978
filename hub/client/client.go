// Package client is a Go client of a hub, which reconnects and resumes by itself.
package client

import (
	"context"
	"errors"
	"net/http"
	"os"
	"sync"
	"time"

	"github.com/coder/websocket"

	"switchboard/internal/fault"
	"switchboard/internal/jsonrpc"
	"switchboard/internal/proc"
	"switchboard/sessions/protocol"
)

const (
	dialTime = 10 * time.Second
	// answerLimit bounds one answer, or one blob that is read whole. It is above the hub's limit for what it is sent.
	answerLimit = 256 << 20
)

// Endpoint is where a hub is, and how to get in.
type Endpoint struct {
	// URL is that of its WebSocket.
	URL   string
	Token string
	// HTTP is http.DefaultClient if nil.
	HTTP *http.Client
}

// Locate is asked before every connection, since a hub that restarts may move.
type Locate = func(context.Context) (Endpoint, error)

// Client is safe for concurrent use.
type Client struct {
	locate Locate

	mu      sync.Mutex
	current *Connection
}

// Dial connects to a hub. It tries once, so that a caller learns at once of one that is not there.
func Dial(ctx context.Context, locate Locate) (*Client, error) {
	c := &Client{locate: locate}
	if _, err := c.connection(ctx); err != nil {
		return nil, err
	}
	return c, nil
}

// Hello returns what the hub said of itself and of this client when it last connected.
func (c *Client) Hello() protocol.InitializeResult {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.current.Hello
}

// Close ends the connection that calls use. Streams end with their contexts.
func (c *Client) Close() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.current.Close()
}

func (c *Client) connection(ctx context.Context) (*Connection, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.current != nil && c.current.Context().Err() == nil {
		return c.current, nil
	}
	next, err := Connect(ctx, c.locate, nil)
	if err == nil {
		c.current = next
	}
	return next, err
}

// Call calls a method, connecting again first if need be. If the connection drops after the call was
// sent, the error's kind is OutcomeUnknown.
func (c *Client) Call(ctx context.Context, method string, params, result any) error {
	conn, err := c.connection(ctx)
	if err != nil {
		return err
	}
	err = conn.Call(ctx, method, params, result)
	if dropped, ok := errors.AsType[*jsonrpc.Disconnected](err); ok && dropped.Sent {
		if websocket.CloseStatus(err) == websocket.StatusMessageTooBig {
			return fault.TooLarge.Errorf("the call is past the limit of 16 MiB for a message")
		}
		return fault.OutcomeUnknown.Errorf("the connection to the hub dropped, so %s may or may not have been done: %v", method, dropped.Cause)
	}
	return err
}

// Connection is one initialized connection to a hub.
type Connection struct {
	*jsonrpc.Peer
	Endpoint Endpoint
	Hello    protocol.InitializeResult
	done     chan struct{}
}

// Connect opens a connection, whose requests and notifications go to handle. ctx bounds only the opening.
func Connect(ctx context.Context, locate Locate, handle func(*jsonrpc.Request)) (*Connection, error) {
	endpoint, err := locate(ctx)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, dialTime)
	defer cancel()
	dialing := &websocket.DialOptions{HTTPClient: endpoint.HTTP}
	socket, response, err := websocket.Dial(ctx, endpoint.URL+"?"+protocol.PiecesParameter, dialing) //nolint:bodyclose // Dial closes it.
	if err != nil && response != nil && response.StatusCode == http.StatusForbidden {
		return nil, refusalIn(response)
	}
	if err != nil {
		return nil, unreachable(err)
	}
	transport := jsonrpc.NewSocket(socket, jsonrpc.Heartbeat{})
	transport.SetReadLimit(answerLimit)
	c := &Connection{Endpoint: endpoint, done: make(chan struct{})}
	c.Peer = jsonrpc.NewPeer(transport, jsonrpc.Options{Handle: handle, InFlight: protocol.CallsAtOnce})
	go func() {
		defer close(c.done)
		_ = c.Run(context.WithoutCancel(ctx))
	}()
	hello := protocol.InitializeParams{Token: endpoint.Token, Protocol: protocol.Version, Marker: os.Getenv(proc.MarkerVariable)}
	c.Hello, err = Call(ctx, c, protocol.Initialize, hello)
	if err != nil {
		c.Close()
		return nil, err
	}
	if c.Hello.Pieces {
		transport.SendPieces()
	}
	transport.MeasureSoon()
	c.AllowStreams(true, nil)
	return c, nil
}

// Close ends the connection and waits for that.
func (c *Connection) Close() {
	c.Peer.Close()
	<-c.done
}
