package confine

import (
	"bytes"
	"encoding/binary"
	"errors"
	"os"
	"path/filepath"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

// watcher tells of the files that are made, written, replaced or removed in some folders.
type watcher struct {
	number int
	mask   uint32
	events *os.File
	done   chan struct{}

	mu      sync.Mutex
	folders map[int]string
}

// watch calls changed after each batch of events, until stop is called. It gives the paths that are new in the batch, and
// says if the system has dropped some. Unless atOnce is set, a file that is being made counts only once it is written.
func watch(folders []string, atOnce bool, changed func(w *watcher, made []string, areLost bool)) (*watcher, error) {
	number, err := unix.InotifyInit1(unix.IN_CLOEXEC | unix.IN_NONBLOCK)
	if err != nil {
		return nil, errors.Join(errors.New("the repository cannot be watched: raise fs.inotify.max_user_instances"), err)
	}
	w := &watcher{number: number, events: os.NewFile(uintptr(number), "inotify"), done: make(chan struct{}), folders: map[int]string{}}
	w.mask = unix.IN_MOVED_TO | unix.IN_DELETE | unix.IN_CLOSE_WRITE
	if atOnce {
		w.mask |= unix.IN_CREATE
	}
	for _, folder := range folders {
		if err := w.add(folder); err != nil {
			w.close()
			return nil, err
		}
	}
	go func() {
		defer close(w.done)
		buffer := make([]byte, 64<<10)
		for {
			size, err := w.events.Read(buffer)
			if err != nil {
				return
			}
			made, areLost := w.read(buffer[:size])
			changed(w, made, areLost)
			// A sandbox that never stops writing must not take a whole core.
			time.Sleep(time.Millisecond)
		}
	}()
	return w, nil
}

func (w *watcher) add(folder string) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.folders == nil {
		return os.ErrClosed
	}
	id, err := unix.InotifyAddWatch(w.number, folder, w.mask)
	if err != nil {
		return err
	}
	if w.folders[id] == "" {
		watchedInAll.Add(1)
	}
	w.folders[id] = folder
	return nil
}

func (w *watcher) size() int {
	w.mu.Lock()
	defer w.mu.Unlock()
	return len(w.folders)
}

func (w *watcher) read(batch []byte) (made []string, areLost bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for len(batch) > 0 {
		var event unix.InotifyEvent
		// The system returns only whole events.
		size, _ := binary.Decode(batch, binary.NativeEndian, &event)
		name := bytes.TrimRight(batch[size:size+int(event.Len)], "\x00")
		batch = batch[size+int(event.Len):]
		switch {
		case event.Mask&unix.IN_Q_OVERFLOW != 0:
			areLost = true
		case w.folders[int(event.Wd)] == "":
		case event.Mask&unix.IN_IGNORED != 0:
			delete(w.folders, int(event.Wd))
			watchedInAll.Add(-1)
		case event.Mask&(unix.IN_CREATE|unix.IN_MOVED_TO) != 0:
			made = append(made, filepath.Join(w.folders[int(event.Wd)], string(name)))
		}
	}
	return made, areLost
}

func (w *watcher) close() {
	w.mu.Lock()
	watchedInAll.Add(-int64(len(w.folders)))
	w.folders = nil
	w.mu.Unlock()
	w.events.Close()
}

func (w *watcher) stop() {
	w.close()
	<-w.done
}
