package confine

import (
	"cmp"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"

	"switchboard/backend/sandbox"
)

// These bound the folders that one sandbox and all together watch, since the user's editors need the system's watches too.
const (
	mostWatched      = 2000
	mostWatchedInAll = 6000
)

// watchedInAll counts the folders of every watcher.
var watchedInAll atomic.Int64

// watch has the lookout told of changes to the sealed files, and in some more folders. The caller holds following.
func (l *lookout) watch(folders []string) (err error) {
	if l.watcher == nil {
		var holders []string
		for _, path := range l.cell.sealed {
			holders = append(holders, filepath.Dir(path))
		}
		l.watcher, err = watch(holders, true, l.changed)
		if err != nil {
			return err
		}
	}
	l.watchSome(l.watcher, folders)
	l.changed(l.watcher, nil, false)
	return nil
}

// watchSome prefers the checkout's folders, and among those the ones nearest to its top.
func (l *lookout) watchSome(w *watcher, folders []string) {
	var inside, outside []string
	for _, folder := range folders {
		if !sandbox.Within(l.cell.top, folder) {
			outside = append(outside, folder)
		} else if !l.isRebuilt(folder) {
			inside = append(inside, folder)
		}
	}
	byDepth := func(a, b string) int { return cmp.Compare(strings.Count(a, "/"), strings.Count(b, "/")) }
	slices.SortFunc(inside, byDepth)
	slices.SortFunc(outside, byDepth)
	for _, folder := range slices.Concat(inside, outside) {
		hasRoom := w.size() < mostWatched && watchedInAll.Load() < mostWatchedInAll
		if !hasRoom && folder != l.cell.top {
			return
		}
		// What appears in a folder that is not watched is hidden once the agent is next started.
		_ = w.add(folder)
	}
}

func (l *lookout) isRebuilt(path string) bool {
	name, isInside := strings.CutPrefix(path, l.cell.top+"/")
	return isInside && rebuilt.MatchString(name)
}

// explore returns the denied files at or below a new path, and watches its folders.
func (l *lookout) explore(w *watcher, top string) (found []string) {
	_ = filepath.WalkDir(top, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return nil //nolint:nilerr // It is gone already.
		}
		isDenied := l.isDenied(path)
		if isDenied {
			found = append(found, path)
		}
		if !entry.IsDir() {
			return nil
		}
		if isDenied || entry.Name() == ".git" || l.isRebuilt(path) {
			return fs.SkipDir
		}
		l.watchSome(w, []string{path})
		return nil
	})
	return found
}
