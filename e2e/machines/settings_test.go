package machines

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"switchboard/e2e/harness"
	"switchboard/internal/fault"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

func fileText(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	must(t, err)
	return string(data)
}

func settingOf(config protocol.ConfigResult, key string) protocol.Setting {
	return config.Settings[slices.IndexFunc(config.Settings, func(s protocol.Setting) bool { return s.Key == key })]
}

func (n *node) config() protocol.ConfigResult {
	return harness.Get[protocol.ConfigResult](n.Operator, "config/get", nil)
}

func (n *node) defaultMode() sessions.Mode {
	return harness.Get[protocol.AgentsResult](n.Operator, "agent/list", nil).DefaultMode
}

func TestASettingIsSavedBesideWhatWasWrittenByHand(t *testing.T) {
	n := start(t, "box", false)
	// It is a link, as into a repository of settings, and comes from Windows.
	file := filepath.Join(n.UserHome, "dotfiles", "config.yaml")
	n.Put("dotfiles/config.yaml", "\uFEFF# Mine.\r\ndefault_mode: ask  # Careful.\r\n\r\nidle_timeout: 5m\r\n")
	must(t, os.Remove(n.Home.ConfigFile()))
	must(t, os.Symlink(file, n.Home.ConfigFile()))
	set := func(p params) error { return n.Try("config/set", p, nil) }

	must(t, set(params{"key": "default_mode", "value": "auto", "was": "ask"}))
	must(t, set(params{"key": "profiles.v1.2", "value": params{"max_mode": "plan"}, "was": nil}))
	must(t, set(params{"key": "compact_reserve", "value": 2000000}))
	must(t, set(params{"key": "idle_timeout"}))
	want := "\uFEFF# Mine.\r\ndefault_mode: auto  # Careful.\r\n\r\nprofiles:\r\n  v1.2:\r\n    max_mode: plan\r\ncompact_reserve: 2000000\r\n"
	equal(t, "the file", fileText(t, file), want)
	equal(t, "the mode in force", n.defaultMode(), sessions.ModeAuto)
	equal(t, "the profile in force", harness.Get[protocol.ProfilesResult](n.Operator, "profile/list", nil).Profiles["v1.2"].MaxMode, sessions.ModePlan)

	refused(t, set(params{"key": "default_mode", "value": "plan", "was": "ask"}), fault.Changed)
	refused(t, set(params{"key": "default_mode", "value": "plan", "was": nil}), fault.Changed)
	refused(t, set(params{"key": "trash_time", "value": "soon"}), fault.Invalid, "trash_time", "not a length of time")
	refused(t, set(params{"key": "extra_dirs", "value": "~/notes"}), fault.Invalid, "write a list")
	refused(t, set(params{"key": "sandbox.readable", "value": []string{"~"}}), fault.Invalid, "whole home")
	refused(t, set(params{"key": "profiles.x", "value": params{"max_mood": "ask"}}), fault.Invalid, "max_mood")
	refused(t, set(params{"key": "profiles", "value": params{}}), fault.Invalid, "profiles.NAME")
	refused(t, set(params{"key": "listen", "value": ":1"}), fault.Invalid, "config.yaml")
	refused(t, set(params{"key": "default_agent", "value": strings.Repeat("a", 17<<10)}), fault.TooLarge)
	equal(t, "the file after what was refused", fileText(t, file), want)
}

func TestTheTextOfTheSettingsIsReplacedOnlyByOneThatLoads(t *testing.T) {
	n := start(t, "box", false)
	file := n.Home.ConfigFile()
	n.Put(".switchboard/config.yaml", "\uFEFFdefault_mode: ask\r\n")
	read := harness.Get[protocol.FileText](n.Operator, "config/read", nil)
	equal(t, "the text", read.Content, "default_mode: ask\n")
	write := func(content string) error {
		return n.Try("config/write", params{"content": content, "version": read.Version}, nil)
	}

	refused(t, write("# Mine.\nnonsense: 1\n"), fault.Invalid, "line 2", "nonsense")
	must(t, write("default_mode: plan\nlisten: 127.0.0.1:0\n"))
	equal(t, "the mode in force", n.defaultMode(), sessions.ModePlan)
	equal(t, "what waits for a restart", n.config().NeedsRestart, []string{"the listener for other machines"})
	refused(t, write("default_mode: yolo\n"), fault.Changed)
	equal(t, "the file", fileText(t, file), "\uFEFFdefault_mode: plan\r\nlisten: 127.0.0.1:0\r\n")
}

