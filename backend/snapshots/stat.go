package snapshots

import (
	"io/fs"
	"time"
)

// stat is what the system says of a file, without following a link.
type stat struct {
	mode fs.FileMode
	size int64
	// The times are in nanoseconds. A program can set modified, but not changed.
	modified, changed int64
	inode             uint64
}

func (s stat) isFile() bool { return s.mode.IsRegular() || s.mode&fs.ModeSymlink != 0 }

// signature changes whenever the file does. It is 0 for a file that changed so shortly before a time that another
// change could get the same stamp.
func (s stat) signature(at time.Time) uint64 {
	tick := 20 * time.Millisecond
	if s.changed%int64(time.Second) == 0 {
		tick = 2 * time.Second
	}
	if at.Sub(time.Unix(0, s.changed)).Abs() < tick {
		return 0
	}
	const odd = 0x9E3779B97F4A7C15
	var sum uint64
	for _, part := range [...]uint64{uint64(s.mode), uint64(s.size), uint64(s.modified), uint64(s.changed), s.inode} {
		sum = (sum ^ part) * odd
		sum ^= sum >> 32
	}
	return sum | 1
}
