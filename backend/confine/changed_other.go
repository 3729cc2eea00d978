//go:build !unix

package confine

import "time"

func changedSince(string, time.Time) bool { return false }

func inodeOf(string) uint64 { return 0 }
