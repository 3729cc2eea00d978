package machines

import (
	"fmt"
	"io"
	"net"
	"net/url"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/coder/websocket"

	"switchboard/e2e/harness"
	"switchboard/internal/fault"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

const anySite = "scripted-agent site 127.0.0.1:0"

func naming(s *harness.Session, p protocol.Process) params { return s.With(params{"processId": p.ID}) }

func logOf(s *harness.Session, p protocol.Process) string {
	return harness.Get[protocol.LogResult](s.Operator, "process/log", naming(s, p)).Text
}

// serving returns a session whose agent has left a server running, and that server's port.
func serving(h, home *node) (*harness.Session, int) {
	s := h.createOn(home, params{"mode": "yolo"})
	s.Run("run " + anySite + " > site.log 2>&1 &")
	return s, s.Server(protocol.FromAgent).Ports[0]
}

func TestASessionsProcessesAreListedWhoeverStartedThemAndCanBeStopped(t *testing.T) {
	h := startHub(t, false)
	box := h.admit("box")
	s, other := h.createOn(box, params{"mode": "yolo"}), h.createOn(box)
	s.Run("say the agent itself is no process of the session's")
	equal(t, "what an idle session has", s.Processes(), []protocol.Process{})

	s.Run("run " + anySite + " > site.log 2>&1 &")
	terminal := openTerminal(s)
	typing := attach(t, h.Operator, terminal)
	typing.send("(trap '' HUP TERM; env -i /bin/sleep 600 & " + anySite + "; wait) &\n")
	turn := harness.Get[protocol.StartTurnResult](h.Operator, "shell/run", s.With(params{"command": anySite})).TurnID
	agents, typed, turns := s.Server(protocol.FromAgent), s.Server(protocol.FromTerminal), s.Server(protocol.FromTurn)
	equal(t, "how many there are", []int{len(s.Processes()), len(other.Processes())}, []int{3, 0})
	equal(t, "the agent's", []any{agents.Command, agents.Memory > 1<<20, agents.HasLog}, []any{anySite, true, true})
	equal(t, "its log", logOf(s, agents), fmt.Sprintf("listening on 127.0.0.1:%d", agents.Ports[0]))
	equal(t, "the terminal's", typed.TerminalID, terminal["terminalId"])
	typing.expect("listening")
	contains(t, logOf(s, typed), fmt.Sprintf("listening on 127.0.0.1:%d", typed.Ports[0]))
	refused(t, h.Try("process/log", naming(s, turns), nil), fault.NotFound, "neither to a file nor to a terminal")
	equal(t, "the machine's", len(harness.Get[protocol.ProcessesResult](h.Operator, "process/listAll", params{"machine": "box"}).Processes), 3)
	equal(t, "the hub's", len(harness.Get[protocol.ProcessesResult](h.Operator, "process/listAll", nil).Processes), 0)

	s.Do("terminal/close", terminal)
	equal(t, "one that outlives its terminal", s.Server(protocol.FromTerminal).ID, typed.ID)
	refused(t, h.Try("process/stop", naming(other, agents), nil), fault.NotFound)
	for _, p := range []protocol.Process{agents, typed, turns} {
		must(t, h.Try("process/stop", naming(s, p), nil))
		awaitGone(t, strconv.Itoa(p.PID))
	}
	s.Finish(turn, sessions.Completed)
	equal(t, "what is left", s.Processes(), []protocol.Process{})
	refused(t, h.Try("process/stop", naming(s, agents), nil), fault.NotFound, "may have ended")
	equal(t, "the agent after that", s.Run("say still here"), "still here")
}

func TestAHubWithoutTerminalsOrAFolderSeesNoneOfTheirProcesses(t *testing.T) {
	h := startHub(t, false)
	box := start(t, "box", false)
	box.Put("private/a.txt", "")
	h.join(box, params{"noTerminals": true, "allowDirs": []string{box.Machine.Workspace}})
	shared := h.createOn(box)
	attach(t, box.Operator, openTerminal(box.at(shared))).send(anySite + "\n")
	typed := box.at(shared).Server(protocol.FromTerminal)
	private := box.Create("scripted", params{"workspace": box.UserHome + "/private", "mode": "yolo"})
	private.Run("run " + anySite + " > site.log 2>&1 &")
	hidden := private.Server(protocol.FromAgent)

	equal(t, "what the hub sees", harness.Get[protocol.ProcessesResult](h.Operator, "process/listAll", params{"machine": "box"}).Processes, []protocol.Process{})
	for s, p := range map[*harness.Session]protocol.Process{shared: typed, private: hidden} {
		refused(t, h.Try("process/log", naming(s, p), nil), fault.NotFound)
		refused(t, h.Try("process/stop", naming(s, p), nil), fault.NotFound)
		refused(t, h.Try("port/connect", s.With(params{"port": p.Ports[0]}), nil), fault.NotFound)
	}
}

func TestAPreviewReachesOnlyItsSessionsOwnPortFromAnOriginOfItsOwn(t *testing.T) {
	h := startHub(t, false)
	box := h.admit("box")
	s, port := serving(h, box)
	other, othersPort := serving(h, h)
	link := s.Preview(port)
	address, err := url.Parse(link)
	must(t, err)
	equal(t, "the link, asked for again", s.Preview(port), link)
	equal(t, "the page", harness.Page(t, link),
		"200 OK\nserved from "+box.Machine.Workspace+"\nHost: "+address.Host+"\nAccept-Encoding: gzip\r\nUser-Agent: Go-http-client/1.1\r\n")
	contains(t, harness.Page(t, other.Preview(othersPort)), "served from "+h.Machine.Workspace)
	equal(t, "whether two share a name", strings.Contains(other.Preview(othersPort), address.Hostname()), false)
	for _, name := range []string{"localhost", "127.0.0.1", "guess.localhost", "rebound.example"} {
		contains(t, harness.Page(t, "http://"+name+":"+address.Port()), "404 Not Found")
	}

	_, hubsPort, _ := net.SplitHostPort(h.address())
	hubs, _ := strconv.Atoi(hubsPort)
	for _, foreign := range []int{othersPort, hubs, 0, port + 65536} {
		refused(t, h.Try("preview/open", s.With(params{"port": foreign}), nil), fault.NotFound, "no process of this session listens")
	}
	own, err := h.Locate(t.Context())
	must(t, err)
	_, _, err = websocket.Dial(t.Context(), own.URL, &websocket.DialOptions{HTTPHeader: map[string][]string{"Origin": {"http://" + address.Host}}}) //nolint:bodyclose // The library closes it.
	contains(t, fmt.Sprint(err), "403")

	box.proxy.Down(true)
	box.proxy.Cut()
	h.await("box", false)
	contains(t, harness.Page(t, link), "502", "offline")
	box.proxy.Down(false)
	h.await("box", true)
	contains(t, harness.Page(t, link), "200 OK")
	must(t, h.Try("process/stop", naming(s, s.Server(protocol.FromAgent)), nil))
	squatter, err := net.Listen("tcp", "127.0.0.1:"+strconv.Itoa(port))
	must(t, err)
	defer squatter.Close()
	contains(t, harness.Page(t, link), "502", "no process of this session listens")
}

func TestAPreviewCarriesWebSocketsAndDownloadsUntilItsDeviceIsRevoked(t *testing.T) {
	h := startHub(t, false)
	s, port := serving(h, h.admit("box"))
	desk, _ := h.device(sessions.Operator, "desk")
	link := (&harness.Session{Operator: desk, ID: s.ID}).Preview(port)
	socket, _, err := websocket.Dial(t.Context(), link+"echo", &websocket.DialOptions{HTTPClient: harness.Browser}) //nolint:bodyclose // The library closes it.
	must(t, err)
	hot := &shell{t: t, stream: websocket.NetConn(t.Context(), socket, websocket.MessageText)}
	hot.send("reload")
	hot.expect("reload")

	unread, err := harness.Browser.Get(link + "zeros/10000000000")
	must(t, err)
	defer unread.Body.Close()
	s.Do("session/update", params{"mode": "ask"})
	turn := s.Send("run touch approved").TurnID
	s.Answer("approve")
	s.Finish(turn, sessions.Completed)
	for _, count := range []int{1, 3_000_001} {
		equal(t, "a download that ends with its connection", len(harness.Page(t, link+"zeros/"+strconv.Itoa(count))), len("200 OK\n")+count)
	}

	equal(t, "the answer to a client that has stopped sending", countThrough(t, desk, protocol.PortParams{SessionID: s.ID, Port: port}), "700000")
	raw, err := desk.ConnectPort(t.Context(), protocol.PortParams{SessionID: s.ID, Port: port})
	must(t, err)
	forwarded := &shell{t: t, stream: raw}
	forwarded.send("GET / HTTP/1.1\r\nHost: x\r\n\r\n")
	forwarded.expect("served from")

	must(t, h.Try("device/revoke", params{"deviceId": desk.Hello().DeviceID}, nil))
	hot.ends()
	forwarded.ends()
	if kept, _ := io.Copy(io.Discard, io.LimitReader(unread.Body, 100<<20)); kept == 100<<20 {
		t.Error("the download goes on")
	}
	harness.Eventually(t, "the link to lead nowhere", func() bool { return strings.HasPrefix(harness.Page(t, link), "404") })
}

// countThrough sends 700,000 bytes to a forwarded site, ends that direction, and reads the answer.
func countThrough(t *testing.T, o *harness.Operator, port protocol.PortParams) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer listener.Close()
	caller, err := net.Dial("tcp", listener.Addr().String())
	must(t, err)
	defer caller.Close()
	near, err := listener.Accept()
	must(t, err)
	defer near.Close()
	ended := make(chan error, 1)
	go func() { ended <- o.ForwardPort(t.Context(), port, near) }()

	must(t, caller.SetDeadline(time.Now().Add(harness.Patience)))
	_, err = io.WriteString(caller, "GET /count HTTP/1.1\r\nHost: x\r\n\r\n"+strings.Repeat("x", 700_000))
	must(t, err)
	must(t, caller.(*net.TCPConn).CloseWrite())
	answer, err := io.ReadAll(caller)
	must(t, err)
	must(t, <-ended)
	return string(answer)
}
