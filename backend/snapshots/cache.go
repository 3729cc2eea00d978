package snapshots

import (
	"bufio"
	"encoding/gob"
	"errors"
	"os"
	"path/filepath"
	"strings"
)

const cacheFolder = "checkouts"

// cache is the last look at a checkout. A file whose signature is the same is not read again.
// Its file has the snapshot's id on the first line, and then the rest as a gob.
type cache struct {
	snapshot string
	Notes    string
	// Paths has every file of the snapshot, and Signatures the signature of each.
	Paths      []string
	Signatures []uint64

	// places has the place of each path, once one has been sought out of order.
	places map[string]int
}

// find returns a path's place. Files mostly come in the same order as last time, so it looks at the likely place first.
func (c *cache) find(path string, likely int) (place int, found bool) {
	if likely < len(c.Paths) && c.Paths[likely] == path {
		return likely, true
	}
	if c.places == nil {
		c.places = make(map[string]int, len(c.Paths))
		for i, known := range c.Paths {
			c.places[known] = i
		}
	}
	place, found = c.places[path]
	return place, found
}

func (f *Folder) cachePath() string { return filepath.Join(f.store.dir, cacheFolder, f.key) }

// loadCache returns an empty one if there is none that can be read.
func (f *Folder) loadCache() cache {
	file, err := os.Open(f.cachePath())
	if err != nil {
		return cache{}
	}
	defer file.Close()
	var c cache
	reader := bufio.NewReader(file)
	id, err := reader.ReadString('\n')
	if err != nil || gob.NewDecoder(reader).Decode(&c) != nil || len(c.Paths) != len(c.Signatures) {
		return cache{}
	}
	c.snapshot = strings.TrimSpace(id)
	return c
}

func (f *Folder) saveCache(c cache) error {
	path := f.cachePath()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(path+".new", os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	_, err = file.WriteString(c.snapshot + "\n")
	if err := errors.Join(err, gob.NewEncoder(file).Encode(c), file.Close()); err != nil {
		_ = os.Remove(file.Name())
		return err
	}
	return os.Rename(file.Name(), path)
}

// cachedSnapshots returns the snapshot of each checkout's last look.
func (st *store) cachedSnapshots() (ids []string) {
	entries, _ := os.ReadDir(filepath.Join(st.dir, cacheFolder))
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) != "" {
			continue
		}
		file, err := os.Open(filepath.Join(st.dir, cacheFolder, entry.Name()))
		if err != nil {
			continue
		}
		if id, err := bufio.NewReader(file).ReadString('\n'); err == nil {
			ids = append(ids, strings.TrimSpace(id))
		}
		file.Close()
	}
	return ids
}