func TestAChangedFileIsNoticedAndABrokenOneChangesNothing(t *testing.T) {
	h := startHub(t, false)
	viewer, _ := h.device(sessions.Viewer, "guest")
	h.Configure("default_mode: auto\n")
	harness.Eventually(t, "the change to be in force", func() bool { return h.defaultMode() == sessions.ModeAuto })

	h.Configure("default_mode: plan\ntrash_time: hunter2\n")
	harness.Eventually(t, "the fault to be noticed", func() bool { return h.config().Problem != "" })
	contains(t, h.config().Problem, "line 5", "hunter2")
	equal(t, "the mode in force", h.defaultMode(), sessions.ModeAuto)
	seen := harness.Get[protocol.ConfigResult](viewer, "config/get", nil)
	equal(t, "what a viewer is told", seen.Problem, h.Home.ConfigFile()+" has a fault, which an admin can see")
	equal(t, "the mode that it sees", settingOf(seen, "default_mode"),
		protocol.Setting{Key: "default_mode", Value: []byte(`"auto"`), Default: []byte(`"ask"`), Change: protocol.ChangeNever})
	equal(t, "the agents that it sees", string(settingOf(seen, "agents").Value), "")
	refused(t, h.Try("config/set", params{"key": "idle_timeout", "value": "1m"}, nil), fault.Invalid, "line 5")

	must(t, h.Try("config/set", params{"key": "trash_time", "value": "1h"}, nil))
	equal(t, "the fault once it is mended", h.config().Problem, "")
	equal(t, "the mode then", h.defaultMode(), sessions.ModePlan)
}

func TestAHubChangesAMachinesSettingsButLoosensNone(t *testing.T) {
	h := startHub(t, false)
	box := start(t, "box", false)
	box.reload("profiles: {guest: {max_mode: ask}}\nsandbox: {readable: [/opt/a, /opt/b]}\n")
	h.join(box)
	set := func(key string, value any) error {
		return h.Try("config/set", params{"machine": "box", "key": key, "value": value}, nil)
	}

	must(t, set("default_mode", "plan"))
	must(t, set("sandbox.readable", []string{"/opt/b"}))
	equal(t, "the machine's mode", box.defaultMode(), sessions.ModePlan)
	equal(t, "what its sandbox reads", string(settingOf(box.config(), "sandbox.readable").Value), `["/opt/b"]`)

	before := fileText(t, box.Home.ConfigFile())
	for key, value := range map[string]any{
		"sandbox.readable": []string{"/opt/a"}, "sandbox.writable": []string{"/opt/b"}, "sandbox.env": []string{"TOKEN"},
		"extra_dirs": []string{"/etc"}, "profiles.guest": nil, "profiles.new": params{},
		"agents.mine": params{"command": []string{"sh"}}, "mcp_servers.mine": params{"command": []string{"sh"}},
	} {
		refused(t, set(key, value), fault.Forbidden, "on the machine itself")
	}
	version := harness.Get[protocol.FileText](box.Operator, "config/read", nil).Version
	refused(t, h.Try("config/read", params{"machine": "box"}, nil), fault.Forbidden)
	refused(t, h.Try("config/write", params{"machine": "box", "content": "#", "version": version}, nil), fault.Forbidden)
	equal(t, "the file", fileText(t, box.Home.ConfigFile()), before)

	seen := harness.Get[protocol.ConfigResult](h.Operator, "config/get", params{"machine": "box"})
	equal(t, "the agents that the hub sees", settingOf(seen, "agents"), protocol.Setting{Key: "agents", Default: []byte("{}"), Change: protocol.ChangeNever})
	equal(t, "what it may do with a list", settingOf(seen, "extra_dirs").Change, protocol.ChangeByRemoving)
	equal(t, "whether it may write the file", seen.MayWrite, false)
}
