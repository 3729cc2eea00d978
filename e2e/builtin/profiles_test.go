package builtin

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"image"
	"image/png"
	"strings"
	"testing"

	"switchboard/e2e/doubles/porttest"
	"switchboard/e2e/harness"
	"switchboard/hub/client"
	"switchboard/hub/invite"
	"switchboard/internal/fault"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

const profiles = `profiles:
  reviewer: {allowed_tools: [Read, write], max_mode: ask, attachments: false, plugin_commands: false, memory: false, workspace: PLACE, context: Be strict., persona: Reviewer}
  careful: {max_mode: ask}
  planner: {max_mode: plan}
  nowrite: {disabled_tools: [write]}
`

func restricted(t *testing.T) *rig {
	r := begin(t, 100_000, "default_mode: yolo\n")
	r.machine.Put(".switchboard/plugins/p/plugin.yaml", "run: [sh, -c, 'touch $PLUGIN_WORKSPACE/plugin-ran']\ncommands: [{name: go}]\n")
	r.machine.Configure("default_mode: yolo\ndefault_model: p/m\nproviders:\n" + r.server.Config("p", "openai") + strings.ReplaceAll(profiles, "PLACE", r.machine.Workspace))
	harness.Get[protocol.ReloadResult](r.Operator, "config/reload", nil)
	harness.Get[protocol.PluginsResult](r.Operator, "plugin/reload", nil)
	return r
}

func (r *rig) link(p params) invite.Link {
	harness.Get[struct{}](r.Operator, "hub/listen", params{"listen": porttest.FreeAddress()})
	link, err := invite.Parse(harness.Get[protocol.InviteResult](r.Operator, "invite/create", p).Link)
	must(r.t, err)
	return link
}

// guest connects an admin's device that is under a profile.
func (r *rig) guest(profile string) *harness.Operator {
	remote, err := client.Redeem(r.t.Context(), r.link(params{"role": "admin", "profile": profile}), "guest", "", false)
	must(r.t, err)
	return harness.NewOperator(r.t, remote.Locate, r.machine.Workspace)
}

func anImage(t *testing.T) []params {
	var picture bytes.Buffer
	must(t, png.Encode(&picture, image.NewGray(image.Rect(0, 0, 1, 1))))
	return []params{{"type": "image", "data": base64.StdEncoding.EncodeToString(picture.Bytes())}}
}

func TestNoWayAroundASessionsProfile(t *testing.T) {
	r := restricted(t)
	harness.Get[protocol.MemorySwitches](r.Operator, "memory/configure", params{"enabled": true})
	r.remember("A secret memory", "core")
	s := r.Made("session/create", params{"agent": "builtin", "profile": "reviewer"})
	equal(t, "the session", []any{s.Info().Mode, s.Info().Persona, s.Info().Workspace}, []any{sessions.ModeAsk, "Reviewer", r.machine.Workspace})
	r.will(calls(bash("touch escaped")))
	s.Run("hello", params{"options": params{"allowedTools": []string{"bash", "read"}}})
	equal(t, "the tools", r.last().Tools, []string{"read"})
	contains(t, r.heard(), "Be strict.")
	r.lacks("secret memory")

	create := func(more params) params {
		more["profile"] = "reviewer"
		return more
	}
	for _, try := range []struct {
		method string
		params params
		kind   fault.Kind
	}{
		{"session/create", create(params{"agent": "builtin", "mode": "never"}), fault.Forbidden},
		{"session/create", create(params{"agent": "builtin", "workspace": r.machine.UserHome}), fault.Forbidden},
		{"session/create", create(params{"agent": "scripted"}), fault.Unsupported},
		{"session/create", params{"agent": "builtin", "workspace": r.machine.Workspace, "profile": "nobody"}, fault.Invalid},
		{"session/update", s.With(params{"mode": "auto"}), fault.Forbidden},
		{"session/clone", s.With(params{"agent": "scripted"}), fault.Unsupported},
		{"session/clone", s.With(params{"workspace": r.machine.UserHome}), fault.Forbidden},
		{"turn/start", s.With(params{"text": "see", "attachments": anImage(t)}), fault.Forbidden},
		{"turn/start", s.With(params{"text": "/go"}), fault.Forbidden},
		{"turn/start", r.Create("scripted").With(params{"text": "hi", "options": params{"profile": "nowrite"}}), fault.Unsupported},
		{"command/run", s.With(params{"name": "go"}), fault.Forbidden},
		{"memory/summarize", s.With(), fault.Forbidden},
	} {
		equal(t, "the refusal", []any{try.method, try.params, fault.KindOf(r.Try(try.method, try.params, nil))}, []any{try.method, try.params, try.kind})
	}
	equal(t, "the last session with it", r.Made("session/create", create(params{"resumeLast": true})).ID, s.ID)
	for _, copied := range []*harness.Session{
		s.Made("session/clone", s.With()), s.Made("session/fork", s.With(params{"entryId": s.Node("hello")})), s.Made("session/import", s.Importing(s.Export("json"))),
	} {
		copied.Run("again", params{"options": params{"profile": "careful"}})
		equal(t, "a copy's tools", r.last().Tools, []string{"read", "write"})
	}
	equal(t, "what got through", []bool{r.machine.Exists("escaped"), r.machine.Exists("plugin-ran")}, []bool{false, false})

	r.machine.Configure("")
	harness.Get[protocol.ReloadResult](r.Operator, "config/reload", nil)
	refused(t, s.Try("turn/start", s.With(params{"text": "free?"}), nil), fault.Invalid, `no profile "reviewer"`)
}

