package homedir

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestAHomeOnANetworkIsRefusedWithWhatToDo(t *testing.T) {
	share := t.TempDir()
	if err := os.WriteFile(filepath.Join(share, "switchboard.db"), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	system := func(path string) string {
		if path == share {
			return "NFS"
		}
		return ""
	}
	for home, advice := range map[string]string{
		share:                              "move all that is in it",
		filepath.Join(share, "not", "yet"): "set SWITCHBOARD_HOME to a folder on a local disk",
	} {
		err := Home(home).checkDisk(system)
		if err == nil || !strings.Contains(err.Error(), "is on NFS") || !strings.Contains(err.Error(), advice) {
			t.Errorf("%s: %v", home, err)
		}
	}
	if err := Home(share).OnLocalDisk(); err != nil {
		t.Errorf("a temporary folder is refused: %v", err)
	}
}
