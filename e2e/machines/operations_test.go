package machines

import (
	"bytes"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"switchboard/e2e/harness"
	"switchboard/hub/client"
	"switchboard/internal/fault"
	"switchboard/sessions"
)

func (n *node) cli(code int, args ...string) string {
	n.t.Helper()
	cmd := n.Command(args...)
	out, _ := cmd.CombinedOutput()
	equal(n.t, "the exit code after "+string(out), cmd.ProcessState.ExitCode(), code)
	return string(out)
}

// metric returns a sample's value, or -1 if there is none.
func metric(t *testing.T, from client.Endpoint, sample string) float64 {
	t.Helper()
	page, err := from.Request(t.Context(), http.MethodGet, "/metrics", "", nil)
	must(t, err)
	found := regexp.MustCompile(`(?m)^switchboard_` + regexp.QuoteMeta(sample) + ` (.*)$`).FindSubmatch(page)
	if found == nil {
		return -1
	}
	value, err := strconv.ParseFloat(string(found[1]), 64)
	must(t, err)
	return value
}

func TestMetricsTellWhatWaitsAndWhatLags(t *testing.T) {
	h := startHub(t, false)
	box := h.admit("box")
	_, remote := h.device(sessions.Viewer, "prometheus")
	viewer, stranger := remote.Endpoint(), remote.Endpoint()
	stranger.Token = ""
	_, err := stranger.Request(t.Context(), http.MethodGet, "/metrics", "", nil)
	refused(t, err, fault.Unauthorized)

	s := h.createOn(box)
	id := s.Send("run true").TurnID
	s.Pending(1)
	s.Do("session/subscribe")
	for sample, want := range map[string]float64{
		"connections": 3, `pending_interactions{machine="box"}`: 1, `pending_interactions{machine="hub"}`: 0,
		`machine_online{machine="box"}`: 1, `sessions{status="waiting"}`: 1, "subscribers": 1, "subscribers_behind": 0,
	} {
		harness.Eventually(t, sample, func() bool { return metric(t, viewer, sample) == want })
	}
	for _, sample := range []string{"events_total", "commit_seconds_sum", `commit_seconds_bucket{le="+Inf"}`, `pending_interaction_age_seconds{machine="box"}`} {
		equal(t, sample+" is above 0", metric(t, viewer, sample) > 0, true)
	}

	own, _ := box.Locate(t.Context())
	const lag = `link_lag_events{hub="hub"}`
	harness.Eventually(t, "no lag", func() bool { return metric(t, own, lag) == 0 })
	box.proxy.Down(true)
	box.proxy.Cut()
	h.await("box", false)
	box.at(s).Answer("approve")
	box.at(s).Finish(id, sessions.Completed)
	equal(t, "the lag", metric(t, own, lag), float64(box.at(s).Transcript().Seq-s.Transcript().Seq))
	box.proxy.Down(false)
	harness.Eventually(t, "no lag again", func() bool { return metric(t, own, lag) == 0 })
}

