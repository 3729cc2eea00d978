//go:build unix && fixture

package compat

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"flag"
	"os"
	"path/filepath"
	"testing"

	"switchboard/e2e/doubles/clustertest"
	"switchboard/e2e/harness"
)

var program = flag.String("program", "", "the release's own program, if it is not this checkout's")

// TestWriteTeamFixture copies the hub that TestWriteFixture has written into PostgreSQL, and dumps that.
func TestWriteTeamFixture(t *testing.T) {
	fixture := filepath.Join("testdata", *release)
	dump := filepath.Join(fixture, "team.sql.gz")
	if _, err := os.Stat(dump); err == nil {
		t.Fatalf("%s stays as it is", dump)
	}
	postgres, err := clustertest.StartPostgres()
	must(t, err)
	t.Cleanup(postgres.Remove)
	url, err := postgres.NewDatabase()
	must(t, err)
	copying := unpack(t, fixture, "hub").Command("store", "copy", url)
	copying.Path = cmp.Or(*program, harness.Program())
	if said, err := copying.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, said)
	}
	statements, err := postgres.Dump(clustertest.NameIn(url))
	must(t, err)
	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	_, err = packer.Write(statements)
	must(t, cmp.Or(err, packer.Close()))
	must(t, os.WriteFile(dump, packed.Bytes(), 0o644))
}
