package confine

import (
	"errors"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// watch calls changed whenever a file in one of some folders has been replaced or removed, until stop is called.
func watch(folders []string, changed func()) (stop func(), _ error) {
	number, err := unix.InotifyInit1(unix.IN_CLOEXEC | unix.IN_NONBLOCK)
	if err != nil {
		return nil, errors.Join(errors.New("the repository cannot be watched: raise fs.inotify.max_user_instances"), err)
	}
	events := os.NewFile(uintptr(number), "inotify")
	for _, folder := range folders {
		if _, err := unix.InotifyAddWatch(number, folder, unix.IN_MOVED_TO|unix.IN_DELETE|unix.IN_CLOSE_WRITE); err != nil {
			events.Close()
			return nil, err
		}
	}
	done := make(chan struct{})
	go func() {
		defer close(done)
		buffer := make([]byte, 64<<10)
		for {
			if _, err := events.Read(buffer); err != nil {
				return
			}
			changed()
			// A sandbox that never stops writing must not take a whole core.
			time.Sleep(time.Millisecond)
		}
	}()
	return func() {
		events.Close()
		<-done
	}, nil
}
