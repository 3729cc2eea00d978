package daemon

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"

	"switchboard/app/homedir"
	"switchboard/internal/database"
	"switchboard/internal/durable"
	"switchboard/sessions/store"
)

// Checkpoint is the way back from a trial of another program, which may migrate the home's databases and then fail.
// A trial takes no work, so going back loses none.
type Checkpoint struct {
	home homedir.Home
	// logsCopy is where a program that migrates switchboard.db first copies it.
	logsCopy string
	logsSize int64
	// memories is the content of memory.db. It is not put on disk, where a memory that is forgotten must be nowhere.
	memories []byte
}

// NewCheckpoint is for a home whose daemon has stopped.
func NewCheckpoint(ctx context.Context, home homedir.Home) (*Checkpoint, error) {
	unlock, err := takeLock(ctx, home)
	if err != nil {
		return nil, err
	}
	defer unlock()
	c := &Checkpoint{home: home, logsCopy: store.CopyBeforeUpgrade(home.Path(logsFile))}
	if info, err := os.Stat(home.Path(logsFile)); err == nil {
		c.logsSize = info.Size()
	}
	// One that an earlier attempt has left lacks all that was logged since, and must not be taken for the trial's.
	if err := os.Remove(c.logsCopy); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	c.memories, err = os.ReadFile(home.Path(memoryFile))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	return c, nil
}

// TrialLimit is how long a trial may take, with a second for each megabyte that it may have to migrate.
func (c *Checkpoint) TrialLimit() time.Duration {
	return 2*time.Minute + time.Duration(c.logsSize>>20)*time.Second
}

// Restore puts back each database that the trial has changed the format of.
func (c *Checkpoint) Restore(ctx context.Context) error {
	unlock, err := takeLock(ctx, c.home)
	if err != nil {
		return err
	}
	defer unlock()
	if _, err := os.Stat(c.logsCopy); err == nil {
		if err := database.PutBack(ctx, c.logsCopy, c.home.Path(logsFile)); err != nil {
			return fmt.Errorf("putting %s back: %w", c.logsCopy, err)
		}
	}
	if err := c.restoreMemories(); err != nil {
		return fmt.Errorf("putting %s back: %w", memoryFile, err)
	}
	return nil
}

func (c *Checkpoint) restoreMemories() error {
	path := c.home.Path(memoryFile)
	copies, err := database.EarlierCopies(path)
	if err != nil {
		return err
	}
	if now, _ := os.ReadFile(path); !bytes.Equal(now, c.memories) {
		if err := database.RemoveJournals(path); err != nil {
			return err
		}
		if err := durable.WriteFile(path, c.memories); err != nil {
			return err
		}
	}
	for _, left := range copies {
		if err := os.Remove(left); err != nil {
			return err
		}
	}
	return nil
}
