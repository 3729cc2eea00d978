//go:build unix

package workspace

import (
	"time"

	"golang.org/x/sys/unix"
)

// ChangedAt returns when a file was last written, made or moved, which no program can set. It is zero if that is not known.
func ChangedAt(path string) time.Time {
	var stat unix.Stat_t
	if unix.Lstat(path, &stat) != nil {
		return time.Time{}
	}
	return time.Unix(stat.Ctim.Unix())
}
