package daemon

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"switchboard/backend/memory"
	"switchboard/sessions/store"
)

const (
	logsFile   = "switchboard.db"
	memoryFile = "memory.db"
)

// Writable refuses a home that is read-only, or has no room for a daemon to start in. One that does not exist passes.
func (h Home) Writable() error {
	probe, err := os.CreateTemp(string(h), ".partial-")
	if err == nil {
		_, err = probe.Write(make([]byte, 64<<10))
		_, _ = probe.Close(), os.Remove(probe.Name())
	}
	switch {
	case errors.Is(err, fs.ErrPermission), errors.Is(err, syscall.EROFS):
		return fmt.Errorf("the home folder %s is read-only (%w): make it writable, or set SWITCHBOARD_HOME to a copy that is", h, errors.Unwrap(err))
	case errors.Is(err, syscall.ENOSPC), errors.Is(err, syscall.EDQUOT):
		return fmt.Errorf("the disk of the home folder %s is full (%w): make room on it", h, errors.Unwrap(err))
	}
	return nil
}

// CheckLogs checks switchboard.db, and leaves in the report only the blobs that are missing. Without that file,
// the error is fs.ErrNotExist.
func (h Home) CheckLogs(ctx context.Context) (store.Report, error) {
	if _, err := os.Stat(h.path(logsFile)); err != nil {
		return store.Report{}, err
	}
	report, err := store.Check(ctx, h.path(logsFile), !h.Running())
	report.Own, report.Mirrored = h.lacking(report.Own), h.lacking(report.Mirrored)
	return report, err
}

// CheckMemory checks memory.db. Without that file, the error is fs.ErrNotExist.
func (h Home) CheckMemory(ctx context.Context) error {
	if _, err := os.Stat(h.path(memoryFile)); err != nil {
		return err
	}
	return memory.Check(ctx, h.path(memoryFile), !h.Running())
}

func (h Home) lacking(blobs []string) []string {
	return slices.DeleteFunc(blobs, func(id string) bool {
		_, err := os.Stat(filepath.Join(h.path("blobs"), id))
		return err == nil
	})
}

// lockAtRest is lock for work that needs the daemon stopped.
func (h Home) lockAtRest(ctx context.Context) (unlock func(), err error) {
	if unlock, err = h.lock(ctx); errors.Is(err, ErrAlreadyRunning) {
		err = errors.New("the daemon is running: close the window and run `switchboard stop` first")
	}
	return unlock, err
}

// Rebuild makes the read tables and the search index anew. No daemon may run, and none can start meanwhile.
func (h Home) Rebuild(ctx context.Context) error {
	if _, err := os.Stat(h.path(logsFile)); err != nil {
		return fmt.Errorf("there is nothing to rebuild: %w", err)
	}
	unlock, err := h.lockAtRest(ctx)
	if err != nil {
		return err
	}
	defer unlock()
	if err := store.Rebuild(ctx, h.path(logsFile)); err != nil {
		return fmt.Errorf("%s was not rebuilt, and is as it was: %w", h.path(logsFile), err)
	}
	return nil
}
