package jsonrpc

import (
	"bufio"
	"context"
	"errors"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/coder/websocket"
)

// upgraded is the answer to a request whose connection is a pipe, which a test's own clock can see through.
type upgraded struct {
	http.ResponseWriter
	pipe net.Conn
}

func (u upgraded) Hijack() (net.Conn, *bufio.ReadWriter, error) {
	return u.pipe, bufio.NewReadWriter(bufio.NewReader(u.pipe), bufio.NewWriter(u.pipe)), nil
}

func TestByDefaultAPeerIsPingedAfter10SecondsAndGoneAfter25(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ours, theirs := net.Pipe()
		request := httptest.NewRequest(http.MethodGet, "/", nil)
		request.Header = http.Header{"Connection": {"Upgrade"}, "Upgrade": {"websocket"}, "Sec-Websocket-Version": {"13"}, "Sec-Websocket-Key": {"AAAAAAAAAAAAAAAAAAAAAA=="}}
		conn, err := websocket.Accept(upgraded{httptest.NewRecorder(), ours}, request, nil)
		if err != nil {
			t.Fatal(err)
		}
		began, ended := time.Now(), make(chan error)
		go func() { ended <- NewPeer(NewSocket(conn, Heartbeat{}), Options{}).Run(context.Background()) }()
		var times []time.Duration
		for err == nil {
			_, err = theirs.Read(make([]byte, 100))
			times = append(times, time.Since(began))
		}
		if err := <-ended; !errors.Is(err, ErrSilent) || !slices.Equal(times, []time.Duration{10 * time.Second, 25 * time.Second}) {
			t.Errorf("the ping and the end came at %v: %v", times, err)
		}
	})
}
