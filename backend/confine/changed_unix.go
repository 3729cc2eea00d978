//go:build unix

package confine

import (
	"time"

	"golang.org/x/sys/unix"
)

// changedSince reports whether a file exists, and was written, made or moved at or after a time. No program can set that.
func changedSince(path string, since time.Time) bool {
	// A file's times come from a coarser clock.
	const tick = 20 * time.Millisecond
	var stat unix.Stat_t
	return unix.Lstat(path, &stat) == nil && time.Unix(stat.Ctim.Unix()).After(since.Add(-tick))
}

// inodeOf returns 0 if there is no such file.
func inodeOf(path string) uint64 {
	var stat unix.Stat_t
	_ = unix.Lstat(path, &stat)
	return stat.Ino
}
