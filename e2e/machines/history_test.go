package machines

import (
	"os"
	"path/filepath"
	"testing"

	"switchboard/e2e/harness"
	"switchboard/internal/fault"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

func TestAConversationIsHandedToAnotherMachineWhileItsHomeIsAway(t *testing.T) {
	h := startHub(t, false)
	a, b := h.admit("a"), h.admit("b", params{"allowDirs": []string{"/"}})
	s := h.createOn(a)
	s.Run("output 40000")
	s.Run("marmalade")
	s.Do("session/navigate", params{"entryId": s.Node("marmalade")})
	s.Run("jam")
	near := s.Made("session/fork", s.With(params{"entryId": s.Node("jam")}))
	equal(t, "the fork's home", near.Info().Machine, "a")
	file := s.Export("json")
	a.Stop()
	h.await("a", false)

	equal(t, "the hit's machine", h.Search("marmalade")[0].Machine, "a")
	refused(t, h.Try("session/clone", s.With(), nil), fault.MachineOffline)
	refused(t, h.Try("session/clone", s.With(params{"machine": "b", "workspace": "/nowhere"}), nil), fault.Forbidden)
	far := s.Made("session/clone", s.With(params{"machine": "b", "workspace": b.Machine.Workspace}))
	equal(t, "the hand-off", []any{far.Info().Machine, far.Info().HandedOff, far.Texts()}, []any{"b", true, s.Texts()})
	contains(t, far.Run("recall"), "You said: jam")
	whole, err := b.Download(t.Context(), far.Entries(sessions.ToolEntry)[0].Tool.Truncated["output"])
	equal(t, "the output there", []any{len(whole), err}, []any{40000, nil})
	equal(t, "an imported file", h.Made("session/import", h.Importing(file, params{"machine": "b"})).Tree(), s.Tree())
	h.level(b, far)
}

func TestAPurgeReachesMirrorsAlsoLater(t *testing.T) {
	h := startHub(t, false)
	m := h.admit("box")
	now, later := h.createOn(m), h.createOn(m)
	now.Run("output 40000\nusage")
	later.Run("marmalade")
	blob := now.Entries(sessions.ToolEntry)[0].Tool.Truncated["output"]
	_, err := h.Download(t.Context(), blob)
	must(t, err)
	now.Do("session/delete")
	equal(t, "emptied", harness.Get[protocol.EmptyTrashResult](h.Operator, "trash/empty", nil).Count, 1)
	equal(t, "what is left", h.sessionIDs(), []string{later.ID})
	equal(t, "the trash", len(harness.Get[protocol.SessionsResult](h.Operator, "session/list", params{"trashed": true}).Sessions), 0)
	harness.Eventually(t, "the blob to go", func() bool {
		_, err := h.Download(t.Context(), blob)
		return fault.KindOf(err) == fault.NotFound
	})

	equal(t, "today's cost", harness.Get[protocol.CostResult](h.Operator, "cost/get", nil).Costs, []protocol.Cost{{Amount: 0.18, Currency: "USD"}})
	for _, machine := range harness.Get[protocol.MachinesResult](h.Operator, "machine/list", nil).Machines {
		rest := harness.Get[protocol.CostResult](h.Operator, "cost/get", params{"except": []string{machine.ID}}).Costs
		equal(t, "whether a cost is left without "+machine.Name, len(rest) > 0, machine.ID != later.Info().MachineID)
	}

	h.Stop()
	m.at(later).Do("session/delete")
	m.at(later).Do("session/purge")
	h.resume()
	harness.Eventually(t, "the mirror to go", func() bool { return h.sessionIDs() == nil })
	_, err = os.Stat(filepath.Join(string(h.Home), "set-aside"))
	equal(t, "what stays of it", []any{len(h.Search("marmalade")), h.machine("box").Notice, os.IsNotExist(err)}, []any{0, "", true})
}

func TestAnEmptySessionThatIsOpenOnTheHubStays(t *testing.T) {
	h := startHub(t, false)
	m := h.admit("box")
	open, unused := h.createOn(m), h.createOn(m)
	open.Do("session/subscribe")
	m.Stop()
	m.Configure("empty_session_time: 100ms\n")
	m.resume()
	harness.Eventually(t, "the unused one to go", func() bool { return h.Try("session/get", unused.With(), nil) != nil })
	equal(t, "what is left", m.sessionIDs(), []string{open.ID})
}
