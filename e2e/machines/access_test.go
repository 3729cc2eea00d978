package machines

import (
	"bytes"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"

	"switchboard/e2e/harness"
	"switchboard/hub/client"
	"switchboard/internal/fault"
	"switchboard/internal/jsonrpc"
	"switchboard/sessions"
	"switchboard/sessions/blobs"
	"switchboard/sessions/protocol"
)

// impostor is a machine that the test plays itself.
type impostor struct {
	*harness.Operator
	remote client.Remote
	id     string
}

func (n *node) impostor(name string) impostor {
	id := uuid.NewString()
	remote, err := client.Redeem(n.t.Context(), n.invite(sessions.Machine), name, id, false)
	must(n.t, err)
	return impostor{harness.NewOperator(n.t, remote.Locate, ""), remote, id}
}

func (i impostor) push(sessionID string, afterSeq int, events ...params) protocol.AppendResult {
	i.T.Helper()
	for n, e := range events {
		e["sessionId"], e["seq"] = sessionID, afterSeq+n+1
	}
	return harness.Get[protocol.AppendResult](i.Operator, "link/append", params{"logs": []params{
		{"sessionId": sessionID, "afterSeq": afterSeq, "epoch": "e", "events": events},
	}})
}

func created(id, machineID string, at time.Time) params {
	return params{"type": "session.created", "time": at, "payload": params{"session": sessions.Session{ID: id, MachineID: machineID, CreatedAt: at}}}
}

func TestEveryMethodAgainstEveryRole(t *testing.T) {
	h := startHub(t, false)
	// Spelled out here, so that a slip in the table cannot pass by agreeing with itself.
	viewer := "hub/watch hub/ping hub/status machine/list link/list agent/list session/list session/get session/transcript session/events " +
		"session/subscribe session/unsubscribe turn/get turn/list interaction/list model/list provider/list context/get " +
		"session/tree session/locate session/search session/export session/stats cost/get workspace/state " +
		"rule/list rule/preview audit/list audit/summary audit/export review/list " +
		"push/get push/subscribe push/unsubscribe push/test " +
		"memory/status memory/list memory/get memory/why skill/list command/list plugin/list plugin/footer profile/list config/get sandbox/status " +
		"changes/list changes/diff changes/file git/status worktree/list team/list team/get access/get pull/get pull/log " +
		"budget/get budget/today schedule/list "
	operator := viewer + "agent/check workspace/browse workspace/files session/create session/update session/wake session/close " +
		"attachment/send turn/start turn/cancel turn/pause turn/edit turn/release interaction/resolve interaction/resolveAll session/compact context/edit tool/list model/refresh " +
		"session/navigate session/label session/ask session/fork session/clone session/import agent/sessions agent/import " +
		"session/delete session/restore session/purge trash/empty " +
		"rule/add rule/addAll rule/remove rule/suggest rule/offers rule/project rule/propose audit/report review/read review/continue session/switchAccount turn/continue agent/resume " +
		"push/looking pull/refresh pull/hand pull/dismiss pull/watch session/createFrom " +
		"memory/add memory/forget memory/promote memory/relax memory/summarize skill/draft skill/save template/save library/read library/edit library/delete workspace/trust command/run " +
		"workspace/read changes/discard changes/undoDiscard changes/comment rewind/preview rewind/undo git/draft git/commit git/push git/pullRequest git/merge worktree/remove shell/run team/start team/init team/apply " +
		"budget/set schedule/add schedule/update schedule/run schedule/remove " +
		"terminal/list terminal/open terminal/attach terminal/resize terminal/close " +
		"process/list process/listAll process/log process/stop port/connect preview/open script/list script/start script/stop worktree/config worktree/init "
	admin := operator + "hub/stop hub/checkRestart hub/restart hub/cancelRestart service/status service/install service/uninstall hub/listen agent/addAccount agent/install agent/login ticket/create invite/create invite/list invite/cancel device/list device/revoke " +
		"machine/rename machine/dismiss machine/forget link/join link/leave link/setTerminals provider/save provider/remove model/setDefault model/setWindow demo/start " +
		"phone/get phone/useTailscale phone/useDomain phone/turnOff phone/test " +
		"webhook/get webhook/configure webhook/test memory/configure plugin/reload config/set config/read config/write config/reload config/setDefaultMode"
	for role, allowed := range map[sessions.Role]string{
		sessions.Viewer: viewer, sessions.Operator: operator, sessions.Admin: admin, sessions.Machine: "link/open link/append link/discard link/purge link/subscribed link/read link/close",
	} {
		var o *harness.Operator
		if role == sessions.Machine {
			o = h.impostor("box").Operator
		} else {
			o, _ = h.device(role, "device")
		}
		var got []string
		for _, m := range harness.Methods() {
			// Params of no method's shape, so that one which is allowed does nothing.
			if err := o.Try(m.Name, []int{1}, nil); fault.KindOf(err) != fault.Forbidden {
				refused(t, err, fault.Invalid)
				got = append(got, m.Name)
			}
		}
		equal(t, "what "+string(role)+" may call", slices.Sorted(slices.Values(got)), slices.Sorted(strings.FieldsSeq(allowed)))

		id, err := h.Upload(t.Context(), "", strings.NewReader("the hub's"))
		must(t, err)
		_, reading := o.Download(t.Context(), id)
		_, writing := o.Upload(t.Context(), "", strings.NewReader("a device's"))
		equal(t, "the blobs that "+string(role)+" is refused", []bool{fault.KindOf(reading) == fault.Forbidden, fault.KindOf(writing) == fault.Forbidden},
			[]bool{role == sessions.Machine, !role.Includes(sessions.Operator)})
	}
}