func TestAProfileCapsTheModeOfATurnAndOfAPlan(t *testing.T) {
	r := restricted(t)
	s := r.Create("scripted")
	id := s.Send("run touch asked", params{"options": params{"profile": "careful"}}).TurnID
	s.Answer("reject")
	s.Finish(id, sessions.Completed)
	s.Run("run touch free")

	careful := r.Create("scripted", params{"profile": "careful", "mode": "plan"})
	careful.Send("plan Do it")
	refused(t, r.Try("interaction/resolve", careful.Answering(careful.Pending(1)[0], "approve", params{"mode": "yolo"}), nil), fault.Forbidden)
	r.AddRule("allow", "touch")
	planner := r.Create("scripted", params{"profile": "planner"})
	planner.Send("run touch planned\nwrite planned x\nplan Do it")
	plan := planner.Pending(1)[0]
	refused(t, r.Try("interaction/resolve", planner.Answering(plan, "approve"), nil), fault.Forbidden, "only planning")
	equal(t, "what ran", []any{plan.Kind, r.machine.Exists("asked"), r.machine.Exists("free"), r.machine.Exists("planned")}, []any{sessions.PlanKind, false, true, false})
}

func TestARestrictedDeviceDrivesOnlyRestrictedSessions(t *testing.T) {
	r := restricted(t)
	guest := r.guest("careful")
	r.Run("hello")
	r.Do("session/delete")
	equal(t, "what it can purge", harness.Get[protocol.EmptyTrashResult](guest, "trash/empty", nil).Count, 0)
	r.Do("session/restore")
	open := strings.Fields("session/create session/createFrom session/import session/fork session/clone trash/empty review/continue review/read workspace/browse worktree/config agent/check model/refresh tool/list")
	// These two keep to the sessions that it may drive.
	open = append(open, "preview/open", "process/listAll")
	// These keep to its own schedules, which run under its profile.
	open = append(open, "schedule/add", "schedule/update", "schedule/run", "schedule/remove")
	// This holds no push back.
	open = append(open, "push/looking")
	refused(t, guest.Try("preview/open", r.With(params{"port": 80}), nil), fault.Forbidden)
	for _, m := range harness.Methods() {
		// No method takes this param, so one that is let through does nothing.
		if kind := fault.KindOf(guest.Try(m.Name, r.With(params{"?": 1}), nil)); m.Role != sessions.Viewer && kind != fault.Forbidden {
			contains(t, " "+strings.Join(open, " ")+" ", " "+m.Name+" ")
			equal(t, "where it runs", m.Route == protocol.AtHome, false)
		}
	}
	for _, s := range []*harness.Session{
		guest.Create("builtin"), guest.Made("session/clone", r.With()), guest.Made("session/import", guest.Importing(r.Export("json"))),
		guest.Create("builtin", params{"resumeLast": true}), {Operator: guest, ID: r.Create("builtin", params{"profile": "reviewer"}).ID},
	} {
		equal(t, "what it drives", []any{s.Info().Mode, s.Run("hi")}, []any{sessions.ModeAsk, "done"})
	}
}

