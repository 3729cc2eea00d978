package main

import (
	"bytes"
	"context"
	"encoding/binary"
	"encoding/hex"
	"io"
	"log"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/coder/websocket"
)

const (
	sessionCount = 100
	// patience is how long a run may wait for what it was promised.
	patience = 3 * time.Minute
)

// server is one of the systems that are compared.
type server interface {
	// publish sends an event with this text. Each session's come from one goroutine.
	publish(session int, text []byte)
	// subscribe returns a socket that gets every later event of every session.
	subscribe(ctx context.Context) *websocket.Conn
	close()
}

// contender starts a server in an empty folder. One that is far slower is given a share of the work, so that its runs end.
type contender struct {
	name  string
	start func(dir string) server
	share int
}

func (b bench) contenders() []contender {
	all := []contender{
		{"Switchboard", startOurs, 1}, {"Centrifuge", startCentrifuge, 1},
		{"JetStream", func(dir string) server { return startNATS(dir, false) }, 1},
		{"JetStream, sync always", func(dir string) server { return startNATS(dir, true) }, 10},
	}
	if b.oursOnly {
		return all[:1]
	}
	return all
}

// A stamp is the text of an event: a mark, then in hexadecimal its session, its number there, and when it was sent.
const (
	mark       = '~'
	stampBytes = 1 + 2*(1+3+6)
)

func stamp(session, number int, sent time.Duration) []byte {
	var raw [16]byte
	binary.BigEndian.PutUint32(raw[:], uint32(session<<24|number))
	binary.BigEndian.PutUint64(raw[4:], uint64(sent)<<16)
	return hex.AppendEncode(append(make([]byte, 0, stampBytes), mark), raw[:10])
}

// receive reads a socket until it has had a number of events, each session's in order and once. It does not parse
// the framing, so a client costs every system the same. It returns each event's delay, if they are wanted.
func receive(ctx context.Context, conn *websocket.Conn, began time.Time, count int, delays []float64) []float64 {
	var (
		next [sessionCount]uint32
		raw  [16]byte
		held int
	)
	buffer := make([]byte, 64<<10)
	for count > 0 {
		_, reader, err := conn.Reader(ctx)
		check(err)
		for err == nil {
			var n int
			n, err = reader.Read(buffer[held:])
			data, now := buffer[:held+n], time.Since(began)
			for held = 0; ; data = data[stampBytes:] {
				at := bytes.IndexByte(data, mark)
				if at < 0 {
					break
				}
				if data = data[at:]; len(data) < stampBytes {
					held = copy(buffer, data)
					break
				}
				must(hex.Decode(raw[:], data[1:stampBytes]))
				if number := binary.BigEndian.Uint32(raw[:]) & 0xffffff; number != next[raw[0]] {
					log.Panicf("session %d: event %d came in the place of %d", raw[0], number, next[raw[0]])
				}
				next[raw[0]]++
				if count--; delays != nil {
					delays = append(delays, milliseconds(now-time.Duration(binary.BigEndian.Uint64(raw[4:])>>16)))
				}
			}
		}
		if err != io.EOF { //nolint:errorlint // A reader returns it bare.
			check(err)
		}
	}
	return delays
}

// race has a fresh server deliver events to some subscribers, as fast as it can, or at a rate. It returns how long that
// took, from the first event's publishing to the last one's arrival, and at a rate each event's delay.
func race(c contender, subscribers, events, perSecond int) (took time.Duration, delays []float64) {
	dir := must(os.MkdirTemp("", "switchboard-bench-"))
	defer func() { check(os.RemoveAll(dir)) }()
	s := c.start(dir)
	defer s.close()
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	var conns []*websocket.Conn
	for range subscribers {
		conn := s.subscribe(ctx)
		defer func() { _ = conn.CloseNow() }()
		conns = append(conns, conn)
	}
	var all sync.WaitGroup
	each, began := make([][]float64, subscribers), time.Now()
	for i, conn := range conns {
		if perSecond > 0 {
			each[i] = make([]float64, 0, events)
		}
		all.Go(func() { each[i] = receive(ctx, conn, began, events, each[i]) })
	}
	for session := range sessionCount {
		all.Go(func() {
			for number := range events / sessionCount {
				if perSecond > 0 {
					time.Sleep(time.Duration(number*sessionCount+session)*time.Second/time.Duration(perSecond) - time.Since(began))
				}
				s.publish(session, stamp(session, number, time.Since(began)))
			}
		})
	}
	all.Wait()
	return time.Since(began), slices.Concat(each...)
}

func (b bench) contest(work, unit string, measure func(contender) float64) figure {
	f := figure{Work: work, Unit: unit, Values: interleaved(b.runs, b.contenders(), measure)}
	for _, c := range b.contenders() {
		f.Names = append(f.Names, c.name)
	}
	return f
}

func (b bench) rate(work string, subscribers, events int) figure {
	return b.contest(work, "thousands", func(c contender) float64 {
		took, _ := race(c, subscribers, events/c.share, 0)
		return float64(subscribers*events/c.share) / took.Seconds() / 1000
	})
}

func (b bench) deliveries() []figure {
	f := b.rate("Deliveries a second, 50 subscribers", 50, 50_000)
	if !b.oursOnly {
		f = f.against("2 × Centrifuge", f.Values[0] >= 2*f.Values[1])
	}
	return []figure{f}
}

func (b bench) events() []figure {
	f := b.rate("Events a second, 1 subscriber", 1, 100_000)
	if !b.oursOnly {
		f = f.against("1.5 × JetStream; 20 × sync always", f.Values[0] >= 1.5*f.Values[2] && f.Values[0] >= 20*f.Values[3])
	}
	return []figure{f}
}

func (b bench) delay() []figure {
	f := b.contest("p99 delay, 5,000 events a second, 10 subscribers", "ms", func(c contender) float64 {
		_, delays := race(c, 10, 10_000, 5000)
		return quantile(delays, 0.99)
	})
	if !b.oursOnly {
		f = f.against("at most 1.5 × JetStream", f.Values[0] <= 1.5*f.Values[2])
	}
	return []figure{f}
}

// dial opens a socket, sends some messages, and reads until an answer holds a text.
func dial(ctx context.Context, url string, kind websocket.MessageType, until string, messages ...string) *websocket.Conn {
	conn, _, err := websocket.Dial(ctx, url, nil)
	check(err)
	conn.SetReadLimit(-1)
	for _, message := range messages {
		check(conn.Write(ctx, kind, []byte(message)))
	}
	for {
		_, data, err := conn.Read(ctx)
		if check(err); bytes.Contains(data, []byte(until)) {
			return conn
		}
	}
}
