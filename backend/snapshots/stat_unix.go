//go:build unix

package snapshots

import (
	"errors"
	"io/fs"
	"os"

	"golang.org/x/sys/unix"
)

// lstatIn looks at a name in an open folder, which spares the system a walk along the whole path.
func lstatIn(folder *os.File, name string) (stat, error) {
	var raw unix.Stat_t
	err := unix.Fstatat(int(folder.Fd()), name, &raw, unix.AT_SYMLINK_NOFOLLOW)
	if errors.Is(err, unix.EINTR) {
		return lstatIn(folder, name)
	}
	mode := fs.FileMode(raw.Mode).Perm()
	switch raw.Mode & unix.S_IFMT {
	case unix.S_IFREG:
	case unix.S_IFDIR:
		mode |= fs.ModeDir
	case unix.S_IFLNK:
		mode |= fs.ModeSymlink
	default:
		mode |= fs.ModeIrregular
	}
	return stat{mode: mode, size: raw.Size, modified: raw.Mtim.Nano(), changed: raw.Ctim.Nano(), inode: raw.Ino}, err
}

// readFlags keep a read from following a link, or waiting on a pipe, that has just taken a file's place.
const readFlags = os.O_RDONLY | unix.O_NOFOLLOW | unix.O_NONBLOCK