func TestALiveBackupIsRestoredUnderAHubThatIsAhead(t *testing.T) {
	h := startHub(t, false)
	box := h.admit("box")
	kept, busy := h.createOn(box), h.createOn(box)
	kept.Do("session/update", params{"mode": "auto"})
	kept.Run("output 100000\nwrite kept.txt tangerine\nsay in the backup")
	blob := kept.Entries(sessions.ToolEntry)[0].Tool.Truncated["output"]
	box.cli(0, "memory", "on")
	harness.Get[struct{}](box.Operator, "memory/add", params{"text": "Tabs, never spaces", "layer": "core"})
	box.Put(".switchboard/agents/claude/large", "installed")
	box.Put(".switchboard/prompts/review.md", "Review it")
	streaming := busy.Send("stream 100000 1").TurnID
	harness.Eventually(t, "the stream", func() bool { return busy.Said(streaming) != "" })

	dir, file := filepath.Join(box.UserHome, "copy"), filepath.Join(box.UserHome, "copy.tar.gz")
	contains(t, box.cli(0, "backup", file), "Installed agents and worktrees are not in it")
	box.cli(0, "backup", dir)
	contains(t, box.cli(2, "backup", dir), "replaces nothing")
	contains(t, box.cli(2, "backup", filepath.Join(string(box.Home), "copy")), "inside the home folder")
	for _, root := range []string{dir, file} {
		must(t, filepath.Walk(root, func(path string, info fs.FileInfo, err error) error {
			equal(t, "open to others, or to be left out: "+path, info.Mode()&0o077 != 0 || info.Name() == "agents" || info.Name() == "hub.json", false)
			return err
		}))
	}
	// A trial of the copy must leave the original's agents alone. It would dial the hub, and be refused as a clone.
	trial := harness.NewMachine(t, "")
	must(t, os.Rename(filepath.Join(dir, "switchboard.db"), filepath.Join(string(trial.Home), "switchboard.db")))
	(&harness.Session{Operator: trial.StartHere("").Connect(), ID: busy.ID}).Finish(streaming, sessions.Interrupted)
	trial.Stop()
	busy.Do("turn/cancel")
	busy.Finish(streaming, sessions.Canceled)
	kept.Run("say after the backup")

	box.Stop()
	h.await("box", false)
	must(t, os.Rename(string(box.Home), string(box.Home)+".old"))
	must(t, os.Mkdir(string(box.Home), 0o700))
	must(t, exec.Command("tar", "-xzf", file, "-C", string(box.Home)).Run())
	box.resume()
	harness.Eventually(t, "the notice", func() bool { return strings.Contains(h.machine("box").Notice, "2 of its sessions") })
	h.level(box, kept)
	h.level(box, busy)
	equal(t, "the last reply", kept.Texts()[len(kept.Texts())-1], "in the backup")
	contains(t, box.cli(0, "changes", kept.ID, "--diff"), "+tangerine")
	busy.Finish(streaming, sessions.Interrupted)
	harness.Settled(t, busy)
	output, err := box.Download(t.Context(), blob)
	equal(t, "the blob", []any{len(output), err}, []any{100000, nil})
	contains(t, box.cli(0, "memory", "list"), "Tabs, never spaces")
	contains(t, box.cli(0, "commands", kept.ID), "review")
	equal(t, "a new turn", kept.Run("say again"), "again")
	contains(t, h.cli(0, "doctor"), "as the log gives them")
}

func TestDoctorFindsAMissingBlobAndRebuildsOnlyWithoutADaemon(t *testing.T) {
	t.Parallel()
	n := start(t, "laptop", false)
	s := n.Create("scripted")
	s.Run("output 100000\nusage\ntodo\nsay needle")
	before := s.Transcript()
	contains(t, n.cli(1, "doctor", "--rebuild"), "switchboard stop")
	n.Stop()
	contains(t, n.cli(0, "doctor", "--rebuild"), "were rebuilt", "sessions: 1", "none is missing")
	n.resume()
	equal(t, "the entries", s.Transcript().Entries, before.Entries)
	equal(t, "found", len(n.Search("needle")) > 0, true)
	blob := s.Entries(sessions.ToolEntry)[0].Tool.Truncated["output"]
	must(t, os.Remove(filepath.Join(string(n.Home), "blobs", blob)))
	contains(t, n.cli(1, "doctor"), "1 missing, such as "+blob)
}

func TestNoSecretReachesTheLog(t *testing.T) {
	h := startHub(t, true)
	box := &node{Machine: harness.NewMachine(t, ""), t: t, name: "box", asProcess: true}
	box.Env = append(box.Env, "VENDOR_API_KEY=a-key-in-the-environment")
	box.resume()
	box.Operator = box.Connect()
	h.join(box)
	_, device := h.device(sessions.Viewer, "phone")
	invite := h.invite(sessions.Operator)
	hook := httptest.NewServer(http.NotFoundHandler())
	defer hook.Close()
	must(t, box.Try("webhook/configure", params{"url": hook.URL + "/a-secret-topic"}, nil))
	refused(t, box.Try("webhook/test", nil, nil), fault.Busy)
	must(t, box.Try("provider/save", params{"name": "openai", "baseUrl": hook.URL, "apiKey": "a-saved-key"}, nil))
	builtin := box.Create("builtin", params{"model": "openai/any"})
	builtin.Finish(builtin.Send("hello").TurnID, sessions.Failed)
	owner, _ := box.Home.Address()

	s := h.createOn(box)
	s.Finish(s.Send("blurt oops $VENDOR_API_KEY "+device.Token+" "+hook.URL+"/a-secret-topic\nblurt "+invite.String()+"\ncrash").TurnID, sessions.Failed)
	var logs []byte
	for _, n := range []*node{h, box} {
		n.Stop()
		log, err := os.ReadFile(n.Home.LogFile())
		must(t, err)
		logs = append(logs, log...)
	}
	contains(t, string(logs), "oops [hidden]")
	for _, secret := range []string{"a-key-in-the-environment", "a-saved-key", "a-secret-topic", owner.Token, device.Token, invite.Code} {
		equal(t, "the log holds "+secret, bytes.Contains(logs, []byte(secret)), false)
	}
}
