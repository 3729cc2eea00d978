//go:build !unix

package confine

import "time"

func changedSince(string, time.Time) bool { return false }
