package confine

import (
	"os"
	"path/filepath"
	"testing"

	"switchboard/backend/git"
	"switchboard/internal/fault"
)

func TestACredentialInARepositorysConfigurationIsFound(t *testing.T) {
	for config, want := range map[string]bool{
		"[remote \"origin\"]\nurl = https://ann:secret@example.com/shop":                            true,
		"[remote \"origin\"]\r\nURL = https://ghp_0123456789012345678901234567890123@example.com/a": true,
		"[url \"https://ann:secret@example.com/\"]\ninsteadOf = example:":                           true,
		"[http \"https://example.com/\"]\nextraHeader = Authorization: basic abc":                   true,
		"[remote \"origin\"]\nurl = https://ann@example.com:8443/shop":                              false,
		"[remote \"origin\"]\nurl = ssh://git@example.com:22/shop\npushurl = git@example.com:shop":  false,
	} {
		dir := t.TempDir()
		if err := os.WriteFile(filepath.Join(dir, "config"), []byte(config+"\n"), 0o600); err != nil {
			t.Fatal(err)
		}
		err := checkNoCredential(t.Context(), git.Layout{Common: dir}, dir)
		if want && fault.KindOf(err) != fault.Forbidden || !want && err != nil {
			t.Errorf("%q: got %v", config, err)
		}
	}
}
