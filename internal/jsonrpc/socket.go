package jsonrpc

import (
	"context"
	"errors"
	"io"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/coder/websocket"
)

// Heartbeat says how a socket notices that its peer is gone. The zero value pings every 10 seconds
// and gives up after 25 of silence.
type Heartbeat struct{ Every, Silence time.Duration }

// ErrSilent is the cause of a socket's end when its peer stopped answering.
var ErrSilent = errors.New("the other side stopped answering")

// Socket is a transport with one message in each WebSocket message.
type Socket struct {
	*websocket.Conn
	ctx       context.Context
	cancel    context.CancelCauseFunc
	silence   time.Duration
	gone      *time.Timer
	pinger    sync.WaitGroup
	roundTrip atomic.Int64
	// readingSince is set while a message is coming in.
	readingSince atomic.Pointer[time.Time]
	// handledSince is when Read last returned, in nanoseconds, or zero while it runs.
	handledSince atomic.Int64

	pacer       *pacer
	sendsPieces atomic.Bool
	limit       atomic.Int64
	// partial is owned by the reader.
	partial assembly
	// starting keeps a ping from being begun once Close waits for them.
	starting sync.Mutex
}

// NewSocket starts a heartbeat on conn, which lasts until Close.
func NewSocket(conn *websocket.Conn, beat Heartbeat) *Socket {
	if beat == (Heartbeat{}) {
		beat = Heartbeat{Every: 10 * time.Second, Silence: 25 * time.Second}
	}
	s := &Socket{Conn: conn, silence: beat.Silence, pacer: newPacer()}
	s.ctx, s.cancel = context.WithCancelCause(context.Background())
	s.gone = time.AfterFunc(beat.Silence, func() { s.end(ErrSilent) })
	s.every(beat.Every, func() { _ = s.Measure(s.ctx) })
	// The sender of a long message hears no pong, since its pings wait behind all that it has buffered.
	s.every(beat.Every, func() {
		if began := s.readingSince.Load(); began != nil && time.Since(*began) >= beat.Every/2 {
			_ = s.Write([]byte(`{"jsonrpc":"2.0","method":"$/alive"}`))
		}
	})
	return s
}

func (s *Socket) every(period time.Duration, do func()) {
	s.pinger.Go(func() {
		for ticks := time.Tick(period); ; {
			select {
			case <-s.ctx.Done():
				return
			case <-ticks:
				do()
			}
		}
	})
}

// Measure pings the other side and waits for its answer.
func (s *Socket) Measure(ctx context.Context) error {
	began := time.Now()
	err := s.Ping(ctx)
	if err == nil {
		s.roundTrip.Store(int64(time.Since(began)))
		s.pacer.noteRoundTrip(time.Since(began))
		s.heard()
	}
	return err
}

// MeasureSoon has the round trip measured, by which bulk is paced.
func (s *Socket) MeasureSoon() {
	s.ping(func() { _ = s.Measure(s.ctx) })
}

// ping runs work on a goroutine that Close waits for, unless the socket has ended.
func (s *Socket) ping(work func()) {
	s.starting.Lock()
	defer s.starting.Unlock()
	if s.ctx.Err() == nil {
		s.pinger.Go(work)
	}
}

// RoundTrip is how long the last ping took to be answered, or zero.
func (s *Socket) RoundTrip() time.Duration { return time.Duration(s.roundTrip.Load()) }

func (s *Socket) heard() {
	if s.ctx.Err() == nil {
		s.gone.Reset(s.silence)
	}
}

func (s *Socket) end(cause error) {
	s.cancel(cause)
	_ = s.CloseNow()
}

// SetReadLimit bounds a message, whole or in pieces.
func (s *Socket) SetReadLimit(bytes int64) {
	s.limit.Store(bytes)
	s.Conn.SetReadLimit(bytes)
}

// SendPieces says that the other side takes a long message in pieces.
func (s *Socket) SendPieces() { s.sendsPieces.Store(true) }

// wroteBulk asks how far the other side has come, if that is due.
func (s *Socket) wroteBulk(size int) {
	due, isDue := s.pacer.wrote(size)
	if !isDue {
		return
	}
	s.ping(func() {
		began := time.Now()
		if s.Ping(s.ctx) == nil {
			s.heard()
		}
		s.pacer.confirm(due, time.Since(began))
		// What has been written since may fill a window that has shrunk.
		s.wroteBulk(0)
	})
}

// isDeaf reports whether pongs have gone unread for a while.
func (s *Socket) isDeaf() bool {
	since := s.handledSince.Load()
	return since != 0 && time.Since(time.Unix(0, since)) >= deafTime
}

// Read returns the next message.
func (s *Socket) Read() ([]byte, error) {
	s.handledSince.Store(0)
	defer func() { s.handledSince.Store(time.Now().UnixNano()) }()
	for {
		kind, data, err := s.readFrames()
		if err != nil || kind != websocket.MessageBinary || !isPiece(data) {
			return data, err
		}
		whole, err := s.partial.add(data, s.limit.Load())
		if err != nil {
			_ = s.Conn.Close(websocket.StatusMessageTooBig, err.Error())
		}
		if err != nil || whole != nil {
			return whole, err
		}
	}
}

// readFrames reads one WebSocket message. Every frame of a long one counts as a sign of life.
func (s *Socket) readFrames() (websocket.MessageType, []byte, error) {
	var data []byte
	kind, reader, err := s.Reader(s.ctx)
	if err == nil {
		s.readingSince.Store(new(time.Now()))
		data, err = io.ReadAll(listening{reader, s})
		s.readingSince.Store(nil)
	}
	if err != nil && s.ctx.Err() != nil {
		err = context.Cause(s.ctx)
	}
	return kind, data, err
}

type listening struct {
	io.Reader
	socket *Socket
}

func (l listening) Read(p []byte) (int, error) {
	l.socket.heard()
	return l.Reader.Read(p)
}

func (s *Socket) Write(message []byte) error {
	err := s.write(message)
	if err != nil {
		s.end(err)
	}
	return err
}

// write sends a long message in frames. Pings and pongs pass only between frames, and on a slow link
// would otherwise wait so long that a working connection is given up.
func (s *Socket) write(message []byte) error {
	frameBytes := max(32<<10, s.pacer.currentWindow()/2)
	kind := websocket.MessageText
	if isPiece(message) || isStreamData(message) {
		kind = websocket.MessageBinary
	}
	if len(message) <= frameBytes {
		return s.Conn.Write(s.ctx, kind, message)
	}
	writer, err := s.Writer(s.ctx, kind)
	if err != nil {
		return err
	}
	for part := range slices.Chunk(message, frameBytes) {
		if _, err := writer.Write(part); err != nil {
			return err
		}
	}
	return writer.Close()
}

// Close drops the connection at once.
func (s *Socket) Close() error {
	s.starting.Lock()
	s.end(ErrClosed)
	s.starting.Unlock()
	s.pinger.Wait()
	s.gone.Stop()
	return nil
}
