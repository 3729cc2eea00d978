package shell

import (
	"context"
	"errors"
	"slices"
	"strings"

	"switchboard/backend/live"
	"switchboard/sessions"
)

// Recover begins again each set-up command that the daemon's last end cut short, and returns those sessions.
// It does so once for a session, since that command may be what ended the daemon.
func (sh *Shell) Recover(ctx context.Context, machineID string) (again []sessions.Session, _ error) {
	found, err := sh.Store.UnfinishedInWorktrees(ctx, machineID)
	for _, s := range found {
		turns, unread := sh.Store.Turns(ctx, s.ID, false)
		err = errors.Join(err, unread)
		begun := slices.DeleteFunc(turns, func(turn sessions.Turn) bool { return turn.StartedAt.IsZero() })
		if len(begun) != 1 || !isCutSetup(begun[0]) {
			continue
		}
		err = errors.Join(err, sh.Sessions.Change(s.ID, func(s *live.Session) error {
			s.Queue(SetupTurn(strings.TrimPrefix(begun[0].Text, "!")))
			return nil
		}))
		again = append(again, s)
	}
	return again, err
}

func isCutSetup(turn sessions.Turn) bool {
	return turn.Shell != nil && turn.Shell.Setup && turn.Status == sessions.Interrupted && !turn.CancelRequested
}
