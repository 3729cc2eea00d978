package daemon

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"switchboard/app/homedir"
	"switchboard/backend/memory"
	"switchboard/sessions/store"
)

const (
	logsFile   = "switchboard.db"
	memoryFile = "memory.db"
)

// CheckLogs checks switchboard.db, and leaves in the report only the blobs that are missing. Without that file,
// the error is fs.ErrNotExist.
func CheckLogs(ctx context.Context, h homedir.Home) (store.Report, error) {
	if _, err := os.Stat(h.Path(logsFile)); err != nil {
		return store.Report{}, err
	}
	report, err := store.Check(ctx, h.Path(logsFile), !h.Running())
	report.Own, report.Mirrored = lacking(h, report.Own), lacking(h, report.Mirrored)
	return report, err
}

// CheckMemory checks memory.db. Without that file, the error is fs.ErrNotExist.
func CheckMemory(ctx context.Context, h homedir.Home) error {
	if _, err := os.Stat(h.Path(memoryFile)); err != nil {
		return err
	}
	return memory.Check(ctx, h.Path(memoryFile), !h.Running())
}

func lacking(h homedir.Home, blobs []string) []string {
	return slices.DeleteFunc(blobs, func(id string) bool {
		_, err := os.Stat(filepath.Join(h.Path("blobs"), id))
		return err == nil
	})
}

// lockAtRest is lockHome for work that needs the daemon stopped.
func lockAtRest(ctx context.Context, h homedir.Home) (unlock func(), err error) {
	unlock, err = lockHome(ctx, h)
	if errors.Is(err, ErrAlreadyRunning) {
		err = errors.New("the daemon is running: close the window and run `switchboard stop` first")
	}
	return unlock, err
}

// Rebuild makes the read tables and the search index anew. No daemon may run, and none can start meanwhile.
func Rebuild(ctx context.Context, h homedir.Home) error {
	if _, err := os.Stat(h.Path(logsFile)); err != nil {
		return fmt.Errorf("there is nothing to rebuild: %w", err)
	}
	unlock, err := lockAtRest(ctx, h)
	if err != nil {
		return err
	}
	defer unlock()
	if err := store.Rebuild(ctx, h.Path(logsFile)); err != nil {
		return fmt.Errorf("%s was not rebuilt, and is as it was: %w", h.Path(logsFile), err)
	}
	return nil
}