func TestAMachineCannotWriteIntoTheSessionsOfOthers(t *testing.T) {
	h := startHub(t, false)
	box := h.admit("box")
	own, mirrored := h.Create("scripted"), h.createOn(box)
	_, err := client.Redeem(t.Context(), h.invite(sessions.Machine), "thief", h.machine("box").ID, false)
	refused(t, err, fault.Invalid, "joined already")
	i := h.impostor("other")
	refused(t, i.Try("link/append", params{"logs": []params{}}, nil), fault.Invalid, "link/open")
	equal(t, "what it is told of", harness.Get[protocol.OpenResult](i.Operator, "link/open", params{"name": "box", "version": "1", "run": "r"}).Mirrors, []protocol.Cursor{})

	mine := uuid.NewString()
	equal(t, "its own session is refused", len(i.push(mine, 0, created(mine, i.id, time.Now())).Refused), 0)
	for _, victim := range []string{own.ID, mirrored.ID} {
		contains(t, i.push(victim, 1, params{"type": "todos.updated", "payload": params{"todos": []params{}}}).Refused[victim], "another machine")
		refused(t, i.Try("link/discard", params{"sessionIds": []string{victim}}, nil), fault.Forbidden)
		card := params{"type": "interaction.requested", "payload": params{"interaction": params{"id": "i", "sessionId": victim, "status": "pending"}}}
		contains(t, i.push(mine, 1, card).Refused[mine], "another session")
	}
	fresh := uuid.NewString()
	contains(t, i.push(fresh, 0, created(fresh, h.machine("box").ID, time.Now())).Refused[fresh], "malformed")
	contains(t, i.push(mine, 1, params{"type": "turn.started", "payload": params{}}).Refused[mine], "malformed")
	contains(t, i.push(mine, 5, params{"type": "later.kind"}).Refused[mine], "ends at 1")
	equal(t, "the victims", []any{len(own.Log()), len(mirrored.Log()), len(own.Pending(0)), h.machine("other").ID}, []any{1, 1, 0, i.id})

	blob := blobs.ID([]byte("right"))
	put := func(body string) error {
		_, err := i.remote.Endpoint().Request(t.Context(), http.MethodPut, "/blobs/"+blob, "", strings.NewReader(body))
		return err
	}
	refused(t, put("right"), fault.Forbidden)
	later := params{"type": "later.kind", "payload": params{"turn": "of another shape"}, "blobs": []string{blob}, "extra": 1.0}
	equal(t, "what the hub lacks", i.push(mine, 1, later).Missing, []string{blob})
	refused(t, put("wrong"), fault.Invalid)
	must(t, put("right"))
	_, err = i.Download(t.Context(), blob)
	refused(t, err, fault.Forbidden)
	stored := harness.Get[protocol.EventsResult](h.Operator, "session/events", params{"sessionId": mine, "afterSeq": 1}).Events[0]
	sent, _ := jsonrpc.Marshal(later)
	equal(t, "an event of a later version", stored, sent)
}

func TestAWrongClockChangesNoOrder(t *testing.T) {
	h := startHub(t, false)
	first, i, between := h.Create("scripted"), h.impostor("fast"), uuid.NewString()
	ahead := func() time.Time { return time.Now().Add(3 * time.Hour) }
	must(t, i.Try("link/open", params{"name": "fast", "version": "1", "run": "r", "time": ahead()}, nil))
	i.push(between, 0, created(between, i.id, ahead()))
	// The offset is known only to within the time that the call took.
	offset := time.Duration(h.machine("fast").ClockOffsetMs)*time.Millisecond + 3*time.Hour
	if offset.Abs() > harness.Patience {
		t.Fatalf("the offset is wrong by %v", offset)
	}
	time.Sleep(offset + 2*time.Millisecond)
	last := h.Create("scripted")
	equal(t, "the order", h.sessionIDs(), []string{last.ID, between, first.ID})
}

func TestRevokingCutsConnectionsAndUnusedLinks(t *testing.T) {
	h := startHub(t, false)
	box := h.admit("box")
	o, remote := h.device(sessions.Admin, "laptop")
	spare := (&node{Operator: o, t: t}).invite(sessions.Admin)
	conn, err := client.Connect(t.Context(), remote.Locate, nil)
	must(t, err)
	defer conn.Close()

	devices := harness.Get[protocol.DevicesResult](h.Operator, "device/list", nil).Devices
	equal(t, "the devices", len(devices), 2)
	for _, d := range devices {
		equal(t, d.Name+" is connected", d.Connected, true)
		must(t, h.Try("device/revoke", params{"deviceId": d.ID}, nil))
	}
	harness.Eventually(t, "the connection to end", func() bool { return conn.Context().Err() != nil })
	_, err = client.Connect(t.Context(), remote.Locate, nil)
	refused(t, err, fault.Unauthorized, "revoked")
	_, err = client.Redeem(t.Context(), spare, "again", "", false)
	refused(t, err, fault.Unauthorized)
	box.awaitProblem("revoked")
	equal(t, "online", h.machine("box").Online, false)
}

func TestTheHubKeepsNoSecretButItsHash(t *testing.T) {
	h := startHub(t, true)
	_, remote := h.device(sessions.Admin, "laptop")
	code := h.invite(sessions.Admin).Code
	h.Kill()
	var kept []byte
	for _, name := range []string{"switchboard.db", "switchboard.db-wal", "daemon.log"} {
		data, err := os.ReadFile(filepath.Join(string(h.Home), name))
		must(t, err)
		kept = append(kept, data...)
	}
	for _, secret := range []string{remote.Token, code} {
		equal(t, "the secret and its hash are kept", []bool{bytes.Contains(kept, []byte(secret)), bytes.Contains(kept, []byte(blobs.ID([]byte(secret))))}, []bool{false, true})
	}
}
