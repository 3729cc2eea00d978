package protocol

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/uuid"

	"switchboard/e2e/harness"
	"switchboard/internal/fault"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

func TestCreateResolvesItsWorkspaceAndCanBeRepeated(t *testing.T) {
	t.Parallel()
	m := harness.NewMachine(t, "default_mode: auto\n").Start()
	o := m.Connect()
	harness.Must(t, os.Symlink("project", filepath.Join(m.UserHome, "link")))
	create := params{"agent": "scripted", "workspace": "~/link/", "sessionId": uuid.NewString()}
	first := harness.Get[protocol.SessionResult](o, "session/create", create).Session
	equal(t, "the session", []any{first.Workspace, first.Mode, first.Status, first.Seq}, []any{m.Workspace, sessions.ModeAuto, sessions.Idle, int64(1)})
	harness.Must(t, os.Remove(filepath.Join(m.UserHome, "link")))
	equal(t, "the repeat", harness.Get[protocol.SessionResult](o, "session/create", create).Session, first)
	equal(t, "the folders", harness.Get[protocol.Listing](o, "workspace/browse", nil).Folders, []string{"project", ".switchboard"})
}

func TestABadCreateIsRefusedAndLeavesNothing(t *testing.T) {
	m, s := begin(t)
	for _, c := range []struct {
		change params
		kind   fault.Kind
		says   string
	}{
		{params{"workspace": m.Workspace + "/missing"}, fault.Invalid, "does not exist"},
		{params{"workspace": m.Home.ConfigFile()}, fault.Invalid, "is a file"},
		{params{"workspace": "project"}, fault.Invalid, "absolute"},
		{params{"workspace": ""}, fault.Invalid, "workspace is missing"},
		{params{"agent": "nobody"}, fault.Invalid, "scripted"},
		{params{"agent": "claude"}, fault.Invalid, "switchboard agents install claude"},
		{params{"mode": "careful"}, fault.Invalid, "ask, auto, sandbox, yolo or plan"},
		{params{"approvalTimeout": "300"}, fault.Invalid, "300s"},
		{params{"sessionId": "../x"}, fault.Invalid, "UUID"},
		{params{"name": strings.Repeat("n", 201)}, fault.TooLarge, "200"},
		{params{"name": 7}, fault.Invalid, "name has the wrong type"},
		{params{"sandbox": true}, fault.Invalid, "sandbox"},
		{params{"machine": "elsewhere"}, fault.NotFound, "laptop"},
		{params{"agent": "bare", "mode": "plan"}, fault.Unsupported, "no plan mode"},
	} {
		create := params{"agent": "scripted", "workspace": m.Workspace}
		for key, value := range c.change {
			create[key] = value
		}
		refused(t, s.Try("session/create", create, nil), c.kind, c.says)
	}
	equal(t, "the sessions", len(harness.Get[protocol.SessionsResult](s.Operator, "session/list", nil).Sessions), 1)
}

func TestSessionsAreListedNewestFirstInPages(t *testing.T) {
	_, s := begin(t)
	want := []string{s.ID}
	for range 24 {
		want = append([]string{s.Create("scripted").ID}, want...)
	}
	s.Do("session/close")
	first := harness.Get[protocol.SessionsResult](s.Operator, "session/list", nil)
	second := harness.Get[protocol.SessionsResult](s.Operator, "session/list", params{"cursor": first.NextCursor, "workspace": s.Workspace + "/"})
	var got []string
	for _, session := range append(first.Sessions, second.Sessions...) {
		got = append(got, session.ID)
	}
	equal(t, "the pages", []any{len(first.Sessions), second.NextCursor, got}, []any{20, "", want})
	equal(t, "the closed", len(harness.Get[protocol.SessionsResult](s.Operator, "session/list", params{"status": "closed"}).Sessions), 1)
	equal(t, "none", harness.Get[params](s.Operator, "session/list", params{"status": "waiting"}), params{"sessions": []any{}, "total": 0.0})
}

func TestTheFirstPromptNamesASession(t *testing.T) {
	_, s := begin(t)
	s.Run("\n  Please   make the checkout page fit on narrow screens, and then add a test\nsay more")
	s.Run("say again")
	session := s.Transcript().Session
	equal(t, "the name", session.Name, "Please make the checkout page fit on narrow screens, and…")
	equal(t, "the messages", session.MessageCount, 5)
	s.Do("session/update", params{"name": " Checkout "})
	equal(t, "the new name", s.Transcript().Session.Name, "Checkout")
	refused(t, s.Try("session/update", s.With(params{"name": " "}), nil), fault.Invalid)
}

func TestCloseStopsTheAgentAndAPromptReopens(t *testing.T) {
	_, s := begin(t)
	running := s.Send("settings\nrun true").TurnID
	queued := s.Send("say never").TurnID
	s.Pending(1)
	s.Do("session/close")
	equal(t, "the status", s.Transcript().Session.Status, sessions.Closed)
	equal(t, "the turns", []any{s.Turn(running).Status, s.Turn(queued).Status}, []any{sessions.Canceled, sessions.Queued})
	equal(t, "the agent lives", alive(pidIn(s.Said(running))), false)
	equal(t, "the queued one is held", s.Turn(queued).Held, true)
	s.Do("turn/cancel", params{"turnId": queued})
	settled(t, s)

	again := s.Run("settings")
	contains(t, again, "mode=default", "resumed=true")
	equal(t, "history was replayed", strings.Contains(again, "replayed"), false)
	equal(t, "the status", s.Transcript().Session.Status, sessions.Idle)
}

func TestModelAndEffortReachTheAgent(t *testing.T) {
	_, s := begin(t, params{"model": "large"})
	s.Do("session/wake")
	state := s.Transcript().Agent
	equal(t, "the models", state.Models, []sessions.Choice{{ID: "small", Name: "Small"}, {ID: "large", Name: "Large"}})
	s.Do("session/update", params{"reasoningEffort": "high"})
	contains(t, s.Run("settings"), "model=large effort=high resumed=false")
	equal(t, "the first command", s.Transcript().Agent.Commands[0].Name, "review")
	refused(t, s.Try("session/update", s.With(params{"model": "huge"}), nil), fault.Invalid, "small, large")
	s.Do("session/update", params{"model": "", "reasoningEffort": ""})
	contains(t, s.Run("settings"), "model=small effort=low")

	wrong := s.Create("scripted", params{"model": "huge"})
	contains(t, wrong.Finish(wrong.Send("hello").TurnID, sessions.Failed).Error, "small, large")
}

func TestWorkspaceFilesAreFound(t *testing.T) {
	m, s := begin(t)
	for _, name := range []string{"src/Cart.css", "src/a-cart.go", "node_modules/cart.js", "README.md"} {
		path := filepath.Join(m.Workspace, name)
		harness.Must(t, os.MkdirAll(filepath.Dir(path), 0o700))
		harness.Must(t, os.WriteFile(path, nil, 0o600))
	}
	find := func() []string {
		return harness.Get[protocol.FilesResult](s.Operator, "workspace/files", s.With(params{"query": "cart"})).Files
	}
	equal(t, "in a folder", find(), []string{"src/Cart.css", "src/a-cart.go"})
	s.Do("session/update", params{"mode": "yolo"})
	s.Run("run git init -q && printf 'node_modules\\n*.css' > .gitignore")
	equal(t, "in a repository", find(), []string{"src/a-cart.go"})
}
