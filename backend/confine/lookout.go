package confine

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"switchboard/backend/sandbox"
)

// lookout notices when a sandbox can see a file that the rules deny. The mount that hides one ends when the file is replaced
// outside, as many editors do when they save, and a new file or a new rule has no mount at all.
//
// A new file may be the work of a running command, such as a test's, and be gone when that ends. So it counts only while no
// sandbox of the checkout runs a command, or once one of this sandbox's calls has ended.
type lookout struct {
	cell *cell
	// report is called once the sandbox shows such a file. It is nil for a lookout that does nothing.
	report func(path string)

	// following is held while the rules are taken in. It guards watcher, which is nil until they deny something, and isStopped.
	following sync.Mutex
	watcher   *watcher
	isStopped bool
	// coverWatcher is nil unless the sandbox covers a repository's settings.
	coverWatcher *watcher

	mu sync.Mutex
	// globs are those of the rules that it has taken in.
	globs    []string
	appeared map[string]bool
	// saved has, as they were last seen, the sealed files and the denied ones that appeared while no command ran.
	saved map[string]os.FileInfo
	// running has the ids of the calls whose commands run.
	running map[string]bool
}

// lookouts has those of all open sandboxes.
type lookouts struct{ all sync.Map }

func (ls *lookouts) each(yield func(*lookout) bool) {
	ls.all.Range(func(key, _ any) bool { return yield(key.(*lookout)) })
}

// followRules does not wait for their searches.
func (ls *lookouts) followRules() {
	for l := range ls.each {
		go l.followRules()
	}
}

// startLookout is called once the mounts are chosen, and before anything runs.
func (c *cell) startLookout(report func(path string)) error {
	l := &lookout{cell: c, globs: c.hidden, appeared: map[string]bool{}, running: map[string]bool{}, saved: map[string]os.FileInfo{}}
	c.lookout = l
	for _, path := range c.sealed {
		l.saved[path] = c.mounted[path]
	}
	if report == nil || !sandbox.Mounting {
		return nil
	}
	var once sync.Once
	l.report = func(path string) { once.Do(func() { report(path) }) }
	l.following.Lock()
	defer l.following.Unlock()
	c.confine.lookouts.all.Store(l, true)
	if err := l.watchCovered(); err != nil || len(c.hidden) == 0 {
		return err
	}
	return l.watch(c.searched)
}

func (l *lookout) stop() {
	l.cell.confine.lookouts.all.Delete(l)
	l.following.Lock()
	defer l.following.Unlock()
	l.isStopped = true
	if l.watcher != nil {
		l.watcher.stop()
	}
	if l.coverWatcher != nil {
		l.coverWatcher.stop()
	}
	l.wakeOthers()
}

// followRules takes in a change of the rules, and reports at once a file that they now deny.
func (l *lookout) followRules() {
	l.following.Lock()
	defer l.following.Unlock()
	if l.report == nil || l.isStopped {
		return
	}
	globs := l.cell.hiddenGlobs()
	if slices.Equal(globs, l.presentGlobs()) {
		return
	}
	l.mu.Lock()
	l.globs = globs
	l.mu.Unlock()
	found, err := findDenied(l.cell.unsealed, globs)
	if err == nil && len(globs) > 0 {
		err = l.watch(found.folders)
	}
	// A new sandbox says what has failed, if that lasts.
	if err != nil {
		l.report(strings.Join(globs, ", "))
	}
	if i := slices.IndexFunc(found.outermost, l.isShown); i >= 0 {
		l.report(found.outermost[i])
	}
}

func (l *lookout) presentGlobs() []string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.globs
}

func (l *lookout) isDenied(path string) bool {
	return slices.ContainsFunc(l.presentGlobs(), func(glob string) bool { return isNamedBy(glob, path) })
}

func (l *lookout) isShown(path string) bool {
	real, err := filepath.EvalSymlinks(path)
	isSealed := slices.ContainsFunc(l.cell.sealed, func(sealed string) bool { return sandbox.Within(sealed, real) })
	return err == nil && !isSealed && l.cell.spec.Shows(real)
}

func (l *lookout) isReplaced(sealed string) bool {
	now, _ := os.Lstat(sealed)
	return !isSameFile(l.cell.mounted[sealed], now)
}

// noteSaves tells of the denied files that have changed without the sandbox, beginning with some new ones.
func (l *lookout) noteSaves(made []string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, path := range made {
		l.saved[path] = nil
	}
	for path, last := range l.saved {
		if now, err := os.Lstat(path); err == nil && now.Mode().IsRegular() && !isSameVersion(last, now) {
			l.saved[path] = now
			l.cell.confine.options.SavedOutside(path)
		}
	}
}

func (l *lookout) changed(w *watcher, made []string, areLost bool) {
	l.noteSaves(nil)
	if i := slices.IndexFunc(l.cell.sealed, l.isReplaced); i >= 0 {
		l.report(l.cell.sealed[i])
		return
	}
	var found []string
	for _, path := range made {
		found = append(found, l.explore(w, path)...)
	}
	if areLost {
		// If this fails, the next turn says why.
		searched, _ := findDenied(l.cell.unsealed, l.presentGlobs())
		found = append(found, searched.outermost...)
	}
	l.mu.Lock()
	for _, path := range found {
		l.appeared[path] = true
	}
	l.mu.Unlock()
	if len(found) > 0 && l.isQuiet() {
		l.noteSaves(found)
		l.check()
	}
}

// check reports a denied file that has appeared and is still there, whatever is running.
func (l *lookout) check() {
	l.mu.Lock()
	suspects := slices.Collect(maps.Keys(l.appeared))
	clear(l.appeared)
	l.mu.Unlock()
	for _, path := range suspects {
		if l.isDenied(path) && l.isShown(path) {
			l.report(path)
		}
	}
}

func (l *lookout) checkIfQuiet() {
	if l.isQuiet() {
		l.check()
	}
}

// isQuiet reports whether no sandbox of the checkout runs a command.
func (l *lookout) isQuiet() bool {
	for other := range l.cell.confine.lookouts.each {
		if other.cell.top == l.cell.top && other.runsCommand() {
			return false
		}
	}
	return true
}

// wakeOthers lets those look that have waited for this sandbox's command.
func (l *lookout) wakeOthers() {
	for other := range l.cell.confine.lookouts.each {
		if other != l && other.cell.top == l.cell.top {
			other.checkIfQuiet()
		}
	}
}

func (l *lookout) runsCommand() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return len(l.running) > 0
}

func (l *lookout) setRunning(callID string, isRunning bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if isRunning {
		l.running[callID] = true
	} else {
		delete(l.running, callID)
	}
}

func (l *lookout) callEnded(callID string) {
	l.setRunning(callID, false)
	l.check()
	l.wakeOthers()
}

func (l *lookout) turnEnded() {
	l.mu.Lock()
	clear(l.running)
	l.mu.Unlock()
	l.check()
	l.wakeOthers()
}
