package machines

import (
	"slices"
	"strings"
	"testing"

	"switchboard/e2e/harness"
	"switchboard/internal/fault"
	"switchboard/sessions/protocol"
)

func TestAHubThatSeesSomeFoldersIsRefusedAllThatConcernsTheMachine(t *testing.T) {
	h := startHub(t, false)
	box := start(t, "box", false)
	own := box.Create("scripted")
	box.Put("shared/a.txt", "")
	h.join(box, params{"allowDirs": []string{box.UserHome + "/shared"}})

	// Spelled out here, so that a slip in the table cannot pass by agreeing with itself.
	closed := "agent/addAccount agent/install agent/login budget/today config/get config/read config/reload config/set config/setDefaultMode config/write " +
		"memory/configure memory/relax model/setDefault model/setWindow plugin/list plugin/reload " +
		"provider/list provider/remove provider/save webhook/configure webhook/get webhook/test"
	// These are open, and keep to the folders: each is tried below with one that the hub may not see.
	inFolder := map[string]params{
		"session/create": {"agent": "scripted"}, "agent/sessions": {"agent": "scripted"}, "agent/import": {"agent": "scripted", "ref": "r"},
		"workspace/state": {}, "workspace/trust": {}, "team/list": {}, "team/init": {}, "team/start": {"workflow": "w", "task": "t"},
		"rule/project": {}, "worktree/config": {}, "worktree/init": {"text": "setup: x"},
		"schedule/add":       {"agent": "scripted", "prompt": "p", "cron": "@daily"},
		"session/createFrom": {"agent": "scripted", "from": "1"},
		"template/save":      {"name": "n", "content": "c"}, "library/read": {"file": "f"}, "library/edit": {"file": "f", "content": "c", "version": "v"},
		"library/delete": {"file": "f"},
		"skill/list":     {}, "skill/save": {"content": "c"}, "memory/add": {"text": "t", "layer": "core"}, "memory/list": {},
	}
	// These are open, and leave out what it may not see, or tell only what a new session needs.
	filtered := "access/get agent/check agent/list agent/resume memory/forget memory/get memory/promote memory/status " +
		"model/list model/refresh process/listAll profile/list rule/list rule/offers sandbox/status " +
		"schedule/list schedule/remove schedule/run schedule/update session/import tool/list workspace/browse worktree/list worktree/remove"

	var refusedWhole, open []string
	for _, m := range harness.Methods() {
		if m.Route != protocol.OnMachine {
			continue
		}
		// No method has this param, so one that is let through does nothing.
		err := h.Try(m.Name, params{"machine": "box", "unknown": true}, nil)
		if fault.KindOf(err) == fault.Forbidden {
			refusedWhole = append(refusedWhole, m.Name)
			continue
		}
		refused(t, err, fault.Invalid, "unknown")
		more, takesFolder := inFolder[m.Name]
		if !takesFolder {
			open = append(open, m.Name)
			continue
		}
		more["machine"], more["workspace"] = "box", own.Workspace
		equal(t, m.Name+" in another folder", fault.KindOf(h.Try(m.Name, more, nil)), fault.Forbidden)
	}
	equal(t, "what is refused", slices.Sorted(slices.Values(refusedWhole)), strings.Fields(closed))
	equal(t, "what else is open", slices.Sorted(slices.Values(open)), strings.Fields(filtered))

	// Without a folder, these would reach every session of the machine.
	refused(t, h.Try("skill/save", params{"machine": "box", "content": "c"}, nil), fault.Forbidden)
	refused(t, h.Try("memory/add", params{"machine": "box", "text": "t", "layer": "core"}, nil), fault.Forbidden)
}

func TestAHubCountsOnlyTheMemoriesOfItsFolders(t *testing.T) {
	h := startHub(t, false)
	box := start(t, "box", false)
	box.Put("shared/a.txt", "")
	shared := box.UserHome + "/shared"
	h.join(box, params{"allowDirs": []string{shared}})
	must(t, box.Try("memory/configure", params{"enabled": true}, nil))
	for _, folder := range []string{shared, box.Machine.Workspace} {
		must(t, box.Try("memory/add", params{"text": "Use tabs", "layer": "core", "workspace": folder}, nil))
	}
	atHome := harness.Get[protocol.MemoryStatus](box.Operator, "memory/status", nil)
	onHub := harness.Get[protocol.MemoryStatus](h.Operator, "memory/status", params{"machine": "box"})
	equal(t, "the counts at home and on the hub", []int{atHome.Core, onHub.Core}, []int{2, 1})
}
