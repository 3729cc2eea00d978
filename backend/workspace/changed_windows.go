package workspace

import (
	"time"
	"unsafe"

	"golang.org/x/sys/windows"
)

// basicInfo is FILE_BASIC_INFO.
type basicInfo struct {
	created, accessed, written, changed windows.Filetime
	attributes, _                       uint32
}

// ChangedAt returns when a file was last written, made or moved. It is zero if that is not known, as on a FAT disk.
func ChangedAt(path string) time.Time {
	name, err := windows.UTF16PtrFromString(path)
	if err != nil {
		return time.Time{}
	}
	const (
		sharing = windows.FILE_SHARE_READ | windows.FILE_SHARE_WRITE | windows.FILE_SHARE_DELETE
		// These open a folder too, and a link in place of its target.
		flags = windows.FILE_FLAG_BACKUP_SEMANTICS | windows.FILE_FLAG_OPEN_REPARSE_POINT
	)
	file, err := windows.CreateFile(name, windows.FILE_READ_ATTRIBUTES, sharing, nil, windows.OPEN_EXISTING, flags, 0)
	if err != nil {
		return time.Time{}
	}
	defer windows.CloseHandle(file)
	// The call needs memory that is aligned for 64 bits.
	var info struct {
		_ [0]int64
		basicInfo
	}
	err = windows.GetFileInformationByHandleEx(file, windows.FileBasicInfo, (*byte)(unsafe.Pointer(&info)), uint32(unsafe.Sizeof(info)))
	if err != nil || info.changed == (windows.Filetime{}) {
		return time.Time{}
	}
	return time.Unix(0, info.changed.Nanoseconds())
}
