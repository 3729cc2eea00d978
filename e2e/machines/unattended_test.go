package machines

import (
	"testing"
	"time"

	"switchboard/e2e/harness"
	"switchboard/hub/client"
	"switchboard/hub/invite"
	"switchboard/internal/fault"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

// guest returns a client of the hub whose device is under the profile "thrifty".
func (n *node) guest() *harness.Operator {
	n.t.Helper()
	made := harness.Get[protocol.InviteResult](n.Operator, "invite/create", params{"role": sessions.Operator, "profile": "thrifty"})
	link, err := invite.Parse(made.Link)
	must(n.t, err)
	remote, err := client.Redeem(n.t.Context(), link, "guest", "", false)
	must(n.t, err)
	return harness.NewOperator(n.t, remote.Locate, n.Machine.Workspace)
}

func (n *node) defineThrifty() {
	n.t.Helper()
	n.Configure("profiles: {thrifty: {max_mode: ask, budget: {cost: 1}}}")
	must(n.t, n.Try("config/reload", nil, nil))
}

func TestNeitherAForkNorItsCallerEscapesAProfilesBudget(t *testing.T) {
	h := startHub(t, false)
	box := h.admit("box")
	h.defineThrifty()
	box.defineThrifty()
	guest := h.guest()
	s := guest.Create("scripted", params{"machine": "box", "workspace": box.Machine.Workspace, "budget": params{"cost": 100}})
	contains(t, harness.Get[protocol.BudgetResult](guest, "budget/get", s.With()).Warnings[0], "profile allows at most $1.00")
	stopped := s.Send("say begun\nspent 1.5\nwait").TurnID
	card := s.Halted(sessions.BudgetHalt)
	refused(t, guest.Try("interaction/resolve", s.Answering(card, "approve", harness.Saying("5")), nil), fault.Forbidden, "under no profile")
	s.Do("budget/set", params{"budget": params{"cost": 0}})
	equal(t, "the card after its own budget is lifted", s.Halted(sessions.BudgetHalt).ID, card.ID)

	h.at(s).Answer("approve", harness.Saying("5"))
	s.Sequel(stopped, sessions.Completed)
	for _, copied := range []*harness.Session{
		guest.Made("session/clone", s.With()),
		guest.Made("session/fork", s.With(params{"entryId": s.Entries(sessions.UserEntry)[0].ID, "machine": "hub", "workspace": h.Machine.Workspace})),
		guest.Made("session/import", guest.Importing(s.Export("json"))),
	} {
		copied.Send("say free")
		contains(t, copied.Halted(sessions.BudgetHalt).Questions[0].Text, "$1.50")
	}
	own := h.Create("scripted", params{"budget": params{"cost": 0.5}})
	refused(t, guest.Try("budget/set", own.With(params{"budget": params{}}), nil), fault.Forbidden)
}

func TestAScheduleRunsWithTheHubAwayAndEndsWithItsDevice(t *testing.T) {
	h := startHub(t, true)
	box := &node{Machine: harness.NewMachine(t, ""), t: t, name: "box", asProcess: true}
	clock := box.FakeClock(time.Now().UTC())
	box.resume()
	box.Operator = box.Connect()
	h.join(box)
	h.defineThrifty()
	box.defineThrifty()
	add := func(o *harness.Operator, machine *node) protocol.Schedule {
		t.Helper()
		return harness.Get[protocol.ScheduleResult](o, "schedule/add", params{
			"machine": machine.name, "workspace": machine.Machine.Workspace, "agent": "scripted", "prompt": "say done",
			// Half a day away, whenever this runs.
			"cron": clock.Now().Add(12*time.Hour).Format("4 15") + " * * *",
		}).Schedule
	}
	guest := h.guest()
	phone, _ := h.device(sessions.Operator, "phone")
	guests, phones, owners, onHub := add(guest, box), add(phone, box), add(h.Operator, box), add(guest, h)
	refused(t, guest.Try("schedule/run", params{"machine": "box", "scheduleId": owners.ID}, nil), fault.Forbidden, "only its own")

	h.Stop()
	clock.Advance(13 * time.Hour)
	run := &harness.Session{Operator: box.Operator, ID: box.Schedule("", guests.ID, 1).Runs[0].SessionID}
	run.Rested(sessions.Completed)
	equal(t, "the profiles of its run", run.Info().Profiles, []string{"thrifty"})
	h.resume()
	h.at(run).Rested(sessions.Completed)
	h.await("box", true)

	must(t, h.Try("device/revoke", params{"deviceId": guests.DeviceID}, nil))
	equal(t, "why the guest's have ended", []string{h.Schedule("box", guests.ID, 0).Ended, h.Schedule("", onHub.ID, 0).Ended},
		[]string{"the device guest was revoked", "the device guest was revoked"})
	box.Schedule("", phones.ID, 1)
	box.Stop()
	must(t, h.Try("device/revoke", params{"deviceId": phones.DeviceID}, nil))
	box.resume()
	harness.Eventually(t, "the link", func() bool {
		return harness.Get[protocol.JoinedHubsResult](box.Operator, "link/list", nil).Hubs[0].Online
	})
	h.Stop()
	clock.Advance(24 * time.Hour)
	box.Schedule("", owners.ID, 2)
	after := box.Schedule("", phones.ID, 1)
	equal(t, "the phone's", []any{len(after.Runs), after.Ended}, []any{1, "the device phone was revoked"})
	must(t, box.Try("link/leave", nil, nil))
	contains(t, box.Schedule("", owners.ID, 2).Ended, "left the hub")
}
