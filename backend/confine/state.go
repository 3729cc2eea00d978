package confine

import (
	"fmt"
	"os"
	"path/filepath"
	"syscall"

	"switchboard/backend/sandbox"
)

// stateFolder is where all of an agent's sandboxes keep its login and what else is no conversation.
func stateFolder(home, agent string) string { return filepath.Join(home, "sandbox", "agents", agent) }

// KeepLogin makes a file that a vendor's login has written the login of an agent's sandboxes.
func KeepLogin(home, agent, file string) error {
	login, err := os.ReadFile(file)
	if err != nil {
		return fmt.Errorf("the login left no %s, so it may be in a keyring, which a sandbox cannot reach: use a key", filepath.Base(file))
	}
	folder := stateFolder(home, agent)
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return err
	}
	root, err := os.OpenRoot(folder)
	if err != nil {
		return err
	}
	defer root.Close()
	if err := root.RemoveAll(filepath.Base(file)); err != nil {
		return err
	}
	return root.WriteFile(filepath.Base(file), login, 0o600)
}

// Open implements agent.Sandbox.
func (c *cell) Open(name string) (*os.File, error) {
	// A pipe must not hold the daemon up.
	const flags = os.O_RDONLY | syscall.O_NONBLOCK
	var holder sandbox.Mount
	for _, m := range c.spec.Mounts {
		// On macOS a program knows its folders by their real paths.
		if !sandbox.Mounting && m.Source != "" {
			m.Target = m.Source
		}
		if sandbox.Within(m.Target, name) && len(m.Target) >= len(holder.Target) {
			holder = m
		}
	}
	if holder.Source == "" {
		return nil, os.ErrNotExist
	}
	if holder.Target == filepath.Clean(name) {
		return os.OpenFile(holder.Source, flags, 0)
	}
	root, err := os.OpenRoot(holder.Source)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	below, _ := filepath.Rel(holder.Target, name)
	return root.OpenFile(below, flags, 0)
}

// Transcripts implements agent.Sandbox.
func (c *cell) Transcripts() (*os.Root, error) { return os.OpenRoot(c.transcripts()) }
