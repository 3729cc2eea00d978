//go:build cluster

package cluster

import (
	"net"
	"net/http"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/google/uuid"

	"switchboard/e2e/doubles/clustertest"
	"switchboard/e2e/harness"
	"switchboard/hub/client"
	"switchboard/hub/invite"
	"switchboard/internal/fault"
	"switchboard/sessions"
	"switchboard/sessions/blobs"
	"switchboard/sessions/protocol"
)

func TestATeamHubRunsNoAgentsAndItsSuccessorHasAllThatItHad(t *testing.T) {
	c := newCluster(t).start()
	active, standby := c.roles()
	remote := admit(t, active.Connect(), "desk")
	box := join(harness.NewMachine(t, "").Start("--name", "box"), active.Connect())
	o := c.operator(remote, box.Workspace)
	harness.Refused(t, o.Try("session/create", harness.Params{"agent": "scripted", "workspace": box.Workspace}, nil), fault.Invalid, "runs no agents", "--machine")
	harness.Refused(t, o.Try("turn/start", harness.Params{"sessionId": uuid.NewString(), "text": "say hi"}, nil), fault.NotFound)
	harness.Equal(t, "the machines", len(harness.Get[protocol.MachinesResult](o, "machine/list", nil).Machines), 1)
	access := harness.Get[protocol.Access](o, "access/get", harness.Params{"machine": "box"})
	harness.Equal(t, "what the machine allows", []bool{access.Drive, access.ByHand}, []bool{true, true})
	o.AddRule("deny", "rm")
	s := o.Create("scripted", harness.Params{"machine": "box"})
	s.Run("say the quick zebra\noutput 40000")
	log := strings.Repeat("a line\n", sessions.FileLimit/7)
	blobID := must(o.Upload(t.Context(), "application/octet-stream", strings.NewReader(log)))
	s.Run("snap", harness.Params{"attachments": []harness.Params{{"type": "file", "name": "app.log", "blobId": blobID}}})
	placed := must(os.ReadFile(s.Entries(sessions.UserEntry)[1].Attachments[0].Path))
	harness.Equal(t, "whether the machine has the attached file", string(placed) == log, true)
	exported := s.Export("markdown")
	harness.Contains(t, string(exported), "Attached file: app.log", "data:image/png")

	t.Log("No method finds a part missing.")
	for _, m := range harness.Methods() {
		for _, params := range []harness.Params{{}, s.With()} {
			if m.Name != "hub/stop" && m.Name != "hub/restart" && (len(params) == 0 || m.Route == protocol.Here) {
				if err := o.Try(m.Name, params, nil); fault.KindOf(err) == fault.Internal || fault.KindOf(err) == fault.OutcomeUnknown {
					t.Errorf("%s: %v", m.Name, err)
				}
			}
		}
	}

	out, ok := say(standby.Machine, "ls")
	harness.Equal(t, "a command on the standby succeeded", ok, false)
	harness.Contains(t, out, "another hub is active")
	out, ok = say(standby.Machine, "doctor")
	harness.Contains(t, out, "a standby", "in PostgreSQL")
	harness.Equal(t, "doctor finds a standby sound", ok, true)
	out, _ = say(active.Machine, "backup", t.TempDir())
	harness.Contains(t, out, "pg_dump")
	out, _ = say(active.Machine, "status")
	harness.Contains(t, out, c.postgres.Address+"/hub1")
	_, ok = say(active.Machine, "stop")
	harness.Equal(t, "stop succeeded", ok, true)
	harness.Eventually(t, "the standby to take over", standby.answers)
	s.Operator = c.operator(remote, box.Workspace)
	awaitOnline(s.Operator, 1)
	harness.Equal(t, "the export", s.Export("markdown"), exported)
	harness.Equal(t, "the hits", len(s.Search("quick zeb")) >= 2, true)
	s.Run("run rm -f nothing")
	harness.Contains(t, s.Decider(), "rule")

	for _, h := range c.hubs {
		for _, file := range must(os.ReadDir(string(h.Home))) {
			if !slices.Contains([]string{"config.yaml", "token", "hub.json", "daemon.lock", "daemon.log", "launch.lock"}, file.Name()) {
				t.Errorf("a team hub keeps %s", file.Name())
			}
		}
		harness.Equal(t, "the log has the password", strings.Contains(string(must(os.ReadFile(h.Home.LogFile()))), clustertest.Password), false)
	}
	active.start()
	_, ok = say(active.Machine, "stop")
	harness.Equal(t, "a standby was stopped", ok && !active.Home.Running(), true)
}

