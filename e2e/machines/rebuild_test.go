package machines

import (
	"os"
	"path/filepath"
	"testing"

	"switchboard/e2e/harness"
	"switchboard/sessions/blobs"
)

func TestARebuildThatIsKilledChangesNothingAndLeavesNothing(t *testing.T) {
	t.Parallel()
	n := start(t, "laptop", true)
	s := n.ImportLong(4000, "needle")
	before := s.Info()
	n.Stop()
	inHome := func(pattern string) []string {
		found, err := filepath.Glob(n.Home.Path(pattern))
		must(t, err)
		return found
	}
	checksum := func() string {
		data, err := os.ReadFile(n.Home.Path("switchboard.db"))
		must(t, err)
		return blobs.ID(data)
	}
	whole := checksum()

	rebuild := n.Command("doctor", "--rebuild")
	must(t, rebuild.Start())
	harness.Eventually(t, "the rebuild to begin", func() bool { return inHome(".partial-*/rebuilt.db-wal") != nil })
	must(t, rebuild.Process.Kill())
	_ = rebuild.Wait()
	equal(t, "what it has left", len(inHome(".partial-*")), 1)
	equal(t, "the database", checksum(), whole)

	n.resume()
	equal(t, "what is left after a start", inHome(".partial-*"), []string(nil))
	equal(t, "the session", s.Info(), before)
	equal(t, "found", len(n.Search("needle")) > 0, true)
}
