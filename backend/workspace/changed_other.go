//go:build !unix

package workspace

import "time"

// ChangedAt is not known here.
func ChangedAt(string) time.Time { return time.Time{} }
