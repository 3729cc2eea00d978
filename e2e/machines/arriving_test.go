package machines

import (
	"testing"

	"github.com/google/uuid"

	"switchboard/e2e/harness"
	"switchboard/internal/fault"
	"switchboard/sessions"
	"switchboard/sessions/blobs"
	"switchboard/sessions/protocol"
)

// twoParts is enough bytes for two parts of a log to reach a hub, and longKB is the size of a log with more than that.
const (
	twoParts = 330_000
	longKB   = 480
)

// halfArrive imports a session on a joined machine, and takes the link down when the hub has a part of it.
func (n *node) halfArrive(m *node) *harness.Session {
	n.t.Helper()
	m.proxy.Down(true)
	s := m.ImportLong(longKB, password)
	m.proxy.UpFor(twoParts)
	harness.Eventually(n.t, "the link to drop", m.proxy.IsDown)
	n.await(m.name, false)
	return s
}

func (n *node) awaitNoPassword() {
	n.t.Helper()
	harness.Eventually(n.t, "the hub's files to lose it", func() bool { return filesWithPassword(n.t, string(n.Home)) == nil })
}

func TestAnImportIsListedOnlyWhenWholeAndGoesOnAfterADroppedLink(t *testing.T) {
	h := startHub(t, false)
	box := h.admit("box")
	s := h.halfArrive(box)
	equal(t, "what is seen of it", []int{len(h.sessionIDs()), len(h.Search(password))}, []int{0, 0})
	refused(t, h.Try("session/export", s.With(params{"format": "json"}), nil), fault.NotFound)
	refused(t, h.Try("session/clone", s.With(params{"machine": "hub"}), nil), fault.NotFound)

	// That is too little to send it all again.
	s.Do("session/update", params{"name": "Renamed meanwhile"})
	box.proxy.UpFor(twoParts)
	h.level(box, s)
	output, err := h.Download(t.Context(), blobs.ID([]byte(harness.LongSessionOutput)))
	must(t, err)
	equal(t, "the blob of its first part", string(output), harness.LongSessionOutput)
	contains(t, h.cli(0, "doctor"), "as the log gives them")
}

func TestAnImportArrivesAfreshWhenTheHubWasKilledInTheMiddle(t *testing.T) {
	h := startHub(t, true)
	box := h.admit("box")
	s := h.halfArrive(box)
	h.Kill()
	h.resume()
	equal(t, "the sessions", h.sessionIDs(), []string(nil))
	h.awaitNoPassword()
	box.proxy.Down(false)
	h.level(box, s)
}

func TestAHalfArrivedImportLeavesNothingOnTheHub(t *testing.T) {
	t.Parallel()
	for name, remove := range map[string]func(h, box *node, s *harness.Session){
		"purged": func(h, box *node, s *harness.Session) {
			s.Do("session/delete")
			s.Do("session/purge")
			box.proxy.Down(false)
			h.await("box", true)
		},
		"forgotten": func(h, _ *node, _ *harness.Session) {
			harness.Get[struct{}](h.Operator, "machine/forget", params{"machine": "box"})
		},
		"no longer shared": func(h, box *node, _ *harness.Session) {
			harness.Get[protocol.LeaveResult](box.Operator, "link/leave", nil)
			h.cli(0, "revoke", "box")
			h.join(box, params{"allowDirs": []string{h.t.TempDir()}})
		},
	} {
		t.Run(name, func(t *testing.T) {
			// Closing a database's file would drop the locks of a daemon in this process.
			h := startHub(t, true)
			box := h.admit("box")
			s := h.halfArrive(box)
			equal(t, "a part is there at first", len(filesWithPassword(t, string(h.Home))) > 0, true)
			remove(h, box, s)
			h.awaitNoPassword()
			equal(t, "the sessions and the notice", []any{h.sessionIDs(), h.machine("box").Notice}, []any{[]string(nil), ""})
		})
	}
}

func TestAnArrivingSessionDoesNotTakeAnIDThatWasUsedMeanwhile(t *testing.T) {
	h := startHub(t, false)
	box := h.admit("box")
	s := h.halfArrive(box)
	own := h.Create("scripted", params{"sessionId": s.ID})
	box.proxy.Down(false)
	harness.Eventually(t, "the notice", func() bool { return h.machine("box").Notice != "" })
	contains(t, h.machine("box").Notice, "its id is taken")

	s.Do("session/delete")
	s.Do("session/purge")
	h.level(box, h.createOn(box))
	own.Run("say still here")
	equal(t, "its machine", own.Info().Machine, "hub")
}

func TestACloneIsAnsweredOnlyOnceTheHubListsIt(t *testing.T) {
	h := startHub(t, false)
	box := h.admit("box")
	original := box.ImportLong(longKB, "word")
	h.level(box, original)
	box.proxy.Down(true)
	h.await("box", false)
	box.proxy.UpFor(twoParts)
	h.await("box", true)

	clone := original.With(params{"newSessionId": uuid.NewString()})
	refused(t, h.Try("session/clone", clone, nil), fault.OutcomeUnknown)
	equal(t, "the sessions", h.sessionIDs(), []string{original.ID})
	box.proxy.Down(false)
	h.await("box", true)
	equal(t, "its messages", h.Made("session/clone", clone).Info().MessageCount, original.Info().MessageCount)
}

func TestOrdinaryHistoryIsShownAsItArrives(t *testing.T) {
	h := startHub(t, false)
	box := h.admit("box")
	box.proxy.Down(true)
	s := box.Create("scripted")
	s.Run("long 500000")
	box.proxy.UpFor(twoParts)
	harness.Eventually(t, "the link to drop", box.proxy.IsDown)
	equal(t, "the sessions", h.sessionIDs(), []string{s.ID})
	equal(t, "its turn has ended", h.at(s).Info().LastTurn == sessions.Completed, false)
}

func TestASessionThatIsMadeAgainIsNotSplicedOntoItsOldMirror(t *testing.T) {
	h := startHub(t, false)
	box := h.admit("box")
	s := box.Create("scripted")
	s.Do("session/update", params{"name": "Old"})
	h.level(box, s)
	box.proxy.Down(true)
	s.Do("session/delete")
	s.Do("session/purge")
	box.Create("scripted", params{"sessionId": s.ID})
	s.Do("session/update", params{"name": "New"})
	s.Do("session/update", params{"name": "Newer"})
	box.proxy.Down(false)
	h.level(box, s)
}
