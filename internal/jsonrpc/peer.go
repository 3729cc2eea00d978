// Package jsonrpc is one side of a JSON-RPC 2.0 conversation, over a WebSocket or a pair of pipes.
package jsonrpc

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/semaphore"

	"switchboard/internal/fault"
)

// Transport carries whole messages. Close makes a blocked Read or Write return.
type Transport interface {
	Read() ([]byte, error)
	Write(message []byte) error
	Close() error
}

// Options configures a peer.
type Options struct {
	// Handle receives every request and notification, in order, on the goroutine that reads. Nothing
	// more is read until it returns, so slow work belongs in Request.Go. Nil refuses all requests.
	Handle func(*Request)
	// Junk receives what is not JSON-RPC. If it is nil, the other side is sent an error.
	Junk func(data []byte)
	// InFlight bounds the calls of Request.Go that run at once; past it, reading waits. Zero means 64.
	// A call counts once more for each 64 KiB of its params.
	InFlight int
	// Log is told of a panic. It is slog's default if nil.
	Log *slog.Logger
}

// ErrClosed is the cause of a peer's end when this side closed it.
var ErrClosed = errors.New("the connection was closed")

// Peer has one goroutine that reads and one that writes. It is safe for concurrent use.
type Peer struct {
	transport Transport
	options   Options
	ctx       context.Context
	cancel    context.CancelCauseFunc
	out       chan frame
	slots     *semaphore.Weighted
	workers   sync.WaitGroup

	// socket is the transport, if that is one. turn is held to send bulk over it, and a place in long for a message in pieces.
	socket     *Socket
	turn, long chan struct{}
	lastPieces atomic.Uint32
	streams    atomic.Pointer[streams]

	mu     sync.Mutex
	lastID int64
	// calls is nil once reading has ended.
	calls map[int64]func(json.RawMessage, error)
}

// NewPeer returns a peer that does nothing until Run is called.
func NewPeer(transport Transport, options Options) *Peer {
	if options.InFlight == 0 {
		options.InFlight = 64
	}
	options.Log = cmp.Or(options.Log, slog.Default())
	p := &Peer{
		transport: transport, options: options, out: make(chan frame), turn: make(chan struct{}, 1), long: make(chan struct{}, longAtOnce),
		slots: semaphore.NewWeighted(int64(options.InFlight)), calls: map[int64]func(json.RawMessage, error){},
	}
	p.socket, _ = transport.(*Socket)
	p.ctx, p.cancel = context.WithCancelCause(context.Background())
	return p
}

// Run serves the connection until it ends or ctx does, fails the calls that are still pending, waits
// for the handlers, and returns why it ended.
func (p *Peer) Run(ctx context.Context) error {
	defer context.AfterFunc(ctx, p.Close)()
	p.workers.Go(p.writeLoop)
	p.workers.Go(func() {
		<-p.ctx.Done()
		_ = p.transport.Close()
	})
	// A panic leaves the reader's state in doubt, so it ends the connection.
	p.cancel(fault.Catch(p.options.Log, p.readLoop))

	p.mu.Lock()
	calls := p.calls
	p.calls = nil
	p.mu.Unlock()
	for _, then := range calls {
		then(nil, &Disconnected{Sent: true, Cause: context.Cause(p.ctx)})
	}
	p.workers.Wait()
	return context.Cause(p.ctx)
}

// Close ends the connection. Run returns soon after.
func (p *Peer) Close() { p.cancel(ErrClosed) }

// Context ends when the connection does.
func (p *Peer) Context() context.Context { return p.ctx }

func (p *Peer) readLoop() error {
	for p.ctx.Err() == nil {
		data, err := p.transport.Read()
		if err != nil {
			return err
		}
		if !isStreamData(data) || !p.receiveStreamData(data) {
			p.dispatch(data)
		}
	}
	return nil
}

func (p *Peer) dispatch(data []byte) {
	var m message
	err := json.Unmarshal(data, &m)
	request := &Request{Method: m.Method, Params: m.Params, ID: m.ID, peer: p}
	switch {
	case err == nil && m.Version == "2.0" && m.Method != "":
		if p.options.Handle == nil {
			request.Reply(nil, MethodNotFound(m.Method))
		} else {
			p.options.Handle(request)
		}
	case err == nil && m.Method == "" && m.ID != nil && (m.Result != nil || m.Error != nil):
		p.answered(m)
	case p.options.Junk != nil:
		p.options.Junk(data)
	default:
		if request.ID == nil {
			request.ID = json.RawMessage("null")
		}
		if json.Valid(data) {
			request.Reply(nil, NewError(CodeInvalidRequest, fault.Invalid,
				`a message must be one object with "jsonrpc": "2.0", an "id" and a "method"`))
		} else {
			request.Reply(nil, NewError(CodeParse, fault.Invalid, "the message is not valid JSON: "+err.Error()))
		}
	}
}

// writeLoop leaves it to the reader to end the peer after a failed write, since the other side's last
// answer may still be waiting to be read.
func (p *Peer) writeLoop() {
	var err error
	for {
		select {
		case <-p.ctx.Done():
			return
		case next := <-p.out:
			if next.data != nil && err == nil {
				err = p.transport.Write(next.data)
			}
			if next.bulk {
				p.socket.wroteBulk(len(next.data))
			}
		}
	}
}

// Send writes an encoded message, once those before it are written. It must not be changed afterwards.
func (p *Peer) Send(ctx context.Context, data []byte) error { return p.put(ctx, frame{data: data}) }

func (p *Peer) put(ctx context.Context, next frame) error {
	select {
	case p.out <- next:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	case <-p.ctx.Done():
		return &Disconnected{Cause: context.Cause(p.ctx)}
	}
}

// Flush waits until all that was sent has been written.
func (p *Peer) Flush(ctx context.Context) error { return p.Send(ctx, nil) }
