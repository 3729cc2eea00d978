package daemon

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"switchboard/internal/durable"
	"switchboard/internal/fault"
	"switchboard/internal/yamlfile"
)

// saver returns what sets one key at the top of config.yaml. It leaves a file with a fault alone.
func (d *daemon) saver() func(key, value string) error {
	var mu sync.Mutex
	return func(key, value string) error {
		mu.Lock()
		defer mu.Unlock()
		if _, err := LoadConfig(d.home); err != nil {
			return err
		}
		path := d.home.ConfigFile()
		// It may be a link into the user's own repository of settings.
		if real, err := filepath.EvalSymlinks(path); err == nil {
			path = real
		}
		data, err := os.ReadFile(path)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		data, err = yamlfile.Set(data, key, value)
		if err == nil {
			err = durable.WriteFile(path, data)
		}
		if err != nil {
			return fault.Invalid.Errorf("%s could not be changed (%v): write `%s: %s` in it yourself", path, err, key, value)
		}
		return nil
	}
}
