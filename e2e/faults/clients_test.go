//go:build faults && linux

package faults

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/url"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/coder/websocket"

	"switchboard/e2e/harness"
)

// socket is a client that reads, and so answers pings, only when it is told to.
type socket struct {
	*websocket.Conn
	t     testing.TB
	ctx   context.Context
	hello string
}

func dial(m *harness.Machine) *socket {
	ctx, cancel := context.WithTimeout(m.T.Context(), harness.Patience)
	m.T.Cleanup(cancel)
	address, _ := m.Home.Address()
	conn, _, err := websocket.Dial(ctx, address.URL, nil) //nolint:bodyclose // Dial closes it.
	must(m.T, err)
	conn.SetReadLimit(-1)
	m.T.Cleanup(func() { _ = conn.CloseNow() })
	return &socket{conn, m.T, ctx, request("initialize", fmt.Sprintf(`{"token":%q,"protocol":1}`, address.Token))}
}

func request(method, params string) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":1,"method":%q,"params":%s}`, method, params)
}

// ask returns the next message, or the code with which the connection was closed.
func (s *socket) ask(message string) string {
	_ = s.Write(s.ctx, websocket.MessageText, []byte(message))
	_, data, err := s.Read(s.ctx)
	if err != nil {
		return websocket.CloseStatus(err).String()
	}
	return string(data)
}

func (s *socket) initialize() *socket {
	contains(s.t, s.ask(s.hello), `"result"`)
	return s
}

func hasConnections(m *harness.Machine, count int) bool {
	endpoint, _ := m.Locate(m.T.Context())
	page, err := endpoint.Request(m.T.Context(), "GET", "/metrics", "", nil)
	must(m.T, err)
	return strings.Contains(string(page), fmt.Sprintf("\nswitchboard_connections %d\n", count))
}

func TestClientsThatStallOrFloodSlowNobodyAndAreDroppedAfter25Seconds(t *testing.T) {
	m, s := begin(t)
	began := time.Now()
	dial(m).initialize()
	contains(t, dial(m).initialize().ask(request("session/subscribe", "{}")), `"result"`)
	flooder, flood := dial(m).initialize(), []byte(request("session/transcript", fmt.Sprintf(`{"sessionId":%q}`, s.ID)))
	s.Run("long 100000")
	var flooding sync.WaitGroup
	defer flooding.Wait()
	defer func() { _ = flooder.CloseNow() }()
	flooding.Go(func() {
		for n := 0; n < 200_000 && flooder.Write(flooder.ctx, websocket.MessageText, flood) == nil; n++ {
		}
	})
	unharmed(s)
	s.Create("scripted").Run("long 2000000")

	harness.Eventually(t, "a client to be dropped", func() bool {
		time.Sleep(100 * time.Millisecond)
		return !hasConnections(m, 4)
	})
	equal(t, "it had its 25 seconds", time.Since(began) >= 25*time.Second, true)
	harness.Eventually(t, "all three to be dropped", func() bool { return hasConnections(m, 1) })
}

func TestClientsThatNeverAuthenticateAreDroppedAfter5Seconds(t *testing.T) {
	m, s := begin(t)
	address, _ := m.Home.Address()
	hub, _ := url.Parse(address.URL)
	var all sync.WaitGroup
	defer all.Wait()
	dropped := func(what string, began time.Time, wait func() error) {
		all.Go(func() {
			if err := wait(); errors.Is(err, os.ErrDeadlineExceeded) || errors.Is(err, context.DeadlineExceeded) || time.Since(began) < 5*time.Second {
				t.Errorf("%q ended after %s: %v", what, time.Since(began), err)
			}
		})
	}
	for range 20 {
		began, silent := time.Now(), dial(m)
		dropped("a silent socket", began, func() error {
			_, _, err := silent.Read(silent.ctx)
			return err
		})
	}
	body := " HTTP/1.1\r\nHost: " + hub.Host + "\r\nContent-Length: 100\r\n\r\n{"
	for _, start := range []string{"", "GET /ws HTTP/1.1\r\nHost:", "POST /redeem" + body, "POST /blobs" + body, "GET /healthz" + body} {
		began := time.Now()
		conn, err := net.Dial("tcp", hub.Host)
		must(t, err)
		dropped(start, began, func() error {
			defer func() { _ = conn.Close() }()
			_ = conn.SetDeadline(began.Add(30 * time.Second))
			_, _ = io.WriteString(conn, start)
			_, err := io.ReadAll(conn)
			return err
		})
	}
	unharmed(s)
}
