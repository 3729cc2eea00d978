package machines

import (
	"net/http"
	"testing"

	"switchboard/e2e/doubles/porttest"
	"switchboard/e2e/doubles/pushtest"
	"switchboard/e2e/harness"
	"switchboard/hub/client"
	"switchboard/hub/invite"
	"switchboard/internal/fault"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

func startPushingHub(t *testing.T) (*node, *pushtest.Service) {
	t.Parallel()
	service := pushtest.Start(t)
	h := &node{Machine: harness.NewMachine(t, ""), t: t, name: "hub"}
	h.PushTransport = service.Transport()
	h.resume()
	h.Operator = h.Connect()
	harness.Get[protocol.Network](h.Operator, "hub/listen", params{"listen": porttest.FreeAddress()})
	return h, service
}

type phone struct {
	*harness.Operator
	*pushtest.Browser
	id string
}

func (n *node) phone(service *pushtest.Service, role sessions.Role, name string) phone {
	o, _ := n.device(role, name)
	browser := service.Subscribe(harness.Get[protocol.Push](o, "push/get", nil).PublicKey)
	return phone{o, browser, harness.Get[protocol.Push](o, "push/subscribe", browser.Params).Device.DeviceID}
}

// hasHadNothing shows that a test push is the next to arrive.
func (n *node) hasHadNothing(p phone) {
	n.t.Helper()
	sent := harness.Get[protocol.PushMessage](n.Operator, "phone/test", params{"deviceId": p.id})
	equal(n.t, "the next push", p.Next(), sent)
}

func cardOf(request sessions.Interaction) string {
	return "#/inbox/" + request.SessionID + "/" + request.ID
}

func TestAPushTellsOfWhatItsDeviceMaySeeUntilThatIsRevoked(t *testing.T) {
	h, service := startPushingHub(t)
	box := start(t, "box", false)
	h.join(box, params{"allowDirs": []string{box.Machine.Workspace}})
	ana, bob := h.phone(service, sessions.Operator, "ana"), h.phone(service, sessions.Viewer, "bob")
	bob.Params.HideDetails = true
	must(t, bob.Try("push/subscribe", bob.Params, nil))

	private := box.Create("scripted", params{"workspace": t.TempDir()})
	private.Send("run echo private")
	private.Pending(1)
	s := h.createOn(box, params{"name": "Orders"})
	turn := s.Send("run echo hunter2\nfail broke").TurnID
	request := s.Pending(1)[0]
	equal(t, "the push", ana.Next(), protocol.PushMessage{Title: "Orders on box needs an approval", Body: request.Title, Card: cardOf(request)})
	equal(t, "one without details", bob.Next(), protocol.PushMessage{Title: "Session " + s.ID[28:] + " on box needs an approval", Card: cardOf(request)})

	must(t, h.Try("device/revoke", params{"deviceId": bob.id}, nil))
	s.Answer("approve")
	equal(t, "a failure", ana.Next(), protocol.PushMessage{
		Title: "Orders on box has failed", Body: s.Finish(turn, sessions.Failed).Error, Card: "#/session/" + s.ID,
	})
	refused(t, h.Try("phone/test", params{"deviceId": bob.id}, nil), fault.NotFound)
	equal(t, "who gets pushes", harness.Get[protocol.Phone](h.Operator, "phone/get", nil).Devices, []protocol.PushDevice{
		{DeviceID: ana.id, Name: "ana", Host: pushtest.Host, Settings: ana.Params.PushSettings},
	})

	own := h.Create("scripted", params{"name": "Night"})
	own.Send("run echo late")
	equal(t, "the hub's own session", ana.Next().Card, cardOf(own.Pending(1)[0]))
	h.Stop()
	equal(t, "the last push of a hub that stops", ana.Next().Title, "Night on hub was interrupted")
	h.resume()
	h.hasHadNothing(ana)
	equal(t, "the pushes to the revoked device", bob.Requests.Load(), int32(1))
}

func TestNothingIsPushedWhileSomebodyIsLooking(t *testing.T) {
	h, service := startPushingHub(t)
	ana := h.phone(service, sessions.Operator, "ana")
	// The webhook shows when a push would have been due.
	hook := h.hook()
	desk, _ := h.device(sessions.Operator, "desk")
	must(t, desk.Try("push/looking", params{"looking": true}, nil))
	s := h.Create("scripted", params{"name": "Orders"})
	s.Send("run echo seen\nparallel 2\nrun echo last")
	hook.next()
	h.hasHadNothing(ana)

	s.Answer("approve")
	left := s.Pending(2)
	must(t, desk.Try("push/looking", params{"looking": false}, nil))
	equal(t, "what was left waiting", ana.Next(), protocol.PushMessage{
		Title: "2 things wait for you", Body: "Orders on hub needs an approval\nOrders on hub needs an approval", Card: cardOf(left[0]),
	})

	must(t, desk.Try("push/looking", params{"looking": true}, nil))
	s.Do("interaction/resolveAll", params{"decision": "approve"})
	last := s.Pending(1)[0]
	h.Configure("profiles: {guest: {max_mode: ask}}")
	must(t, h.Try("config/reload", nil, nil))
	link, err := invite.Parse(harness.Get[protocol.InviteResult](h.Operator, "invite/create", params{"role": "operator", "profile": "guest"}).Link)
	must(t, err)
	remote, err := client.Redeem(t.Context(), link, "guest", "", false)
	must(t, err)
	must(t, harness.NewOperator(t, remote.Locate, "").Try("push/looking", params{"looking": true}, nil))
	desk.Close()
	equal(t, "once the window has closed, and only a guest looks", ana.Next().Card, cardOf(last))
}

func TestAPushFollowsNoRedirectAndEndsWithItsSubscription(t *testing.T) {
	h, service := startPushingHub(t)
	ana := h.phone(service, sessions.Operator, "ana")
	refused(t, h.Try("push/subscribe", ana.Params, nil), fault.Invalid, "revoked")
	for want, change := range map[string]func(*protocol.SubscribePushParams){
		"public https://": func(p *protocol.SubscribePushParams) { p.Endpoint = "https://" + h.address() },
		"P-256":           func(p *protocol.SubscribePushParams) { p.P256dh = p.Auth },
		"length of time":  func(p *protocol.SubscribePushParams) { p.After = "5" },
	} {
		wrong := ana.Params
		change(&wrong)
		refused(t, ana.Try("push/subscribe", wrong, nil), fault.Invalid, want)
	}

	ana.Status.Store(http.StatusTemporaryRedirect)
	refused(t, ana.Try("push/test", nil, nil), fault.Busy, "307")
	ana.Status.Store(http.StatusGone)
	refused(t, ana.Try("push/test", nil, nil), fault.NotFound, "turn pushes on again")
	refused(t, ana.Try("push/test", nil, nil), fault.NotFound, "turn pushes on again")
	equal(t, "the requests", ana.Requests.Load(), int32(2))
	contains(t, harness.Get[protocol.Push](ana.Operator, "push/get", nil).Device.Problem, "has ended")

	ana.Status.Store(0)
	must(t, ana.Try("push/subscribe", ana.Params, nil))
	h.hasHadNothing(ana)
	must(t, ana.Try("push/unsubscribe", nil, nil))
	refused(t, ana.Try("push/test", nil, nil), fault.NotFound, "gets no pushes")
}
