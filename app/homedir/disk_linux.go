package homedir

import "golang.org/x/sys/unix"

// networkSystem names the network file system that holds a path, if one does.
func networkSystem(path string) string {
	var info unix.Statfs_t
	if unix.Statfs(path, &info) != nil {
		return ""
	}
	switch uint32(info.Type) {
	case unix.NFS_SUPER_MAGIC:
		return "NFS"
	case unix.CIFS_SUPER_MAGIC, unix.SMB2_SUPER_MAGIC:
		return "SMB"
	}
	return ""
}
