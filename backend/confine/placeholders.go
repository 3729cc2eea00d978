package confine

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"switchboard/backend/git"
)

// placeholders counts the sandboxes that rely on each empty folder, since removing one would end its mounts in all.
type placeholders struct {
	mu    sync.Mutex
	users map[string]int
	// made has those that were not there before.
	made map[string]bool
	// list is the file that names them, so that those which a crash leaves are removed.
	list string
}

func makeFolder(path string) error  { return os.MkdirAll(path, 0o777) }
func makeIgnores(path string) error { return os.WriteFile(path, []byte(git.OwnIgnores), 0o666) }

// recover is called before any other method.
func (p *placeholders) recover(list string) {
	p.users = map[string]int{}
	p.made = map[string]bool{}
	p.list = list
	// Usually there is no such file.
	data, _ := os.ReadFile(list)
	if json.Unmarshal(data, &p.made) == nil {
		p.release(slices.Sorted(maps.Keys(p.made)))
	}
}

// save leaves it at that if it fails, since the worst outcome is an empty folder.
func (p *placeholders) save() {
	data, _ := json.Marshal(p.made)
	_ = os.MkdirAll(filepath.Dir(p.list), 0o700)
	_ = os.WriteFile(p.list, data, 0o600)
}

// hold makes a placeholder unless something is there.
func (p *placeholders) hold(path string, create func(path string) error) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if _, err := os.Lstat(path); err != nil {
		if err := create(path); err != nil {
			return err
		}
		p.made[path] = true
		p.save()
	}
	p.users[path]++
	return nil
}

// release removes the folders that are still empty, and that no other sandbox holds.
func (p *placeholders) release(paths []string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, path := range slices.Backward(paths) {
		p.users[path]--
		if p.users[path] > 0 {
			continue
		}
		delete(p.users, path)
		if p.made[path] && isPlaceholder(path) {
			// This fails for a folder that is not empty.
			_ = os.Remove(path)
		}
		delete(p.made, path)
	}
	p.save()
}

func isPlaceholder(path string) bool {
	info, err := os.Lstat(path)
	if err != nil || info.IsDir() {
		return err == nil
	}
	if !info.Mode().IsRegular() || info.Size() != int64(len(git.OwnIgnores)) {
		return false
	}
	content, _ := os.ReadFile(path)
	return string(content) == git.OwnIgnores
}
