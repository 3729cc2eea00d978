package homedir

import "golang.org/x/sys/unix"

// networkSystem names the network file system that holds a path, if one does.
func networkSystem(path string) string {
	var info unix.Statfs_t
	if unix.Statfs(path, &info) != nil {
		return ""
	}
	names := map[string]string{"nfs": "NFS", "smbfs": "SMB", "afpfs": "AFP", "webdav": "WebDAV"}
	return names[unix.ByteSliceToString(info.Fstypename[:])]
}
