package harness

import (
	"context"
	"io"
	"net"
	"net/http"
	"slices"
	"testing"

	"switchboard/sessions/protocol"
)

// Browser finds every name on loopback, as a browser finds those below localhost.
var Browser = &http.Client{Transport: &http.Transport{DialContext: func(ctx context.Context, network, address string) (net.Conn, error) {
	_, port, _ := net.SplitHostPort(address)
	return new(net.Dialer).DialContext(ctx, network, "127.0.0.1:"+port)
}}}

// Page returns the status and the body of what Browser finds at a link.
func Page(t testing.TB, link string) string {
	t.Helper()
	answer, err := Browser.Get(link)
	Must(t, err)
	defer answer.Body.Close()
	body, err := io.ReadAll(answer.Body)
	Must(t, err)
	return answer.Status + "\n" + string(body)
}

// Processes lists the session's.
func (s *Session) Processes() []protocol.Process {
	s.T.Helper()
	return Get[protocol.ProcessesResult](s.Operator, "process/list", s.With()).Processes
}

// Server waits for a process from a source that listens on a port.
func (s *Session) Server(source protocol.ProcessSource) (server protocol.Process) {
	s.T.Helper()
	Eventually(s.T, "a server from the "+string(source), func() bool {
		all := slices.DeleteFunc(s.Processes(), func(p protocol.Process) bool { return p.Source != source || len(p.Ports) == 0 })
		if len(all) > 0 {
			server = all[0]
		}
		return len(all) > 0
	})
	return server
}

// Preview returns the link to one of the session's ports.
func (s *Session) Preview(port int) string {
	s.T.Helper()
	return Get[protocol.PreviewLink](s.Operator, "preview/open", s.With(Params{"port": port})).URL
}

// Script describes one of the session's run commands.
func (s *Session) Script(name string) (found protocol.Script) {
	s.T.Helper()
	for _, script := range Get[protocol.ScriptsResult](s.Operator, "script/list", s.With()).Scripts {
		if script.Name == name {
			found = script
		}
	}
	return found
}
