package confine

import (
	"context"
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"switchboard/backend/live"
	"switchboard/internal/durable"
	"switchboard/internal/fault"
	"switchboard/sessions"
)

// A sandbox that is closing cannot add a notice, since its session may be waiting for it or the daemon may be stopping.
// So the notice waits in a file, whose name begins with the session's id.

// changeFunc makes a change on a session's goroutine.
type changeFunc = func(id string, change func(*live.Session) error) error

func noticeFolder(home string) string { return filepath.Join(home, "sandbox", "notices") }

func (c *Confine) tellLater(sessionID, notice string) {
	c.options.Log.Warn(notice, "session", sessionID)
	folder := noticeFolder(c.options.Home)
	path := filepath.Join(folder, sessionID+"+"+rand.Text())
	if err := errors.Join(os.MkdirAll(folder, 0o700), durable.WriteFile(path, []byte(notice))); err != nil {
		c.options.Log.Warn("a notice was not kept", "session", sessionID, "error", err)
	}
	select {
	case c.noticed <- struct{}{}:
	default:
	}
}

// TellSessions gives each session the notices that came too late for its sandbox, until the context ends.
func (c *Confine) TellSessions(ctx context.Context, change changeFunc) {
	folder := noticeFolder(c.options.Home)
	for {
		// Usually there is no such folder.
		entries, _ := os.ReadDir(folder)
		for _, entry := range entries {
			path := filepath.Join(folder, entry.Name())
			sessionID, _, isNotice := strings.Cut(entry.Name(), "+")
			notice, err := os.ReadFile(path)
			if !isNotice || err != nil {
				continue
			}
			err = change(sessionID, func(s *live.Session) error {
				s.Add(sessions.Notice(string(notice)))
				return nil
			})
			if err == nil || fault.KindOf(err) == fault.NotFound {
				// One that stays is told again.
				_ = os.Remove(path)
			}
		}
		select {
		case <-c.noticed:
		case <-ctx.Done():
			return
		}
	}
}
