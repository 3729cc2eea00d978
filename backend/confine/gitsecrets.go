package confine

import (
	"context"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"switchboard/backend/git"
	"switchboard/internal/fault"
)

// secretAddress matches one with a password, or with a token in the place of a user's name.
var secretAddress = regexp.MustCompile(`(?i)https?://([^/\s@]*:[^/\s]+|[\w-]{32,})@`)

// checkNoCredential refuses a repository whose own configuration holds one. It is for a sandbox that cannot be given a copy.
func checkNoCredential(ctx context.Context, layout git.Layout, trusted string) error {
	file := filepath.Join(layout.Common, "config")
	content, err := os.ReadFile(file)
	if err != nil {
		return err
	}
	settings, err := git.ParseSettings(ctx, trusted, content)
	if err != nil {
		return err
	}
	for _, setting := range settings {
		if secretAddress.MatchString(setting.Key+" "+setting.Value) || strings.HasSuffix(setting.Key, ".extraheader") {
			return fault.Forbidden.Errorf("%s holds a password, a token or an extra header, which this system's sandbox cannot hide: "+
				"move it to a credential helper", file)
		}
	}
	return nil
}
