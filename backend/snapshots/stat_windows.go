package snapshots

import (
	"os"
	"path/filepath"
)

// lstatIn looks at a name in an open folder.
func lstatIn(folder *os.File, name string) (stat, error) {
	info, err := os.Lstat(filepath.Join(folder.Name(), name))
	if err != nil {
		return stat{}, err
	}
	modified := info.ModTime().UnixNano()
	return stat{mode: info.Mode(), size: info.Size(), modified: modified, changed: modified}, nil
}

const readFlags = os.O_RDONLY
