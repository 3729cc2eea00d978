package confine

import (
	"cmp"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"switchboard/backend/sandbox"
)

// mostWatched bounds the folders that one sandbox watches, since the user's editors need the system's watches too.
const mostWatched = 2000

// lookout notices when a sandbox can see a file that the rules deny. The mount that hides one ends when the file is replaced
// outside, as many editors do when they save, and a new file or a new rule has no mount at all.
//
// A new file may be the work of a running command, such as a test's, and be gone when that ends. So it counts only while no
// command runs, or once a call has ended.
type lookout struct {
	cell *cell
	// report is called once the sandbox shows such a file.
	report func()
	// watcher is nil if the rules denied nothing at first.
	watcher *watcher

	mu sync.Mutex
	// globs are the last that were searched for.
	globs    []string
	appeared map[string]bool
	// running has the calls whose commands have not ended, and asking those of them that wait for an answer.
	running, asking map[string]bool
}

// startLookout is called once the mounts are chosen, and before anything runs.
func (c *cell) startLookout(report func()) error {
	l := &lookout{cell: c, report: sync.OnceFunc(report), globs: c.hidden}
	l.appeared, l.running, l.asking = map[string]bool{}, map[string]bool{}, map[string]bool{}
	c.lookout = l
	if len(c.hidden) == 0 || !sandbox.Mounting {
		return nil
	}
	var holders []string
	for _, path := range c.sealed {
		holders = append(holders, filepath.Dir(path))
	}
	var err error
	l.watcher, err = watch(holders, l.changed)
	if err != nil {
		return err
	}
	l.watchSome(l.watcher, c.searched)
	l.changed(l.watcher, nil, false)
	return nil
}

func (l *lookout) stop() {
	if l.watcher != nil {
		l.watcher.stop()
	}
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
		if w.size() >= mostWatched {
			return
		}
		// What appears in a folder that is not watched is hidden from the next turn on.
		_ = w.add(folder)
	}
}

func (l *lookout) isRebuilt(path string) bool {
	name, isInside := strings.CutPrefix(path, l.cell.top+"/")
	return isInside && rebuilt.MatchString(name)
}

func (l *lookout) changed(w *watcher, made []string, areLost bool) {
	if slices.ContainsFunc(l.cell.sealed, l.isReplaced) {
		l.report()
		return
	}
	var found []string
	for _, path := range made {
		found = append(found, l.explore(w, path)...)
	}
	if areLost {
		found = append(found, l.search(l.cell.hidden)...)
	}
	l.mu.Lock()
	for _, path := range found {
		l.appeared[path] = true
	}
	l.mu.Unlock()
	l.reportIfQuiet()
}

func (l *lookout) isReplaced(sealed string) bool {
	now, _ := os.Lstat(sealed)
	return !isSameFile(l.cell.mounted[sealed], now)
}

// explore returns the denied files at or below a new path, and watches its folders.
func (l *lookout) explore(w *watcher, top string) (found []string) {
	_ = filepath.WalkDir(top, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return nil //nolint:nilerr // It is gone already.
		}
		isDenied := slices.ContainsFunc(l.cell.hidden, func(glob string) bool { return isNamedBy(glob, path) })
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

// search finds nothing if it fails, and the next turn then says why.
func (l *lookout) search(globs []string) []string {
	found, _ := findDenied(l.cell.unsealed, globs)
	return found.outermost
}

// check reports a denied file that can be seen now, whatever is running.
func (l *lookout) check() {
	if !sandbox.Mounting {
		return
	}
	globs := l.cell.hiddenGlobs()
	l.mu.Lock()
	suspects := slices.Collect(maps.Keys(l.appeared))
	clear(l.appeared)
	hasNewRules := !slices.Equal(globs, l.globs)
	l.globs = globs
	l.mu.Unlock()
	if hasNewRules {
		suspects = l.search(globs)
	}
	if slices.ContainsFunc(suspects, l.isShown) {
		l.report()
	}
}

func (l *lookout) isShown(path string) bool {
	real, err := filepath.EvalSymlinks(path)
	isSealed := slices.ContainsFunc(l.cell.sealed, func(sealed string) bool { return sandbox.Within(sealed, real) })
	return err == nil && !isSealed && l.cell.spec.Shows(real)
}

func (l *lookout) reportIfQuiet() {
	l.mu.Lock()
	isDue := len(l.appeared) > 0
	for callID := range l.running {
		isDue = isDue && l.asking[callID]
	}
	l.mu.Unlock()
	if isDue {
		l.check()
	}
}

func (l *lookout) commandBegan(callID string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.running[callID] = true
}

func (l *lookout) callEnded(callID string) {
	l.mu.Lock()
	delete(l.running, callID)
	l.mu.Unlock()
	l.check()
}

func (l *lookout) turnEnded() {
	l.mu.Lock()
	clear(l.running)
	l.mu.Unlock()
	l.check()
}

// callWaits notes that a call waits for an answer, until answered is called.
func (l *lookout) callWaits(callID string) (answered func()) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.asking[callID] = true
	return func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		delete(l.asking, callID)
	}
}
