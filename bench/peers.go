package main

import (
	"context"
	"errors"
	"net/http/httptest"
	"strconv"
	"strings"
	"time"

	"github.com/centrifugal/centrifuge"
	"github.com/coder/websocket"
	natsd "github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
)

// eventBytes is about the size of one of our events with a stamp as its text.
const eventBytes = 200

var padding = `{"padding":"` + strings.Repeat("x", eventBytes-stampBytes-len(`{"padding":"","text":""}`)) + `","text":"`

// encoded returns an event for a peer, which is spared encoding it.
func encoded(text []byte) []byte {
	return append(append(append(make([]byte, 0, eventBytes), padding...), text...), `"}`...)
}

func channels() (names []string) {
	for i := range sessionCount {
		names = append(names, "session."+strconv.Itoa(i))
	}
	return names
}

// centrifugeServer keeps history in memory, with recovery on. It puts all that is queued in one frame, and drops no slow client.
type centrifugeServer struct {
	node     *centrifuge.Node
	http     *httptest.Server
	channels []string
}

func startCentrifuge(string) server {
	s := &centrifugeServer{node: must(centrifuge.New(centrifuge.Config{ClientQueueMaxSize: 1 << 30})), channels: channels()}
	s.node.OnConnecting(func(context.Context, centrifuge.ConnectEvent) (centrifuge.ConnectReply, error) {
		reply := centrifuge.ConnectReply{
			Credentials: &centrifuge.Credentials{}, Subscriptions: map[string]centrifuge.SubscribeOptions{}, MaxMessagesInFrame: -1, QueueInitialCap: 1024,
			PingPongConfig: &centrifuge.PingPongConfig{PingInterval: -1, PongTimeout: -1},
		}
		for _, name := range s.channels {
			reply.Subscriptions[name] = centrifuge.SubscribeOptions{EnableRecovery: true}
		}
		return reply, nil
	})
	check(s.node.Run())
	s.http = httptest.NewServer(centrifuge.NewWebsocketHandler(s.node, centrifuge.WebsocketConfig{WriteBufferSize: 64 << 10, WriteTimeout: patience}))
	return s
}

func (s *centrifugeServer) publish(session int, text []byte) {
	must(s.node.Publish(s.channels[session], encoded(text), centrifuge.WithHistory(1000, time.Minute)))
}

func (s *centrifugeServer) subscribe(ctx context.Context) *websocket.Conn {
	return dial(ctx, s.http.URL, websocket.MessageText, `"connect"`, `{"id":1,"connect":{}}`)
}

func (s *centrifugeServer) close() {
	check(s.node.Shutdown(context.Background()))
	s.http.Close()
}

// natsServer keeps one stream in files. Publishing is in-process and pipelined, and each subscriber has a push consumer that needs no acknowledgements.
type natsServer struct {
	server    *natsd.Server
	conn      *nats.Conn
	stream    nats.JetStreamContext
	subjects  []string
	consumers int
}

func startNATS(dir string, syncAlways bool) server {
	s := &natsServer{subjects: channels(), server: must(natsd.NewServer(&natsd.Options{
		Host: "127.0.0.1", Port: -1, JetStream: true, StoreDir: dir, SyncAlways: syncAlways, NoSigs: true, NoLog: true, MaxPending: 1 << 30, WriteDeadline: patience,
		Websocket: natsd.WebsocketOpts{Host: "127.0.0.1", Port: -1, NoTLS: true},
	}))}
	if s.server.Start(); !s.server.ReadyForConnections(patience) {
		check(errors.New("NATS did not start"))
	}
	s.conn = must(nats.Connect("", nats.InProcessServer(s.server)))
	s.stream = must(s.conn.JetStream(nats.PublishAsyncMaxPending(4096)))
	must(s.stream.AddStream(&nats.StreamConfig{Name: "events", Subjects: []string{"session.*"}, Storage: nats.FileStorage}))
	return s
}

func (s *natsServer) publish(session int, text []byte) {
	must(s.stream.PublishAsync(s.subjects[session], encoded(text), nats.StallWait(patience)))
}

func (s *natsServer) subscribe(ctx context.Context) *websocket.Conn {
	s.consumers++
	inbox := "to." + strconv.Itoa(s.consumers)
	conn := dial(ctx, s.server.WebsocketURL(), websocket.MessageBinary, "PONG", "CONNECT {\"verbose\":false}\r\nSUB "+inbox+" 1\r\nPING\r\n")
	must(s.stream.AddConsumer("events", &nats.ConsumerConfig{DeliverSubject: inbox, AckPolicy: nats.AckNonePolicy, MemoryStorage: true}))
	return conn
}

func (s *natsServer) close() {
	s.conn.Close()
	s.server.Shutdown()
	s.server.WaitForShutdown()
}
