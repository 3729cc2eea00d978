//go:build unix

package confine

import "golang.org/x/sys/unix"

// inodeOf returns 0 if there is no such file.
func inodeOf(path string) uint64 {
	var stat unix.Stat_t
	_ = unix.Lstat(path, &stat)
	return stat.Ino
}
