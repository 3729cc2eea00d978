//go:build darwin || linux

package sandbox

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Seatbelt is a Spec in the terms of macOS, which has no mounts. A folder that would be put in another's place stays where it
// is, and programs are led to it by their variables and by links.
type Seatbelt struct {
	Spec
	// Scratch is a folder of this sandbox's own, with "bin" and "tmp" in it.
	Scratch string
	// Self is the path of Switchboard's program.
	Self string
	// Gate is the port that the proxy has on the machine's loopback.
	Gate int
}

// seatbeltBase lets programs start and find their user, and verify certificates. A keychain, the clipboard, Apple events,
// launchd and other processes' arguments are all left out.
const seatbeltBase = `(version 1)
(deny default)
(allow process-exec process-fork pseudo-tty ipc-posix-sem ipc-posix-shm file-read-metadata file-map-executable)
(allow signal (target same-sandbox))
(allow process-info* (target same-sandbox))
(allow sysctl-read (sysctl-name-prefix "hw.") (sysctl-name-prefix "machdep.cpu.") (sysctl-name-prefix "kern.os")
  (sysctl-name-prefix "kern.max") (sysctl-name-prefix "kern.proc.pid.") (sysctl-name-prefix "kern.proc.pgrp.")
  (sysctl-name-prefix "net.routetable.") (sysctl-name "kern.argmax") (sysctl-name "kern.version") (sysctl-name "kern.hostname")
  (sysctl-name "kern.usrstack64") (sysctl-name "kern.boottime") (sysctl-name "vm.loadavg") (sysctl-name "sysctl.proc_cputype"))
(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo") (global-name "com.apple.trustd.agent")
  (global-name "com.apple.system.notification_center") (global-name "com.apple.logd") (global-name "com.apple.bsd.dirhelper"))
(allow file-read* (literal "/") (subpath "/dev/fd") (literal "/dev/random") (literal "/dev/urandom") (literal "/dev/zero"))
(allow file-read* file-write-data file-ioctl (literal "/dev/null") (literal "/dev/ptmx") (literal "/dev/dtracehelper") (subpath "/dev/fd"))
(allow file-read* file-write* file-ioctl (require-all (regex #"^/dev/ttys[0-9]+$") (extension "com.apple.sandbox.pty")))
(allow system-socket (socket-domain AF_UNIX))
(allow network-bind network-inbound (local ip "localhost:*"))
`

const macFolders = "/usr /bin /sbin /opt /nix/store /System/Library /System/Cryptexes /System/Volumes/Preboot/Cryptexes /Library/Apple " +
	"/Library/Developer /Library/Frameworks /Library/Java /Applications/Xcode.app /private/etc /private/var/select " +
	"/private/var/db/timezone /private/var/db/dyld"

// Profile returns the arguments of sandbox-exec. Paths go as parameters, so that none is read as part of the profile.
// Of two rules about one path, the later holds.
func (s Seatbelt) Profile() (args []string) {
	var text strings.Builder
	text.WriteString(seatbeltBase)
	rule := func(verdict, filter, path string) {
		name := fmt.Sprint("P", len(args))
		args = append(args, "-D"+name+"="+path)
		fmt.Fprintf(&text, "(%s (%s (param %q)))\n", verdict, filter, name)
	}
	for _, path := range append(strings.Fields(macFolders), s.Self, s.Scratch) {
		rule("allow file-read*", "subpath", path)
	}
	rule("deny file-read*", "subpath", "/private/etc/ssh")
	rule("allow file-write*", "subpath", filepath.Join(s.Scratch, "tmp"))
	// A socket in a folder is matched by its path.
	rule("allow network-bind network-outbound", "subpath", filepath.Join(s.Scratch, "tmp"))
	for _, m := range s.inPlace() {
		switch m.Access {
		case Hidden, Sealed:
			rule("deny file-read* file-write*", "subpath", m.Target)
			if m.Access == Hidden {
				rule("allow file-read-metadata", "subpath", m.Target)
			}
		case ReadOnly:
			rule("allow file-read*", "subpath", m.Target)
			rule("deny file-write*", "subpath", m.Target)
		case Writable:
			rule("allow file-read* file-write*", "subpath", m.Target)
			// What is protected in it would move along.
			rule("deny file-write-unlink", "literal", m.Target)
		}
	}
	for _, port := range s.Ports {
		if port == GatePort {
			port = s.Gate
		}
		fmt.Fprintf(&text, "(allow network-outbound (remote ip \"localhost:%d\"))\n", port)
	}
	return append(args, "-p", text.String())
}

// inPlace returns the mounts as permissions for real paths, each after those that it lies in.
func (s Seatbelt) inPlace() []Mount {
	var all []Mount
	for _, m := range s.Mounts {
		if link, isLinked := s.linkTo(m); isLinked {
			all = append(all, Mount{Target: link})
		}
		if m.Source != "" {
			m.Target = m.Source
		}
		all = append(all, m)
	}
	return inOrder(all)
}

func isMoved(m Mount) bool { return m.Access == Writable && m.Source != m.Target }

// linkTo returns where a link has to be for a mount that lies in a moved folder.
func (s Seatbelt) linkTo(m Mount) (link string, isLinked bool) {
	if m.Source == "" {
		return "", false
	}
	for _, outer := range inOrder(s.Mounts) {
		if outer.Target == m.Target || !Within(outer.Target, m.Target) {
			continue
		}
		way, _ := filepath.Rel(outer.Target, m.Target)
		link, isLinked = filepath.Join(outer.Source, way), isMoved(outer)
	}
	return link, isLinked
}

// Link makes those links. It follows none that a sandbox has put on the way.
func (s Seatbelt) Link() (failure error) {
	for _, m := range s.Mounts {
		link, isLinked := s.linkTo(m)
		outer := slices.IndexFunc(s.Mounts, func(outer Mount) bool { return isMoved(outer) && Within(outer.Source, link) })
		if isLinked && outer >= 0 {
			failure = errors.Join(failure, linkIn(s.Mounts[outer].Source, link, m.Source))
		}
	}
	return failure
}

func linkIn(folder, link, target string) error {
	root, err := os.OpenRoot(folder)
	if err != nil {
		return err
	}
	defer root.Close()
	name, _ := filepath.Rel(folder, link)
	if present, _ := root.Readlink(name); present == target {
		return nil
	}
	if err := errors.Join(root.MkdirAll(filepath.Dir(name), 0o700), root.RemoveAll(name)); err != nil {
		return err
	}
	return root.Symlink(target, name)
}

// Environment points a program's variables to the places that things really have.
func (s Seatbelt) Environment(given []string) (env []string) {
	places := strings.NewReplacer(GateAddress, fmt.Sprint("127.0.0.1:", s.Gate), BinFolder, filepath.Join(s.Scratch, "bin"))
	for _, pair := range given {
		name, value, _ := strings.Cut(pair, "=")
		moved := slices.IndexFunc(s.Mounts, func(m Mount) bool { return isMoved(m) && m.Target == filepath.Clean(value) })
		if moved >= 0 {
			value = s.Mounts[moved].Source
		}
		env = append(env, name+"="+places.Replace(value))
	}
	temporary := filepath.Join(s.Scratch, "tmp")
	return append(env, "TMPDIR="+temporary, "TMPPREFIX="+temporary+"/zsh")
}