func TestWhileTheDatabaseIsDownTheHubSaysSoAndAgentsCarryOn(t *testing.T) {
	c := newCluster(t).start()
	active, standby := c.roles()
	remote := admit(t, active.Connect(), "desk")
	box := join(harness.NewMachine(t, "").Start("--name", "box"), active.Connect())
	s := box.Connect().Create("scripted")
	s.Run("say before")

	c.postgres.Stop(syscall.SIGINT)
	harness.Eventually(t, "the hub to say why it does not serve", func() bool {
		conn, err := client.Connect(t.Context(), remote.Locate, nil)
		if err == nil {
			conn.Close()
		}
		return fault.KindOf(err) == fault.MachineOffline && strings.Contains(err.Error(), "database is down")
	})
	_, err := remote.Endpoint().Request(t.Context(), http.MethodGet, "/healthz", "", nil)
	harness.Refused(t, err, fault.MachineOffline, "database is down")
	for _, m := range []*harness.Machine{active.Machine, standby.Machine, box} {
		harness.Eventually(t, "status to say so", func() bool {
			out, _ := say(m, "status")
			return strings.Contains(out, "database is down")
		})
	}
	turn := s.Send("run echo meanwhile\noutput 40000")
	s.Answer("approve")
	s.Finish(turn.TurnID, sessions.Completed)

	harness.Must(t, c.postgres.Start())
	mirror := &harness.Session{Operator: c.operator(remote, ""), ID: s.ID}
	mirror.Finish(turn.TurnID, sessions.Completed)
	harness.Equal(t, "the mirror", mirror.Export("markdown"), s.Export("markdown"))
}

func TestAnImportIsListedOnlyWhenWholeThoughTheLinkDropsAndTheHubIsKilled(t *testing.T) {
	c := newCluster(t).start()
	active, standby := c.roles()
	remote := admit(t, active.Connect(), "desk")
	proxy := harness.NewProxy(t, c.front)
	invitation := must(invite.Parse(link(active.Connect(), "machine")))
	invitation.Origin = "https://" + proxy.Address
	box := harness.NewMachine(t, "").Start("--name", "box").Connect()
	harness.Get[struct{}](box, "link/join", harness.Params{"link": invitation.String()})
	o := c.operator(remote, box.Workspace)
	// The link carries two parts of a log at a time, and these have four.
	const twoParts = 330_000
	halfArrive := func(word string) *harness.Session {
		proxy.Down(true)
		s := box.ImportLong(480, word)
		proxy.UpFor(twoParts)
		harness.Eventually(t, "the link to drop", proxy.IsDown)
		awaitOnline(o, 0)
		harness.Refused(t, o.Try("session/get", s.With(), nil), fault.NotFound)
		harness.Equal(t, "the hits", len(o.Search(word)), 0)
		return s
	}
	awaitWhole := func(s *harness.Session) {
		harness.Eventually(t, "it to be listed", func() bool { return o.Try("session/get", s.With(), nil) == nil })
		harness.Equal(t, "the mirror", (&harness.Session{Operator: o, ID: s.ID}).Log(), s.Log())
	}

	resumed := halfArrive("resumed")
	proxy.UpFor(twoParts)
	awaitWhole(resumed)
	output := must(o.Download(t.Context(), blobs.ID([]byte(harness.LongSessionOutput))))
	harness.Equal(t, "its blob", string(output), harness.LongSessionOutput)

	purged := halfArrive("purged")
	purged.Do("session/delete")
	purged.Do("session/purge")
	proxy.Down(false)
	// The machine tells of the purge before it sends anything new.
	awaitWhole(box.Create("scripted"))
	harness.Refused(t, o.Try("session/get", purged.With(), nil), fault.NotFound)

	repeated := halfArrive("repeated")
	active.Kill()
	harness.Eventually(t, "the standby to take over", standby.answers)
	o = c.operator(remote, box.Workspace)
	harness.Refused(t, o.Try("session/get", repeated.With(), nil), fault.NotFound)
	proxy.Down(false)
	awaitWhole(repeated)
}

