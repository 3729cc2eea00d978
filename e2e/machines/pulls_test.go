package machines

import (
	"testing"

	"switchboard/e2e/doubles/ghtest"
	"switchboard/e2e/harness"
	"switchboard/internal/fault"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

// withGH starts a machine whose workspace is a clone of the stand-in's repository.
func withGH(t *testing.T, name string) (*node, *ghtest.GitHub) {
	n := &node{Machine: harness.NewMachine(t, "pull_request_interval: 100ms\n"), t: t, name: name, asProcess: true}
	gh := n.InstallGH()
	n.HostRepository(gh, "acme")
	n.resume()
	n.Operator = n.Connect()
	return n, gh
}

func TestAJoinedMachineWatchesItsOwnPullRequests(t *testing.T) {
	h := startHub(t, false)
	box, gh := withGH(t, "box")
	h.join(box, params{"allowDirs": []string{box.Machine.Workspace}})
	from := params{"machine": "box", "agent": "scripted", "workspace": box.Machine.Workspace, "from": ghtest.Link}
	made := harness.Get[protocol.CreateFromResult](h.Operator, "session/createFrom", from)
	s := &harness.Session{Operator: h.Operator, ID: made.Session.ID}
	gh.Comment("From afar")
	// The logs can be compared only once the watch has nothing more to add.
	box.at(s).News(2)
	h.level(box, s)
	s.News(2)

	viewer, _ := h.device(sessions.Viewer, "wall")
	check := harness.Get[protocol.PullDetails](viewer, "pull/get", s.With()).Checks[0]
	contains(t, harness.Get[protocol.CheckLog](viewer, "pull/log", s.With(params{"checkId": check.ID})).Text, "FAIL: TestTotal")
	handed := harness.Get[protocol.HandResult](h.Operator, "pull/hand", s.With())
	contains(t, s.Finish(handed.TurnID, sessions.Completed).Text, "FAIL: TestTotal", "> From afar")
	s.News(0)

	const elsewhere = "https://github.example/acme/secrets/pull/1"
	from["from"] = elsewhere
	refused(t, h.Try("session/createFrom", from, nil), fault.Forbidden, "not a remote")
	refused(t, h.Try("pull/watch", s.With(params{"pullRequest": elsewhere}), nil), fault.Forbidden, "not a remote")
}

func TestAHubThatSeesPartOfARepositoryIsRefusedItsPullRequest(t *testing.T) {
	h := startHub(t, false)
	box, _ := withGH(t, "box")
	box.Put("project/docs/a.txt", "")
	docs := box.Machine.Workspace + "/docs"
	own := box.Create("scripted", params{"workspace": docs})
	own.Do("pull/watch")
	h.join(box, params{"allowDirs": []string{docs}})
	h.level(box, own)
	for _, method := range []string{"pull/get", "pull/refresh", "pull/hand", "pull/dismiss", "pull/watch"} {
		refused(t, h.Try(method, own.With(), nil), fault.Forbidden, "reaches beyond")
	}
	from := params{"machine": "box", "agent": "scripted", "workspace": docs, "from": "12"}
	refused(t, h.Try("session/createFrom", from, nil), fault.Forbidden, "reaches beyond")
}
