package confine

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"syscall"

	"github.com/bmatcuk/doublestar/v4"

	"switchboard/backend/sandbox"
)

// An agent's sandboxes share its state for the sake of its login. The folders of that state which hold conversations are
// each session's own, so that no other can read them and a purge can erase them.

func transcriptFolders(home string) string { return filepath.Join(home, "sandbox", "transcripts") }

// transcripts is where this sandbox has those folders. They can be kept apart only by mounts.
func (c *cell) transcripts() string {
	if !sandbox.Mounting {
		return stateFolder(c.home, c.session.Agent)
	}
	return filepath.Join(transcriptFolders(c.home), c.key)
}

func (c *cell) transcriptMounts() (all []sandbox.Mount, _ error) {
	if c.needs.State == "" {
		return nil, nil
	}
	for _, name := range c.needs.Transcripts {
		source := filepath.Join(c.transcripts(), name)
		if err := os.MkdirAll(source, 0o700); err != nil {
			return nil, err
		}
		if sandbox.Mounting {
			all = append(all, sandbox.Mount{Source: source, Target: filepath.Join(c.needs.State, name), Access: sandbox.Writable})
		}
	}
	return all, nil
}

// Forget erases the conversations that a session's agent has kept in its sandbox.
func (c *Confine) Forget(sessionID string) error {
	return os.RemoveAll(filepath.Join(transcriptFolders(c.options.Home), sessionID))
}

// store is a folder that has an agent's conversations.
type store struct {
	files fs.FS
	open  func(name string, flags int, mode fs.FileMode) (*os.File, error)
}

// conversationID matches one that a sandbox cannot guess.
var conversationID = regexp.MustCompile(`^[\da-f-]{36}$`)

// Bring implements agent.Sandbox. Nothing is ever brought out, since an agent obeys some of what its conversations hold.
func (c *cell) Bring(ref string) bool {
	outside := store{os.DirFS(c.needs.State), func(name string, flags int, mode fs.FileMode) (*os.File, error) {
		return os.OpenFile(filepath.Join(c.needs.State, name), flags, mode)
	}}
	if len(c.filesOf(outside.files, ref)) > 0 {
		return c.copyConversation(outside, ref)
	}
	if len(c.filesOf(os.DirFS(c.transcripts()), ref)) > 0 {
		return false
	}
	root, err := os.OpenRoot(c.holderOf(ref))
	if err != nil {
		return false
	}
	defer root.Close()
	return c.copyConversation(store{root.FS(), root.OpenFile}, ref)
}

// holderOf returns the folder of the session that has most of a conversation, or "". A fork may have an earlier copy.
func (c *cell) holderOf(ref string) (holder string) {
	// Usually there is no such folder.
	entries, _ := os.ReadDir(transcriptFolders(c.home))
	var most int64
	for _, entry := range entries {
		folder := filepath.Join(transcriptFolders(c.home), entry.Name())
		var size int64
		for _, name := range c.filesOf(os.DirFS(folder), ref) {
			if info, err := os.Lstat(filepath.Join(folder, name)); err == nil {
				size += info.Size()
			}
		}
		if size > most {
			holder, most = folder, size
		}
	}
	return holder
}

func (c *cell) copyConversation(from store, ref string) bool {
	files := c.filesOf(from.files, ref)
	for i := 0; i < len(files); i++ {
		firstLine, err := c.copyIn(from, files[i])
		if err != nil {
			c.confine.options.Log.Warn("a conversation was not copied into the sandbox", "session", c.session.ID, "error", err)
			return false
		}
		for _, earlier := range c.filesOf(from.files, c.continuedBy(firstLine)) {
			if !slices.Contains(files, earlier) {
				files = append(files, earlier)
			}
		}
	}
	return len(files) > 0
}

func (c *cell) filesOf(folder fs.FS, ref string) []string {
	if c.needs.Conversation == "" || !conversationID.MatchString(ref) {
		return nil
	}
	// The glob is well formed.
	found, _ := doublestar.Glob(folder, fmt.Sprintf(c.needs.Conversation, ref), doublestar.WithFilesOnly(), doublestar.WithNoFollow())
	return found
}

// continuedBy returns the id of the conversation that has the beginning of a file's, or "".
func (c *cell) continuedBy(firstLine string) string {
	if c.needs.Continues == nil {
		return ""
	}
	if found := c.needs.Continues.FindStringSubmatch(firstLine); found != nil {
		return found[1]
	}
	return ""
}

func (c *cell) copyIn(from store, name string) (firstLine string, _ error) {
	// A pipe must not hold the daemon up.
	file, err := from.open(name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return "", err
	}
	defer file.Close()
	if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() {
		return "", fmt.Errorf("%s is no ordinary file", name)
	}
	root, err := os.OpenRoot(c.transcripts())
	if err != nil {
		return "", err
	}
	defer root.Close()
	if err := errors.Join(root.MkdirAll(path.Dir(name), 0o700), root.RemoveAll(name)); err != nil {
		return "", err
	}
	to, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return "", err
	}
	copied := bufio.NewReader(io.TeeReader(file, to))
	firstLine, err = copied.ReadString('\n')
	if err == nil || errors.Is(err, io.EOF) {
		_, err = io.Copy(io.Discard, copied)
	}
	return firstLine, errors.Join(err, to.Close())
}
