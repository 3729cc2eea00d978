//go:build unix && cluster

package compat

import (
	"compress/gzip"
	"io"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"switchboard/e2e/doubles/clustertest"
	"switchboard/e2e/harness"
	"switchboard/sessions/protocol"
)

// keptByATeamHub are the methods that a team hub answers as the hub did that was copied into it.
var keptByATeamHub = []string{
	"session/list", "session/events", "session/transcript", "session/tree", "session/stats", "session/search",
	"turn/list", "audit/list", "review/list", "rule/list", "device/list",
}

// loadDump returns a hub, not yet started, on a new database with a fixture's dump in it, and the name of that database.
func loadDump(t *testing.T, postgres *clustertest.Postgres, fixture string) (hub *harness.Machine, database string) {
	file, err := os.Open(filepath.Join(fixture, "team.sql.gz"))
	must(t, err)
	defer file.Close()
	unpacked, err := gzip.NewReader(file)
	must(t, err)
	statements, err := io.ReadAll(unpacked)
	must(t, err)
	url, err := postgres.NewDatabase()
	must(t, err)
	database = clustertest.NameIn(url)
	must(t, postgres.Exec(database, string(statements)))
	return harness.NewMachine(t, "store: "+url+"\n"), database
}

func startPostgres(t *testing.T) *clustertest.Postgres {
	postgres, err := clustertest.StartPostgres()
	must(t, err)
	t.Cleanup(postgres.Remove)
	return postgres
}

func TestEveryEarlierTeamHubOpensWholeAndCarriesOn(t *testing.T) {
	postgres := startPostgres(t)
	for _, fixture := range fixtures(t) {
		t.Run(filepath.Base(fixture), func(t *testing.T) {
			awaitHubAddress(t)
			m, _ := loadDump(t, postgres, fixture)
			hub := m.Start().Connect()
			want := readExpectation(t, fixture, "hub")
			want.Answers = slices.DeleteFunc(want.Answers, func(a answer) bool { return !slices.Contains(keptByATeamHub, a.Method) })
			wantWhole(t, m, hub, "the team hub", want)

			server, _ := openWhole(t, fixture, "server")
			harness.Eventually(t, "the server to be online", func() bool {
				machines := harness.Get[protocol.MachinesResult](hub, "machine/list", nil).Machines
				return slices.ContainsFunc(machines, func(m protocol.Machine) bool { return m.Name == "server" && m.Online && m.Notice == "" })
			})
			s := hub.Create("scripted", params{"machine": "server", "workspace": server.Workspace})
			s.Run("run echo again")
			equal(t, "who decided", s.Decider(), "rule: allow echo")
		})
	}
}

func TestATrialOfATeamHubTriesItsMigrationsAndLeavesNone(t *testing.T) {
	postgres := startPostgres(t)
	m, database := loadDump(t, postgres, "testdata/0.1.0")
	said, err := m.Command("serve", "--trial").CombinedOutput()
	equal(t, "the failure, after "+string(said), err == nil, true)

	// This fails if the trial has left the table of the second migration, and is in the way of the next.
	must(t, postgres.Exec(database, `CREATE TABLE purges ()`))
	said, err = m.Command("serve", "--trial").CombinedOutput()
	equal(t, "whether it failed", err != nil, true)
	harness.Contains(t, string(said), `"purges" already exists`)
}
