//go:build unix

// Package compat opens the home folders that earlier versions wrote. Each folder of testdata has those of a
// hub and of a machine that joined it, and what that version answered about them. It also has a
// dump of a team hub's database, into which that version copied the hub.
package compat

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"testing"

	"switchboard/app/daemon"
	"switchboard/e2e/harness"
	"switchboard/hub/client"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

// hubAddress is in the joined machine's home, so it cannot be left to chance. Neither the system nor porttest hands it out.
const hubAddress = "127.0.0.1:27433"

type params = harness.Params

var must, equal = harness.Must, harness.Equal

func TestMain(m *testing.M) { os.Exit(harness.Main(m)) }

// expectation is what a home holds.
type expectation struct {
	Answers []answer `json:"answers"`
	Blobs   []string `json:"blobs"`
	// Devices has the token of each by its name. They were made for the fixture, and open nothing else.
	Devices map[string]string `json:"devices,omitempty"`
}

type answer struct {
	Method string `json:"method"`
	Params params `json:"params"`
	Result any    `json:"result"`
}

// awaitHubAddress waits for another run of this test to end.
func awaitHubAddress(t *testing.T) {
	harness.Eventually(t, hubAddress+" to be free", func() bool {
		listener, err := net.Listen("tcp", hubAddress)
		return err == nil && listener.Close() == nil
	})
}

// unpack returns a machine with a copy of a home.
func unpack(t *testing.T, fixture, name string) *harness.Machine {
	m := harness.NewMachine(t, "")
	if said, err := exec.Command("tar", "-xzf", filepath.Join(fixture, name+".tar.gz"), "-C", string(m.Home)).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, said)
	}
	return m
}

// open starts a daemon on a copy of a home.
func open(t *testing.T, fixture, name string) (*harness.Machine, *harness.Operator) {
	m := unpack(t, fixture, name)
	return m, m.Start().Connect()
}

// lacks returns where got falls short of want, if it does. An object may have gained fields.
func lacks(got, want any, at string) string {
	switch want := want.(type) {
	case map[string]any:
		if object, ok := got.(map[string]any); ok {
			for key, value := range want {
				if where := lacks(object[key], value, at+"."+key); where != "" {
					return where
				}
			}
			return ""
		}
	case []any:
		if list, ok := got.([]any); ok && len(list) == len(want) {
			for i, value := range want {
				if where := lacks(list[i], value, fmt.Sprintf("%s[%d]", at, i)); where != "" {
					return where
				}
			}
			return ""
		}
	}
	if reflect.DeepEqual(got, want) {
		return ""
	}
	return fmt.Sprintf("%s is %.300s, and was %.300s", at, fmt.Sprint(got), fmt.Sprint(want))
}

// putFailuresFirst gives a recorded list of reviews the order that they have now.
func putFailuresFirst(result any) {
	rank := func(review any) int {
		if review.(map[string]any)["status"] == "completed" {
			return 1
		}
		return 0
	}
	reviews := result.(map[string]any)["reviews"].([]any)
	slices.SortStableFunc(reviews, func(a, b any) int { return rank(a) - rank(b) })
}

func readExpectation(t *testing.T, fixture, name string) (want expectation) {
	data, err := os.ReadFile(filepath.Join(fixture, name+".json"))
	must(t, err)
	must(t, json.Unmarshal(data, &want))
	return want
}

func wantWhole(t *testing.T, m *harness.Machine, o *harness.Operator, name string, want expectation) {
	for _, was := range want.Answers {
		if was.Method == "review/list" {
			putFailuresFirst(was.Result)
		}
		if where := lacks(harness.Get[any](o, was.Method, was.Params), was.Result, "result"); where != "" {
			t.Errorf("%s, %s %v: %s", name, was.Method, was.Params, where)
		}
	}
	for _, id := range want.Blobs {
		blob, err := o.Download(t.Context(), id)
		must(t, err)
		equal(t, "the hash of a blob", fmt.Sprintf("%x", sha256.Sum256(blob)), id)
	}
	for device, token := range want.Devices {
		equal(t, "whose token it is", harness.NewOperator(t, func(ctx context.Context) (client.Endpoint, error) {
			endpoint, err := m.Locate(ctx)
			endpoint.Token = token
			return endpoint, err
		}, "").Hello().Device, device)
	}
}

func openWhole(t *testing.T, fixture, name string) (*harness.Machine, *harness.Operator) {
	m, o := open(t, fixture, name)
	wantWhole(t, m, o, name, readExpectation(t, fixture, name))
	report, err := daemon.CheckLogs(t.Context(), m.Home)
	must(t, err)
	equal(t, "what a replay of the log finds wrong", fmt.Sprint(report.Stale, report.Own, report.Mirrored), "[] [] []")
	return m, o
}

func fixtures(t *testing.T) []string {
	found, _ := filepath.Glob("testdata/*")
	if found == nil {
		t.Fatal("there is no fixture")
	}
	return found
}

func TestEveryEarlierHomeOpensWholeAndCarriesOn(t *testing.T) {
	for _, fixture := range fixtures(t) {
		t.Run(filepath.Base(fixture), func(t *testing.T) {
			awaitHubAddress(t)
			_, hub := openWhole(t, fixture, "hub")
			server, _ := openWhole(t, fixture, "server")
			harness.Eventually(t, "the server to be online", func() bool {
				machines := harness.Get[protocol.MachinesResult](hub, "machine/list", nil).Machines
				return machines[1].Online && machines[1].Notice == ""
			})

			for _, old := range harness.Get[protocol.SessionsResult](hub, "session/list", nil).Sessions {
				s := &harness.Session{Operator: hub, ID: old.ID}
				s.Do("session/update", params{"name": "Renamed"})
				harness.Eventually(t, "the new name of "+old.Name, func() bool { return s.Info().Name == "Renamed" })
				equal(t, "the transcript of "+old.Name, s.Transcript(), sessions.Fold(s.Log()))
				if old.Name == "Mirrored" {
					clone := hub.Made("session/clone", s.With(params{"workspace": server.Workspace}))
					clone.Run("run echo again")
					equal(t, "who decided", clone.Decider(), "rule: allow echo")
				}
			}
		})
	}
}

func TestAnEarlierHomeIsCheckedBackedUpAndRebuiltBeforeItsFirstStart(t *testing.T) {
	for _, fixture := range fixtures(t) {
		t.Run(filepath.Base(fixture), func(t *testing.T) {
			m := unpack(t, fixture, "hub")
			before, err := os.ReadFile(m.Home.Path("switchboard.db"))
			must(t, err)
			report, err := daemon.CheckLogs(t.Context(), m.Home)
			must(t, err)
			equal(t, "what a replay of the log finds wrong", fmt.Sprint(report.Stale, report.Own, report.Mirrored), "[] [] []")
			_, err = daemon.Backup(t.Context(), m.Home, filepath.Join(m.UserHome, "backup"))
			must(t, err)
			after, err := os.ReadFile(m.Home.Path("switchboard.db"))
			must(t, err)
			equal(t, "whether the database is as it was", slices.Equal(after, before), true)

			must(t, daemon.Rebuild(t.Context(), m.Home))
			rebuilt, err := daemon.CheckLogs(t.Context(), m.Home)
			must(t, err)
			equal(t, "the report after a rebuild", rebuilt, report)
		})
	}
}
