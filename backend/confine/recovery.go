package confine

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"time"

	"switchboard/backend/git"
	"switchboard/backend/sandbox"
	"switchboard/internal/durable"
	"switchboard/sessions"
)

// record is on disk for as long as a sandbox is open. If a crash keeps the sandbox from closing, the next start takes
// away by it what the agent has left for programs outside.
type record struct {
	SessionID string
	Began     time.Time
	Home      string
	Top       string
	Common    string
	Own       string
	Modules   string
	Sealed    []string
	Mounts    []sandbox.Mount
	Guarded   []string
	Watched   map[string]string
	// StandIns has the inode of each empty folder.
	StandIns map[string]uint64
	Mounted  map[string]uint64
	Activity activity
	Earlier  map[string][]byte
}

func recordFolder(home string) string { return filepath.Join(home, "sandbox", "open") }

// keepRecord writes it as the sandbox is now. It does nothing before the survey has ended, or once the record is dropped.
func (c *cell) keepRecord() {
	c.recording.Lock()
	defer c.recording.Unlock()
	if c.surveyed == nil {
		return
	}
	if err := c.writeRecord(); err != nil {
		c.confine.options.Log.Warn("a sandbox will not be checked after a crash", "session", c.session.ID, "error", err)
	}
}

func (c *cell) writeRecord() error {
	kept := record{
		SessionID: c.session.ID, Began: c.began, Home: c.home, Top: c.top, Common: c.layout.Common, Own: c.layout.Own,
		Modules: c.modules, Sealed: c.sealed, Mounts: c.spec.Mounts, Guarded: c.guard.paths, Watched: c.guard.watched,
		StandIns: c.guard.standInInodes, Mounted: c.guard.mounted, Activity: c.guard.activity.get(), Earlier: c.surveyed,
	}
	text, err := json.Marshal(kept)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(recordFolder(c.home), 0o700); err != nil {
		return err
	}
	return durable.WriteFile(filepath.Join(recordFolder(c.home), c.key), text)
}

func (c *cell) dropRecord() {
	c.recording.Lock()
	defer c.recording.Unlock()
	c.surveyed = nil
	// One that stays makes the next start look once more.
	_ = os.Remove(filepath.Join(recordFolder(c.home), c.key))
}

// Recover closes the sandboxes that a crash has left open. It is called once their processes have ended, and before any
// other starts.
func (c *Confine) Recover(ctx context.Context) {
	folder := recordFolder(c.options.Home)
	// Usually there is no such folder.
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		path := filepath.Join(folder, entry.Name())
		if err := errors.Join(c.recoverFrom(ctx, path), os.Remove(path)); err != nil {
			c.options.Log.Warn("a sandbox that a crash left open was not checked", "error", err)
		}
	}
}

func (c *Confine) recoverFrom(ctx context.Context, path string) error {
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	var kept record
	if err := json.Unmarshal(text, &kept); err != nil {
		return err
	}
	maps.DeleteFunc(kept.Watched, func(path, _ string) bool {
		inode, isStandIn := kept.StandIns[path]
		return isStandIn && inode == inodeOf(path)
	})
	left := &cell{
		confine: c, session: sessions.Session{ID: kept.SessionID}, began: kept.Began, home: kept.Home, top: kept.Top,
		layout: git.Layout{Common: kept.Common}, modules: kept.Modules, sealed: kept.Sealed, spec: sandbox.Spec{Mounts: kept.Mounts},
		guard:   &guard{paths: kept.Guarded, watched: kept.Watched, mounted: kept.Mounted, activity: sharedActivity{now: kept.Activity}},
		earlier: func() map[string][]byte { return kept.Earlier },
	}
	if repo, err := git.OpenWorkspace(ctx, kept.Top); err == nil && kept.Own != "" && sandbox.Mounting {
		left.guard.staging = c.stagings.hold(repo, kept.Own)
		defer c.stagings.release(left.guard.staging)
	}
	left.life, left.end = context.WithCancel(ctx)
	left.end()
	left.settle()
	left.disarm()
	return nil
}
