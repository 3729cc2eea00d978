package homedir

import (
	"path/filepath"

	"golang.org/x/sys/windows"
)

// networkSystem names the network file system that holds a path, if one does.
func networkSystem(path string) string {
	root, err := windows.UTF16PtrFromString(filepath.VolumeName(path) + `\`)
	if err != nil || windows.GetDriveType(root) != windows.DRIVE_REMOTE {
		return ""
	}
	return "a network drive"
}
