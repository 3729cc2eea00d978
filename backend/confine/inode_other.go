//go:build !unix

package confine

func inodeOf(string) uint64 { return 0 }
