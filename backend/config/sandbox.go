package config

import (
	"errors"
	"os"
	"path/filepath"

	"switchboard/internal/userpath"
	"switchboard/sessions"
)

// Sandbox is what config.yaml adds to every sandbox.
type Sandbox struct {
	// Files or folders that it can read.
	Readable []string `yaml:"readable"`
	// Files or folders that it can write.
	Writable []string `yaml:"writable"`
	// The names of variables that it gets from the daemon's environment.
	Env []string `yaml:"env"`
}

// Check expands the paths, and returns the first fault with its key.
func (s Sandbox) Check() (key string, _ error) {
	for key, paths := range map[string][]string{"readable": s.Readable, "writable": s.Writable} {
		for i, path := range paths {
			expanded, err := userpath.Expand(path)
			if err != nil {
				return key, err
			}
			if !filepath.IsAbs(expanded) {
				return key, errors.New("give each path from the root, or from ~/")
			}
			if home, _ := os.UserHomeDir(); sessions.Within(filepath.Clean(expanded), home) {
				return key, errors.New("it would show your whole home: name the folders in it that are needed")
			}
			paths[i] = filepath.Clean(expanded)
		}
	}
	return "", nil
}
