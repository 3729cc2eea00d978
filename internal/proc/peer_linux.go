package proc

import (
	"errors"
	"fmt"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
)

// MarkerOfPeer returns the marker of the started program that holds the far end of a TCP connection, itself or
// through a descendant, and "" if none does. recorded is what the ledger holds. It fails if the far end has
// hung up, since who held it can then no longer be told.
func MarkerOfPeer(local, remote netip.AddrPort, recorded []Identity) (string, error) {
	// Even a closed connection is answered for, by its listener. So this fails only where the system cannot be asked.
	if _, err := findSocket(local, remote); err != nil {
		return "", nil
	}
	// A far end that is not found is on another machine, or has hung up.
	if far, err := findSocket(remote, local); err == nil && far.inode != 0 {
		for _, id := range append(unrecorded(recorded), recorded...) {
			if slices.ContainsFunc(id.members(false), func(r running) bool { return holdsSocket(r.pid, far.inode) }) {
				return id.Marker, nil
			}
		}
	}
	if near, err := findSocket(local, remote); err != nil || !near.established {
		return "", errors.New("the caller has hung up")
	}
	return "", nil
}

// unrecorded lists the children that were started without a ledger, such as git with its hooks.
func unrecorded(recorded []Identity) []Identity {
	var found []Identity
	for _, r := range table() {
		if r.parent != os.Getpid() {
			continue
		}
		marker := valueIn(environment(r.pid), MarkerVariable)
		isRecorded := slices.ContainsFunc(recorded, func(id Identity) bool { return id.Marker == marker })
		if marker != "" && marker != os.Getenv(MarkerVariable) && !isRecorded {
			found = append(found, Identity{Marker: marker, PID: r.pid, Started: r.started})
		}
	}
	return found
}

func holdsSocket(pid int, inode uint32) bool {
	socket := fmt.Sprintf("socket:[%d]", inode)
	descriptors, _ := filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", pid))
	return slices.ContainsFunc(descriptors, func(path string) bool {
		target, _ := os.Readlink(path)
		return target == socket
	})
}
