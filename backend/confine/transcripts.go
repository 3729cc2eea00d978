package confine

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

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
		if err := makeTranscript(source); err != nil {
			return nil, err
		}
		if sandbox.Mounting {
			all = append(all, sandbox.Mount{Source: source, Target: filepath.Join(c.needs.State, name), Access: sandbox.Writable})
		}
	}
	return all, nil
}

// makeTranscript leaves one that exists as it is. On macOS an agent can put a link there, so no file is made.
func makeTranscript(path string) error {
	if filepath.Ext(path) != ".jsonl" {
		return os.MkdirAll(path, 0o700)
	}
	if _, missing := os.Lstat(path); missing == nil || !sandbox.Mounting {
		return nil
	}
	return errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, nil, 0o600))
}

// Forget erases the conversations that a session's agent has kept in its sandbox, and the private git folder that a crash or
// an unfinished rebase has left.
func (c *Confine) Forget(sessionID string) error {
	// An id has no wildcard.
	left, _ := fs.Glob(os.DirFS(gitFolders(c.options.Home)), sessionID+".*")
	err := os.RemoveAll(filepath.Join(transcriptFolders(c.options.Home), sessionID))
	for _, name := range append(left, sessionID) {
		err = errors.Join(err, os.RemoveAll(filepath.Join(gitFolders(c.options.Home), name)))
	}
	return err
}
