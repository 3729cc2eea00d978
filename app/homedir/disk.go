package homedir

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// OnLocalDisk refuses a home on a network file system. SQLite's write-ahead log needs memory that all its users share,
// and locks and syncs that such a system may not honour. A home that does not exist is judged by where it would be made.
func (h Home) OnLocalDisk() error { return h.checkDisk(networkSystem) }

func (h Home) checkDisk(networkSystem func(path string) string) error {
	path := string(h)
	for isMissing(path) && filepath.Dir(path) != path {
		path = filepath.Dir(path)
	}
	system := networkSystem(path)
	if system == "" {
		return nil
	}
	advice := "move all that is in it, except the folder worktrees, to a folder on a local disk, and set SWITCHBOARD_HOME to that"
	if isMissing(h.Path("switchboard.db")) {
		advice = "set SWITCHBOARD_HOME to a folder on a local disk, and put your config.yaml there if you have one"
	}
	return fmt.Errorf("the home folder %s is on %s, where its database could be damaged: %s", h, system, advice)
}

func isMissing(path string) bool {
	_, err := os.Stat(path)
	return errors.Is(err, fs.ErrNotExist)
}
