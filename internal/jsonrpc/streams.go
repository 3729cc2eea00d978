package jsonrpc

import (
	"context"
	"errors"
	"io"
	"net"
	"sync"

	"github.com/xtaci/smux"

	"switchboard/internal/fault"
)

// Byte streams share a socket with its calls, as bulk. They are smux's version 2, whose frames follow streamMark in binary messages.
const (
	streamMark = 4
	// StreamsAtOnce bounds those of one connection.
	StreamsAtOnce = 256
	// streamWindow is how much of one may be unread. Until its reader first reports, smux allows firstWindow.
	streamWindow = 128 << 10
	firstWindow  = 256 << 10
	streamFrame  = 8 << 10
)

func isStreamData(data []byte) bool { return len(data) > 0 && data[0] == streamMark }

// streams is made when the first is opened, by either side.
type streams struct {
	once    sync.Once
	session *smux.Session
	// incoming feeds it.
	incoming *io.PipeWriter
	serve    func(context.Context, net.Conn)
	isDialer bool
}

// AllowStreams lets both sides open byte streams. serve is called on a goroutine of its own with each that the other side opens,
// and need not close it. If serve is nil, those are refused. Closing a stream ends both of its directions.
// A writer learns of that only while the stream is also read.
func (p *Peer) AllowStreams(isDialer bool, serve func(context.Context, net.Conn)) {
	p.streams.Store(&streams{serve: serve, isDialer: isDialer})
}

// OpenStream opens one. The caller must close it.
func (p *Peer) OpenStream() (net.Conn, error) {
	s := p.streams.Load()
	if s == nil {
		return nil, errors.New("this connection has no streams")
	}
	session := p.sessionOf(s)
	if session.NumStreams() >= StreamsAtOnce {
		return nil, fault.Busy.Errorf("%d streams are open on this connection, which is the limit", StreamsAtOnce)
	}
	stream, err := session.OpenStream()
	if err != nil {
		return nil, err
	}
	return byteStream{Conn: stream, closeWrite: stream.CloseWrite}, nil
}

// byteStream fails its writes once a read has met the end. smux takes the other side's close for that of one direction,
// and would keep a writer waiting for a reader that is gone.
type byteStream struct {
	net.Conn
	closeWrite func() error
}

func (s byteStream) Read(into []byte) (int, error) {
	length, err := s.Conn.Read(into)
	if errors.Is(err, io.EOF) {
		_ = s.closeWrite()
	}
	return length, err
}

func (p *Peer) sessionOf(s *streams) *smux.Session {
	s.once.Do(func() {
		config := smux.DefaultConfig()
		config.Version = 2
		// The socket has a heartbeat.
		config.KeepAliveDisabled = true
		config.MaxFrameSize = streamFrame
		config.MaxStreamBuffer = streamWindow
		// With room for every stream's window, the socket's reader never waits.
		config.MaxReceiveBuffer = (StreamsAtOnce + 1) * firstWindow
		var from *io.PipeReader
		from, s.incoming = io.Pipe()
		start := smux.Server
		if s.isDialer {
			start = smux.Client
		}
		// Only a bad configuration fails.
		s.session, _ = start(carrier{PipeReader: from, peer: p}, config)
		context.AfterFunc(p.ctx, func() { _ = s.session.Close() })
		go p.acceptStreams(s)
	})
	return s.session
}

// acceptStreams ends with the connection, and ends that if the other side breaks the streams' protocol.
func (p *Peer) acceptStreams(s *streams) {
	for {
		stream, err := s.session.AcceptStream()
		if err != nil {
			p.cancel(err)
			return
		}
		if s.serve == nil || s.session.NumStreams() > StreamsAtOnce {
			_ = stream.Close()
			continue
		}
		go fault.Guard(p.options.Log, func() {
			defer func() { _ = stream.Close() }()
			s.serve(p.ctx, byteStream{Conn: stream, closeWrite: stream.CloseWrite})
		})()
	}
}

// receiveStreamData reports whether streams are allowed.
func (p *Peer) receiveStreamData(data []byte) bool {
	s := p.streams.Load()
	if s != nil {
		p.sessionOf(s)
		// It fails only once the connection has ended.
		_, _ = s.incoming.Write(data[1:])
	}
	return s != nil
}

// carrier is the socket, as smux sees it.
type carrier struct {
	*io.PipeReader
	peer *Peer
}

func (c carrier) Write(frame []byte) (int, error) {
	_, err := c.peer.takeTurn(c.peer.ctx, 0, append([]byte{streamMark}, frame...), false)
	return len(frame), err
}

// Splice copies both ways until either side ends, and then closes both.
func Splice(a, b io.ReadWriteCloser) {
	var both sync.WaitGroup
	for _, pair := range [][2]io.ReadWriteCloser{{a, b}, {b, a}} {
		both.Go(func() {
			_, _ = io.Copy(pair[0], pair[1])
			_, _ = a.Close(), b.Close()
		})
	}
	both.Wait()
}