func TestAHubThatIsCutOffFromTheDatabaseStepsDown(t *testing.T) {
	c := newCluster(t)
	cable, cutOff := harness.NewProxy(t, c.postgres.Address), c.hubs[0]
	cutOff.args = cutOff.args[:4]
	cutOff.Env = append(cutOff.Env, "SWITCHBOARD_STORE="+strings.Replace(c.url, c.postgres.Address, cable.Address, 1))
	c.start()
	harness.Equal(t, "the first hub is active", cutOff.answers(), true)
	_, mend := cable.Stall()
	defer mend()
	harness.Eventually(t, "the other to take over", func() bool { return c.hubs[1].listens() && !cutOff.listens() })
	mend()
	_, standby := c.roles()
	harness.Equal(t, "it is the standby", standby == cutOff, true)
}

func TestAHubThatCannotOpenTheRememberedListenerDoesNotKeepTheLock(t *testing.T) {
	c := newCluster(t)
	h := c.hubs[1]
	_, ok := say(h.Start(), "listen", h.address)
	harness.Equal(t, "listen succeeded", ok, true)
	h.Stop()
	taken := must(net.Listen("tcp", h.address))
	defer func() { _ = taken.Close() }()
	out, _ := say(h.Machine, "ls")
	harness.Contains(t, out, "cannot listen", "--listen")
	harness.Equal(t, "it runs", h.Home.Running(), false)
}

func TestACopiedHubKeepsItsMachinesAndItsOwnSessionsComeBackWithAJoin(t *testing.T) {
	c := newCluster(t)
	old := harness.NewMachine(t, "").Start("--name", "laptop")
	say(old, "listen", c.front)
	remote := admit(t, old.Connect(), "desk")
	box := join(harness.NewMachine(t, "").Start("--name", "box"), old.Connect())
	o := harness.NewOperator(t, remote.Locate, old.Workspace)
	o.AddRule("deny", "rm")
	own, mirrored := o.Create("scripted"), o.Create("scripted", harness.Params{"machine": "box", "workspace": box.Workspace})
	own.Run("say at home\noutput 40000")
	mirrored.Run("say far away")
	exported := own.Export("markdown")

	out, _ := say(old, "store", "copy", c.url)
	harness.Contains(t, out, "switchboard stop")
	old.Stop()
	old.Configure("listen: 127.0.0.1:7433")
	out, _ = say(old, "store", "copy", c.url)
	harness.Contains(t, out, "remove that line")
	old.Configure("")
	out, ok := say(old, "store", "copy", c.url)
	harness.Contains(t, out, "joined machines: 1, with sessions: 1", "whose home is laptop: 1", "read-only mirrors")
	harness.Equal(t, "it succeeded", ok, true)
	out, _ = say(old, "store", "copy", c.url)
	harness.Contains(t, out, "used this database already")

	active, _ := c.start().roles()
	out, _ = say(old, "store", "copy", c.url)
	harness.Contains(t, out, "another hub is active")
	own.Operator = c.operator(remote, "")
	mirrored.Operator = own.Operator
	awaitOnline(own.Operator, 1)
	mirrored.Run("run rm -f nothing")
	harness.Contains(t, mirrored.Decider(), "rule")
	harness.Equal(t, "the export", own.Export("markdown"), exported)
	harness.Equal(t, "the hits", len(own.Search("at home")), 2)
	harness.Refused(t, own.Try("turn/start", own.With(harness.Params{"text": "say again"}), nil), fault.MachineOffline, "laptop")

	join(old.Start(), active.Connect())
	harness.Equal(t, "where the old hub listens", harness.Get[protocol.StatusResult](old.Connect(), "hub/status", nil).Network.Listen, "")
	harness.Equal(t, "the reply", own.Run("say again"), "again")
	for _, m := range harness.Get[protocol.MachinesResult](own.Operator, "machine/list", nil).Machines {
		harness.Equal(t, "the notice of "+m.Name, m.Notice, "")
	}
}
