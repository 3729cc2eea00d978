package confine

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"syscall"

	"github.com/bmatcuk/doublestar/v4"

	"switchboard/backend/sandbox"
)

// stateFolder is where all of an agent's sandboxes keep its login and its conversations.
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

// conversationID matches one that a sandbox cannot guess.
var conversationID = regexp.MustCompile(`^[\da-f-]{36}$`)

// Bring implements agent.Sandbox. Nothing is ever brought out, since an agent obeys some of what its conversations hold.
func (c *cell) Bring(ref string) bool {
	files := c.filesOf(ref)
	for i := 0; i < len(files); i++ {
		if err := c.copyIn(files[i]); err != nil {
			c.confine.options.Log.Warn("a conversation was not copied into the sandbox", "session", c.session.ID, "error", err)
			return false
		}
		for _, earlier := range c.filesOf(c.continuedBy(files[i])) {
			if !slices.Contains(files, earlier) {
				files = append(files, earlier)
			}
		}
	}
	return len(files) > 0
}

// filesOf returns those of a conversation outside, from the agent's folder.
func (c *cell) filesOf(ref string) []string {
	if c.needs.Conversation == "" || !conversationID.MatchString(ref) {
		return nil
	}
	// The glob is well formed.
	found, _ := doublestar.Glob(os.DirFS(c.needs.State), fmt.Sprintf(c.needs.Conversation, ref), doublestar.WithFilesOnly())
	return found
}

// continuedBy returns the id of the conversation that has the beginning of a file's, or "".
func (c *cell) continuedBy(name string) string {
	file, err := os.Open(filepath.Join(c.needs.State, name))
	if err != nil {
		return ""
	}
	defer file.Close()
	if c.needs.Continues == nil {
		return ""
	}
	first, _ := bufio.NewReader(file).ReadString('\n')
	if found := c.needs.Continues.FindStringSubmatch(first); found != nil {
		return found[1]
	}
	return ""
}

func (c *cell) copyIn(name string) error {
	from, err := os.Open(filepath.Join(c.needs.State, name))
	if err != nil {
		return err
	}
	defer from.Close()
	root, err := os.OpenRoot(stateFolder(c.home, c.session.Agent))
	if err != nil {
		return err
	}
	defer root.Close()
	if err := errors.Join(root.MkdirAll(path.Dir(name), 0o700), root.RemoveAll(name)); err != nil {
		return err
	}
	to, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(to, from)
	return errors.Join(err, to.Close())
}
