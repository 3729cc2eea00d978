package jsonrpc

import (
	"context"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"
	"time"

	"github.com/coder/websocket"
)

// dialStreams returns a peer whose streams are given to serve at the other end of a socket.
func dialStreams(t *testing.T, serve func(context.Context, net.Conn)) *Peer {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		conn, err := websocket.Accept(w, r, nil)
		if err != nil {
			t.Error(err)
			return
		}
		peer := NewPeer(NewSocket(conn, Heartbeat{}), Options{})
		peer.AllowStreams(false, serve)
		_ = peer.Run(t.Context())
	}))
	t.Cleanup(server.Close)
	conn, _, err := websocket.Dial(t.Context(), server.URL, nil) //nolint:bodyclose // The library closes it.
	if err != nil {
		t.Fatal(err)
	}
	peer := NewPeer(NewSocket(conn, Heartbeat{}), Options{})
	peer.AllowStreams(true, nil)
	var running sync.WaitGroup
	running.Go(func() { _ = peer.Run(t.Context()) })
	t.Cleanup(running.Wait)
	return peer
}

func TestAWriteEndsWhenTheOtherSideClosesHalfWay(t *testing.T) {
	written := make(chan error, 1)
	peer := dialStreams(t, func(_ context.Context, stream net.Conn) {
		go func() { _, _ = io.Copy(io.Discard, stream) }()
		_, err := stream.Write(make([]byte, 8*firstWindow))
		written <- err
	})
	stream, err := peer.OpenStream()
	if err != nil {
		t.Fatal(err)
	}
	if _, err := io.ReadFull(stream, make([]byte, firstWindow)); err != nil {
		t.Fatal(err)
	}
	_ = stream.Close()
	select {
	case err := <-written:
		if err == nil {
			t.Error("a write that nobody read succeeded")
		}
	case <-time.After(10 * time.Second):
		t.Error("the write still waits")
	}
}
