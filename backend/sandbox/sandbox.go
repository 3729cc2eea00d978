// Package sandbox runs programs that see only the files they are given, and have no network but some ports whose
// connections come to this process. It knows nothing of sessions.
package sandbox

import (
	"context"
	"net"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

const (
	// BinFolder is the folder inside that has Switchboard's own program.
	BinFolder = "/run/switchboard"
	// GatePort is the port inside on which the proxy listens, and GateAddress has it.
	GatePort    = 13128
	GateAddress = "127.0.0.1:13128"
	// Mounting is false where files cannot be put in other places, and a Mount is only a permission.
	// That can then be about a file which does not exist.
	Mounting = runtime.GOOS != "darwin"
	// Variable is set inside.
	Variable = "SWITCHBOARD_SANDBOX"
)

// Access is what may be done with a mount.
type Access int

// The kinds of access. The last two have no source. A hidden folder seems empty, but for the mounts in it.
// A sealed one cannot be entered, so that git does not take its files for deleted.
const (
	ReadOnly Access = iota
	Writable
	Hidden
	Sealed
)

// Mount puts a file or a folder in the sandbox. Its source is a real path, and is refused if it has become a link.
type Mount struct {
	Source, Target string
	Access         Access
}

// Spec is what one sandbox has beside the system's own folders.
type Spec struct {
	// Of two mounts with one target, the later holds.
	Mounts []Mount
	// NotAsRoot gives the programs of a daemon that runs as root another user's number.
	NotAsRoot bool
	// Serve is given a listener for each of Ports on the sandbox's own loopback, and returns once that is closed.
	Ports []int
	Serve func(ctx context.Context, port int, listener net.Listener)
}

// systemFolders are visible in every sandbox, but for the secrets that root could read in them.
var (
	systemFolders = strings.Fields("/usr /bin /sbin /lib /lib32 /lib64 /libx32 /etc /opt /nix/store /snap /sys /home/linuxbrew")
	systemSecrets = strings.Fields("/etc/shadow /etc/shadow- /etc/gshadow /etc/gshadow- /etc/ssh /etc/ssl/private /etc/pki/tls/private " +
		"/etc/wireguard /etc/kubernetes /etc/rancher /etc/letsencrypt /etc/NetworkManager/system-connections /etc/krb5.keytab")
)

// Within reports whether a path is a folder or below it.
func Within(folder, path string) bool {
	below, err := filepath.Rel(folder, path)
	return err == nil && filepath.IsLocal(below)
}

// InSystem reports whether every sandbox sees a path.
func InSystem(path string) bool {
	return slices.ContainsFunc(systemFolders, func(folder string) bool { return Within(folder, path) })
}

// Shows reports whether the file at a path is visible under that same path.
func (s Spec) Shows(path string) bool {
	shown := InSystem(path)
	for _, m := range inOrder(s.Mounts) {
		if Within(m.Target, path) {
			shown = m.Source == m.Target
		}
	}
	return shown
}

// inOrder puts each mount after those that it lies in.
func inOrder(mounts []Mount) []Mount {
	return slices.SortedStableFunc(slices.Values(mounts), func(a, b Mount) int { return len(a.Target) - len(b.Target) })
}