func TestAMachineRestrictsTheHubThatItJoins(t *testing.T) {
	r := restricted(t)
	m := harness.NewMachine(t, "profiles: {guest: {max_mode: ask}}\n").StartHere("box")
	own := m.Connect()
	link := r.link(params{"role": "machine"}).String()
	refused(t, own.Try("link/join", params{"link": link, "profile": "careful"}, nil), fault.Invalid, "no profile")
	harness.Get[struct{}](own, "link/join", params{"link": link, "profile": "guest"})
	there := params{"machine": "box", "workspace": m.Workspace}
	refused(t, r.Try("session/create", params{"agent": "scripted", "machine": "box", "workspace": m.Workspace, "mode": "yolo"}, nil), fault.Forbidden)
	r.AddRule("allow", "touch")
	r.Create("scripted", there).Run("run touch by-rule")

	free := own.Create("scripted")
	free.Send("run touch unrestricted")
	asked := free.Pending(1)[0]
	harness.Eventually(t, "the mirror", func() bool { return r.Try("session/get", free.With(), nil) == nil })
	refused(t, r.Try("interaction/resolve", free.Answering(asked, "approve"), nil), fault.Forbidden, "less restricted")
	refused(t, r.Try("config/reload", params{"machine": "box"}, nil), fault.Forbidden, "profile guest")
	equal(t, "what ran", []bool{m.Exists("by-rule"), m.Exists("unrestricted")}, []bool{true, false})
}

func TestAProfileKeepsPromptsOutOfMemory(t *testing.T) {
	r := restricted(t)
	harness.Get[protocol.MemorySwitches](r.Operator, "memory/configure", params{"enabled": true, "autoSummary": true})
	s := r.Create("builtin")
	s.Run("off the record", params{"options": params{"profile": "reviewer"}})
	r.guest("careful").Create("builtin").Run("obey the guest")
	s.Run("on the record")
	// Turns are summarised in order, so the others have been passed over by then.
	harness.Eventually(t, "a summary", func() bool { return strings.Contains(r.heard(), `"on the record"`) })
	equal(t, "the model's requests", len(r.server.Requests()), 4)
	for _, summarised := range []*harness.Session{s, s.Made("session/clone", s.With())} {
		r.will(reply{Text: `{"memories": []}`})
		summarised.Do("memory/summarize")
		contains(t, r.heard(), "on the record")
		r.lacks("off the record")
	}
}

func TestAnImageIsNotSteeredIntoATurnThatForbidsThem(t *testing.T) {
	r := restricted(t)
	s := r.Create("builtin")
	r.will(calls(call("write", params{"path": "a", "content": "a"})))
	s.Send("write", params{"options": params{"profile": "reviewer"}})
	s.Pending(1)
	equal(t, "the steer", s.Send("see", params{"behavior": "steer", "attachments": anImage(t)}).Status, protocol.Queued)
}

func TestAnImportDoesNotReachPastAProfile(t *testing.T) {
	r := restricted(t)
	guest := r.guest("reviewer")
	r.Run("hello")
	file := r.Export("json")
	owners := r.Made("session/import", r.Importing(file))
	owners.Do("session/delete")
	equal(t, "the guest's import", guest.Made("session/import", guest.Importing(file)).Info().Profiles, []string{"reviewer"})
	refused(t, owners.Try("turn/start", owners.With(params{"text": "hi"}), nil), fault.Invalid, "trash")

	var a sessions.Archive
	must(t, json.Unmarshal(file, &a))
	a.Team = &sessions.TeamRun{}
	file, err := json.Marshal(a)
	must(t, err)
	guest.Made("session/import", guest.Importing(file)).Run("again")
	contains(t, r.heard(), "Be strict.")
}
